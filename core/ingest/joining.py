"""The expression of several tables as one matrix, in which each sample stands once."""

from collections import Counter

import numpy as np
import pandas as pd

from ..cohort import Scale
from ..errors import InputError
from .expression import Part
from .findings import Findings, counted, some
from .units import Quantity, Units

SAME_LIBRARY = 0.97  # the correlation above which two columns of one name are one measurement
SCALE_NOTES = {
    Scale.ESTIMATED_TPM: "Part of the transcriptome is missing, so TPM is estimated from the genes that are there.",
    Scale.RNA_SEQ_PANEL: "There are too few genes to estimate TPM, so the cut-offs in TPM are withheld.",
}


def without_repeats(parts: list[Part], findings: Findings) -> list[Part]:
    """Leave out a table whose samples are all in more useful ones. A second batch may reuse names, and is kept."""

    def usefulness(part: Part) -> tuple[object, ...]:
        has_counts = Units.parse(part.reading.units).quantity in (Quantity.COUNTS, Quantity.RSEM)
        return part.question is not None, list(Scale).index(part.scale), not has_counts, part.summed, len(part.name)

    holders: dict[str, Part] = {}
    dropped = []
    for part in sorted(parts, key=usefulness) if len(parts) > 1 else ():
        samples = list(part.values.index)
        if all(sample in holders for sample in samples) and _is_repeat(part, holders[samples[0]]):
            dropped.append(part)
            for name in part.tables:
                findings.leave_out(name, "its samples are in another matrix")
        else:
            holders = dict.fromkeys(samples, part) | holders
    return [part for part in parts if part not in dropped]


def _is_repeat(part: Part, holder: Part) -> bool:
    """Values that cannot be compared, for their scale or their doubtful units, are taken at their names' word."""
    if part.question or (part.scale is not holder.scale and not (part.scale.is_tpm and holder.scale.is_tpm)):
        return True
    ours, theirs = (each.values.loc[[part.values.index[0]]].iloc[0] for each in (part, holder))
    both = pd.concat([ours, theirs], axis=1, ignore_index=True).dropna()
    return bool((both.nunique() > 1).all() and both[0].corr(both[1]) > SAME_LIBRARY)


def joined(parts: list[Part], findings: Findings) -> tuple[pd.DataFrame, Scale]:
    settled = [part for part in parts if not part.question] or parts[:1]  # the others' scales are only guesses
    scales = {part.scale: part for part in settled}
    if len(scales) > 1 and not all(scale.is_tpm for scale in scales):
        kinds = "; ".join(f"{part.name} gives {scale}" for scale, part in scales.items())
        raise InputError(f"These files are on scales that do not mix: {kinds}. Analyse each as a cohort of its own.")
    scale = Scale.ESTIMATED_TPM if Scale.ESTIMATED_TPM in scales else settled[0].scale
    if scale in SCALE_NOTES:
        findings.note(SCALE_NOTES[scale])
    if len(parts) == 1:
        return parts[0].values, scale
    genes = parts[0].values.columns.append([part.values.columns for part in parts[1:]]).unique().sort_values()
    samples = parts[0].values.index.append([part.values.index for part in parts[1:]])
    values, start = np.empty((len(genes), len(samples)), np.float32), 0  # gene after gene, as the store keeps them
    for part in parts:
        own = values[:, start : start + len(part.values)]
        if part.values.shape[1] < len(genes):
            own[:] = np.nan
        own[genes.get_indexer(part.values.columns)] = part.values.to_numpy().T
        start += len(part.values)
    return pd.DataFrame(values.T, samples, genes, copy=False), scale


def distinct(names: list[str], findings: Findings) -> list[str]:
    """Number the repeats of a sample id: S1, S1 (2)."""
    repeated = [name for name, times in Counter(names).items() if times > 1]
    if not repeated:
        return names
    findings.note(f"{counted(len(repeated), 'sample id')} repeated: {some(repeated, 20)}. Repeats are marked (2), (3)…")
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
