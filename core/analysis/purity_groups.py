"""The tumours of one subtype, grouped by purity and by what they are admixed with (Kumar and Gann 2023)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from subtype_explorer.analysis.cuts import SPLITS
from subtype_explorer.analysis.patients import independent, normal_tissue
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.admixture import PROPORTIONS, SUBTYPES
from subtype_explorer.scene import Scene

REFIT = "refit_"  # starts the names of the columns of a refit on the user's cohort
FEWEST_TUMOURS = 8
NOT_ASSIGNMENTS = ("admixture_subtype", f"{REFIT}admixture_subtype", "drc_alternate", "pam50_runner_up")


@dataclass(frozen=True)
class Purity:
    """The tumours assigned to `subtype`, one per patient, with the values of the column `key`.

    `proportions` (tumours x SUBTYPES) come from the same model as `key`. DRC has none, and names the `nearest` other
    subtype instead. `left_out` counts the subtype's tumours that the measure does not cover.
    """

    subtype: str
    key: str
    values: pd.Series
    proportions: pd.DataFrame | None
    nearest: pd.Series | None
    left_out: int

    @property
    def high_is_pure(self) -> bool:
        return self.key.endswith(PROPORTIONS[self.subtype])

    def classes(self, split: str = "quartiles") -> pd.Series:
        """From the most admixed to the purest, whichever way the measure runs."""
        first, *middle, last = SPLITS[split]
        names = [f"{first} most admixed", *middle, f"{last} purest"]
        return quantile_classes(self.values if self.high_is_pure else -self.values, names).rename("Purity")

    def alternates(self) -> pd.Series:
        """Each subtype's exclusive top quartile. By DRC: the purest quartile, and the least by nearest subtype."""
        if self.proportions is not None:
            exclusive = exclusive_top_quartile(self.proportions)
            subtypes = exclusive.idxmax(axis=1).where(exclusive.any(axis=1))
        else:
            low, high = self.values.quantile([0.25, 0.75])
            subtypes = pd.Series(self.nearest).where(self.values > high).mask(self.values < low, self.subtype)
        names = {self.subtype: f"Pure {self.subtype}"} | {s: f"With {s}" for s in SUBTYPES if s != self.subtype}
        groups = subtypes.map(names).astype(pd.CategoricalDtype(list(names.values())))
        return groups.cat.remove_unused_categories().rename("Admixture")

    def require_proportions(self) -> pd.DataFrame:
        if self.proportions is None:
            raise Unavailable("This needs proportions, and DRC gives none. Choose one under 'Purity by', or refit.")
        return self.proportions


def labellings(scene: Scene) -> list[str]:
    """The columns that assign PAM50 subtypes: ours, and any in the clinical file."""
    texts = [key for key, distinct in scene.dataset.distinct.items() if 0 < distinct < 10 and not scene.is_numeric(key)]
    return [key for key in texts if key not in NOT_ASSIGNMENTS and set(SUBTYPES) <= set(scene.levels(key))]


def assigned_subtypes(scene: Scene, key: str) -> pd.Series:
    """One tumour per patient with its subtype; as in the paper, Normal-like tumours are left out."""
    labels = scene.values(key)
    labels = labels[labels.isin(SUBTYPES) & ~normal_tissue(scene.table)]
    if labels.empty:
        raise Unavailable(f"No tumour here is {', '.join(SUBTYPES[:-1])} or {SUBTYPES[-1]} by {scene.label(key)}.")
    return independent(scene.table, labels.astype("category")).astype(object)


def purity(scene: Scene, labelling: str, subtype: str, key: str) -> Purity:
    """`key` is a proportion, an entropy or drc."""
    assigned = assigned_subtypes(scene, labelling)
    members = scene.table.loc[assigned.index[assigned == subtype]]
    table = members[members[key].notna()]
    if key == "drc":
        table = table[table["pam50_4class"] == subtype]  # DRC is the distance to that call's centroid
    if len(table) < FEWEST_TUMOURS:
        raise Unavailable(
            f"Comparing pure and admixed tumours takes at least {FEWEST_TUMOURS} {subtype} tumours, and these samples "
            f"have {len(table)}. The Sample page shows one tumour's admixture."
        )
    left_out = len(members) - len(table)
    if key == "drc":
        return Purity(subtype, key, table[key], None, table["drc_alternate"], left_out)
    proportions = table[list(proportion_keys(key).values())].set_axis(SUBTYPES, axis=1)
    return Purity(subtype, key, table[key], proportions, None, left_out)


def proportion_keys(key: str) -> dict[str, str]:
    """Each subtype's column in the model, shipped or refitted, that the column `key` comes from."""
    return {subtype: REFIT * key.startswith(REFIT) + name for subtype, name in PROPORTIONS.items()}


def quantile_classes(values: pd.Series, names: Sequence[str]) -> pd.Series:
    """Classes of equal size, lowest first. Tied values stay together in the lower class."""
    edges = np.quantile(values, np.arange(1, len(names)) / len(names))
    classes = pd.Categorical.from_codes(np.searchsorted(edges, values), list(names), ordered=True)
    return pd.Series(classes, values.index).cat.remove_unused_categories()


def top_quartile(proportions: pd.DataFrame) -> pd.DataFrame:
    """Whether each tumour is in the top quartile of each proportion. One that is all of a subtype always is."""
    return (proportions > proportions.quantile(0.75)) | (proportions == 1)


def exclusive_top_quartile(proportions: pd.DataFrame) -> pd.DataFrame:
    """The paper's eQ4: in the top quartile of that proportion, and of no other."""
    top = top_quartile(proportions)
    return top & (top.sum(axis=1) == 1).to_numpy()[:, None]


def mean_by_two_quartiles(values: pd.Series, first: pd.Series, second: pd.Series) -> pd.DataFrame:
    """The mean, its standard error and n of `values` for each pair of quartiles of two named series."""
    quartiles = [quantile_classes(series, SPLITS["quartiles"]).rename(series.name) for series in (first, second)]
    cells = values.reindex(first.index).groupby(quartiles, observed=True).agg(["mean", "sem", "count"])
    return cells[cells["count"] > 0].reset_index()
