"""What Cox and logistic models share: who is in a model, its terms, and how well it tells patients apart."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from ...errors import Unavailable
from ..display import Shown, as_html
from ..groups.comparisons import SMALLEST_GROUP, Comparison
from .endpoint import PerPatient, complete_cases
from .survival import FEWEST_EVENTS, Z_95

MANY_LOST = 0.2  # the share of the patients whose loss to one variable gets a warning; our choice
EVENTS_PER_TERM = 10  # the usual rule of thumb for stable estimates
MOST_CLASSES = 30
EVENTS_AT_ONCE = 256  # bounds the memory that comparing every pair of patients takes
REFERENCE, TOO_SMALL, NO_EVENTS = "Reference", "Too small", "No events"

Key = tuple[str, str]  # a variable and one of its classes; the class is empty for a number


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    lower: float
    upper: float
    p: float = np.nan

    def _repr_html_(self) -> str:
        return as_html(self._asdict())


@dataclass(frozen=True)
class Term(Shown):
    """One line of a forest plot: a class against its variable's reference, or a number (`level` is empty) per unit."""

    variable: str
    level: str
    patients: int
    events: int
    ratio: float = np.nan  # of hazards or of odds
    lower: float = np.nan
    upper: float = np.nan
    p: float = np.nan
    note: str = ""  # why there is no ratio, such as REFERENCE or TOO_SMALL

    def with_estimate(self, estimate: Estimate) -> "Term":
        return replace(self, ratio=estimate.value, lower=estimate.lower, upper=estimate.upper, p=estimate.p)


@dataclass(frozen=True)
class Design:
    """What a fit is given. Two designs with the same content are equal, which lets fits be cached."""

    frame: pd.DataFrame = field(compare=False)  # `event`, any `years` and `stratum`, and the predictors
    names: Mapping[Key, str] = field(compare=False)  # each predictor's column
    content: tuple[object, ...] = field(init=False)

    def __post_init__(self) -> None:
        content = self.frame.to_numpy(float).tobytes(), tuple(self.frame.columns), tuple(self.names.items())
        object.__setattr__(self, "content", content)

    @property
    def predictors(self) -> pd.DataFrame:
        return self.frame[list(self.names.values())]

    @property
    def strata(self) -> np.ndarray:
        return self.frame["stratum"].to_numpy() if "stratum" in self.frame else np.zeros(len(self.frame), int)

    @property
    def is_redundant(self) -> bool:
        """Whether one predictor follows from the others and the strata."""
        predictors = self.predictors
        within = predictors - predictors.groupby(self.strata).transform("mean")
        return bool(np.linalg.matrix_rank(within / predictors.std(), tol=1e-7) < predictors.shape[1])

    def without(self, variables: Iterable[str]) -> "Design":
        """The same patients, with fewer predictors."""
        dropped = {key: name for key, name in self.names.items() if key[0] in variables}
        kept = {key: name for key, name in self.names.items() if key not in dropped}
        return Design(self.frame.drop(columns=list(dropped.values())), kept)


@dataclass(frozen=True)
class Model(Shown):
    """A fitted model, with a term for each number and each class."""

    RATIO: ClassVar[str]
    CONCORDANCE: ClassVar[str]

    terms: tuple[Term, ...]
    left_out: tuple[str, ...]  # sentences on the patients who are not in the model
    warnings: tuple[str, ...]
    design: Design = field(repr=False)

    @property
    def patients(self) -> int:
        return len(self.design.frame)

    @property
    def events(self) -> int:
        return int(self.design.frame["event"].sum())

    @property
    def variables(self) -> list[str]:
        """Those that have a ratio."""
        return list(dict.fromkeys(variable for variable, _ in self.design.names))

    @property
    def table(self) -> pd.DataFrame:
        return terms_table(self.terms, self.RATIO)

    def risk(self, without: Iterable[str] = ()) -> pd.Series:
        """Each patient's linear predictor; with `without`, from a refit that lacks those variables."""
        design = self.design.without(list(without))
        return pd.Series(self._risk(design) if design.names else 0.0, design.frame.index)

    def concordance(self, without: Iterable[str] = ()) -> Estimate:
        """Harrell's C on the model's own patients, within strata. For a yes-or-no outcome it is the AUC."""
        frame = self.design.frame
        return concordance(self.risk(without), frame["event"], frame.get("years"), frame.get("stratum"))

    def likelihood_ratio(self, *variables: str) -> Comparison:
        """Whether these variables add anything to the others, on the same patients."""
        smaller = self.design.without(variables)
        if not (freedom := len(self.design.names) - len(smaller.names)):
            return Comparison("likelihood-ratio", reason="the variable is not in the model")
        statistic = max(2 * float(self._gain(smaller)), 0.0)
        return Comparison("likelihood-ratio", statistic, float(chdtrc(freedom, statistic)))

    def _parts(self) -> dict[str, Any]:
        counts = {"patients": self.patients, "events": self.events}
        return counts | {f"{self.RATIO}s": self.table, "Left out": self.left_out, "Warnings": self.warnings}

    def _risk(self, design: Design) -> np.ndarray:
        raise NotImplementedError

    def _gain(self, smaller: Design) -> float:
        """This model's log-likelihood minus the smaller one's."""
        raise NotImplementedError


