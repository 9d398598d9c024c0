"""What a receptor's RNA is held against, and its levels, for the samples of a scene."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pandas as pd

from ....core.analysis.subtypes.her2 import COPY_NUMBER, IHC_CLASS, Receptor, copy_number_classes, ihc_class
from ....core.cohort import Scale
from ....core.errors import Unavailable
from ....core.figures.base import axis
from ....core.views.once import once_per_scene
from ....core.views.scene import GENE, Scene
from ...linked import boxes
from ...panel import Drawing


@once_per_scene
def standard(scene: Scene, key: str) -> pd.Series:
    """A variable, or COPY_NUMBER or IHC_CLASS, as a categorical."""
    if key == COPY_NUMBER:
        classes = copy_number_classes(scene.dataset.cohort.copy_number, scene.table.index)
    elif key == IHC_CLASS:
        classes = ihc_class(scene.table.assign(her2_ihc=scene.values("her2_ihc")))
    else:
        classes = scene.groups(key)
    if classes.isna().all():
        raise Unavailable(f"No sample here has a value for {key}.")
    return classes.cat.remove_unused_categories()


def standards(scene: Scene, keys: Iterable[str]) -> dict[str, pd.Series]:
    """Those of these standards that the samples have."""
    found = {}
    for key in dict.fromkeys(keys):
        with suppress(Unavailable):
            found[key] = standard(scene, key)
    return found


def in_tpm(scene: Scene, receptor: Receptor) -> bool:
    return scene.has(receptor.column)


def levels(scene: Scene, receptor: Receptor) -> pd.Series:
    """In log2 TPM if any of the cohort's samples has that, otherwise in the file's own units."""
    return scene.values(receptor.column if in_tpm(scene, receptor) else GENE + receptor.gene)


def levels_drawing(scene: Scene, receptor: Receptor, groups: pd.Series, lines: list[Any], caption: str) -> Drawing:
    """Boxes under the lines of cut-offs. There is room to see and grab each line, however few the tumours."""
    scale, values = scene.dataset.cohort.scale, levels(scene, receptor)
    title = f"{receptor.gene}, {Scale.TPM if in_tpm(scene, receptor) and not scale.is_tpm else scale}"
    table = pd.concat([groups, values.rename(title)], axis=1).dropna()
    span = [*values.agg(["min", "max"]), *(line["y0"] for line in lines)]
    figure = boxes(
        scene, values, groups, title, shapes=lines, yaxis=axis(title, range=[min(span) - 0.5, max(span) + 0.5])
    )
    return Drawing(caption, len(table), table, figure, notes=without_tpm(scene, receptor))


def without_tpm(scene: Scene, receptor: Receptor) -> list[str]:
    """A note that names the members of a pool, such as arrays beside RNA-seq, whose levels cannot be drawn."""
    if scene.dataset.pool is None or not in_tpm(scene, receptor):
        return []
    lacking = scene.table.index[scene.table[receptor.column].isna()]
    counts = scene.dataset.pool.membership[lacking].value_counts(sort=False)
    members = ", ".join(f"{name} ({count:,} samples)" for name, count in counts.items())
    return [f"Left out, for want of {receptor.gene} in TPM: {members}."] if members else []
