"""The samples that a panel draws, and what its reader must know about them."""

import re
from dataclasses import replace

import pandas as pd

from core.analysis.patients import normal_tissue
from core.scene import Scene, these


def among(scene: Scene, samples: pd.Index) -> Scene:
    """These samples alone, so that the others are not reported as left out."""
    return replace(scene, view=scene.view.model_copy(update={"filters": (these(samples),)}))


def flag_notes(scene: Scene, samples: pd.Index, opening: str) -> list[str]:
    """A note if a method has flagged its values for some of these samples, in words that begin with `opening`."""
    if "flags" not in scene.table:
        return []
    flags = scene.table.loc[samples, "flags"].dropna()
    flagged = flags[flags.map(lambda text: opening in text).astype(bool)]
    if flagged.empty:
        return []
    flag = re.split("[;.]", opening + flagged.iloc[0].partition(opening)[2])[0]
    return [f"{flag} ({len(flagged):,} of these {len(samples):,} samples)."]


def normal_tissue_notes(scene: Scene, key: str) -> list[str]:
    """A note if normal tissue has a value in the column `key`, which a procedure meant for tumours has filled."""
    table = scene.dataset.table
    count = int(normal_tissue(table[table[key].notna()]).sum())
    note = f"Normal tissue took part ({count:,} samples) and shapes the result. Filter it out and run again."
    return [note] if count else []
