"""Cox proportional-hazards models, fitted by lifelines with Efron's rule for ties."""

import threading
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from subtype_explorer.analysis.comparisons import SMALLEST_GROUP
from subtype_explorer.analysis.survival import FEWEST_EVENTS, Z_95, FollowUp
from subtype_explorer.errors import Unavailable

EVENTS_PER_TERM = 10  # the usual rule of thumb for stable estimates
MOST_CLASSES = 30
RUNAWAY_ERROR = 10  # a standard error of the log hazard ratio, per class or per SD, that no finite fit gives
CURVE_POINTS = 300
STEP_SIZES = (0.5, 0.1)  # lifelines never takes a step back, and its default overshoots on a small class of high risk
NO_CONVERGENCE = (
    "The Cox model did not converge, so it has no hazard ratios to show. Two variables may say the same thing, "
    "or one may separate the patients with events from the rest. Remove a variable."
)
_fitting = threading.Lock()  # catching warnings is not safe across threads


@dataclass(frozen=True)
class Term:
    """One line of a forest plot: a class against its variable's reference, or a number (`level` is empty) per unit."""

    variable: str
    level: str
    patients: int
    events: int
    hazard_ratio: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    p: float = np.nan
    note: str = ""  # why there is no ratio: Reference, Too small or No events


@dataclass(frozen=True)
class Cox:
    terms: tuple[Term, ...]
    patients: int
    events: int
    left_out: tuple[str, ...]  # sentences on the patients who are not in the model
    warnings: tuple[str, ...]
    design: "_Design" = field(repr=False)

    def proportional_hazards(self) -> list[float]:
        """For each of `terms`, the p-value of a drift in its scaled Schoenfeld residuals (Grambsch and Therneau)."""
        drift = _drift(self.design)
        return [drift.get((term.variable, term.level), np.nan) for term in self.terms]

    def adjusted_curves(self, variable: str) -> pd.DataFrame:
        """Years x classes: the mean predicted survival, had every patient been in that class with all else her own."""
        frame, fitter = self.design.frame, _fitted(self.design)
        names = self.design.names
        own = [name for (owner, _), name in names.items() if owner == variable]
        coefficients = fitter.params_
        others = (frame[coefficients.index].assign(**dict.fromkeys(own, 0.0)) - frame[coefficients.index].mean()).dot(
            coefficients
        )
        times = np.unique([0, *frame["years"][frame["event"]], frame["years"].max()])
        times = times[np.unique(np.linspace(0, len(times) - 1, CURVE_POINTS).round().astype(int))]
        baseline = fitter.baseline_cumulative_hazard_.sort_index().reindex(times, method="ffill").fillna(0)
        baseline = baseline[frame["stratum"]].to_numpy() if "stratum" in frame else baseline.to_numpy()
        shifts = {
            term.level: coefficients[names[variable, term.level]] if not term.note else 0.0
            for term in self.terms
            if term.variable == variable and term.note in ("", "Reference")
        }
        mean = {level: np.exp(-baseline * np.exp(others.to_numpy() + s)).mean(axis=1) for level, s in shifts.items()}
        return pd.DataFrame(mean, index=pd.Index(times, name="years"))


@dataclass(frozen=True)
class _Design:
    """What lifelines is given. Two designs with the same content are equal, which lets fits be cached."""

    frame: pd.DataFrame = field(compare=False)
    names: Mapping[tuple[str, str], str] = field(compare=False)  # (variable, level) to its column
    content: tuple[bytes, tuple[tuple[str, str], ...]]


def cox(
    followed: FollowUp,
    variables: Mapping[str, pd.Series],
    strata: pd.Series | None = None,
    references: Mapping[str, str] | None = None,
) -> Cox:
    """Fit one model of all `variables` (label to values by sample) on the patients who have them all.

    A numeric variable gives a ratio per unit. Any other is compared class by class with its entry in `references`,
    or else its largest class. Raises `Unavailable` when there are too few events or the fit does not converge.
    """
    values = pd.DataFrame({label: series.reindex(followed.samples) for label, series in variables.items()})
    outcome = pd.DataFrame({"years": followed.years, "event": followed.event}, followed.samples)
    known = values.notna().all(axis=1)
    if strata is not None:
        outcome["stratum"] = pd.factorize(strata.reindex(followed.samples), sort=True)[0]
        known &= outcome["stratum"] >= 0
    left_out = [f"{(~known).sum():,} of the patients lack a value and are left out."] if not known.all() else []
    values, outcome = values[known], outcome[known]
    classed = [label for label in values if not pd.api.types.is_numeric_dtype(values[label])]
    values = values.astype(dict.fromkeys(classed, "category"))
    kept, unfit = _estimable(values[classed], outcome["event"])
    values, outcome = values[kept], outcome[kept]
    if unfit:
        left_out.append("Classes that are too small or have no events get no ratio, and their patients are left out.")
    events = int(outcome["event"].sum())
    if events < FEWEST_EVENTS:
        raise Unavailable(f"These groups are too small for a Cox model: it needs at least {FEWEST_EVENTS} events.")

    cautions = []
    lines: list[Term] = []
    columns: dict[tuple[str, str], pd.Series] = {}
    for label, column in values.items():
        if column.nunique() < 2:
            cautions.append(_why_no_ratio(label, unfit.values()))
        elif label not in classed:
            lines.append(Term(label, "", len(column), events))
            columns[label, ""] = column
        else:
            sizes = column.value_counts(sort=False)
            wanted = (references or {}).get(label)
            reference = wanted if sizes.get(wanted, 0) else sizes.idxmax()
            for level, size in sizes.items():
                if size:
                    count = int(outcome["event"][column == level].sum())
                    lines.append(Term(label, level, size, count, note="Reference" if level == reference else ""))
                    columns |= {} if level == reference else {(label, level): column == level}
                elif (label, level) in unfit:
                    lines.append(unfit[label, level])
    if not columns:
        raise Unavailable(f"A Cox model needs two groups, each with an event and {SMALLEST_GROUP} or more patients.")
    if events < EVENTS_PER_TERM * len(columns):
        cautions.append(f"With {events} events for {len(columns)} ratios, the estimates are unstable.")
    elif sparse := [line for line in lines if line.note in ("", "Reference") and line.events < FEWEST_EVENTS]:
        named = "; ".join(f"{line.events} in {line.variable}: {line.level}" for line in sparse)
        cautions.append(f"Too few events for a reliable ratio ({named}).")

    names = {key: f"x{place}" for place, key in enumerate(columns)}
    frame = outcome.assign(**{names[key]: column.astype(float) for key, column in columns.items()})
    frame = frame.reset_index(drop=True)
    design = _Design(frame, names, (frame.to_numpy(float).tobytes(), tuple(names)))
    if _fitted(design) is None:
        raise Unavailable(NO_CONVERGENCE)
    terms = tuple(_estimated(line, design) for line in lines)
    return Cox(terms, len(frame), events, tuple(left_out), tuple(cautions), design)


