import re
from dataclasses import replace

import pandas as pd
import pytest

from ....components.card import card
from ....components.panel import attempt
from ....core.dataset import Dataset
from ....core.findings import COLUMNS
from ....core.ingest import read_cohort
from ....core.methods.quality import UNCHECKED
from ....core.methods.runner import classify
from ....core.views.scene import Scene
from ....core.views.view import View
from ....pages.sample import PANELS
from ...small import RSEM_FILE

DOUBT = ("tissue", "normal-tissue", "doubt", "Any wording")
SMALL_AND_NODE_NEGATIVE = {"size_mm": 12.0, "positive_nodes": 0.0, "ror": 20.0, "ror_group": "Low"}


@pytest.fixture(scope="module")
def page():
    """The text of each panel for one clear luminal tumour, with some results or clinical values replaced."""
    cohort = read_cohort([RSEM_FILE])
    cohort = replace(cohort, expression=cohort.expression.iloc[:20], clinical=cohort.clinical.iloc[:20])
    results = classify(cohort).table
    clear = results.query("pam50 == 'LumB' and bcc == 'LumB' and pam50_confidence > 0.9 and rna_her2 == 'Negative'")

    def texts(*findings, scheme="bcc", **values):
        findings = pd.DataFrame([(clear.index[0], *finding) for finding in findings], columns=COLUMNS)
        dataset = Dataset("id", "", cohort, results.assign(**values), findings=findings)
        scene = Scene(dataset, View(scheme=scheme, options={"sample": clear.index[0]}))
        cards = {panel.key.removeprefix("sample-"): card(panel, attempt(panel, scene), live=False) for panel in PANELS}
        return {key: re.sub(r"(<[^>]*>|\s)+", " ", each["above"] + each["below"]) for key, each in cards.items()}

    return texts


def chances(scheme, **given):
    names = {
        "bcc": ("basal", "her2_high", "her2_low", "luma", "lumb"),
        "pam50": ("basal", "her2", "luma", "lumb", "normal"),
    }
    return {f"{scheme}_p_{name}": given.get(name, 0.0) for name in names[scheme]}


def test_a_failed_quality_check_is_a_warning_and_a_missing_one_a_note(page):
    assert "may have been mixed up" in page(("quality", "duplicate", "warning", "Any wording"))["call"]
    unchecked = page(quality=UNCHECKED)
    assert ("This sample" in unchecked["call"], "not checked" in unchecked["quality"]) == (False, True)
    assert "internal error" not in str(unchecked)


@pytest.mark.parametrize(
    ("bcc", "pam50", "headline"),
    [
        ("LumA", "LumA", "Luminal A, with low proliferation A clear call"),
        ("LumB", "LumA", "Luminal A, with low proliferation A clear call"),
        ("LumB", "LumB", "Luminal B, with low proliferation A clear call"),
        ("LumA", "Normal", "Luminal, with low proliferation Read with care"),
        ("HER2-high", "LumB", "Luminal, with high ERBB2 A clear call"),
        ("HER2-high", "Her2", "HER2-enriched, with high ERBB2 A clear call"),
        ("LumB", "Basal", "Between Luminal and Basal-like The schemes differ Do not rely"),
    ],
)
def test_two_schemes_give_one_headline(page, bcc, pam50, headline):
    sure = chances("bcc", **{bcc.lower().replace("-", "_"): 1.0}) | chances("pam50", **{pam50.lower(): 1.0})
    text = page(bcc=bcc, pam50=pam50, proliferation=-1.5, **sure)["call"]
    assert headline in text
    assert text.count("clear call") <= 1
    assert ("BCC-Lum" in text) == bcc.startswith("Lum")


