"""Many markers against one outcome. Each row is what `effect` gives for that marker, per standard deviation."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object
from scipy.special import ndtr

from ...errors import Unavailable
from ...resources import THREADS
from ..genes.blocks import block_of
from ..groups.comparisons import SMALLEST_GROUP, fdr
from ..memory import remembered
from .batch_fits import Models
from .biomarker import MARKER, NO_RATIO, effect, per_sd, standard_deviations, subgroups
from .endpoint import Patients, everyone
from .regression import TOO_SMALL, Term, centred_within, plan_model
from .survival import FEWEST_EVENTS, Z_95, FollowUp

CELLS = 2**19  # of a block; the quickest size at 1,000 and at 10,000 patients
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
    patients = patients.where(markers.index.get_indexer(patients.samples) >= 0)
    classes = everyone(patients.samples) if by is None else by.reindex(patients.samples)
    classes = classes.astype("category").cat.remove_unused_categories()
    values, parts = _Markers.per_sd(markers, patients), []
    for name in classes.cat.categories:
        inside = (classes == name).to_numpy()
        found = _tested(patients.where(inside), values, covariates or {})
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
    markers: pd.DataFrame | None = field(compare=False)  # of the samples of `expression`; None for every gene
    covariates: Mapping[str, pd.Series] = field(compare=False)
    by: pd.Series | None = field(compare=False)
    content: tuple[object, ...] = field(init=False)

    def __post_init__(self) -> None:
        parts = [self.patients.event, getattr(self.patients, "years", None), self.patients.strata, self.by]
        frame = pd.DataFrame(dict(enumerate([*parts, *self.covariates.values()])), self.patients.samples)
        tables = [frame] if self.markers is None else [frame, self.markers]
        content = [(tuple(each), hash_pandas_object(each, index=False).to_numpy().tobytes()) for each in tables]
        object.__setattr__(self, "content", (tuple(frame.index.to_numpy()), *content))


@remembered
def remembered_screen(expression: pd.DataFrame, question: Question) -> pd.DataFrame:
    """It is kept as long as the cohort's `expression` is."""
    markers = expression if question.markers is None else question.markers
    return screen(question.patients, markers, question.covariates, question.by)


def screen_terms(table: pd.DataFrame, variable: str, level: str) -> list[Term]:
    """Rows of a screen as the lines of a forest plot, which are named by these two of its columns."""
    rows = table[[variable, level, *NUMBERS, "note"]].astype({"patients": int, "events": int})
    return [Term(*row) for row in rows.itertuples(index=False)]


@dataclass(frozen=True)
class _Markers:
    """Samples x markers as they were given. They are put in standard deviations a block at a time."""

    samples: pd.Index
    matrix: np.ndarray
    spread: np.ndarray
    has_gaps: np.ndarray

    @classmethod
    def per_sd(cls, markers: pd.DataFrame, patients: Patients) -> "_Markers":
        matrix, rows = markers.to_numpy(), markers.index.get_indexer(patients.samples)
        matrix = matrix if matrix.dtype.kind == "f" else matrix.astype(float)
        strata = np.zeros(len(rows)) if patients.strata is None else patients.strata.array
        spread = standard_deviations(matrix, (each.to_numpy() for each in pd.Index(rows).groupby(strata).values()))
        return cls(markers.index, matrix, spread, np.isnan(matrix.sum(axis=0)))


@dataclass(frozen=True)
class _Batch:
    """Markers that are known in the same patients, and so are fitted together."""

    markers: _Markers
    columns: np.ndarray
    patients: np.ndarray  # their places among those who were asked about
    rows: np.ndarray  # and in the matrix
    strata: np.ndarray
    models: Models | None

    def standardised(self, block: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """These columns' values in standard deviations from the mean of each patient's stratum."""
        return centred_within(np.divide(block, self.markers.spread[columns], order="C"), self.strata)


def _tested(patients: Patients, markers: _Markers, covariates: Mapping[str, pd.Series]) -> pd.DataFrame:
    """NUMBERS and the note of each marker."""
    count = len(markers.spread)
    counts, fits, notes = np.zeros((count, 2)), np.full((count, 2), np.nan), np.full(count, TOO_SMALL, dtype=object)

    def fit(batch: _Batch) -> None:
        counts[batch.columns] = len(batch.rows), patients.event[batch.patients].sum()
        if batch.models is None:
            return
        block = block_of(markers.matrix, batch.rows, batch.columns)
        commonest = np.maximum(*((block == end).sum(axis=0) for end in (block.min(axis=0), block.max(axis=0))))
        varies = len(block) - commonest >= SMALLEST_GROUP  # a gene that is zero in nearly all gives a wild ratio
        notes[batch.columns] = np.where(varies, NO_RATIO, TOO_FEW_VARY)
        if varies.any():
            columns = batch.columns[varies]
            fits[columns] = np.column_stack(batch.models.fit(batch.standardised(block.T[varies].T, columns)))

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(fit, _batches(patients, markers, np.arange(count), covariates)))
    logs, errors = fits.T
    ratios = np.exp(logs[:, None] + Z_95 * errors[:, None] * [0, -1, 1])
    table = pd.DataFrame(np.column_stack([counts, ratios, 2 * ndtr(-np.abs(logs / errors))]), columns=NUMBERS)
    return table.assign(note=np.where(np.isnan(logs), notes, ""))


