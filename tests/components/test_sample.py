import re
from dataclasses import replace

import pytest

from subtype_explorer.components.card import card
from subtype_explorer.components.panel import attempt
from subtype_explorer.dataset import Dataset
from subtype_explorer.ingest import read_cohort
from subtype_explorer.methods.quality import DUPLICATE, PASSED, POOR, UNCHECKED
from subtype_explorer.methods.runner import classify
from subtype_explorer.methods.tissue import NORMAL
from subtype_explorer.pages.sample import PANELS
from subtype_explorer.scene import Scene
from subtype_explorer.store.example import FILES
from subtype_explorer.view import View

SMALL_AND_NODE_NEGATIVE = {"size_mm": 12.0, "positive_nodes": 0.0, "ror": 20.0, "ror_group": "Low"}


@pytest.fixture(scope="module")
def page():
    """The text of each panel for one clear luminal tumour, with some results or clinical values replaced."""
    cohort = read_cohort(FILES[:1])
    cohort = replace(cohort, expression=cohort.expression.iloc[:20], clinical=cohort.clinical.iloc[:20])
    results = classify(cohort).table
    clear = results.query("pam50 == 'LumB' and bcc == 'LumB' and pam50_confidence > 0.9 and rna_her2 == 'Negative'")

    def texts(**values):
        scene = Scene(Dataset("id", "", cohort, results.assign(**values)), View(options={"sample": clear.index[0]}))
        cards = {panel.key.removeprefix("sample-"): card(panel, attempt(panel, scene), live=False) for panel in PANELS}
        return {key: re.sub(r"(<[^>]*>|\s)+", " ", each["above"] + each["below"]) for key, each in cards.items()}

    return texts


@pytest.mark.parametrize(("quality", "warned"), [(PASSED, False), (UNCHECKED, False), (POOR, True), (DUPLICATE, True)])
def test_only_a_failed_quality_check_is_a_warning(page, quality, warned):
    texts = page(quality=quality)
    assert ("This sample" in texts["call"]) == warned
    assert ("not checked" in texts["quality"]) == (quality == UNCHECKED)
    assert "internal error" not in str(texts)


def test_normal_breast_gets_no_clear_call_and_no_risk_group(page):
    tumour, normal = page(**SMALL_AND_NODE_NEGATIVE), page(**SMALL_AND_NODE_NEGATIVE, tissue=NORMAL)
    assert ("A clear call" in tumour["call"], "Low group" in tumour["ror"]) == (True, True)
    assert ("A clear call" in normal["call"], "Low group" in normal["ror"]) == (False, False)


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
    assert (f"This tumour is {reason}" in text, "Low group" in text) == (True, False)


def test_rna_neither_settles_an_equivocal_her2_nor_hides_a_disagreement(page):
    assert "Not settled" in page(her2="Equivocal", her2_ihc="2+")["receptors"]
    amplified = page(her2_ihc="2+", her2_ish="Positive")["receptors"]
    assert re.search(r"Positive, IHC 2\+, ISH positive Negative \(\d+%\) Disagree", amplified)


def test_the_calls_that_are_easily_mistaken_are_explained(page):
    assert "not the HER2-low of pathology" in page(bcc="HER2-low")["call"]
    assert "much broader" in page(pam50="LumA", pam50_runner_up="LumB")["call"]


def test_a_call_that_its_method_doubts_is_not_called_clear(page):
    flag = "BCC's LumB is in doubt: ESR1 is too low for a luminal tumour"
    assert "Luminal B In doubt" in page(flags=flag)["call"]