@pytest.mark.parametrize(
    ("luma", "headline", "meaning"),
    [
        (0.64, "Luminal, nearer A than B, with intermediate proliferation A close call", "A or B is not clear"),
        (0.8, "Luminal A, with intermediate proliferation A likely call", "A is more likely than B"),
    ],
)
def test_there_is_one_answer_to_a_or_b_and_it_says_how_sure_it_is(page, luma, headline, meaning):
    texts = page(pam50="LumA", proliferation=0.0, consensus="LumB", **chances("pam50", luma=luma, lumb=1 - luma))
    assert all(words in texts["call"] for words in (headline, "It is clearly luminal", meaning))
    assert re.search(r"Luminal (over )?\d+% \(its class BCC-LumB\)", texts["call"])
    assert "Luminal B" not in texts["quality"] + texts["percentiles"] + texts["admixture"]
    assert re.search(r"Luminal \d+%", texts["admixture"])


def test_a_close_call_across_families_says_so(page):
    assert "A close call" in page(**chances("pam50", lumb=0.55, her2=0.45))["call"]


def test_proliferation_is_the_measured_one(page):
    assert "Luminal B, with high proliferation" in page(proliferation=1.2)["call"]
    assert "proliferation" not in page(proliferation=None)["call"]


def test_percentiles_are_among_all_tumours_whatever_the_subtype(page):
    luminal, basal = page()["percentiles"], page(bcc="Basal", pam50="Basal")["percentiles"]
    ranks = re.findall(r"\d+(?:st|nd|rd|th)", luminal)
    assert (len(ranks), re.findall(r"\d+(?:st|nd|rd|th)", basal)) == (5, ranks)
    assert ("Eight in ten Luminal B" in luminal, "Eight in ten Basal-like" in basal) == (True, True)


@pytest.mark.parametrize(
    ("findings", "values"),
    [
        ((), {"site": "Liver"}),
        ((), {"site": "axillary lymph node"}),
        ((), {"sample_type": "Metastatic"}),
        ((), {"tumour": "bone metastasis"}),
        ((("tissue", "host-tissue", "doubt", "It holds liver"),), {}),
    ],
)
def test_a_metastasis_gets_no_risk_of_recurrence(page, findings, values):
    texts = page(*findings, **SMALL_AND_NODE_NEGATIVE, **values)
    assert ("metastasis or a recurrence" in texts["ror"], "of 100" in texts["ror"]) == (True, False)
    assert "ROR" not in texts["percentiles"]
    assert values.get("site", "") in texts["call"]


def test_a_site_that_is_not_known_keeps_its_score_with_a_note(page):
    assert "holds only for" not in page(site="Left breast")["ror"]
    assert all(words in page(site="Leber")["ror"] for words in ("of 100", "given as Leber"))


def test_a_missing_result_does_not_read_as_an_absent_trait(page):
    texts = page(admixture_subtype=None, ror_genomic=None)
    assert all("not be computed" in texts[key] and "No " not in texts[key] for key in ("admixture", "ror"))


def test_normal_breast_gets_no_clear_call_and_no_risk_group(page):
    tumour, normal = page(**SMALL_AND_NODE_NEGATIVE), page(DOUBT, **SMALL_AND_NODE_NEGATIVE)
    assert ("A clear call" in tumour["call"], "Low group" in tumour["ror"]) == (True, True)
    assert ("A clear call" in normal["call"], "Low" in normal["ror"]) == (False, False)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"er": "Negative"}, "ER-negative."),
        ({"her2_ihc": "3+"}, "HER2-positive."),
        ({"her2": "Equivocal", "rna_her2": "Positive"}, "HER2-positive by RNA."),
        ({"stage": "IV"}, "stage IV."),
    ],
)
def test_a_risk_group_is_not_announced_outside_its_population(page, values, reason):
    text = page(**SMALL_AND_NODE_NEGATIVE, **values)["ror"]
    assert (f"This tumour is {reason}" in text, "Low" in text) == (True, False)
    assert "High" not in page(positive_nodes=5.0, ror=20.0, ror_group="High", **values)["ror"]


def test_rna_neither_settles_an_equivocal_her2_nor_hides_a_disagreement(page):
    assert "Not settled" in page(her2="Equivocal", her2_ihc="2+")["receptors"]
    amplified = page(her2_ihc="2+", her2_ish="Positive")["receptors"]
    assert re.search(r"Positive, IHC 2\+, ISH positive Negative \(\d+%\) Disagree", amplified)


