"""The Genes page and the Pairs section, on made-up cohorts whose truth is known."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ....components.card import card, to_json
from ....components.panel import attempt
from ....components.subtypes import pairs
from ....core.cohort import Cohort, Scale
from ....core.errors import Unavailable
from ....core.findings import COLUMNS
from ....core.pool import Member, Pool
from ....core.views.scene import Scene, these
from ....core.views.view import Condition, View
from ....pages import discover, genes
from ...planted import planted, scene_of

SECTIONS = {section.key: section for section in (*genes.PAGE.parts, discover.PAGE.section("cm1"), pairs.SECTION)}
BY_KIND = dict.fromkeys(["portrait_by", "differential_by", "cm1_labels", "pairs_calls"], "kind") | {"scores_of": "gene"}


def drawn(dataset, path, filters=(), selection=(), **options):
    section = SECTIONS[path.split("/")[0]]
    panel = next(panel for panel in section.panels if panel.key == path.split("/")[1])
    view = View(filters=filters, selection=selection, options=BY_KIND | options)
    return panel.draw(section.scene(Scene(dataset, view)))


@pytest.fixture(scope="module")
def trial():
    """45 patients. Treatment lowers MKI67 by 2, and turns every tumour of class A into B."""
    expression, clinical = planted(noise_genes=250)
    expression = expression.rename(columns={"N0": "MKI67", "N1": "ERBB2", "N2": "NDC80", "N3": "C10orf67"})
    post = np.arange(90) < 45
    expression["MKI67"] += np.tile(np.linspace(0, 20, 45, dtype="float32"), 2) - np.float32(2) * post
    clinical = clinical.assign(
        patient=[f"p{number % 45}" for number in range(90)],
        timepoint=np.where(post, "Post", "Pre"),
        kind=clinical["kind"].mask(post & (clinical["kind"] == "A"), "B"),
    )
    own = {"<b>Mine": {"A0": 1.0, "A1": 1, "A2": 1, "A3": 1, "A4": 1, "B0": -1}}
    return replace(scene_of(expression, clinical).dataset, signatures=own)


@pytest.fixture(scope="module")
def pooled():
    """The second member's platform reports every gene 5 higher, and it holds most of class C."""
    expression, clinical = planted(40)
    second = np.where(clinical["kind"] == "C", np.arange(120) % 4 > 0, np.arange(120) % 4 == 0)
    expression[second] += np.float32(5)
    parts = {"one": expression[~second], "two": expression[second]}
    members = [
        Member(name, Cohort(part, Scale.ARRAY, clinical), place) for place, (name, part) in enumerate(parts.items())
    ]
    dataset = scene_of(expression, clinical.assign(cohort=np.where(second, "two", "one"))).dataset
    return replace(dataset, pool=Pool(tuple(members), ("A0", "B0", "N0")))


@pytest.mark.parametrize(
    ("path", "option"), [("scores/overview", "portrait_genes"), ("heatmap/heatmap", "heatmap_pasted")]
)
def test_pasted_names_find_their_genes(trial, path, option):
    table = drawn(trial, path, **{option: "HER2, Ki67 KNTC2 c10orf67"}).table
    assert {"ERBB2", "MKI67", "NDC80", "C10orf67"} <= {str(name).split(":")[-1] for name in [*table, *table.index]}


def test_a_click_on_one_point_leaves_the_groups_alone(trial):
    scene = Scene(trial, View(selection=(these(["s050"]),)))
    assert genes.differential.BY.value(scene) == genes.differential.BY.value(Scene(trial, View()))


def test_the_download_says_what_was_compared(trial):
    top = drawn(
        trial, "differential/top", differential_first="A", differential_second="C", differential_covariates=["@gene:N9"]
    )
    said = top.table[["groups", "compared", "against", "scale", "adjusted_for"]].iloc[0]
    assert list(said) == ["kind", "A", "C", "log2(TPM + 1)", "N9"]
    assert top.subtitle == "kind: A against C, adjusted for N9"


@pytest.mark.parametrize(
    ("path", "options"), [("differential/top", {"differential_by": "timepoint"}), ("pairs/top", {})]
)
def test_post_against_pre_is_paired(trial, path, options):
    top = drawn(trial, path, **options)
    assert top.subtitle == "Timepoint: Post against Pre, paired"
    assert top.table.index[0] == "MKI67"
    assert top.table["log2_fold_change"].iloc[0] == pytest.approx(-2, abs=0.3)


def test_a_filter_on_the_baseline_class_keeps_those_who_left_it(trial):
    assert drawn(trial, "pairs/switching").facts[0].value == "15 of 45"
    found = drawn(trial, "pairs/switching", (Condition(column="kind", values=("A",)),))
    assert found.table.to_dict() == {"Post: B": {"A": 15}}
    assert set(trial.table["timepoint"][list(found.picks[0].conditions[0].values)]) == {"Pre"}