def _estimable(classes: pd.DataFrame, event: pd.Series) -> tuple[np.ndarray, dict[tuple[str, str], Term]]:
    """Drop the classes that are too small or have no event, until none is left.

    The ratio of a class without events tends to zero, and its patients then weigh nothing in the likelihood. So
    leaving them out gives the other ratios exactly.
    """
    kept, unfit = np.ones(len(event), dtype=bool), {}
    for label, column in classes.items():
        if column.nunique() > MOST_CLASSES:
            raise Unavailable(f"{label} has {column.nunique()} classes, too many for a Cox model.")
    while True:
        before = kept.sum()
        for label, column in classes.items():
            for code, level in enumerate(column.cat.categories):
                member = kept & (column.cat.codes.to_numpy() == code)
                size, events = int(member.sum()), int(event.to_numpy()[member].sum())
                if size and (size < SMALLEST_GROUP or not events):
                    note = "Too small" if size < SMALLEST_GROUP else "No events"
                    unfit[label, level] = Term(label, level, size, events, note=note)
                    kept &= ~member
        if kept.sum() == before:
            return kept, unfit


def _why_no_ratio(label: str, unfit: Iterable[Term]) -> str:
    """For a variable that has one value left."""
    faults = ", ".join(f"{term.level} ({term.note.lower()})" for term in unfit if term.variable == label)
    if faults:
        return f"{label} is left out: without {faults}, it has nothing to compare."
    return f"{label} does not vary among the patients in the model, so it is left out."


def _estimated(line: Term, design: _Design) -> Term:
    if line.note:
        return line
    fitter, name = _fitted(design), design.names[line.variable, line.level]
    coefficient, error = fitter.params_[name], fitter.standard_errors_[name]
    ratio, lower, upper = np.exp(coefficient + Z_95 * error * np.array([0, -1, 1])).tolist()
    p = float(2 * ndtr(-abs(coefficient / error)))
    return Term(line.variable, line.level, line.patients, line.events, ratio, lower, upper, p)


@lru_cache(maxsize=64)
def _fitted(design: _Design) -> Any:
    """The lifelines fitter, or None if the likelihood has no maximum."""
    terms = design.frame[list(design.names.values())]
    within = terms - terms.groupby(design.frame.get("stratum", np.zeros(len(terms)))).transform("mean")
    if np.linalg.matrix_rank(within / terms.std(), tol=1e-7) < terms.shape[1]:
        return None
    scale = terms.std().where(terms.nunique() > 2, terms.max() - terms.min())
    for step in STEP_SIZES:
        fitter = _newton(design.frame, step)
        if fitter is not None and (fitter.standard_errors_ * scale < RUNAWAY_ERROR).all():
            return fitter
    return None


def _newton(frame: pd.DataFrame, step: float) -> Any:
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError

    strata = "stratum" if "stratum" in frame else None
    options = {"step_size": step, "precision": 1e-11, "r_precision": 1e-14, "max_steps": 50}
    with _fitting, warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        try:
            fitter = CoxPHFitter().fit(frame, "years", "event", strata=strata, fit_options=options)
        except ConvergenceError:
            return None
    return None if any("Newton-Raphson" in str(complaint.message) for complaint in complaints) else fitter


@lru_cache(maxsize=64)
def _drift(design: _Design) -> dict[tuple[str, str], float]:
    from lifelines.statistics import proportional_hazard_test

    test = proportional_hazard_test(_fitted(design), design.frame, time_transform="km")
    return {key: float(test.summary["p"][name]) for key, name in design.names.items()}
