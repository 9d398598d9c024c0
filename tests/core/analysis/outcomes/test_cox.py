import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from .....core.analysis.outcomes.cox import cox, small_cox
from .....core.analysis.outcomes.survival import curves, follow_up
from .....core.errors import Unavailable


@pytest.fixture(scope="module")
def trial():
    """Treatment doubles the hazard. Site B has five times the baseline hazard, and treats more of its patients."""
    random = np.random.default_rng(0)
    site = random.random(900) < 0.5
    treated = random.random(900) < np.where(site, 0.75, 0.2)
    days = random.exponential(3000 / 2.0**treated / 5.0**site)
    columns = {
        "os_days": days.clip(max=4000),
        "os_event": days < 4000,
        "arm": np.where(treated, "treated", "control"),
        "site": np.where(site, "B", "A"),
    }
    return pd.DataFrame(columns, [f"s{number}" for number in range(900)]).astype({"os_event": float})


@pytest.mark.parametrize("fit", [cox, small_cox])
def test_hazard_ratios_equal_r(shared, fit):
    table = pd.read_csv(shared / "example/clinical.csv", index_col=0)
    model = fit(follow_up(table), {"g": table["pam50_published"], "age": table["age"]})
    ours = {term.variable + term.level: term for term in model.terms}
    assert ours["gLumA"].note == "Reference"
    for name, expected in pd.read_csv(shared / "expected/cox.csv", index_col=0).iterrows():
        term = ours[name]
        assert (term.ratio, term.lower, term.upper, term.p) == pytest.approx(tuple(expected), rel=1e-5)


@pytest.mark.parametrize("fit", [cox, small_cox])
def test_tied_times_and_strata_give_what_lifelines_finds_on_its_own(trial, fit):
    """One stratum has no event, and one patient leaves before the first."""
    table = trial.assign(os_days=trial["os_days"].round(-2) + 1, dose=np.arange(900) % 7 * 100.0)
    table.loc[table.index[table["os_event"] == 0][:6], ["site", "os_days"]] = "Aa", 0.5
    table["treated"] = 1.0 * (table.pop("arm") == "treated")
    model = fit(follow_up(table), dict(table[["dose", "treated"]].items()), table["site"])
    options = {"precision": 1e-12, "r_precision": 1e-15}
    theirs = CoxPHFitter().fit(table, "os_days", "os_event", strata="site", batch_mode=True, fit_options=options)
    expected = theirs.summary[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]].to_numpy()
    assert model.table[["hazard_ratio", "lower_95", "upper_95"]].to_numpy() == pytest.approx(expected, rel=1e-6)
    against_none = theirs.log_likelihood_ratio_test().test_statistic
    assert model.likelihood_ratio("dose", "treated").statistic == pytest.approx(against_none)


def test_strata_and_adjustment_remove_confounding(trial):
    followed, arm = follow_up(trial), {"arm": trial["arm"]}
    assert cox(followed, arm).terms[1].lower > 2.5
    for model in (cox(followed, arm, strata=trial["site"]), cox(followed, arm | {"site": trial["site"]})):
        assert model.terms[1].lower < 2 < model.terms[1].upper
        at_one_year = model.adjusted_curves("arm").loc[:1].iloc[-1]
        for name, ratio in (("control", 1), ("treated", 2)):
            truth = np.exp(-365.25 * ratio * np.where(trial["site"] == "B", 5, 1) / 3000).mean()
            assert at_one_year[name] == pytest.approx(truth, abs=0.03)
    assert curves(follow_up(trial, groups=trial["arm"]))["treated"].rate(1)[0] < at_one_year["treated"] - 0.05


def test_the_reference_class_can_be_chosen(trial):
    usual = cox(follow_up(trial), {"arm": trial["arm"]}).terms
    turned = cox(follow_up(trial), {"arm": trial["arm"]}, references={"arm": "treated"}).terms
    assert turned[0].ratio == pytest.approx(1 / usual[1].ratio)


