"""What the panels show on TCGA: the findings of docs/methods/bcc.md, and that normal tissue distorts none."""

import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import multivariate_logrank_test
from scipy.stats import fisher_exact

from ...core.dataset import Dataset
from ...core.ingest import read_cohort
from ...core.methods.runner import classify
from ...core.views.scene import Scene
from ...core.views.view import View
from ...core.vocabulary.schemes import displayed
from ...pages.catalogue import PAGES

FILES = ("counts.parquet", "clinical.csv", "mutations.maf.gz", "cna_gistic.tsv.gz")


@pytest.fixture(scope="module")
def tcga(shared):
    cohort = read_cohort([shared / "cohorts/tcga" / name for name in FILES])
    return Dataset.of(classify(cohort), "TCGA")


@pytest.fixture(scope="module")
def primaries(tcga):
    return tcga.table[tcga.table.index.str.endswith("-01")].dropna(subset="bcc")


def drawn(dataset, path, **options):
    page, section, key = path.split("/")
    section = next(each for each in PAGES[page].parts if each.key == section)
    panel = next(panel for panel in section.panels if panel.key == key)
    return panel.draw(section.scene(Scene(dataset, View(options=options))))


def p_of(pairs, *names):
    return pairs["p"][pairs["first"].isin(names) & pairs["second"].isin(names)].item()


@pytest.mark.parametrize(
    ("gene", "kind", "subtype"),
    [
        ("TP53", "Mutation", "Basal"),
        ("PIK3CA", "Mutation", "BCC-LumA"),
        ("CDH1", "Mutation", "BCC-LumA"),
        ("ERBB2", "Amplification", "HER2-high"),
    ],
)
def test_an_alteration_is_commonest_in_the_papers_subtype(tcga, gene, kind, subtype):
    tests = drawn(tcga, "genes/alterations/enrichment").table
    own = tests[(tests["gene"] == gene) & (tests["kind"] == kind)].set_index("group")
    assert own["share"].idxmax() == subtype
    assert own["fdr"][subtype] < 1e-4


@pytest.mark.parametrize(("gene", "subtype"), [("TP53", "Basal"), ("PIK3CA", "BCC-LumA")])
def test_her2_low_is_mutated_about_as_often(tcga, primaries, gene, subtype):
    mutations = tcga.cohort.mutations
    carriers = mutations.calls["sample"][(mutations.calls["gene"] == gene) & mutations.calls["coding"]]
    subtypes = displayed(primaries["bcc"])[primaries.index.isin(mutations.profiled)]
    mutated = [subtypes.index[subtypes == name].isin(carriers) for name in (subtype, "BCC-HER2-low")]
    assert fisher_exact([[own.sum(), (~own).sum()] for own in mutated]).pvalue > 0.05
    shown = drawn(tcga, "genes/alterations/enrichment").table.set_index(["gene", "kind", "group"])
    assert shown["share"][gene, "Mutation", subtype] == pytest.approx(mutated[0].mean())


@pytest.mark.parametrize(
    ("pathway", "sign", "unlike", "like"),
    [
        ("Androgen", 1, ("Basal", "HER2-high", "BCC-LumB"), "BCC-LumA"),
        ("Estrogen", -1, ("HER2-high", "BCC-LumA", "BCC-LumB"), "Basal"),
    ],
)
def test_her2_low_is_high_in_androgen_and_low_in_oestrogen_signalling(tcga, pathway, sign, unlike, like):
    scores = drawn(tcga, "genes/scores/boxes", scores_of="pathway", pathway=pathway).table
    assert (sign * scores.groupby("BCC subtype", observed=True).median().iloc[:, 0]).idxmax() == "BCC-HER2-low"
    pairs = drawn(tcga, "genes/scores/pairs", scores_of="pathway", pathway=pathway).table
    assert all(p_of(pairs, "BCC-HER2-low", other) < 0.05 for other in unlike)
    assert p_of(pairs, "BCC-HER2-low", like) > 0.05


