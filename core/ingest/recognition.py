"""Recognise units by comparing samples with the frozen reference.

Each sample's log values are regressed on the reference profile and on gene length. Counts rise with length and TPM does
not; arrays compress the profile; centred values have lost it. The median sample's coefficients are compared with the
signature of each quantity, under each logarithm that may have been taken. The nearest wins. Where another that would be
converted differently is nearly as near, or none is near, the user is asked.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from subtype_explorer.ingest.conversion import linear
from subtype_explorer.ingest.tpm import FEWEST_GENES, Reference, kilobases
from subtype_explorer.ingest.units import LARGEST_LOG, Quantity, Units
from subtype_explorer.resources import DATA

FEWEST_TO_FIT = 12
FEWEST_PROBES = 25
FEWEST_AT_FLOOR = 5
MANY_GENES = 300  # among so many, sequencing finds some with hardly a read
TOLERANCES = (0.06, 0.13, 0.4, 0.15)  # how far a pipeline may move each measure out of its range, as an SD
CLEAR_LEAD, TOO_FAR = 3, 24  # distances are sums of squared z-scores

Range = tuple[float, float]


@dataclass(frozen=True)
class Recognition:
    units: Units
    why: str
    rivals: tuple[str, ...] = ()  # other units that fit as well, so that the user has to say


@dataclass(frozen=True)
class Fit:
    """The regression of the median sample: four measures, in the order of a Signature's fields."""

    measures: np.ndarray
    variances: np.ndarray


@dataclass(frozen=True)
class Signature:
    """The range of each measure that is usual for a quantity."""

    profile: Range  # the slope on the reference, in log2
    length: Range  # the slope on log2 gene length
    level: Range  # log2 of the values over TPM
    probes: Range  # 0 for the pattern of RNA-seq counts, 1 for that of NanoString's probes; NaN without PAM50 genes
    why: str

    def distance(self, fit: Fit) -> float:
        low, high = np.transpose([self.profile, self.length, self.level, self.probes])
        outside = fit.measures - np.clip(fit.measures, low, high)
        return float(np.nansum(outside**2 / (fit.variances + np.square(TOLERANCES))))


def _by_length(level: Range, scale: str) -> Signature:
    why = f"Longer genes have larger values, and the scale is that of {scale}."
    return Signature((0.92, 1.1), (0.72, 1.4), level, (-0.4, 0.4), why)


def _by_molecule(level: Range, scale: str) -> Signature:
    why = f"Long and short genes are on a level, and the scale is that of {scale}."
    return Signature((0.92, 1.1), (-0.5, 0.32), level, (-0.1, 0.65), why)


SIGNATURES = {
    Quantity.COUNTS: _by_length((-3, 11), "read counts"),
    Quantity.RSEM: _by_length((1.5, 11), "counts"),
    Quantity.CPM: _by_length((-0.5, 0.6), "CPM"),
    Quantity.TPM: _by_molecule((-1, 0.3), "TPM"),
    Quantity.FPKM: _by_molecule((-4.5, -1), "FPKM"),
    Quantity.FPKM_UQ: _by_molecule((10, 15), "upper-quartile FPKM"),
    Quantity.TAG_COUNTS: _by_molecule((0.5, 7), "counts"),
    Quantity.ARRAY: Signature(
        (0.15, 0.82), (-0.8, 0.55), (1, 6), (0.3, 1.3), "The range is narrower than in RNA-seq, as on an array."
    ),
    Quantity.NANOSTRING: Signature(
        (0.92, 1.15), (0, 1.1), (0.5, 8), (0.75, 1.4), "The genes stand to each other as NanoString's probes do."
    ),
    Quantity.CENTRED: Signature(
        (-0.2, 0.25), (-0.5, 0.5), (-8, -3), (-2, 2), "They lie around zero, in bright and dim genes alike."
    ),
}


