"""The example cohort's UMAP, on which any tumour can be placed."""

import numpy as np

from subtype_explorer.analysis.embedding import umap_coordinates
from subtype_explorer.analysis.reference_map import AXES, centred_genes, locate, map_genes, reference_map
from subtype_explorer.methods.features import standardise
from subtype_explorer.methods.runner import classify
from subtype_explorer.resources import read_model, write_model
from subtype_explorer.training.measure import Estimate, Measure, share
from subtype_explorer.training.references import FOLDS, References, folds, title


def train(references: References) -> None:
    example = references.cohort("tcga_rsem")
    model = {
        "samples": example.samples.tolist(),
        "coordinates": np.ascontiguousarray(umap_coordinates(example.genes(map_genes())).round(3)),
        "bcc": classify(example)["bcc"].tolist(),
        "profiles": np.ascontiguousarray(standardise(centred_genes(example)).round(2)),
    }
    write_model("reference_map", model)


def validate(references: References) -> list[Measure]:
    how = "Each is placed among the example's tumours of other patients. The platform correction has seen it"
    return [
        Measure(
            f"Placed next to a tumour of its own BCC subtype: {title(name)}",
            how,
            _beside_its_own_kind(references, name),
            percent=True,
        )
        for name in ("tcga", "metabric", "expo")
    ]


def _beside_its_own_kind(references: References, name: str) -> Estimate:
    known, profiles = reference_map(), np.array(read_model("reference_map")["profiles"])
    tumours = references.tumours(name)
    centred, calls, hits = centred_genes(tumours), classify(tumours)["bcc"].to_numpy(), []
    for fold in range(FOLDS):
        held_out, others = folds(tumours.samples) == fold, folds(known.index) != fold
        coordinates = known[AXES].to_numpy()[others]
        places = locate(centred[held_out], profiles[others], coordinates)
        nearest = np.linalg.norm(places[:, None] - coordinates, axis=2).argmin(axis=1)
        hits.append(known["bcc"].to_numpy()[others][nearest] == calls[held_out])
    return share(np.concatenate(hits))