def estimated(terms: Iterable[Term], estimates: Mapping[Key, Estimate]) -> tuple[Term, ...]:
    return tuple(term if term.note else term.with_estimate(estimates[term.variable, term.level]) for term in terms)


def terms_table(terms: Iterable[Term], ratio: str) -> pd.DataFrame:
    """One row per term. `ratio` names the kind, such as "Hazard ratio"."""
    names = {"ratio": ratio.lower().replace(" ", "_"), "lower": "lower_95", "upper": "upper_95"}
    return pd.DataFrame(map(vars, terms)).rename(columns=names)


def events_of(ratio: str) -> str:
    """What the events behind that kind of ratio are called. A response is good news, and an event is not."""
    return "responses" if ratio.lower().startswith("odds") else "events"


def wald(coefficient: float, error: float) -> Estimate:
    """A ratio from its logarithm and that logarithm's standard error."""
    with np.errstate(over="ignore"):  # a ratio per unit of a number whose whole range is far below one unit
        ratio, lower, upper = np.exp(coefficient + Z_95 * error * np.array([0, -1, 1])).tolist()
    return Estimate(ratio, lower, upper, float(2 * ndtr(-abs(coefficient / error))))


def concordance(
    risk: PerPatient, event: PerPatient, years: PerPatient | None = None, strata: PerPatient | None = None
) -> Estimate:
    """Of the pairs in which one patient is known to have had the event first, the share in which her risk is higher.

    A tie in risk counts a half. Without `years`, the pairs are a patient with the event and one without. The interval
    is from the infinitesimal jackknife, as in R's `concordance`.
    """
    known = complete_cases(event, risk=risk, years=years, stratum=strata)
    risk, event = known["risk"].to_numpy(float), known["event"].to_numpy()
    strata = None if strata is None else pd.factorize(known["stratum"])[0]
    order = np.zeros(len(risk), int) if years is None else np.unique(known["years"], return_inverse=True)[1]
    order = 2 * order + ~event  # a patient censored at the time of an event outlived it
    ranks = np.unique(risk.round(10), return_inverse=True)[1].astype(np.int32)
    pairs, lead = np.zeros(len(risk)), np.zeros(len(risk))  # per patient: her pairs; concordant minus discordant ones
    with_event = np.flatnonzero(event)
    for start in range(0, len(with_event), EVENTS_AT_ONCE):
        rows = with_event[start : start + EVENTS_AT_ONCE]
        comparable = order[rows, None] < order
        if strata is not None:
            comparable &= strata[rows, None] == strata
        for total, each in ((pairs, comparable), (lead, np.sign(ranks[rows, None] - ranks) * comparable)):
            total[rows] += each.sum(axis=1)
            total += each.sum(axis=0)
    if not pairs.any():
        return Estimate(np.nan, np.nan, np.nan)
    somers_d = lead.sum() / pairs.sum()
    index, error = (somers_d + 1) / 2, np.linalg.norm(lead - somers_d * pairs) / pairs.sum()
    return Estimate(float(index), max(float(index - Z_95 * error), 0.0), min(float(index + Z_95 * error), 1.0))


