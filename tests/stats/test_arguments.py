import pickle

import numpy as np
import pandas as pd
import pytest

from ... import plots, stats
from ...core.errors import InputError

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "pam50": ["LumA", "Basal"] * 30,
        "level": ["Low", "Mid", "High"] * 20,
        "grade": [1, 2, 10] * 20,
        "score": np.tile([1.0, 2, 3], 20) + RANDOM.normal(0, 0.3, 60),
        "pcr": ["Yes", "No", "No", "No"] * 15,
        "os_days": RANDOM.exponential(2000, 60),
        "os_event": [1, 1, 1, 0, 0] * 12,
    },
    [f"s{number}" for number in range(60)],
)
FOLLOWED = stats.follow_up(TABLE)
MANY = pd.Series(np.arange(3000.0))
SLIPS = {
    r"`groups` takes a Series, such as table\['pam50'\]": lambda: stats.follow_up(TABLE, "os", "pam50"),
    "`variables` takes Series by": lambda: stats.cox(FOLLOWED, ["pam50", "age"]),
    "`covariates` takes Series by": lambda: stats.effect(FOLLOWED, TABLE["score"], covariates="pam50"),
    "`followed` takes what follow_up returns": lambda: stats.cox(TABLE, TABLE[["score"]]),
    "`clinical` takes a DataFrame": lambda: plots.kaplan_meier(FOLLOWED),
    "For a follow-up, use": lambda: stats.response_rates(FOLLOWED),
    "`columns` has no sample in common": lambda: plots.crosstab(TABLE["pam50"], TABLE["level"].reset_index(drop=True)),
    "'Complete', which is none of the classes: No, Yes": lambda: stats.responses(TABLE, yes="Complete"),
    "'Unknown' for 's0'": lambda: stats.responses(TABLE.assign(pcr=["Unknown", "Yes", "No"] * 20), yes="Yes"),
    "'Lum', which is none": lambda: stats.cox(FOLLOWED, TABLE[["pam50"]], references={"pam50": "Lum"}),
    "names 'PAM50'": lambda: stats.cox(FOLLOWED, TABLE[["pam50"]], references={"PAM50": "LumA"}),
    "`os_event` must hold.*'2'": lambda: stats.follow_up(TABLE.assign(os_event=TABLE["os_event"] + 1)),
    "`score` must hold finite.*'inf' for 's0'": lambda: stats.cox(
        FOLLOWED, {"score": TABLE["score"] / (MANY[:60].values)}
    ),
    "numbers as text": lambda: stats.cox(FOLLOWED, {"score": TABLE["score"].astype(str)}),
    "3,000 different values": lambda: stats.kruskal_wallis(MANY, MANY.astype(str)),
    "negative time": lambda: stats.kaplan_meier(np.array([1, -2]), np.array([True, False])),
    "one value for each of 60": lambda: stats.follow_up(TABLE, among=np.ones(5, bool)),
    "different orders": lambda: stats.concordance(TABLE["score"], FOLLOWED.event, TABLE["os_days"][::-1]),
    "needs the order": lambda: stats.trend(TABLE["score"], TABLE["pam50"].astype("category")),
}


@pytest.mark.parametrize("message", SLIPS)
def test_a_slip_is_told_what_to_pass(message):
    with pytest.raises(InputError, match=message):
        SLIPS[message]()


@pytest.mark.parametrize("yes", [None, 1, 1.0, True, "1", "yes", "Yes"])
@pytest.mark.parametrize("coding", [("Yes", "No"), (1, 0), (True, False)])
def test_any_way_to_say_yes_finds_the_responders(yes, coding):
    table = TABLE.assign(pcr=TABLE["pcr"].map(dict(zip(("Yes", "No"), coding, strict=True))))
    assert stats.responses(table, yes=yes).event.sum() == 15


def test_spellings_of_yes_are_one_class_and_nobody_need_have_responded():
    assert stats.responses(TABLE.assign(pcr=["Yes", "yes ", "No"] * 20), yes="Yes").event.sum() == 40
    assert stats.responses(TABLE.assign(pcr="No"), yes="Yes").event.sum() == 0


def test_a_mask_in_another_order_takes_the_same_patients():
    basal = TABLE["pam50"] == "Basal"
    followed = stats.follow_up(TABLE, among=basal[::-1])
    assert followed.samples.equals(TABLE.index[basal])
    assert followed.years * 365.25 == pytest.approx(TABLE["os_days"][basal])
    assert FOLLOWED.where(basal[::-1]).years.tolist() == followed.years.tolist()