def test_a_switch_says_if_it_is_in_doubt_and_too_little_tumour_is_none(trial):
    calls = trial.table["kind"].map({"A": "LumB", "B": "LumA", "C": "Basal"}).mask(trial.table.index == "s000")
    results = pd.DataFrame(
        {"pam50": calls, "tissue": np.where(calls.isna(), "Resembles normal breast", "Breast tumour")}
    )
    findings = pd.DataFrame([("s003", "tissue", "normal-tissue", "doubt", "")], columns=COLUMNS)
    dataset = replace(trial, results=results, findings=findings)
    found = drawn(dataset, "pairs/switching", pairs_calls="pam50")
    assert found.facts[0].value == "14 of 44"
    assert found.table["Post: Too little tumour"]["LumB"] == 1
    assert found.notes[0].startswith("In 1 of the switches a call is in doubt")
    assert drawn(dataset, "pairs/change", pairs_score="@gene:MKI67").n == 44


def test_pairs_open_on_a_score_that_both_samples_have(trial):
    withheld = pd.Series(1.0, trial.table.index).where(trial.table["timepoint"] == "Post")
    dataset = replace(trial, results=trial.results.assign(proliferation=withheld))
    assert drawn(dataset, "pairs/change").n == 45
    with pytest.raises(Unavailable, match="Proliferation for both"):
        drawn(dataset, "pairs/change", pairs_score="proliferation")


def test_her_signature_is_compared_between_groups_and_within_pairs(trial):
    boxes = drawn(trial, "scores/boxes", scores_of="signature").table
    assert boxes.groupby("kind", observed=True)["<b>Mine"].mean().idxmax() == "A"
    assert drawn(trial, "pairs/changes").table.loc["<b>Mine", "pairs"] == 45
    assert drawn(trial, "differential/sets", enrichment_sets="own").table["t"]["<b>Mine, up"] > 5


@pytest.mark.parametrize("samples", [None, ["s050"], ["s005", "s050"], []])
def test_no_panel_fails_and_her_text_stays_text(trial, samples):
    filters = () if samples is None else (these(samples),)
    scene = Scene(trial, View(filters=filters, selection=(these(["s005"]),), options=BY_KIND), live=True)
    for section in SECTIONS.values():
        for panel in section.panels:
            shown = card(panel, attempt(panel, section.scene(scene)), live=True)
            assert "internal error" not in shown["above"], (section.key, panel.key)
            assert "<b>Mine" not in shown["above"] + shown["below"]
            assert to_json(shown)


def test_a_pool_is_adjusted_for_cohort(pooled):
    top = drawn(pooled, "differential/top", differential_first="C", differential_second="A").table
    assert set(top.index[top["fdr"] < 0.01].str[0]) == {"A", "C"}
    boxes = drawn(pooled, "scores/boxes", portrait_gene="N5")
    assert "Stratified Kruskal-Wallis p = " in boxes.caption
    assert np.ptp(boxes.table.groupby("kind", observed=True).mean().iloc[:, -1]) < 0.5
    assert drawn(pooled, "scores/overview", portrait_genes="N5 N6").table["kruskal_wallis_fdr"].min() > 0.05


def test_a_pools_cohorts_are_compared_only_on_corrected_genes(pooled):
    with pytest.raises(Unavailable, match="measured differently"):
        drawn(pooled, "scores/boxes", portrait_by="cohort", portrait_gene="N5")
    assert set(drawn(pooled, "differential/top", differential_by="cohort").table.index) == {"A0", "B0", "N0"}
    assert set(drawn(pooled, "cm1/top_ten").table["gene"]) <= {"A0", "B0", "N0"}


def test_normal_tissue_does_not_choose_cm1s_genes():
    expression, clinical = planted()
    normal = pd.DataFrame(6.0, [f"n{number}" for number in range(60)], expression.columns, dtype="float32")
    normal.loc[:, "N0":"N9"] = np.float32(15)
    kinds = pd.DataFrame({"kind": "A", "sample_type": "Normal"}, normal.index)
    dataset = scene_of(pd.concat([expression, normal]), pd.concat([clinical, kinds])).dataset
    top = drawn(dataset, "cm1/top_ten").table.query("direction == 'Up'")
    assert (top["gene"].str[0] == top["class"]).all()


def test_pairs_names_the_patients_who_switch(trial):
    switchers = drawn(trial, "pairs/switchers").shown
    assert len(switchers) == int(drawn(trial, "pairs/switching").facts[0].value.split()[0]) > 0
    assert switchers["Patient"].str.fullmatch(r"p\d+").all()
    assert set(zip(switchers.iloc[:, 1], switchers.iloc[:, 2], strict=True)) == {("A", "B")}


def test_the_volcanos_two_counts_do_not_read_as_one_number(trial):
    higher = drawn(trial, "differential/volcano").facts[0].value
    assert re.fullmatch(r"\d+ \(\d+ by 1 or more\)", higher)
