"""Values in any units to the scale of a Cohort. Each sample is converted on its own."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..cohort import MOST_BACKGROUND, Scale
from ..resources import THREADS
from .background import background_of, counts_per_tpm, detected
from .genes import GeneMap
from .tpm import FEWEST_GENES, MILLION, Model, Reference, kilobases
from .units import BITS, Quantity, Units

HOUSEKEEPERS = ("ACTB", "GUSB", "MRPL19", "PSMC4", "PUM1", "RPLP0", "SF3A1", "TFRC")  # of the PAM50 assay
HOUSEKEEPING_LEVEL = 11  # log2 counts, near that of a usual lane
HOUSEKEEPING_INTENSITY = 10  # log2, near that on a usual array
GOOD_LANE_FLOOR = 1  # TPM; the faintest gene of a usual lane of CALGB 9741 has as many counts
FEWEST_AT_FLOOR = 5
CHUNK_CELLS = 2**18  # small enough to stay in the processor's cache


@dataclass(frozen=True)
class Converted:
    values: np.ndarray
    symbols: tuple[str, ...]
    scale: Scale
    highest: np.ndarray  # each sample's largest value in the file; NaN for a sample with no signal
    measures: dict[str, np.ndarray]  # by the names in `cohort.MEASURES`


@lru_cache(maxsize=2)
def _of_known_length(genes: GeneMap) -> GeneMap:
    return genes.without(np.array(genes.symbols, object)[~(kilobases(genes.symbols) > 0)])


@lru_cache(maxsize=2)
def _housekeepers(genes: GeneMap) -> np.ndarray:
    return np.isin(genes.symbols, HOUSEKEEPERS)


def convert(values: np.ndarray, genes: GeneMap, units: Units, model: Model) -> Converted:
    """`values` is samples x the file's rows. Counts of a gene whose length is unknown are left out."""
    genes = _of_known_length(genes) if units.quantity.grows_with_length else genes
    reference = Reference.of(genes.symbols, model)
    lengths = reference.kilobases if units.quantity.grows_with_length else None
    scale = _scale(units.quantity, reference)
    housekeepers = _housekeepers(genes) if scale is Scale.NANOSTRING else None
    result = np.empty((len(values), len(genes.rows)), np.float32)
    highest, estimated = np.empty(len(values)), np.zeros(len(values), bool)
    depth, background, housekeeping = np.full((3, len(values)), np.nan)
    counted = units.quantity in (Quantity.COUNTS, Quantity.RSEM) and not units.relative

    @np.errstate(all="ignore")
    def convert_samples(samples: slice) -> None:
        block = genes.gather(values[samples])
        top, bottom = (extreme.reduce(block, axis=1, initial=np.nan) for extreme in (np.fmax, np.fmin))
        highest[samples] = np.where(top > bottom if len(genes.rows) > 1 else top != 0, top, np.nan)
        if counted:
            depth[samples] = reference.reads(linear(block.copy(), units) if units.log else block)
        if scale is Scale.TPM:
            abundance = _abundance(block, units, lengths)
            totals, estimated[samples] = reference.totals(abundance)
            block = _logged(abundance, MILLION / totals)
        elif scale is Scale.RNA_SEQ_PANEL:
            block = _panel(block, units, lengths, reference)
        elif scale is Scale.PROBE_COUNTS or (scale is Scale.NANOSTRING and not units.relative):
            negatives = linear(values[samples][:, list(genes.negatives)].astype(np.float32), units)
            counts = linear(block, units)
            housekeeping[samples] = _mean_log(counts[:, _housekeepers(genes)])
            block, background[samples] = _probes(counts, negatives, reference, housekeepers)
        else:
            block = _in_log2(block, units)
        block[np.isnan(highest[samples])] = np.nan
        result[samples] = block

    step = CHUNK_CELLS // max(values.shape[1], 1) + 1
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(convert_samples, (slice(start, start + step) for start in range(0, len(values), step))))
    scale = Scale.ESTIMATED_TPM if estimated.any() else scale
    background[np.isinf(background)] = np.nan
    measures = {"depth": depth.round(), "background": background.round(2), "housekeeping": housekeeping.round(2)}
    return Converted(result, genes.symbols, scale, highest, measures)


def _mean_log(counts: np.ndarray) -> np.ndarray:
    """Of each sample's filled cells."""
    return np.nansum(np.log2(counts + 1), axis=1) / np.sum(~np.isnan(counts), axis=1)