def test_a_models_risk_is_by_sample():
    model = stats.cox(FOLLOWED, TABLE[["score"]])
    by_sample = stats.concordance(model.risk(), TABLE["os_event"][::-1], TABLE["os_days"][::-1])
    assert by_sample.value == pytest.approx(model.concordance().value)


def test_no_and_unknown_are_not_competing_deaths():
    died = pd.Series(["No", np.nan, "Yes"] * 20, TABLE.index)
    worded, plain = (stats.cumulative_incidence(FOLLOWED, each)["All"] for each in (died, died == "Yes"))
    assert worded.either.events.sum() == (FOLLOWED.event | (died == "Yes")).sum()
    assert worded.share.tolist() == plain.share.tolist()


@pytest.mark.parametrize("groups", [TABLE["level"], TABLE["grade"], TABLE["grade"].astype(str)], ids=lambda s: s.dtype)
@pytest.mark.parametrize("kind", [object, "string", "category"])
def test_a_trend_follows_the_scale_and_not_the_alphabet(groups, kind):
    assert stats.trend(TABLE["score"], groups.astype(kind)).statistic > 0.7


def test_numbers_can_name_classes():
    assert stats.log_rank(stats.follow_up(TABLE, groups=TABLE["grade"].mask(TABLE.index == "s0", 7))).too_small == (
        "7",
    )
    model = stats.cox(FOLLOWED, {"Grade": TABLE["grade"].astype("category")}, references={"Grade": 2})
    assert [(term.level, term.note) for term in model.terms] == [("1", ""), ("2", "Reference"), ("10", "")]
    assert len(plots.forest(model).data)


def test_a_sample_of_no_stratum_is_left_out_of_a_stratified_test():
    strata, known = TABLE["pam50"].mask(TABLE["pcr"] == "Yes"), TABLE[TABLE["pcr"] == "No"]
    for test, values in ((stats.kruskal_wallis, "score"), (stats.trend, "score"), (stats.association, "os_event")):
        assert test(TABLE[values], TABLE["level"], strata).p == test(known[values], known["level"], known["pam50"]).p


def test_a_table_that_was_changed_in_place_is_read_again():
    table = TABLE.copy()
    assert len(stats.follow_up(table).years) == 60
    table["patient"] = np.arange(60) // 2
    assert len(stats.follow_up(table).years) == 30


def test_a_statistic_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(stats.cox)) is stats.cox


@pytest.mark.parametrize("kind", [int, float])
def test_numeric_ids_are_matched_as_text_and_row_numbers_are_not(kind):
    numbered = TABLE.set_axis(pd.Index(np.arange(1, 61), kind, name="sample"))
    table = TABLE.set_axis([str(id) for id in range(1, 61)])
    for first, second in ((table, numbered[::-1]), (numbered, table[::-1])):
        followed = stats.follow_up(first, "os", second["pam50"]).stratified(second["level"])
        assert followed.groups.tolist() == TABLE["pam50"].tolist()
        assert followed.strata.tolist() == TABLE["level"].tolist()
    pairs = pd.DataFrame({"before": [1, 2], "after": [3, 4]}, dtype=kind)
    assert len(stats.paired_changes(table[["score"]], pairs)) > 0
    with pytest.raises(InputError, match="no sample in common"):
        stats.follow_up(table, "os", table["pam50"].reset_index(drop=True).iloc[[5, 3, 9]])


def test_an_outcome_is_named_in_any_case():
    assert stats.follow_up(TABLE, "OS").key == "os"
    assert plots.response_rates(TABLE, TABLE["pam50"], "pCR") == plots.response_rates(TABLE, TABLE["pam50"])


def test_curves_have_a_table_and_print_briefly():
    followed = stats.follow_up(TABLE, "os", TABLE["level"])
    curves, incidence = stats.curves(followed), stats.cumulative_incidence(followed, TABLE["pcr"])
    assert curves.table.loc["Low", "survival"].tolist() == curves["Low"].survival.tolist()
    assert incidence.table.loc["Low", "share"].tolist() == incidence["Low"].share.tolist()
    assert max(len(repr(each)) for each in (curves, stats.curves(FOLLOWED)["All"], incidence)) < 1500
