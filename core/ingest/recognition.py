"""Recognise units by comparing samples with the frozen reference.

Each sample's log values are regressed on the reference profile and on gene length. Counts rise with length and TPM does
not; arrays compress the profile; centred values have lost it. The measures are taken within each sample and the median
sample decides, so a sample is read alone as it is in its cohort unless it lies near a threshold.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.ingest.tpm import FEWEST_GENES, Reference, kilobases
from core.ingest.units import Quantity, Units

LARGEST_LOG = 32  # no logged expression is larger; hardly any linear profile is smaller
FEWEST_TO_FIT = 12
MANY_GENES = 300  # from here on, slopes say more about the units than about the tumour
FEWEST_PROBES = 25


@dataclass(frozen=True)
class Recognition:
    units: Units
    why: str
    rivals: tuple[str, ...] = ()  # other units that fit as well, so that the user has to say


@dataclass(frozen=True)
class Evidence:
    genes: int
    logged: bool
    whole: bool
    lowest: float
    highest: float
    negative: float  # the share of values
    has_zeros: bool  # many genes at a floor of zero, as sequencing gives and arrays do not
    centred_samples: bool
    profile: float = 1  # the slope on the reference, in log2
    length: float = np.nan  # the slope on log2 gene length
    level: float = np.nan  # log2 of the values over TPM
    nanostring: float = np.nan  # 0 for the probe pattern of RNA-seq counts, 1 for NanoString's

    @property
    def offset(self) -> float:
        """The floor of logged values gives the offset away."""
        if self.lowest > -0.005:
            return 1
        if self.has_zeros and abs(self.lowest + 1) < 0.005:
            return 0.5
        return 0.1 if self.lowest > -3.4 else 0


def recognise(values: np.ndarray, symbols: list[str], model: dict[str, Any], probes: bool) -> Recognition:
    """`values` holds some of the samples, by `symbols`; `probes` says that the file's ids were those of an array."""
    values = values[(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))]
    if not values.size:
        return Recognition(Units(Quantity.COUNTS), "There are too few values to tell.")
    seen = _evidence(values.astype(float), symbols, model)
    log = "log2" if seen.logged else ""
    if seen.centred_samples or (seen.negative > 0.1 and seen.profile < 0.33):
        why = f"{seen.negative:.0%} of the values are negative, and they are centred on zero"
        return Recognition(Units(Quantity.CENTRED), f"{why}.")
    size = f"The values run from {seen.lowest:,.4g} to {seen.highest:,.0f}, so they are {'logged' if log else 'linear'}"
    if probes:
        return Recognition(Units(Quantity.ARRAY, log), f"{size}. The ids are an array's probes.")
    found = _quantity(seen)
    units = replace(found.units, log=found.units.log or log * (found.units.quantity is not Quantity.CENTRED))
    if units.log and units.quantity is not Quantity.ARRAY:
        units = replace(units, offset=seen.offset)
    return Recognition(units, f"{size}. {found.why}", found.rivals)


def _quantity(seen: Evidence) -> Recognition:
    many = seen.genes >= MANY_GENES
    if np.isnan(seen.level):
        return Recognition(
            Units(Quantity.COUNTS if seen.whole else Quantity.TPM), "Too few genes are known to say more."
        )
    if seen.logged and (seen.highest < 3 or (many and seen.profile < 0.07)):
        why = "They do not rise and fall from gene to gene as expression does."
        return Recognition(Units(Quantity.CENTRED), why, ("log2-tpm", "log10-tpm", "log2-array", "tpm"))
    if many and seen.profile < 0.07:
        return Recognition(Units(Quantity.TPM), "They do not look like expression.", ("counts", "array", "centred"))
    flat = seen.profile < (0.84 if seen.highest < 12.5 else 0.76)
    if seen.logged and (seen.highest < 5 or (many and seen.has_zeros and flat)):
        return _other_logarithm(seen)
    if _is_array(seen):
        why = "No gene is at zero, and the range is narrower than in RNA-seq, as on an array."
        return Recognition(Units(Quantity.ARRAY), why)
    if seen.genes < FEWEST_GENES and seen.nanostring > 0.55 and (seen.level > 0.7 or seen.whole):
        return Recognition(Units(Quantity.NANOSTRING), "The genes stand to each other as NanoString's probes do.")
    return _sequenced(seen)


def _is_array(seen: Evidence) -> bool:
    if seen.has_zeros or seen.negative > 0.02 or (seen.whole and seen.genes < MANY_GENES):
        return False
    if seen.profile > 0.93:
        return False
    floor = seen.lowest > (1 if seen.logged else 2)
    if floor and seen.genes >= MANY_GENES and seen.profile < 0.75:
        return True
    return seen.profile + seen.length < 1.65 and seen.level > (0.2 if floor else 0.7)


def _other_logarithm(seen: Evidence) -> Recognition:
    """The range is too narrow for log2."""
    log = "log10" if seen.profile < 0.45 else "ln"
    quantity = Quantity.COUNTS if seen.length > seen.profile * 0.55 else Quantity.TPM
    sure = seen.genes >= MANY_GENES and seen.has_zeros and seen.highest < (7.5 if log == "log10" else 12.5)
    why = f"Their range is that of {'natural logarithms' if log == 'ln' else 'log10'}, too narrow for log2."
    return Recognition(Units(quantity, log), why, () if sure else ("log2-tpm", "log2-array", "log10-array"))