@dataclass(frozen=True)
class Spread:
    """What the values show without the reference."""

    genes: int
    lowest: float
    highest: float
    logged: bool
    whole: bool
    negative: float  # the share of values
    has_floor: bool  # many genes share the lowest value, as those without reads do

    @classmethod
    def of(cls, values: np.ndarray) -> "Spread":
        known = values[np.isfinite(values)]
        at_floor = np.sum(values == np.nanmin(values, axis=1, keepdims=True), axis=1)
        return cls(
            genes=values.shape[1],
            lowest=float(np.nanmin(values)),
            highest=float(known.max()),
            logged=bool(np.median(np.nanmax(values, axis=1)) < LARGEST_LOG),
            whole=bool(np.all(known == np.round(known))),
            negative=float(np.mean(known < 0)),
            has_floor=bool(np.median(at_floor) >= max(FEWEST_AT_FLOOR, 0.002 * values.shape[1])),
        )

    def offset(self, log: str) -> float:
        """The floor of logged values gives the offset away. Without one, it is the largest of the usual that fits."""
        if self.lowest > -0.005 or log == "vst":
            return 1
        floor = float(linear(np.array([[self.lowest]]), Units(Quantity.TPM, log, 0))[0, 0])
        if self.has_floor and floor > 0.005:
            return float(f"{floor:.2g}")
        return 0.1 if floor > 0.095 else 0


def recognise(values: np.ndarray, symbols: Sequence[str], model: dict[str, Any], probes: bool) -> Recognition:
    """`values` holds some of the samples, by `symbols`; `probes` says that the file's ids were those of an array."""
    finite = np.where(np.isfinite(values), values, np.nan)
    values = values[np.fmax.reduce(finite, axis=1) > np.fmin.reduce(finite, axis=1)].astype(float)
    if not values.size:
        return Recognition(Units(Quantity.COUNTS), "There are too few values to tell.")
    seen = Spread.of(values)
    if seen.negative > 0.25 and _each_sample_is_centred(values):
        return Recognition(Units(Quantity.CENTRED), "Each sample's values are centred on zero.")
    size = f"The values run from {seen.lowest:,.4g} to {seen.highest:,.0f}."
    distances = dict(_distances(values, seen, Regression(symbols, model), probes))
    if not distances:
        return Recognition(_without_reference(seen, probes), f"{size} Too few genes are known to say more.")

    nearest: dict[tuple[object, ...], Units] = {}
    for units in sorted(distances, key=distances.__getitem__):
        nearest.setdefault(units.treatment, units)
    best, *others = nearest.values()
    if distances[best] >= TOO_FAR and others and not probes:
        why = f"{size} They do not rise and fall from gene to gene as a tumour's expression does."
        return Recognition(best, why, tuple(units.key for units in others[:4]))
    lead = TOO_FAR if best.log == "ln" else CLEAR_LEAD  # an odd tumour in log2 is likelier than natural logarithms
    rivals = tuple(units.key for units in others[:4] if distances[units] < distances[best] + lead)
    why = "These genes fit more than one kind." if rivals else SIGNATURES[best.quantity].why
    return Recognition(best, f"{size} {why}", rivals)


def _each_sample_is_centred(values: np.ndarray) -> bool:
    centres = (np.nanmean(values, axis=1), np.nanmedian(values, axis=1))
    return len(values) > 1 and any(np.abs(centre).max() < 0.003 for centre in centres)


def _without_reference(seen: Spread, probes: bool) -> Units:
    """No method runs on so few genes, so no call hangs on this."""
    if seen.negative > 0.25:
        return Units(Quantity.CENTRED)
    if seen.whole and not probes:
        return Units(Quantity.COUNTS)
    return Units(Quantity.ARRAY if probes else Quantity.TPM, "log2" if seen.logged else "", 1)


def _distances(
    values: np.ndarray, seen: Spread, regression: "Regression", probes: bool
) -> Iterator[tuple[Units, float]]:
    """Each of the units that the values could be in, with its distance from them."""
    logs = ["log2", "ln", "log10"] if seen.logged else [""]
    if seen.logged and seen.has_floor and seen.lowest > 1:
        logs.append("vst")
    for log in logs:
        offset = seen.offset(log) if log else 1
        if not (fit := regression.fit(linear(values.copy(), Units(Quantity.TPM, log, offset)))):
            continue
        for quantity in (Quantity.ARRAY,) if probes else SIGNATURES:
            if (rarity := _rarity(quantity, log, seen)) is not None:
                units = Units(quantity, log, 1 if quantity is Quantity.ARRAY else offset)
                yield units, SIGNATURES[quantity].distance(fit) + rarity
    if seen.logged and (fit := regression.fit(2 ** np.minimum(values, LARGEST_LOG))):
        yield Units(Quantity.CENTRED), SIGNATURES[Quantity.CENTRED].distance(fit) + TOO_FAR * (seen.negative < 0.02)


