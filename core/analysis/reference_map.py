"""Place any tumour on the example cohort's UMAP, beside the tumours that it most resembles. Needs no UMAP run."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from subtype_explorer.cohort import Cohort
from subtype_explorer.errors import Unavailable
from subtype_explorer.methods.bcc import ADDED_GENES
from subtype_explorer.methods.centroids import pam50_genes
from subtype_explorer.methods.features import standardise
from subtype_explorer.methods.method import NOT_BREAST
from subtype_explorer.methods.profile import profiles
from subtype_explorer.resources import read_model
from subtype_explorer.scene import Scene

AXES = ["umap_1", "umap_2"]
NEIGHBOURS = 9
MIN_COVERAGE = 0.5


def map_genes() -> list[str]:
    """PAM50's genes, with those that set HER2-low apart in Turova 2025."""
    return [*pam50_genes(), *sorted(ADDED_GENES)]


@cache
def reference_map() -> pd.DataFrame:
    """The example's tumours: umap_1, umap_2 and bcc."""
    model = read_model("reference_map")
    return pd.DataFrame(model["coordinates"], pd.Index(model["samples"], name="sample"), AXES).assign(bcc=model["bcc"])


def place(scene: Scene) -> pd.DataFrame:
    """umap_1 and umap_2 of the filtered samples; empty for one that has too few genes or is not breast."""
    genes = scene.expression(read_model("pam50")["profile"]["genes"])
    cohort = replace(scene.dataset.cohort, expression=genes)
    usable = cohort.genes(pam50_genes()).notna().mean(axis=1) >= MIN_COVERAGE
    if "tissue" in scene.table:
        usable &= scene.table["tissue"] != NOT_BREAST
    if not usable.any():
        raise Unavailable("Placing a sample on the reference map takes breast tissue and half of the PAM50 genes.")
    references = np.array(read_model("reference_map")["profiles"])
    coordinates = locate(centred_genes(cohort), references, reference_map()[AXES].to_numpy())
    return pd.DataFrame(coordinates, cohort.samples, AXES).where(usable, axis=0)


def centred_genes(cohort: Cohort) -> np.ndarray:
    """The 50 genes, corrected for each sample's platform unless the values were centred already."""
    if cohort.scale.within_sample:
        return profiles(cohort).centred
    return np.nan_to_num(standardise(cohort.genes(pam50_genes()).to_numpy()))


def locate(samples: np.ndarray, references: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    """The mean place of the half of a sample's nearest references that lie together, so never between islands."""
    likeness = standardise(samples).astype(np.float32) @ references.astype(np.float32).T
    near = coordinates[np.argpartition(-np.nan_to_num(likeness), NEIGHBOURS, axis=1)[:, :NEIGHBOURS]]
    apart = np.linalg.norm(near[:, :, None] - near[:, None], axis=3)
    rows = np.arange(len(near))
    together = np.argsort(apart[rows, apart.sum(axis=2).argmin(axis=1)], axis=1)[:, : NEIGHBOURS // 2 + 1]
    return near[rows[:, None], together].mean(axis=1)
