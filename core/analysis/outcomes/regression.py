"""What Cox and logistic models share: who is in a model, its terms, and how well it tells patients apart."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import chdtrc, ndtr

from ...errors import Unavailable
from ..display import Shown, as_html
from ..groups.comparisons import SMALLEST_GROUP, Comparison
from .endpoint import Patients, PerPatient, complete_cases
from .survival import FEWEST_EVENTS, Z_95

MANY_LOST = 0.2  # the share of the patients whose loss to one variable gets a warning; our choice
EVENTS_PER_TERM = 10  # the usual rule of thumb for stable estimates
MOST_CLASSES = 30
EVENTS_AT_ONCE = 64  # bounds the memory that comparing every pair of patients takes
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

    samples: pd.Index = field(compare=False)
    event: np.ndarray = field(compare=False)
    years: np.ndarray | None = field(compare=False)  # None for a yes-or-no outcome
    strata: np.ndarray = field(compare=False)  # numbered from 0
    predictors: np.ndarray = field(compare=False)  # patients x `names`
    names: tuple[Key, ...]
    content: tuple[bytes, ...] = field(init=False)

    def __post_init__(self) -> None:
        parts = self.event, self.years, self.strata, self.predictors
        object.__setattr__(self, "content", tuple(part.tobytes() for part in parts if part is not None))

    def without(self, variables: Collection[str]) -> "Design":
        """The same patients, with fewer predictors."""
        kept = [variable not in variables for variable, _ in self.names]
        return replace(self, predictors=self.predictors[:, kept], names=tuple(compress(self.names, kept)))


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
        return len(self.design.event)

    @property
    def events(self) -> int:
        return int(self.design.event.sum())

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
        return pd.Series(self._risk(design) if design.names else 0.0, design.samples)

    def concordance(self, without: Iterable[str] = ()) -> Estimate:
        """Harrell's C on the model's own patients, within strata. For a yes-or-no outcome it is the AUC."""
        design = self.design
        return concordance(self.risk(without).to_numpy(), design.event, design.years, design.strata)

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
    strata = np.zeros(len(risk)) if strata is None else pd.factorize(known["stratum"])[0]
    order = np.zeros(len(risk), int) if years is None else np.unique(known["years"], return_inverse=True)[1]
    order = 2 * order + ~event  # a patient censored at the time of an event outlived it
    ranks = np.unique(risk.round(10), return_inverse=True)[1].astype(np.int32)
    pairs, lead = np.zeros((2, len(risk)))  # per patient: her pairs; concordant minus discordant ones
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        members = members[np.argsort(order[members])]
        with_event = np.flatnonzero(event[members])
        for start in range(0, len(with_event), EVENTS_AT_ONCE):
            rows, later = members[with_event[start : start + EVENTS_AT_ONCE]], members[with_event[start] :]
            comparable = order[rows, None] < order[later]
            signs = np.sign(ranks[rows, None] - ranks[later]) * comparable
            for total, each in ((pairs, comparable), (lead, signs)):
                total[rows] += each.sum(axis=1, dtype=np.int32)
                total[later] += each.sum(axis=0, dtype=np.int32)
    if not pairs.any():
        return Estimate(np.nan, np.nan, np.nan)
    somers_d = lead.sum() / pairs.sum()
    index, error = (somers_d + 1) / 2, np.linalg.norm(lead - somers_d * pairs) / pairs.sum()
    return Estimate(float(index), max(float(index - Z_95 * error), 0.0), min(float(index + Z_95 * error), 1.0))


def plan_model(
    patients: Patients,
    years: np.ndarray | None,
    variables: Mapping[str, pd.Series],
    strata: pd.Series | None = None,
    references: Mapping[str, str] | None = None,
) -> Model:
    """Keep the patients who have every variable, and give each class but the reference a predictor of its own.

    The model is logistic without `years`. It is not fitted, so its terms have no ratios yet.
    """
    samples, event, is_cox = patients.samples, patients.event, years is not None
    kind, counted = ("Cox", "events") if is_cox else ("logistic", "responses")
    strata = patients.strata if strata is None else strata
    stratum = np.zeros(len(samples), int) if strata is None else pd.factorize(strata.reindex(samples), sort=True)[0]
    values = {label: series.reindex(samples) for label, series in variables.items()}
    missing = {label: pd.isna(series.array) for label, series in values.items()} | {"a stratum": stratum < 0}
    known = ~np.any(list(missing.values()), axis=0)
    lacks = {label: lacking.sum() for label, lacking in missing.items() if lacking.any()}
    absent = ", ".join(label if len(lacks) == 1 else f"{label} ({count:,})" for label, count in lacks.items())
    left_out = [f"The model leaves out {(~known).sum():,} of the patients, for want of {absent}."] if lacks else []
    costly = [f"{count:,} lack {label}" for label, count in lacks.items() if count > MANY_LOST * len(samples)]
    classes = {label: _members(label, each, known) for label, each in values.items() if not is_numeric_dtype(each)}
    kept, unfit = _estimable(classes, known, event, is_cox)
    if unfit:
        faults = ", ".join(f"{term.variable} {term.level} ({term.note.lower()})" for term in unfit.values())
        left_out.append(f"Left out of the model, with their patients: {faults}.")
    if (events := int(event[kept].sum())) < FEWEST_EVENTS:
        raise Unavailable(
            f"These groups are too small for a {kind} model: it needs at least {FEWEST_EVENTS} {counted}."
        )

    cautions = []
    terms: list[Term] = []
    columns: dict[Key, np.ndarray] = {}
    for label, series in values.items():
        sizes = {level: size for level, member in classes.get(label, {}).items() if (size := int(member[kept].sum()))}
        if label not in classes and np.ptp(numbers := series.to_numpy(float, na_value=np.nan)[kept]):
            terms.append(Term(label, "", len(numbers), events))
            columns[label, ""] = numbers
        elif len(sizes) < 2:
            cautions.append(_why_no_ratio(label, unfit.values()))
        else:
            wanted = (references or {}).get(label)
            reference = wanted if wanted in sizes else max(sizes, key=sizes.__getitem__)
            for level, member in classes[label].items():
                if level in sizes:
                    count = int(event[kept & member].sum())
                    terms.append(Term(label, level, sizes[level], count, note=REFERENCE * (level == reference)))
                    columns |= {} if level == reference else {(label, level): member[kept]}
                elif (label, level) in unfit:
                    terms.append(unfit[label, level])
    if not columns:
        needs = f"{'an event and ' * is_cox}{SMALLEST_GROUP} or more patients"
        raise Unavailable(f"A {kind} model needs a number that varies, or two groups, each with {needs}.")
    if costly and len(variables) > 1:
        cautions.append(f"Many patients are left out of this model: {'; '.join(costly)}.")
    if events < EVENTS_PER_TERM * len(columns):
        ratios = f"{len(columns)} ratio{'s' * (len(columns) > 1)}"
        cautions.append(f"With {events} {counted} for {ratios}, the estimates are unstable.")
    elif sparse := [term for term in terms if term.note in ("", REFERENCE) and term.events < FEWEST_EVENTS]:
        named = "; ".join(f"{term.events} in {term.variable}: {term.level}" for term in sparse)
        cautions.append(f"Too few {counted} for a reliable ratio ({named}).")

    predictors, times = np.column_stack([*columns.values()]).astype(float), None if years is None else years[kept]
    design = Design(samples[kept], event[kept], times, stratum[kept], predictors, tuple(columns))
    return Model(tuple(terms), tuple(left_out), tuple(cautions), design)


def _members(label: str, values: pd.Series, known: np.ndarray) -> dict[str, np.ndarray]:
    """Who is in each of the classes that the `known` patients have."""
    classes = pd.Categorical(values)
    if len(codes := np.unique(classes.codes[known])) > MOST_CLASSES:
        raise Unavailable(f"{label} has {len(codes)} classes, too many for a model.")
    return dict(zip(classes.categories[codes], classes.codes == codes[:, None], strict=True))


def _estimable(
    classes: Mapping[str, Mapping[str, np.ndarray]], known: np.ndarray, event: np.ndarray, need_events: bool
) -> tuple[np.ndarray, dict[Key, Term]]:
    """Drop the classes that are too small or have no event, until none is left.

    The hazard ratio of a class without events tends to zero, and its patients then weigh nothing in the likelihood.
    So leaving them out gives the other ratios exactly.
    """
    kept, unfit = known.copy(), {}
    while True:
        before = kept.sum()
        for label, members in classes.items():
            for level, member in members.items():
                size, events = int(member[kept].sum()), int(event[kept & member].sum())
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
