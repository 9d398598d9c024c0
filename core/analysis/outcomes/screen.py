"""Many markers against one outcome. Each row is what `effect` gives for that marker, per standard deviation."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object
from scipy.special import ndtr

from ...errors import Unavailable
from ..genes.blocks import block_of, in_threads
from ..groups.comparisons import SMALLEST_GROUP, fdr
from ..memory import remembered
from .batch_fits import Models
from .biomarker import MARKER, NO_RATIO, effect, per_sd, spreads, subgroups
from .endpoint import Patients, everyone
from .regression import TOO_SMALL, Term, plan_model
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
    covariates, parts = covariates or {}, []
    strata = [patients.samples] if patients.strata is None else patients.samples.groupby(patients.strata).values()
    spread = spreads(markers, strata).to_numpy()
    for name in classes.cat.categories:
        inside = (classes == name).to_numpy()
        found = _tested(patients.where(inside), markers, spread, covariates)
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
        p = _interactions(patients, markers, classes, covariates, has_ratio)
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
    rows = table[[variable, level, *NUMBERS, "note"]]
    return [Term(*row) for row in rows.itertuples(index=False)]


class _Batch(NamedTuple):
    """Markers that are known in the same patients, and so are fitted together."""

    columns: np.ndarray
    patients: np.ndarray  # the places of those whom a single model would hold
    values: Callable[[], np.ndarray]  # patients x columns, copied only when its turn comes
    models: Models | None


def _tested(
    patients: Patients, markers: pd.DataFrame, spread: np.ndarray, covariates: Mapping[str, pd.Series]
) -> pd.DataFrame:
    """NUMBERS and the note of each marker. Its ratio is for its `spread`."""
    count = len(spread)
    counts, fits, notes = np.zeros((count, 2)), np.full((count, 2), np.nan), np.full(count, TOO_SMALL, dtype=object)

    def fit(batch: _Batch) -> None:
        counts[batch.columns] = len(batch.patients), patients.event[batch.patients].sum()
        if batch.models is None:
            return
        block = batch.values()
        commonest = np.maximum(*((block == end).sum(axis=0) for end in (block.min(axis=0), block.max(axis=0))))
        varies = len(block) - commonest >= SMALLEST_GROUP  # a gene that is zero in nearly all gives a wild ratio
        notes[batch.columns] = np.where(varies, NO_RATIO, TOO_FEW_VARY)
        if varies.any():
            found = batch.models.fit(block[:, varies])
            fits[batch.columns[varies]] = np.column_stack([found.coefficients[:, 0], found.errors[:, 0]])

    in_threads(fit, _batches(patients, markers, np.arange(count), covariates))
    logs, errors = fits.T * spread
    ratios = np.exp(logs[:, None] + Z_95 * errors[:, None] * [0, -1, 1])
    table = pd.DataFrame(np.column_stack([counts, ratios, 2 * ndtr(-np.abs(logs / errors))]), columns=NUMBERS)
    return table.assign(note=np.where(np.isnan(logs), notes, ""))


def _interactions(
    patients: Patients,
    markers: pd.DataFrame,
    classes: pd.Series,
    covariates: Mapping[str, pd.Series],
    known: np.ndarray,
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
                p[batch.columns] = batch.models.interaction(batch.values(), codes[inside][batch.patients])
    separated = [] if isinstance(patients, FollowUp) else np.flatnonzero(comparable & np.isnan(p)).tolist()
    for place in separated if len(separated) * known.shape[1] <= MOST_ALONE else ():  # by Firth's penalty
        p[place] = subgroups(patients, per_sd(markers.iloc[:, place], patients), "", classes, covariates).interaction.p
    return p


def _batches(
    patients: Patients, markers: pd.DataFrame, columns: np.ndarray, covariates: Mapping[str, pd.Series]
) -> Iterator[_Batch]:
    matrix, rows = markers.to_numpy(), markers.index.get_indexer(patients.samples)
    covariates = {label: values.reindex(patients.samples) for label, values in covariates.items()}
    has_gaps = np.isnan(matrix.sum(axis=0))[columns]
    patterns = {b"": list(columns[~has_gaps])}  # by the patients who lack the marker
    for column in columns[has_gaps]:
        patterns.setdefault(np.flatnonzero(np.isnan(matrix[rows, column])).tobytes(), []).append(column)
    for alike in filter(None, patterns.values()):
        members, models = _models(patients, ~np.isnan(matrix[rows, alike[0]]), covariates)
        for some in np.array_split(alike, min(len(alike) * len(members) // CELLS + 1, len(alike))):
            yield _Batch(some, members, partial(block_of, matrix, rows[members], some), models)


def _models(
    patients: Patients, has_marker: np.ndarray, covariates: Mapping[str, pd.Series]
) -> tuple[np.ndarray, Models | None]:
    """Who is in them; None if there can be none. The plan's marker is each patient's place, to show whom it keeps."""
    places = pd.Series(np.where(has_marker, np.arange(len(has_marker)), np.nan), patients.samples)
    years = patients.years if isinstance(patients, FollowUp) else None
    with suppress(Unavailable):
        design = plan_model(patients, years, {MARKER: places, **covariates}).design
        if years is not None or (~design.event).sum() >= FEWEST_EVENTS:
            models = Models(design.event, design.years, design.strata, design.predictors[:, 1:])
            return design.predictors[:, 0].astype(int), models
    return np.flatnonzero(has_marker), None