def plan_model(
    kind: str,
    outcome: pd.DataFrame,
    variables: Mapping[str, pd.Series],
    strata: pd.Series | None,
    references: Mapping[str, str] | None,
    classes_need_events: bool,
) -> Model:
    """Keep the patients who have every variable, and give each class but the reference a predictor of its own.

    The model is not fitted, so its terms have no ratios yet.
    """
    values = pd.DataFrame({label: series.reindex(outcome.index) for label, series in variables.items()})
    known = values.notna().all(axis=1)
    if strata is not None:
        outcome = outcome.assign(stratum=pd.factorize(strata.reindex(outcome.index), sort=True)[0])
        known &= outcome["stratum"] >= 0
    lacking = values.isna().sum().to_dict() | ({} if strata is None else {"a stratum": (outcome["stratum"] < 0).sum()})
    lacks = {label: count for label, count in lacking.items() if count}
    absent = ", ".join(label if len(lacks) == 1 else f"{label} ({count:,})" for label, count in lacks.items())
    left_out = [f"The model leaves out {(~known).sum():,} of the patients, for want of {absent}."] if lacks else []
    costly = [f"{count:,} lack {label}" for label, count in lacks.items() if count > MANY_LOST * len(values)]
    counted = "events" if classes_need_events else "responses"
    values, outcome = values[known], outcome[known]
    classed = [label for label in values if not pd.api.types.is_numeric_dtype(values[label])]
    values = values.astype(dict.fromkeys(classed, "category"))
    kept, unfit = _estimable(values[classed], outcome["event"].to_numpy(), classes_need_events)
    values, outcome = values[kept], outcome[kept]
    if unfit:
        faults = ", ".join(f"{term.variable} {term.level} ({term.note.lower()})" for term in unfit.values())
        left_out.append(f"Left out of the model, with their patients: {faults}.")
    events = int(outcome["event"].sum())
    if events < FEWEST_EVENTS:
        raise Unavailable(
            f"These groups are too small for a {kind} model: it needs at least {FEWEST_EVENTS} {counted}."
        )

    cautions = []
    terms: list[Term] = []
    columns: dict[Key, pd.Series] = {}
    for label, column in values.items():
        if column.nunique() < 2:
            cautions.append(_why_no_ratio(label, unfit.values()))
        elif label not in classed:
            terms.append(Term(label, "", len(column), events))
            columns[label, ""] = column
        else:
            sizes = column.value_counts(sort=False)
            wanted = (references or {}).get(label)
            reference = wanted if sizes.get(wanted, 0) else sizes.idxmax()
            for level, size in sizes.items():
                if size:
                    count = int(outcome["event"][column == level].sum())
                    terms.append(Term(label, level, size, count, note=REFERENCE if level == reference else ""))
                    columns |= {} if level == reference else {(label, level): column == level}
                elif (label, level) in unfit:
                    terms.append(unfit[label, level])
    if not columns:
        needs = f"{'an event and ' * classes_need_events}{SMALLEST_GROUP} or more patients"
        raise Unavailable(f"A {kind} model needs a number that varies, or two groups, each with {needs}.")
    if costly and len(variables) > 1:
        cautions.append(f"Many patients are left out of this model: {'; '.join(costly)}.")
    if events < EVENTS_PER_TERM * len(columns):
        ratios = f"{len(columns)} ratio{'s' * (len(columns) > 1)}"
        cautions.append(f"With {events} {counted} for {ratios}, the estimates are unstable.")
    elif sparse := [term for term in terms if term.note in ("", REFERENCE) and term.events < FEWEST_EVENTS]:
        named = "; ".join(f"{term.events} in {term.variable}: {term.level}" for term in sparse)
        cautions.append(f"Too few {counted} for a reliable ratio ({named}).")

    names = {key: f"x{place}" for place, key in enumerate(columns)}
    frame = outcome.assign(**{names[key]: column.astype(float) for key, column in columns.items()})
    return Model(tuple(terms), tuple(left_out), tuple(cautions), Design(frame, names))


def _estimable(classes: pd.DataFrame, event: np.ndarray, need_events: bool) -> tuple[np.ndarray, dict[Key, Term]]:
    """Drop the classes that are too small or have no event, until none is left.

    The hazard ratio of a class without events tends to zero, and its patients then weigh nothing in the likelihood.
    So leaving them out gives the other ratios exactly.
    """
    kept, unfit = np.ones(len(event), dtype=bool), {}
    for label, column in classes.items():
        if column.nunique() > MOST_CLASSES:
            raise Unavailable(f"{label} has {column.nunique()} classes, too many for a model.")
    while True:
        before = kept.sum()
        for label, column in classes.items():
            for code, level in enumerate(column.cat.categories):
                member = kept & (column.cat.codes.to_numpy() == code)
                size, events = int(member.sum()), int(event[member].sum())
                if size and (size < SMALLEST_GROUP or (need_events and not events)):
                    note = TOO_SMALL if size < SMALLEST_GROUP else NO_EVENTS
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