def _interactions(
    patients: Patients, markers: _Markers, classes: pd.Series, covariates: Mapping[str, pd.Series], known: np.ndarray
) -> np.ndarray:
    """Each column's p-value of a difference between its ratios. `known` says, as markers x classes, which it has."""
    p, codes = np.full(len(known), np.nan), classes.cat.codes.to_numpy(int)
    strata = codes + known.shape[1] * (0 if patients.strata is None else pd.factorize(patients.strata)[0])
    within = patients.stratified(pd.Series(strata, patients.samples))
    comparable = known.sum(axis=1) > 1
    for pattern in np.unique(known[comparable], axis=0):
        alike, inside = np.flatnonzero((known == pattern).all(axis=1)), np.isin(codes, np.flatnonzero(pattern))
        for batch in _batches(within.where(inside), markers, alike, covariates):
            if batch.models:
                values = batch.standardised(block_of(markers.matrix, batch.rows, batch.columns), batch.columns)
                p[batch.columns] = batch.models.interaction(values, codes[inside][batch.patients])
    separated = [] if isinstance(patients, FollowUp) else np.flatnonzero(comparable & np.isnan(p)).tolist()
    for place in separated if len(separated) * known.shape[1] <= MOST_ALONE else ():  # by Firth's penalty
        marker = per_sd(pd.Series(markers.matrix[:, place], markers.samples), patients)
        p[place] = subgroups(patients, marker, "", classes, covariates).interaction.p
    return p


def _batches(
    patients: Patients, markers: _Markers, columns: np.ndarray, covariates: Mapping[str, pd.Series]
) -> Iterator[_Batch]:
    rows = markers.samples.get_indexer(patients.samples)
    patterns = {np.packbits(rows < 0).tobytes(): list(columns[~markers.has_gaps[columns]])}  # by who lacks the marker
    for column in columns[markers.has_gaps[columns]]:
        patterns.setdefault(np.packbits(np.isnan(markers.matrix[rows, column])).tobytes(), []).append(column)
    years = patients.years if isinstance(patients, FollowUp) else None
    at_most = _in_model(patients, years, np.ones(len(rows), dtype=bool), covariates)
    for alike in filter(None, patterns.values()):
        has_marker = ~np.isnan(markers.matrix[rows, alike[0]])
        members = at_most and (at_most.among(has_marker) or _in_model(patients, years, has_marker, covariates))
        own, strata, models = np.flatnonzero(has_marker), np.zeros(0), None
        if members and (years is not None or (~members.event).sum() >= FEWEST_EVENTS):
            own, strata = members.rows, members.strata
            models = Models(members.event, None if years is None else years[own], strata, members.covariates)
        width = CELLS // max(len(own), 1) + 1
        for start in range(0, len(alike), width):
            yield _Batch(markers, np.array(alike[start : start + width]), own, rows[own], strata, models)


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


def _in_model(
    patients: Patients, years: np.ndarray | None, has_marker: np.ndarray, covariates: Mapping[str, pd.Series]
) -> _Members | None:
    """None if there can be no model. The plan's marker is each patient's row, which so shows whom it keeps."""
    row = pd.Series(np.where(has_marker, np.arange(len(has_marker)), np.nan), patients.samples)
    try:
        plan = plan_model(patients, years, {MARKER: row, **covariates})
    except Unavailable:
        return None
    design = plan.design
    rows, levels = design.predictors[:, 0].astype(int), (term for term in plan.terms if term.level)
    classes = [covariates[term.variable].reindex(design.samples) == term.level for term in levels]
    members = np.array([each for each in classes if each.any()], dtype=bool).reshape(-1, len(rows)).T
    return _Members(rows, design.event, design.strata, design.predictors[:, 1:], members)
