"""Many markers against one outcome. Each row is what `effect` gives for that marker, per standard deviation."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ...errors import Unavailable
from ...resources import THREADS
from ..groups.comparisons import SMALLEST_GROUP, fdr
from ..memory import remembered
from .batch_fits import Models
from .biomarker import MARKER, NO_RATIO, effect, per_sd, subgroups
from .endpoint import EVERYONE, Patients
from .regression import TOO_SMALL, Term, plan_model
from .response import MEANS_NO
from .survival import FEWEST_EVENTS, Z_95, FollowUp

BLOCK = 192  # markers at a time: the arrays of one step then fit in the processor's cache
MOST_ALONE = 200  # a model that needs Firth's penalty takes about 50 ms, against 0.1 ms for one in a block
TOO_FEW_VARY = "Too few patients differ"
NUMBERS = ["patients", "events", "ratio", "lower_95", "upper_95", "p"]


def screen(
    patients: Patients,
    markers: pd.DataFrame,
    covariates: Mapping[str, pd.Series] | None = None,
    by: pd.Series | None = None,
) -> pd.DataFrame:
    """A row for each marker and each class of `by`, the most significant first. The FDR is over all the rows.

    The columns are `marker`, `group`, NUMBERS, `fdr` and a `note` where there is no ratio. A standard deviation is that
    of all the patients, so that the classes' ratios can be compared. With `by`, each row also has its marker's
    `interaction_p`, as `subgroups` gives it, and `interaction_fdr` over the markers.
    """
    rows = markers.index.get_indexer(patients.samples)
    patients, rows = patients.where(rows >= 0), rows[rows >= 0]
    classes = pd.Series(EVERYONE, patients.samples) if by is None else by.reindex(patients.samples)
    classes = classes.astype("category").cat.remove_unused_categories()
    values, parts = _standardised(markers.to_numpy()[rows], patients.strata), []
    for name in classes.cat.categories:
        inside = (classes == name).to_numpy()
        found = _tested(patients.where(inside), values if inside.all() else values[inside], covariates or {})
        separated = [] if isinstance(patients, FollowUp) else np.flatnonzero(found["note"] == NO_RATIO).tolist()
        for place in separated if len(separated) <= MOST_ALONE else ():  # Firth's penalty gives these a ratio
            term = effect(patients.where(inside), per_sd(markers.iloc[:, place], patients), covariates)
            found.iloc[place] = [term.patients, term.events, term.ratio, term.lower, term.upper, term.p, term.note]
        parts.append(found.assign(marker=markers.columns, group=name))
    if not any(part["p"].count() for part in parts):
        raise Unavailable(
            "None of these markers has a ratio. There are too few events, or the covariates alone tell who had one. "
            "Remove a covariate or a filter."
        )
    table = pd.concat(parts, ignore_index=True).astype({"patients": int, "events": int})
    table = table.assign(fdr=fdr(table["p"]))[["marker", "group", *NUMBERS, "fdr", "note"]]
    if by is not None:
        has_ratio = np.column_stack([part["p"].notna() for part in parts])
        p = _interactions(patients, values, classes, covariates or {}, has_ratio)
        table = table.assign(interaction_p=np.tile(p, len(parts)), interaction_fdr=np.tile(fdr(p), len(parts)))
    return table.sort_values("p", kind="stable", ignore_index=True)


@dataclass(frozen=True)
class Question:
    """The arguments of `screen`. Two with the same content are equal, which lets a screen be remembered."""

    patients: Patients = field(compare=False)
    markers: pd.DataFrame | None = field(compare=False)  # None for every gene
    covariates: Mapping[str, pd.Series] = field(compare=False)
    by: pd.Series | None = field(compare=False)
    content: tuple[object, ...] = field(init=False)

    def __post_init__(self) -> None:
        parts = [self.patients.event, getattr(self.patients, "years", None), self.patients.strata, self.by]
        frame = pd.DataFrame(dict(enumerate([*parts, *self.covariates.values()])), self.patients.samples)
        tables = [frame] if self.markers is None else [frame, self.markers]
        content = [(tuple(each.columns), pd.util.hash_pandas_object(each).to_numpy().tobytes()) for each in tables]
        object.__setattr__(self, "content", tuple(content))


@remembered
def remembered_screen(expression: pd.DataFrame, question: Question) -> pd.DataFrame:
    """It is kept as long as the cohort's `expression` is."""
    markers = expression if question.markers is None else question.markers
    return screen(question.patients, markers, question.covariates, question.by)


