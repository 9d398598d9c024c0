"""Recognise units by comparing samples with the frozen reference.

Each sample's log values are regressed on the reference profile and on gene length. Counts rise with length and TPM does
not; arrays compress the profile; centred values have lost it; cycles invert it; and the wrong logarithm changes the
slope and the scatter together. The median sample's measures are compared with the signature of each quantity, under
each transformation that may have been applied. Rare units start with a handicap, and the nearest wins. Where another
that could give other calls is nearly as near, or none is near, the user is asked.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .cells import spaced
from .conversion import FEWEST_AT_FLOOR, linear
from .regression import MANY_GENES, Fit, Regression, regression_on
from .tpm import FEWEST_GENES, MILLION, ByIdentity, Model
from .units import BITS, LARGEST_CT, LARGEST_LOG, Quantity, Units

SMALL_PANEL = 100
ALL_GENES = 15_000  # so many hold nearly all reads, so their CPM come near a million
# Counts per 10,000 add up to that, or to less where genes are left out. Scaled by protein-coding genes alone, all
# of TCGA's genes come to 17,000 at most.
MOST_OF_10000 = 20_000
TOLERANCES = (0.06, 0.13, 0.4, 0.15, 0.12)  # how far a pipeline may move each measure out of its range, as an SD
WEAK_COUNT = 100  # of the middle gene; in a good lane of the PAM50 panel it has about 500
LN, CORRECTED = 4, 9  # the rarity of natural logarithms, and of log2(x + 1) that goes below zero
CLEAR_LEAD, TOO_FAR = 3, 24  # distances are sums of squared z-scores
PLAIN_LEAD = 9  # three standard deviations, by which other units must beat those of a series
# Their level is the strength of the signal, which varies from run to run.
OF_ANY_LEVEL = (Quantity.COUNTS, Quantity.TAG_COUNTS, Quantity.NANOSTRING, Quantity.PROBE_COUNTS, Quantity.ARRAY)

Range = tuple[float, float]


@dataclass(frozen=True)
class Recognition:
    units: Units
    why: str
    rivals: tuple[str, ...] = ()  # other units that fit as well, so that the user has to say


@dataclass(frozen=True)
class Signature:
    """The range of each measure that is usual for a quantity."""

    profile: Range  # the slope on the reference, in log2
    length: Range  # the slope on log2 gene length
    level: Range  # log2 of the values over TPM
    probes: Range  # 0 for the pattern of RNA-seq counts, 1 for that of NanoString's probes; NaN without PAM50 genes
    scatter: Range  # log2 of the residual SD, in units of that among the reference's tumours
    why: str

    def distance(self, fit: Fit) -> float:
        ranges = self.profile, self.length, self.level, self.probes, self.scatter
        return sum(
            max(low - measure, measure - high, 0) ** 2 / (variance + tolerance**2)
            for (low, high), measure, variance, tolerance in zip(
                ranges, fit.measures, fit.variances, TOLERANCES, strict=True
            )
            if not math.isnan(measure)
        )


def _by_length(level: Range, scale: str) -> Signature:
    why = f"Longer genes have larger values, and the scale is that of {scale}."
    return Signature((0.92, 1.1), (0.72, 1.4), level, (-0.4, 0.4), (-0.3, 1), why)


def _by_molecule(level: Range, scale: str) -> Signature:
    why = f"Long and short genes are on a level, and the scale is that of {scale}."
    return Signature((0.92, 1.1), (-0.5, 0.32), level, (-0.1, 0.65), (-0.3, 1), why)


SIGNATURES = {
    Quantity.COUNTS: _by_length((-3, 11), "read counts"),
    Quantity.RSEM: _by_length((1.5, 11), "counts"),
    Quantity.CPM: _by_length((-0.5, 0.6), "CPM"),
    Quantity.TPM: _by_molecule((-1, 0.3), "TPM"),
    Quantity.FPKM: _by_molecule((-4.5, -1), "FPKM"),
    Quantity.FPKM_UQ: _by_molecule((10, 15), "upper-quartile FPKM"),
    Quantity.TAG_COUNTS: _by_molecule((0.5, 7), "counts"),
    Quantity.CP10K: _by_molecule((-7.6, -6.3), "counts per 10,000"),
    Quantity.CP10K_READS: _by_length((-7.2, -6), "counts per 10,000"),
    Quantity.ARRAY: Signature(
        (0.15, 0.8),
        (-0.6, 0.4),
        (1.5, 6),
        (0.2, 1.1),
        (-0.05, 2),
        "The range is narrower than in RNA-seq, as on an array.",
    ),
    Quantity.NANOSTRING: Signature(
        (0.8, 1.1),
        (0.55, 1.1),
        (1.5, 8),
        (0.8, 1.4),
        (-0.2, 2),
        "The genes stand to each other as NanoString's probes do.",
    ),
    Quantity.PROBE_COUNTS: Signature(
        (0.3, 0.85),
        (-0.3, 0.3),
        (-4, 7),
        (-0.3, 0.8),
        (-1, 1.2),
        "Genes that tumours do not express have counts too, as on GeoMx or HTG.",
    ),
    Quantity.CENTRED: Signature(
        (-0.2, 0.25), (-0.5, 0.5), (-8, -3), (-2, 2), (-9, 0), "They lie around zero, in bright and dim genes alike."
    ),
    Quantity.RATIO: Signature(
        (-0.2, 0.25), (-0.5, 0.5), (-8, -3), (-2, 2), (-1.1, 0), "They lie around one, in bright and dim genes alike."
    ),
}
WEAK_LANES = Signature(  # as the lanes of CALGB 9741 are with 1% to 10% of their counts, over the usual background
    (0.45, 1.1), (0.25, 1.1), (-2.5, 8), (0.5, 1.4), (-0.4, 2), SIGNATURES[Quantity.NANOSTRING].why
)
RELATIVE = (Quantity.TPM, Quantity.COUNTS, Quantity.ARRAY, Quantity.NANOSTRING)  # may be divided by housekeepers


def _signature(units: Units, seen: "Spread") -> Signature:
    usual = SIGNATURES[units.quantity]
    if units.quantity.is_centred and seen.genes >= SMALL_PANEL:  # z-scores magnify the scatter of steady genes
        return replace(usual, scatter=(usual.scatter[0], 2))
    if units.quantity is Quantity.NANOSTRING and seen.whole and seen.nothing < 0.05 and seen.middle < WEAK_COUNT:
        return WEAK_LANES
    if units.log == "ct":  # each assay has an efficiency of its own
        return Signature(
            (0.6, 1.2), (-0.5, 0.6), (-45, -2), (-0.4, 1.4), (-0.3, 2), "They fall as expression rises, as cycles do."
        )
    if units.relative:
        lowest, highest = usual.profile
        why = "Most are below a level that is common to the samples, as when housekeeping genes are taken away."
        return replace(usual, profile=(lowest - 0.05, highest), level=(-13, -3.5), why=why)
    if units.quantity is Quantity.FPKM and units.log and units.offset == 1:  # any lower may be a natural logarithm
        return replace(usual, level=(-3.1, usual.level[1]))
    return usual


@dataclass(frozen=True)
class Spread:
    """What the values show without the regression."""

    genes: int
    lowest: float
    highest: float
    top: float  # the median sample's largest value
    whole: bool
    negative: float  # the share of values
    nothing: float  # the share that are zero or below
    has_floor: bool  # many genes share the lowest value, as those without reads do
    shares_floor: bool  # and it is the same in all samples, so none has been shifted on its own
    middle: float  # the median value
    shallow: int  # how many values lie between -1 and 0
    deep: int  # and how many below

    @classmethod
    def of(cls, values: np.ndarray) -> "Spread":
        known = values[np.isfinite(values)]
        floors = np.nanmin(values, axis=1, keepdims=True)
        has_floor = np.median(np.sum(values == floors, axis=1)) >= max(FEWEST_AT_FLOOR, 0.002 * values.shape[1])
        return cls(
            genes=values.shape[1],
            lowest=float(np.nanmin(values)),
            highest=float(known.max()),
            top=float(np.median(np.nanmax(values, axis=1))),
            whole=bool(np.all(known == np.round(known))),
            negative=float(np.mean(known < 0)),
            nothing=float(np.mean(known <= 0)),
            has_floor=bool(has_floor),
            shares_floor=bool(has_floor and len(values) > 1 and np.ptp(floors) == 0),
            middle=float(np.median(spaced(known, 5000))),
            shallow=int(np.sum((known < 0) & (known > -1))),
            deep=int(np.sum(known <= -1)),
        )

    @property
    def logged(self) -> bool:
        return self.top < LARGEST_LOG

    def offsets(self, log: str) -> dict[float, float]:
        """The offsets that may have been added before the logarithm, each with its rarity.

        A floor gives the offset away. Batch correction blurs the floor, and pushes some of log2(x + 1) below zero.
        """
        if self.lowest > -0.005 or log == "vst":
            return {1: 0}
        floor = 2 ** (self.lowest * BITS[log])
        if self.has_floor and floor > 0.005:
            return {float(f"{floor:.2g}"): 0}
        unblurred = 0.1 if floor > 0.095 else 0
        if log != "log2":
            return {unblurred: 0}
        # Of the negative values, some 7% lie below -1 after batch correction and 45% under a small offset.
        evidence = 2 * (self.shallow * math.log(0.93 / 0.55) + self.deep * math.log(0.07 / 0.45)) - CORRECTED
        return {1: max(-evidence, 0), unblurred: max(evidence, 0)}


def recognise(values: np.ndarray, symbols: Sequence[str], model: Model, probes: bool) -> Recognition:
    """`values` holds some of the samples, by `symbols`; `probes` says that the file's ids were those of an array."""
    values = _varying(values)
    if not values.size:
        return Recognition(Units(Quantity.COUNTS), "There are too few values to tell.")
    seen = Spread.of(values)
    size = f"The values run from {seen.lowest:,.4g} to {seen.highest:,.{0 if seen.highest > 10 else 1}f}."
    distances = dict(_distances(values, seen, regression_on(tuple(symbols), ByIdentity(model)), probes))
    is_inverted = bool(distances) and min(distances, key=distances.__getitem__).log == "ct"
    if seen.negative > 0.25 and not is_inverted and _each_sample_is_centred(values):
        return Recognition(Units(Quantity.CENTRED), "Each sample's values are centred on zero.")
    if not distances:
        return Recognition(_without_reference(seen, probes), f"{size} Too few genes are known to say more.")

    nearest: dict[tuple[object, ...], Units] = {}
    for units in sorted(distances, key=distances.__getitem__):
        nearest.setdefault(units.treatment, units)
    best, *others = nearest.values()
    if distances[best] >= TOO_FAR and others and not probes:
        why = f"{size} They do not rise and fall from gene to gene as a tumour's expression does."
        return Recognition(best, why, tuple(units.key for units in others[:4]))
    is_usual = best.log in ("", "log2", "vst") and not best.relative
    lead = CLEAR_LEAD * (1 if is_usual else 2 if len(values) > 2 else 5)  # one odd tumour can look like rare units
    if seen.genes < SMALL_PANEL:
        others = [units for units in others if not _give_the_same_calls(best, units)]
    rivals = tuple(units.key for units in others[:4] if distances[units] < distances[best] + lead)
    if best.relative and best.log != "ct" and (abs(seen.middle) < 1 if best.log else 0.5 < seen.middle < 2):
        # Housekeeping genes are bright, so a middle gene at their level is more often a sign of centring.
        centred = Units(Quantity.CENTRED if best.log else Quantity.RATIO)
        best, rivals = centred, tuple(key for key in (best.key, *rivals) if key != centred.key)
    why = "These genes fit more than one kind." if rivals else _signature(best, seen).why
    return Recognition(best, f"{size} {why}", rivals)