def _sequenced(seen: Evidence) -> Recognition:
    panel = seen.genes < FEWEST_GENES
    longer = "Longer genes have larger values, as with counts."
    level = "Long and short genes are on a level, so gene length is already allowed for."
    if seen.whole and not seen.logged:
        if seen.length < 0.4 and not panel:
            return Recognition(Units(Quantity.TAG_COUNTS), f"They are whole numbers. {level}")
        if seen.level > 0.7 or seen.length > 0.6:
            return Recognition(Units(Quantity.COUNTS), "They are whole numbers, as read counts are.")
    if 2 < seen.level < 9 and (seen.length > 0.35 or seen.genes < MANY_GENES):  # too large for CPM or TPM
        return Recognition(Units(Quantity.RSEM), f"They are on the scale of counts. {longer}")
    low, high = (0.65, 0.75) if panel else (0.48, 0.55)
    if seen.length > low and not (panel and seen.level < -0.7):
        rival = Units(Quantity.TPM, "log2" * seen.logged, seen.offset).key
        return Recognition(Units(Quantity.CPM), longer, (rival,) if seen.length < high else ())
    quantity = Quantity.TPM if -1 < seen.level < 2 else Quantity.FPKM
    return Recognition(Units(quantity), f"{level} TPM and FPKM are converted alike.")


def _evidence(values: np.ndarray, symbols: list[str], model: dict[str, Any]) -> Evidence:
    finite = np.where(np.isfinite(values), values, np.nan)
    known = finite[~np.isnan(finite)]
    lowest, highest = np.fmin.reduce(finite, axis=1), np.fmax.reduce(finite, axis=1)
    negative = float(np.mean(known < 0))
    at_floor = np.mean(values <= np.minimum(lowest, 0)[:, None] + 0.02, axis=1)
    has_zeros = bool(np.median(at_floor) * len(symbols) >= max(0.002 * len(symbols), 1 + (negative > 0)))
    seen = Evidence(
        genes=len(symbols),
        logged=bool(np.median(highest) < LARGEST_LOG or negative > 0.25),
        whole=bool(np.all(known == np.round(known))),
        lowest=-np.inf if np.isneginf(values).any() else float(known.min()),
        highest=float(known.max()),
        negative=negative,
        has_zeros=has_zeros,
        centred_samples=negative > 0.25 and _centred(finite),
    )
    reference, lengths = Reference.of(symbols, model), np.log2(kilobases(symbols))
    usable = np.flatnonzero((reference.weight > 0) & ~np.isnan(lengths))
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = finite if seen.logged else np.log2(finite)
    design = np.column_stack([np.ones(len(usable)), reference.mean_log[usable], lengths[usable]])
    fits = [fit for row in logs[:, usable] if (fit := _fit(row, design, reference.weight[usable]))]
    if not fits:
        return replace(seen, profile=0 if negative > 0.25 else 1)
    profile, length, level = np.median(fits, axis=0)
    if seen.logged and seen.offset == 1 and profile > 0.33 and level < 0.7:  # the offset flattens low values
        with np.errstate(divide="ignore", invalid="ignore"):
            unshifted = np.log2(2 ** logs[:, usable] - 1)
        refits = [fit for row in unshifted if (fit := _fit(row, design, reference.weight[usable]))]
        if refits and seen.highest > 5:
            profile, length, level = np.median(refits, axis=0)
    likeness = _like_nanostring(logs, symbols, reference, lengths, model["nanostring"])
    return replace(seen, profile=profile, length=length, level=level, nanostring=likeness)


def _centred(values: np.ndarray) -> bool:
    """Whether each sample's own mean or median has been taken away."""
    centres = (np.nanmean(values, axis=1), np.nanmedian(values, axis=1))
    return any(np.abs(centre).max() < 0.003 for centre in centres) and len(values) > 1


def _fit(logs: np.ndarray, design: np.ndarray, weights: np.ndarray) -> tuple[float, float, float] | None:
    known = np.isfinite(logs)
    if known.sum() < FEWEST_TO_FIT:
        return None
    weighted, logs = design.T * (weights * known), np.where(known, logs, 0)
    _, profile, length = np.linalg.lstsq(weighted @ design, weighted @ logs)[0]
    return profile, length, weighted[0] @ (logs - design[:, 1]) / weighted[0].sum()


def _like_nanostring(
    logs: np.ndarray, symbols: list[str], reference: Reference, lengths: np.ndarray, pattern: dict[str, float]
) -> float:
    """Project the samples on the way in which NanoString's probes differ from RNA-seq counts."""
    offsets = np.array([pattern.get(symbol, np.nan) for symbol in symbols])
    shared = np.flatnonzero(~np.isnan(offsets + lengths) & (reference.weight > 0))
    departure = np.median(np.nan_to_num(logs[:, shared], nan=0, neginf=0), axis=0)
    if len(shared) < FEWEST_PROBES:
        return np.nan
    weights = reference.weight[shared]
    direction = offsets[shared] - np.average(offsets[shared], weights=weights)
    departure -= reference.mean_log[shared] + lengths[shared]
    return float(np.sum(weights * direction * departure) / np.sum(weights * direction**2))