def test_the_calls_that_are_easily_mistaken_are_explained(page):
    assert "not the HER2-low of pathology" in page(bcc="HER2-low")["call"]
    assert "do not answer that question" in page(pam50="LumA", **chances("pam50", luma=1.0))["call"]


def test_a_doubt_takes_the_headline_and_the_confidence_of_the_calls_that_it_concerns(page):
    text = page(("bcc", "her2-conflict", "doubt", "Pathology says otherwise"))["call"]
    assert "Pathology says otherwise. Subtype in doubt" in text
    assert "%" not in text.partition("PAM50")[0]
    assert "%" not in page(DOUBT)["call"]


def test_a_refused_sample_gets_no_call_from_any_method(page):
    texts = page(("tissue", "too-little-tumour", "refused", ""), bcc=None, pam50=None, pam50_cohort="LumA")
    assert "too little tumour for a subtype. No subtype" in texts["call"]
    assert "Lum" not in str(texts)


def test_the_share_of_normal_breast_is_given(page):
    assert "About 45% of the RNA" in page(("tissue", "normal-removed", "note", ""), normal_share=0.45)["call"]
    assert "About 5% of the RNA" in page(normal_share=0.05)["quality"]


@pytest.mark.parametrize("code", ["low-signal", "poor-quality", "low-depth", "possible-swap", "duplicate"])
def test_an_unreliable_sample_gets_no_risk_group_and_no_bands(page, code):
    text = page(("quality", code, "warning", "Any wording"), **SMALL_AND_NODE_NEGATIVE)["ror"]
    assert ("No risk group is given. " in text, "Low group" in text, "Intermediate" in text) == (True, False, False)


@pytest.mark.parametrize("luma", [0.45, 0.52])
def test_a_low_signal_does_not_hide_a_close_call(page, luma):
    close = chances("pam50", luma=luma, lumb=0.2, normal=0.8 - luma if luma > 0.5 else 0.15)
    text = page(("quality", "low-signal", "warning", "Faint"), pam50="LumA", **close)["call"]
    assert all(words in text for words in ("Luminal, nearer A than B", "Check the sample first A close call"))


def test_a_report_spells_out_bcc_and_points_to_no_other_panel_for_a_missing_result(page):
    texts = page(admixture_subtype=None)
    assert ("Breast Cancer Classifier" in texts["call"], "Quality and notes" in texts["admixture"]) == (True, False)


def test_a_doubt_about_bcc_alone_leaves_the_call_of_pam50_standing(page):
    doubt = ("bcc", "low-esr1", "doubt", "BCC's LumB is in doubt")
    text = page(doubt, scheme="pam50")
    assert "Subtype in doubt" not in text["call"]
    assert re.search(r"PAM50 Luminal B (over )?\d+% BCC\D* Luminal in doubt", text["call"])
    assert "Read with care This rests on PAM50 alone" in text["call"]
    assert "Eight in ten Luminal B" in text["percentiles"]
    assert "Subtype in doubt" in page(DOUBT, scheme="pam50")["call"]


@pytest.mark.parametrize("code", ["poor-quality", "low-depth"])
def test_a_poorly_measured_sample_is_neither_a_clear_nor_a_likely_call(page, code):
    assert "A clear call" in page()["call"]
    text = page(("quality", code, "warning", "Any wording"))["call"]
    assert ("Read with care" in text, "A clear call" in text, "A likely call" in text) == (True, False, False)


def test_a_report_says_at_its_head_that_the_sample_is_no_primary(page):
    assert "Metastasis or recurrence" in page(specimen="Bone met")["call"]
    assert "Metastasis or recurrence" not in page(specimen="Core biopsy")["call"]


def test_an_approximate_score_says_so_beside_its_risk_group(page):
    assert "Rough here" in page(("ror", "approximate", "note", "Rough here"), **SMALL_AND_NODE_NEGATIVE)["ror"]
    assert "Rough here" not in page(("admixture", "approximate", "note", "Rough here"))["ror"]