def screen_terms(table: pd.DataFrame, variable: str, level: str) -> list[Term]:
    """Rows of a screen as the lines of a forest plot, which are named by these two of its columns."""
    rows = table[[variable, level, *NUMBERS, "note"]].astype({"patients": int, "events": int})
    return [Term(*row) for row in rows.itertuples(index=False)]


def between_two(followed: FollowUp, reference: str = "") -> Term | None:
    """The hazard ratio of one group (`level`) against the other (`variable`). None unless two groups allow one.

    The reference is the group of that name, or else one such as No, Low or Negative, or else the first.
    """
    names = list(followed.groups.cat.categories)
    if len(names) != 2:
        return None
    reference = reference if reference in names else next(filter(MEANS_NO.fullmatch, names), names[0])
    names.remove(reference)
    row = _tested(followed, (followed.groups == names[0]).to_numpy(float)[:, None], {}).iloc[0]
    return (
        None if row["note"] else Term(reference, names[0], int(row["patients"]), int(row["events"]), *row[NUMBERS[2:]])
    )


def _standardised(values: np.ndarray, strata: pd.Series | None) -> np.ndarray:
    """Each column as `per_sd` gives it."""
    values, codes = values.astype(float), np.zeros(len(values)) if strata is None else pd.factorize(strata)[0]
    values[codes < 0] = np.nan
    missing = np.isnan(values)
    np.copyto(values, 0, where=missing)
    for code in np.unique(codes):
        rows = slice(None) if strata is None else codes == code
        values[rows] -= values[rows].sum(axis=0) / np.maximum((~missing[rows]).sum(axis=0, dtype=np.int32), 1)
    np.copyto(values, 0, where=missing)
    spread = np.sqrt(np.einsum("ij,ij->j", values, values) / np.maximum((~missing).sum(axis=0, dtype=np.int32) - 1, 1))
    values /= np.where(spread > 0, spread, 1)
    np.copyto(values, np.nan, where=missing)
    return values


def _tested(patients: Patients, values: np.ndarray, covariates: Mapping[str, pd.Series]) -> pd.DataFrame:
    """NUMBERS and the note of each column of `values`."""
    counts, fits = np.zeros((values.shape[1], 2)), np.full((values.shape[1], 2), np.nan)
    notes = np.full(values.shape[1], TOO_SMALL, dtype=object)

    def fit(rows: np.ndarray, columns: np.ndarray, models: Models | None) -> None:
        counts[columns] = len(rows), patients.event[rows].sum()
        if models is None:
            return
        block = values[:, columns][rows]
        commonest = np.maximum(*((block == end).sum(axis=0) for end in (block.min(axis=0), block.max(axis=0))))
        varies = len(rows) - commonest >= SMALLEST_GROUP  # a gene that is zero in nearly all gives a wild ratio
        notes[columns] = np.where(varies, NO_RATIO, TOO_FEW_VARY)
        if varies.any():
            fits[columns[varies]] = np.column_stack(models.fit(np.ascontiguousarray(block[:, varies])))

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(lambda batch: fit(*batch), _batches(patients, values, covariates)))
    logs, errors = fits.T
    ratios = np.exp(logs[:, None] + Z_95 * errors[:, None] * [0, -1, 1])
    table = pd.DataFrame(np.column_stack([counts, ratios, 2 * ndtr(-np.abs(logs / errors))]), columns=NUMBERS)
    return table.assign(note=np.where(np.isnan(logs), notes, ""))