def test_her2_low_has_the_papers_genes(tcga):
    def order(gene):
        table = drawn(tcga, "genes/scores/boxes", scores_of="gene", portrait_gene=gene).table
        return list(table.groupby("BCC subtype", observed=True).median().iloc[:, 0].sort_values(ascending=False).index)

    assert order("AR").index("BCC-HER2-low") < order("AR").index("Basal")
    assert [order(gene).index("BCC-HER2-low") for gene in ("EGFR", "CLDN8", "IGF1R")] == [0, 0, 4]


def test_most_triple_negative_her2_low_is_lar_but_most_lar_is_not_her2_low(tcga):
    counts = drawn(tcga, "subtypes/her2-low/lar").table.rename(columns=lambda name: name.split(": ")[-1])
    assert counts.loc["BCC-HER2-low"].sum() / 2 < counts.loc["BCC-HER2-low", "LAR"] < counts["LAR"].sum() / 2


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("genes/scores/boxes", {"scores_of": "gene", "portrait_by": "pam50"}),
        ("genes/scores/boxes", {"scores_of": "gene", "portrait_by": "@gene:ADIPOQ", "split": "quartiles"}),
        ("genes/heatmap/heatmap", {}),
        ("discover/cm1/heatmap", {"cm1_labels": "pam50"}),
        ("subtypes/cutoffs/levels", {}),
        ("subtypes/methods/calls", {}),
    ],
)
def test_normal_tissue_does_not_pass_for_tumours(tcga, path, options):
    samples = drawn(tcga, path, **options).table.index
    assert len(samples) > 400
    assert not samples.str.endswith("-11").any()


def test_a_contrast_holds_every_primary_tumour_of_its_two_classes_and_no_normal_tissue(tcga):
    samples = drawn(tcga, "genes/differential/gene", differential_first="LumA", differential_second="Basal").table.index
    called = tcga.results.index[tcga.results["bcc"].isin(["LumA", "Basal"])]
    assert called.str.endswith("-11").any()
    assert set(samples) == set(called[called.str.endswith("-01")])


def test_agreement_is_measured_on_tumours_unless_normal_tissue_is_a_class(tcga):
    called = tcga.table.dropna(subset=["bcc", "pam50"])
    assert drawn(tcga, "subtypes/pair/measures").n == (~called.index.str.endswith("-11")).sum()
    assert drawn(tcga, "subtypes/pair/crosstab", agreement_reference="sample_type").n > len(called) + 100


def test_survival_equals_lifelines_on_the_primary_tumours(tcga, primaries):
    followed = primaries.dropna(subset=["os_days", "os_event"])
    theirs = multivariate_logrank_test(followed["os_days"], followed["bcc"], followed["os_event"])
    assert f"Log-rank p = {theirs.p_value:#.2g}" in drawn(tcga, "outcomes/curves/curves").caption

    known = followed[["os_days", "os_event", "bcc", "age", "stage"]].dropna()
    fitter = CoxPHFitter().fit(known, "os_days", "os_event", strata="stage", formula="bcc + age")
    ours = drawn(tcga, "outcomes/cox/multivariable", cox_reference="Basal", cox_strata="stage")
    assert ours.n == len(known)
    ratio = ours.table.set_index("level")["hazard_ratio"]["BCC-HER2-low"]
    assert ratio == pytest.approx(fitter.hazard_ratios_["bcc[T.HER2-low]"], rel=1e-3)


def test_two_risk_scores_are_compared_among_tumours_alone(tcga):
    drawing = drawn(tcga, "outcomes/recurrence/two-scores")
    assert drawing.n > 1000
    assert not drawing.table.index.str.endswith("-11").any()


def test_tumours_are_paired_with_their_normal_tissue_and_their_metastases(tcga):
    assert drawn(tcga, "subtypes/pairs/switching").subtitle.endswith("Primary tumour to Metastasis or recurrence")
    genes = drawn(tcga, "subtypes/pairs/top", pairs_before="Normal tissue")
    assert genes.n > 200
    assert genes.table["log2_fold_change"]["MKI67"] > 2


def test_bcc_is_measured_against_the_receptor_groups_in_three_classes(tcga):
    measures = drawn(tcga, "subtypes/pair/measures", agreement_reference="receptor_group", agreement_compared="bcc")
    assert measures.table.loc["All", "Kappa"] > 0.6
    assert "HR-/HER2- as Basal" in measures.caption