def as_usual(
    found: Recognition, usual: Units, values: np.ndarray, symbols: Sequence[str], model: Model, probes: bool
) -> Recognition | None:
    """A later run in the `usual` units of its series; None if it plainly differs. A weak signal is no difference."""
    values = _varying(values)
    if found.units == usual or not values.size:
        return Recognition(usual, found.why)
    seen = Spread.of(values)
    has_any_level = usual.quantity in OF_ANY_LEVEL and not usual.relative
    regression = regression_on(tuple(symbols), ByIdentity(model))
    distances = dict(_distances(values, seen, regression, probes, usual if has_any_level else None))
    has_fractions = usual.quantity in OF_ANY_LEVEL and not usual.log and not seen.whole
    lead = CLEAR_LEAD if has_fractions else PLAIN_LEAD
    fits = usual in distances and distances[usual] < min(distances.values()) + lead
    return Recognition(usual, "The earlier runs are in these units, and the values fit them.") if fits else None


def _varying(values: np.ndarray) -> np.ndarray:
    """The samples that have more than one value."""
    finite = np.where(np.isfinite(values), values, np.nan)
    return values[np.fmax.reduce(finite, axis=1) > np.fmin.reduce(finite, axis=1)]


def _give_the_same_calls(first: Units, second: Units) -> bool:
    """On a small panel, the methods correct for level, length and platform. Only the logarithm matters to them."""
    if first.quantity.is_centred or second.quantity.is_centred or first.relative != second.relative:
        return False
    same_kind = first.treatment[0] == second.treatment[0]  # then they differ in their offsets
    return BITS.get(first.log) == BITS.get(second.log) and not same_kind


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
    values: np.ndarray, seen: Spread, regression: Regression, probes: bool, at_any_level: Units | None = None
) -> Iterator[tuple[Units, float]]:
    """Each of the units that the values could be in, with its distance from them."""
    fitted = values[:, regression.genes].astype(float)
    for form, rarity in _forms(seen):
        if not (fit := regression.fit(linear(fitted.copy(), replace(form, relative=False)))):
            continue
        total = np.nansum(linear(values[:1].astype(float), form))
        is_round = seen.genes >= FEWEST_GENES and any(abs(total / usual - 1) < 0.01 for usual in (10_000, MILLION))
        if form.log and not form.relative and is_round:
            rarity -= TOO_FAR / 2  # no other logarithm would be undone to such a sum
        is_short = seen.genes >= ALL_GENES and total < 0.6 * MILLION
        for quantity in (Quantity.ARRAY, Quantity.RATIO) if probes else RELATIVE if form.relative else SIGNATURES:
            units = replace(
                form, quantity=quantity, offset=1 if quantity is Quantity.ARRAY and not form.relative else form.offset
            )
            if (own := _rarity(units, seen)) is not None:
                own += 6 * (is_short and quantity is Quantity.CPM)
                if quantity in (Quantity.CP10K, Quantity.CP10K_READS):
                    own += _beyond(math.log2(max(total, 1) / MOST_OF_10000), 0.5)
                signature = _signature(units, seen)
                signature = replace(signature, level=(-math.inf, math.inf)) if units == at_any_level else signature
                yield units, signature.distance(fit) + rarity + own
    if seen.logged and (fit := regression.fit(2 ** np.minimum(fitted, LARGEST_LOG))):
        rarity = TOO_FAR * (seen.negative < 0.02) + _beyond(abs(seen.middle) - 0.8, 0.3)
        centred = Units(Quantity.CENTRED)
        yield centred, _signature(centred, seen).distance(fit) + rarity


