import numpy as np
import pandas as pd
import pytest

from .....core.analysis.groups.comparisons import fdr
from .....core.analysis.outcomes.biomarker import between_two, effect, per_sd, subgroups
from .....core.analysis.outcomes.cox import cox
from .....core.analysis.outcomes.response import responses
from .....core.analysis.outcomes.screen import TOO_FEW_VARY, screen
from .....core.analysis.outcomes.survival import follow_up
from .....core.errors import Unavailable


@pytest.fixture(scope="module")
def trial():
    """Tied times, a covariate with gaps, a class too small to model, and markers of every awkward kind."""
    random, samples = np.random.default_rng(0), pd.Index([f"s{number}" for number in range(160)])
    markers = pd.DataFrame(random.normal(size=(160, 3)), samples, ["strong", "noise", "gaps"])
    days = random.exponential(2000 / np.exp(markers["strong"])).round(-2)
    table = pd.DataFrame({"os_days": days.clip(max=2500), "os_event": 1.0 * (days < 2500)}, samples).assign(
        pcr=np.where(markers["strong"] + random.logistic(size=160) > 0, "Yes", "No"),
        age=np.where(np.arange(160) % 17, random.normal(55, 9, 160), np.nan),
        stage=[*["IV"] * 3, *["III"] * 6, *random.choice(["I", "II"], 151)],
        arm=random.choice(["new", "old"], 160),
        site=random.choice(["x", "y"], 160),
    )
    return table, markers.assign(
        gaps=markers["gaps"].mask(np.arange(160) % 9 == 0),
        loses_a_class=markers["noise"].mask(np.isin(np.arange(160), [3, 4, 5])),
        skewed=random.lognormal(0, 2.5, 160),
        separates=(table["pcr"] == "Yes") + random.random(160) / 2,
        binary=1.0 * (markers["strong"] > 0.5),
        covariate=table["age"],
    )


@pytest.mark.parametrize("outcome", [follow_up, responses])
@pytest.mark.parametrize(("adjusted", "stratified", "by"), [([], False, "arm"), (["age", "stage"], True, None)])
def test_each_row_equals_its_single_model(trial, outcome, adjusted, stratified, by):
    table, markers = trial
    patients, covariates = (
        outcome(table).stratified(table["site"] if stratified else None),
        dict(table[adjusted].items()),
    )
    found = screen(patients, markers[::-1], covariates, by and table[by])
    assert len(found) == markers.shape[1] * (2 if by else 1)
    for row in found.itertuples():
        inside = patients.where((table[by] == row.group).to_numpy()) if by else patients
        term = effect(inside, per_sd(markers[row.marker], patients), covariates)
        assert row.note == term.note, row.marker
        if not row.note:
            assert (row.patients, row.events) == (term.patients, term.events), row.marker
            expected = term.ratio, term.lower, term.upper, np.log(term.p)
            assert (row.ratio, row.lower_95, row.upper_95, np.log(row.p)) == pytest.approx(expected, rel=1e-3), (
                row.marker
            )
    assert found["p"].count() >= len(found) - 1
    assert found["p"].dropna().is_monotonic_increasing
    assert found["fdr"].tolist() == pytest.approx(fdr(found["p"]), nan_ok=True)


@pytest.mark.parametrize("outcome", [follow_up, responses])
@pytest.mark.parametrize(("adjusted", "by"), [([], "stage"), (["age"], "arm")])
def test_the_test_between_classes_equals_the_single_models(trial, outcome, adjusted, by):
    table, markers = trial
    markers = markers[["strong", "gaps", "separates"]].assign(
        in_one=markers["strong"] * (1 - 2 * (table["arm"] == "new"))
    )
    patients, covariates = outcome(table).stratified(table["site"] if adjusted else None), dict(table[adjusted].items())
    found = screen(patients, markers, covariates, table[by]).groupby("marker").first()
    for name, marker in markers.items():
        single = subgroups(patients, per_sd(marker, patients), by, table[by], covariates).interaction
        assert np.log(found.loc[name, "interaction_p"]) == pytest.approx(np.log(single.p), rel=1e-3, abs=1e-3), name
    assert found["interaction_fdr"].tolist() == pytest.approx(fdr(found["interaction_p"]))
    assert (found.loc["in_one", "interaction_fdr"] < 0.001) == (by == "arm")


def test_a_marker_that_hardly_varies_is_not_tested(trial):
    table, markers = trial
    silent = markers[["noise"]].assign(
        flat=1.0, rare=np.where(np.arange(160) < 3, markers["noise"] ** 2, 0), none=np.nan
    )
    notes = screen(follow_up(table), silent).set_index("marker")["note"]
    assert notes.to_dict() == {"noise": "", "flat": TOO_FEW_VARY, "rare": TOO_FEW_VARY, "none": "Too small"}
    with pytest.raises(Unavailable, match="too few events"):
        screen(follow_up(table[:4]), markers)


@pytest.mark.parametrize("outcome", [follow_up, responses])
def test_a_shift_between_strata_changes_nothing_and_has_no_ratio_itself(trial, outcome):
    table, markers = trial
    shift = np.where(table["site"] == "x", 1000.1, 0.3)
    markers = markers[["strong"]].assign(shifted=markers["strong"] + shift, shift=shift)
    ratios = screen(outcome(table).stratified(table["site"]), markers).set_index("marker")["ratio"]
    assert ratios["shifted"] == pytest.approx(ratios["strong"], rel=1e-6)
    assert np.isnan(ratios["shift"])


def test_the_ratio_between_two_curves_is_the_cox_models(trial):
    table, _ = trial
    followed = follow_up(table, groups=table["pcr"]).stratified(table["site"])
    ours, model = between_two(followed), cox(followed, {"": table["pcr"]}, references={"": "No"}).terms[1]
    assert (ours.level, ours.variable) == ("Yes", "No")
    assert (ours.ratio, ours.lower, ours.upper) == pytest.approx((model.ratio, model.lower, model.upper), rel=1e-4)
    assert between_two(follow_up(table, groups=table["stage"])) is None
    assert between_two(follow_up(table, groups=table["os_event"].astype(str))) is None
