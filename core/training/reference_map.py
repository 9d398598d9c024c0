"""A UMAP of TCGA's RSEM tumours, on which any tumour can be placed.

Stored cohorts keep their places on it, so its tumours and their coordinates must stay the same in every release. UMAP
draws another map on another machine, seeded or not. So the coordinates are data, and only the profiles are trained.
"""

from typing import Any

import numpy as np
import pandas as pd

from ..methods.inputs import Inputs
from ..methods.runner import classify
from ..profile.features import standardise
from ..resources import DATA
from .cohorts import TCGA_RSEM
from .references import References
from .step import Step

PLACES = DATA / "reference_map.csv"  # made once by `umap_coordinates`, from the genes of `map_genes`


def train(references: References) -> dict[str, Any]:
    tumours = references.cohort(TCGA_RSEM)
    return {
        "samples": tumours.samples.tolist(),
        "coordinates": np.ascontiguousarray(pd.read_csv(PLACES, index_col="sample").loc[tumours.samples]),
        "bcc": classify(tumours, ["bcc"], references.models).table["bcc"].tolist(),
        "profiles": np.ascontiguousarray(standardise(Inputs(tumours, references.models).profile.centred).round(2)),
    }


STEP = Step(train, requires=("pam50", "tissue", "markers", "bcc"), cohorts=lambda references: (TCGA_RSEM,))