def _interactions(
    patients: Patients, values: np.ndarray, classes: pd.Series, covariates: Mapping[str, pd.Series], known: np.ndarray
) -> np.ndarray:
    """Each column's p-value of a difference between its ratios. `known` says, as markers x classes, which it has."""
    p, codes = np.full(len(known), np.nan), classes.cat.codes.to_numpy(int)
    strata = codes + known.shape[1] * (0 if patients.strata is None else pd.factorize(patients.strata)[0])
    within = patients.stratified(pd.Series(strata, patients.samples))
    comparable = known.sum(axis=1) > 1
    for pattern in np.unique(known[comparable], axis=0):
        alike, inside = np.flatnonzero((known == pattern).all(axis=1)), np.isin(codes, np.flatnonzero(pattern))
        own = values[np.ix_(inside, alike)]
        for rows, columns, models in _batches(within.where(inside), own, covariates):
            if models:
                p[alike[columns]] = models.interaction(own[np.ix_(rows, columns)], codes[inside][rows])
    separated = [] if isinstance(patients, FollowUp) else np.flatnonzero(comparable & np.isnan(p)).tolist()
    for place in separated if len(separated) * known.shape[1] <= MOST_ALONE else ():  # by Firth's penalty
        p[place] = subgroups(
            patients, pd.Series(values[:, place], patients.samples), "", classes, covariates
        ).interaction.p
    return p


def _batches(
    patients: Patients, values: np.ndarray, covariates: Mapping[str, pd.Series]
) -> Iterator[tuple[np.ndarray, np.ndarray, Models | None]]:
    """The rows and columns of `values` that are fitted together: markers that are known in the same patients."""
    known = ~np.isnan(values)
    patterns: dict[bytes, list[int]] = {}
    for column, pattern in enumerate(np.packbits(known, axis=0).T):
        patterns.setdefault(pattern.tobytes(), []).append(column)
    years = patients.years if isinstance(patients, FollowUp) else None
    everyone = _in_model(patients, np.ones(len(values), dtype=bool), covariates)
    for columns in patterns.values():
        has_marker = known[:, columns[0]]
        members = everyone and (everyone.among(has_marker) or _in_model(patients, has_marker, covariates))
        rows, models = np.flatnonzero(has_marker), None
        if members and (years is not None or (~patients.event[members.rows]).sum() >= FEWEST_EVENTS):
            rows = members.rows
            times = None if years is None else years[rows]
            models = Models(patients.event[rows], times, members.strata, members.covariates)
        for start in range(0, len(columns), BLOCK):
            yield rows, np.array(columns[start : start + BLOCK]), models


@dataclass(frozen=True)
class _Members:
    """The patients whom a single model would hold, with its covariates."""

    rows: np.ndarray
    event: np.ndarray
    strata: np.ndarray
    covariates: np.ndarray
    classes: np.ndarray  # patients x the classes of all the covariates: true for a member

    def among(self, has_marker: np.ndarray) -> "_Members | None":
        """Those who have the marker; None if that might change which classes or covariates the model can hold."""
        kept = has_marker[self.rows]
        fewer = _Members(*(part[kept] for part in vars(self).values()))
        if kept.all() or (
            fewer.event.sum() >= FEWEST_EVENTS
            and (fewer.classes.sum(axis=0) >= SMALLEST_GROUP).all()
            and fewer.classes[fewer.event].any(axis=0).all()
            and np.ptp(fewer.covariates, axis=0).all()
        ):
            return fewer
        return None


def _in_model(patients: Patients, has_marker: np.ndarray, covariates: Mapping[str, pd.Series]) -> _Members | None:
    """None if there can be no model. The plan's marker is each patient's row, which so shows whom it keeps."""
    row = pd.Series(np.arange(len(has_marker)), patients.samples).where(has_marker)
    outcome = pd.DataFrame({"event": patients.event}, patients.samples)
    try:
        plan = plan_model(
            "", outcome, {MARKER: row, **covariates}, patients.strata, None, isinstance(patients, FollowUp)
        )
    except Unavailable:
        return None
    predictors = plan.design.predictors.to_numpy()
    rows = predictors[:, 0].astype(int)
    levels = [term for term in plan.terms if term.level]
    classes = [covariates[term.variable].reindex(patients.samples[rows]) == term.level for term in levels]
    members = np.array([each for each in classes if each.any()], dtype=bool).reshape(-1, len(rows)).T
    return _Members(rows, patients.event[rows], plan.design.strata, predictors[:, 1:], members)