def _probes(
    counts: np.ndarray, negatives: np.ndarray, reference: Reference, housekeepers: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The logged values, and the background in TPM. `housekeepers` are given for nCounter lanes.

    A good lane keeps its background, since the lanes that the models learnt from have as much. A weak one keeps
    more of its faint counts than other probes do, because nearly all genes of its panel are expressed.
    """
    background = background_of(counts, negatives, reference, is_lane=housekeepers is not None)
    strength = counts_per_tpm(counts, background, reference)
    in_tpm = background / strength
    if housekeepers is None:
        above = detected(counts, background, deviations=2) / np.where(strength > 0, strength, 1)
        return np.log2(above + 1), in_tpm[:, 0]
    as_if_good = detected(counts, background, deviations=1) + strength * GOOD_LANE_FLOOR
    # Adding 1 before the logarithm would make the values hang on how the lane had been scaled, so only 0 is raised.
    counts = np.where(in_tpm > MOST_BACKGROUND, as_if_good, np.maximum(counts, 1))
    return _normalised(np.log2(counts), housekeepers), in_tpm[:, 0]


def _in_log2(block: np.ndarray, units: Units) -> np.ndarray:
    """For arrays, centred values and NanoString counts whose housekeeping genes have been taken away."""
    if units.log or units.quantity is Quantity.CENTRED:
        block = block * np.float32(BITS.get(units.log, 1))
    else:
        block = np.log2(block if units.relative or units.quantity is Quantity.RATIO else np.maximum(block, 1))
    if units.relative:
        block += HOUSEKEEPING_INTENSITY if units.quantity is Quantity.ARRAY else HOUSEKEEPING_LEVEL
    block[np.isinf(block)] = np.nan
    return block


def _scale(quantity: Quantity, reference: Reference) -> Scale:
    if quantity.is_rna_seq:
        return Scale.TPM if reference.listed.sum() >= FEWEST_GENES else Scale.RNA_SEQ_PANEL
    return Scale.CENTRED if quantity.is_centred else Scale[quantity.name]


@np.errstate(all="ignore")
def linear(block: np.ndarray, units: Units) -> np.ndarray:
    """Undo the logarithm of samples x genes, in place."""
    if units.log:
        block *= np.float32(BITS[units.log])
        np.exp2(block, out=block)
    if units.log == "vst":  # the inverse of DESeq2's parametric curve, whose one parameter is its value for no reads
        block[:] = (block - np.fmin.reduce(block, axis=1, keepdims=True)) ** 2 / block
    elif units.log and units.relative:  # any offset has moved with the sample, and shows as a floor that genes share
        lowest = np.fmin.reduce(block, axis=1, keepdims=True)
        block -= lowest * (np.sum(block == lowest, axis=1, keepdims=True) >= FEWEST_AT_FLOOR)
    elif units.log:
        block -= np.float32(units.offset)
        if units.quantity not in (Quantity.CP10K, Quantity.CP10K_READS):  # where 0.02 is a gene that is well expressed
            block[block < units.offset * 0.02] = 0  # the rounding of log2(0 + 0.1) to -3.3 is not expression
    return np.maximum(block, 0, out=block)


def _abundance(block: np.ndarray, units: Units, lengths: np.ndarray | None) -> np.ndarray:
    """Linear, and per kilobase where reads grow with length. Works in place."""
    block = linear(block, units)
    if lengths is not None:
        block /= lengths
    return block


def _logged(abundance: np.ndarray, factors: np.ndarray | None = None) -> np.ndarray:
    if factors is not None:
        abundance *= np.where(np.isfinite(factors), factors, np.nan).astype(np.float32)[:, None]
    abundance += 1
    return np.log2(abundance, out=abundance)


def _panel(block: np.ndarray, units: Units, lengths: np.ndarray | None, reference: Reference) -> np.ndarray:
    """TPM and FPKM stay as they are. Counts are brought to the reference's level, to take away sequencing depth."""
    if units.quantity is Quantity.CP10K:
        return _logged(linear(block, units) * np.float32(100))
    if units.quantity in (Quantity.TPM, Quantity.FPKM) and not units.relative:
        return np.maximum(block, 0) if (units.log, units.offset) == ("log2", 1) else _logged(linear(block, units))
    abundance = _abundance(block, units, lengths)
    return _logged(abundance, 1 / np.nan_to_num(reference.level(abundance), nan=1))


def _normalised(logs: np.ndarray, housekeepers: np.ndarray) -> np.ndarray:
    """Bring each lane's housekeeping genes to one level or, if there are none, all its genes to an eighth of it."""
    enough = housekeepers.sum() >= 3
    basis = logs[:, housekeepers] if enough else logs
    means = np.nansum(basis, axis=1, dtype=float) / np.sum(~np.isnan(basis), axis=1)
    return logs + (HOUSEKEEPING_LEVEL - (0 if enough else 3) - means).astype(np.float32)[:, None]
