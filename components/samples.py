"""The samples that a panel draws, and what its reader must know about them."""

import re

import pandas as pd

from subtype_explorer.scene import Scene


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