def test_the_check_of_proportional_hazards_equals_cox_zph(shared):
    table = pd.read_csv(shared / "cohorts/tcga/clinical.csv", index_col=0).query("sample_type == 'Primary Tumor'")
    table = table[table[["er_ihc", "pr_ihc"]].isin(["Positive", "Negative"]).all(axis=1)]
    followed = follow_up(table[["PFI_days", "PFI"]].set_axis(["pfi_days", "pfi_event"], axis=1))
    model = cox(followed, dict(table[["er_ihc", "pr_ihc", "age"]].items()))
    expected = pd.read_csv(shared / "expected/cox_zph.csv")
    assert model.patients == expected["n"][0]
    assert model.check().iloc[:, 1:].to_numpy(float) == pytest.approx(expected[["chisq", "df", "p"]], rel=1e-5)
    assert pd.Series(model.proportional_hazards()).dropna().tolist() == pytest.approx(expected["p"][:3], rel=1e-5)


def test_the_check_compares_patients_within_their_strata(trial):
    """Two copies of a trial, as strata, hold twice the evidence of one."""
    one = trial.assign(os_days=(trial["os_days"] / 100).round())
    two = pd.concat([one, one.add_suffix("b", axis=0)])
    copy = pd.Series(two.index.str.endswith("b"), two.index)
    alone, doubled = (
        cox(follow_up(table), {"arm": two["arm"]}, copy).check()["chi_squared"][0] for table in (one, two)
    )
    assert doubled == pytest.approx(2 * alone)


def test_crossing_hazards_fail_the_check(trial):
    random = np.random.default_rng(1)
    table = trial.assign(os_days=1000 * random.weibull(np.where(trial["arm"] == "treated", 0.6, 2)), os_event=1.0)
    assert cox(follow_up(table), {"arm": table["arm"]}).proportional_hazards()[1] < 1e-6


def test_a_model_that_cannot_converge_says_so(trial):
    followed = follow_up(trial[:150])
    separating = (trial["os_days"] < 500).map({True: "early", False: "late"})
    for variables in ({"a": trial["arm"], "b": trial["arm"]}, {"a": separating}, {"a": trial["os_days"]}):
        with pytest.raises(Unavailable, match="did not converge"):
            cox(followed, variables)
    with pytest.raises(Unavailable, match="did not converge"):
        cox(followed, {"site": trial["site"]}, strata=trial["site"])


def test_a_small_class_of_high_risk_does_not_stop_the_fit(shared):
    table = pd.read_csv(shared / "example/clinical.csv", index_col=0)
    ratios = {term.level: term.ratio for term in cox(follow_up(table), {"stage": table["stage"]}).terms}
    assert 15 < ratios["Stage IV"] < 30


def test_classes_without_events_or_patients_get_no_ratio(trial):
    arm = trial["arm"].where(trial["os_event"] == 1, "survivors")
    arm.iloc[:2] = "rare"
    notes = {term.level: term.note for term in cox(follow_up(trial), {"arm": arm}).terms}
    assert (notes["survivors"], notes["rare"]) == ("No events", "Too small")


def test_too_few_events_are_refused(trial):
    with pytest.raises(Unavailable, match="too small"):
        cox(follow_up(trial[:4]), {"arm": trial["arm"]})


def test_a_class_with_few_events_or_none_is_named(trial):
    def warnings(members):
        rare = pd.Series(np.where(trial.index.isin(members), "rare", "common"), trial.index)
        return cox(follow_up(trial), {"kind": rare, "arm": trial["arm"]}).warnings

    censored, dead = (list(trial.index[trial["os_event"] == status]) for status in (0, 1))
    assert warnings(censored[:10] + dead[:2]) == ("Too few events for a reliable ratio (2 in kind: rare).",)
    assert warnings(censored[:10]) == ("kind is left out: without rare (no events), it has nothing to compare.",)
