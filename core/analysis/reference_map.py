"""Place any tumour on the example cohort's UMAP, beside the tumours that it most resembles. Needs no UMAP run."""

from functools import cache

import numpy as np
import pandas as pd

from core.cohort import Scale
from core.errors import Unavailable
from core.methods.centroids import pam50_genes
from core.methods.features import relative_expression, standardise
from core.methods.method import NOT_BREAST
from core.resources import read_model
from core.scene import Scene

AXES = ["umap_1", "umap_2"]
NEIGHBOURS = 9
MIN_COVERAGE = 0.5


def map_genes() -> list[str]:
    """PAM50's genes, with those that set HER2-low apart in Turova 2025."""
    return [*pam50_genes(), "ACE2", "AKR1B15", "FABP7", "GATA3"]


@cache
def reference_map() -> pd.DataFrame:
    """The example's tumours: umap_1, umap_2 and bcc."""
    model = read_model("reference_map")
    return pd.DataFrame(model["coordinates"], pd.Index(model["samples"], name="sample"), AXES).assign(bcc=model["bcc"])


def place(scene: Scene) -> pd.DataFrame:
    """umap_1 and umap_2 of the filtered samples; empty for one that has too few genes or is not breast."""
    cohort = scene.dataset.cohort
    values = scene.expression(map_genes()).reindex(columns=map_genes())
    if "tissue" in scene.table:
        values = values.where(scene.table["tissue"] != NOT_BREAST, axis=0)
    model = read_model("reference_map")
    coordinates = locate(
        profiles(values, cohort.scale, np.array(model["gene_means"])),
        np.array(model["profiles"]),
        reference_map()[AXES].to_numpy(),
    )
    placed = pd.DataFrame(coordinates, values.index, AXES).where(values.notna().mean(axis=1) >= MIN_COVERAGE, axis=0)
    if placed["umap_1"].isna().all():
        raise Unavailable("Placing a sample on the reference map takes breast tissue and half of the PAM50 genes.")
    return placed


def profiles(values: pd.DataFrame, scale: Scale, gene_means: np.ndarray) -> np.ndarray:
    return relative_expression(values.to_numpy(dtype=float), gene_means * scale.within_sample)


def locate(samples: np.ndarray, references: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    """The mean place of the half of a sample's nearest references that lie together, so never between islands."""
    likeness = standardise(samples).astype(np.float32) @ references.astype(np.float32).T
    near = coordinates[np.argpartition(-np.nan_to_num(likeness), NEIGHBOURS, axis=1)[:, :NEIGHBOURS]]
    apart = np.linalg.norm(near[:, :, None] - near[:, None], axis=3)
    rows = np.arange(len(near))
    together = np.argsort(apart[rows, apart.sum(axis=2).argmin(axis=1)], axis=1)[:, : NEIGHBOURS // 2 + 1]
    return near[rows[:, None], together].mean(axis=1)