def _rarity(quantity: Quantity, log: str, seen: Spread) -> float | None:
    """What is added to the distance of units for being seldom met in this form; None if they never are."""
    whole, many = seen.whole and not log, seen.genes >= MANY_GENES
    has_background = bool(log) and many and seen.lowest > 2
    of_log = {"vst": -3, "log10": 6, "ln": 4.5 if many else 9}.get(log, 0)
    if log == "vst":
        return of_log if quantity is Quantity.RSEM else None
    match quantity:
        case Quantity.COUNTS if whole:
            return 0
        case Quantity.RSEM if not whole:
            return of_log + 4 * has_background
        case Quantity.CPM | Quantity.TPM | Quantity.FPKM | Quantity.FPKM_UQ:
            return of_log + 6 * whole
        case Quantity.TAG_COUNTS:
            return of_log + (8 if whole else 10)
        case Quantity.ARRAY:
            return of_log + 4 * whole + TOO_FAR * (seen.has_floor and seen.lowest <= 0)
        case Quantity.NANOSTRING if seen.genes < FEWEST_GENES:
            return of_log + 4.5 * bool(log) + 2 * has_background
    return None


class Regression:
    """Weighted least squares of log abundance on the reference, over the genes that the reference finds expressed.

    The PAM50 centroids are further terms, so that on a small panel the tumour's subtype is not taken for the units.
    """

    def __init__(self, symbols: Sequence[str], model: dict[str, Any]) -> None:
        reference, lengths = Reference.of(symbols, model), np.log2(kilobases(symbols))
        self.genes = np.flatnonzero((reference.weight > 0) & ~np.isnan(lengths))
        names = [symbols[gene] for gene in self.genes.tolist()]
        self.weights, profile, lengths = (
            reference.weight[self.genes],
            reference.mean_log[self.genes],
            lengths[self.genes],
        )
        self.design = np.column_stack([profile, lengths, np.ones(len(names)), _centroids().reindex(names).fillna(0)])
        self.shrinkage = np.diag([1e-6] * 3 + [2.0] * _centroids().shape[1])
        self.nanostring = np.array([model["nanostring"].get(name, np.nan) for name in names])

    def fit(self, abundance: np.ndarray) -> Fit | None:
        """None if no sample expresses enough of the genes."""
        with np.errstate(divide="ignore"):
            samples = [logs for logs in np.log2(abundance[:, self.genes]) if np.isfinite(logs).sum() >= FEWEST_TO_FIT]
        if not samples:
            return None
        measures, variances = np.median([self._fit_sample(logs) for logs in samples], axis=0)
        return Fit(measures, variances / min(len(samples), 3))  # samples average out tumours, but not the pipeline

    def _fit_sample(self, logs: np.ndarray) -> tuple[list[float], list[float]]:
        known = np.isfinite(logs)
        design, weights, logs = self.design[known], self.weights[known], logs[known]
        covariance = np.linalg.inv(design.T * weights @ design + self.shrinkage)
        terms = covariance @ (design.T * weights @ logs)
        scatter = min(np.mean(weights * (logs - design @ terms) ** 2), 1)
        over_tpm = logs - design[:, 0] - design[:, 3:] @ terms[3:]
        probes, probes_variance = _slope(self.nanostring[known], over_tpm - design[:, 1], weights)
        measures = [terms[0], terms[1], np.average(over_tpm, weights=weights), probes]
        variances = [covariance[0, 0], covariance[1, 1], 1 / weights.sum(), probes_variance]
        return measures, [scatter * variance for variance in variances]


def _slope(pattern: np.ndarray, logs: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The slope on the way in which NanoString's probes differ from RNA-seq counts, and its variance."""
    shared = ~np.isnan(pattern)
    if shared.sum() < FEWEST_PROBES:
        return np.nan, np.nan
    pattern, logs, weights = pattern[shared], logs[shared], weights[shared]
    pattern = pattern - np.average(pattern, weights=weights)
    information = np.sum(weights * pattern**2)
    return np.sum(weights * pattern * logs) / information, 1 / information


@cache
def _centroids() -> pd.DataFrame:
    return pd.read_csv(DATA / "genes/pam50_centroids.csv", index_col=0)