def _beyond(excess: float, tolerance: float) -> float:
    return (max(excess, 0) / tolerance) ** 2


def _forms(seen: Spread) -> Iterator[tuple[Units, float]]:
    """The transformations that may have been applied, each with what its rarity adds to a distance."""
    if not seen.logged or seen.negative == 0:
        yield Units(Quantity.CP10K), 0
        yield Units(Quantity.CP10K, "", 0, relative=True), 6
    if seen.top < LARGEST_CT:
        yield Units(Quantity.CP10K, "ct", 0, relative=True), 4
    if not seen.logged:
        return
    for log, rarity in {"log2": 0, "ln": LN, "log10": 6}.items():
        for offset, of_offset in seen.offsets(log).items():
            yield Units(Quantity.CP10K, log, offset), rarity + of_offset
    if seen.has_floor and seen.lowest > 1:
        yield Units(Quantity.CP10K, "vst"), -3
    if seen.negative > 0.2 and not seen.shares_floor:
        yield Units(Quantity.CP10K, "log2", 0, relative=True), 4


def _rarity(units: Units, seen: Spread) -> float | None:
    """What is added to the distance of a quantity for being seldom met in this form; None if it never is."""
    quantity, log = units.quantity, units.log
    whole, many = seen.whole and not log, seen.genes >= MANY_GENES
    has_background = many and seen.lowest > (2 if log else 4)
    if log in ("vst", "ct"):
        return 0 if quantity is (Quantity.RSEM if log == "vst" else Quantity.TPM) else None
    if quantity is Quantity.NANOSTRING and seen.genes >= FEWEST_GENES:
        return None
    if units.relative:
        if whole or quantity is Quantity.RATIO:
            return None
        return 2 + TOO_FAR * seen.has_floor if quantity is Quantity.ARRAY else 0
    if seen.logged and not log and quantity not in (Quantity.CP10K, Quantity.CP10K_READS, Quantity.RATIO):
        return None
    match quantity:
        case Quantity.COUNTS if whole:
            return 0
        case Quantity.RSEM if not whole:
            return 4 * (has_background and bool(log))
        case Quantity.CPM | Quantity.TPM | Quantity.FPKM | Quantity.FPKM_UQ:
            return 6 * whole
        case Quantity.CP10K | Quantity.CP10K_READS if not whole and units.offset == 1:
            return {"ln": 6 - LN, "log10": 9, "": 5.5}.get(log, 7)  # scanpy and Seurat take the natural logarithm
        case Quantity.TAG_COUNTS if log in ("", "log2"):
            # On a whole transcriptome length tells them apart: read counts of TCGA and of FFPE lie 20 or more away.
            return 10 if not whole else 1 if seen.genes >= ALL_GENES else 8
        case Quantity.ARRAY:
            top = seen.top * BITS[log] if log else math.log2(seen.top)
            too_dim = _beyond((13 if many else 11) - top, 0.7)  # scanners are set to use most of their 16 bits
            return 6 * whole + 2 * (log == "ln") + too_dim + TOO_FAR * (seen.has_floor and seen.lowest <= 0)
        case Quantity.NANOSTRING:
            return (3 if log else 2 * (not whole)) + 4 * has_background
        case Quantity.PROBE_COUNTS if many and log in ("", "log2") and seen.nothing < 0.05:
            return 2 if whole else 10  # normalised, they are much like an array's intensities
        case Quantity.RATIO if not log and not whole:
            is_bounded = seen.has_floor or seen.highest <= 1  # as shares are, such as those of methylation
            return 4 + TOO_FAR * is_bounded + _beyond(abs(math.log2(max(seen.middle, 1e-9))) - 0.5, 0.35)
    return None
