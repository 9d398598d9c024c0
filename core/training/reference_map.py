"""The example cohort's UMAP, on which any tumour can be placed."""

import numpy as np

from core.analysis.embedding import umap_coordinates
from core.analysis.reference_map import AXES, locate, map_genes, profiles, reference_map
from core.methods.runner import classify
from core.resources import read_model, write_model
from core.training.measure import Measure, share
from core.training.references import FOLDS, References, folds


def train(references: References) -> None:
    example = references.cohort("tcga_rsem")
    values = example.genes(map_genes())
    means = values.mean().fillna(0).to_numpy().round(2)
    model = {
        "samples": example.samples.tolist(),
        "coordinates": np.ascontiguousarray(umap_coordinates(values).round(3)),
        "bcc": classify(example).reindex(columns=["bcc"])["bcc"].tolist(),
        "gene_means": means,
        "profiles": np.ascontiguousarray(profiles(values, example.scale, means).round(2)),
    }
    write_model("reference_map", model)


def validate(references: References) -> list[Measure]:
    model, known = read_model("reference_map"), reference_map()
    tumours = references.tumours("tcga")
    placed = profiles(tumours.genes(map_genes()), tumours.scale, np.array(model["gene_means"]))
    calls, hits = classify(tumours)["bcc"].to_numpy(), []
    for fold in range(FOLDS):
        held_out, others = folds(tumours.samples) == fold, folds(known.index) != fold
        coordinates = known[AXES].to_numpy()[others]
        places = locate(placed[held_out], np.array(model["profiles"])[others], coordinates)
        nearest = np.linalg.norm(places[:, None] - coordinates, axis=2).argmin(axis=1)
        hits += list(known["bcc"].to_numpy()[others][nearest] == calls[held_out])
    how = "TCGA counts, each placed among the example's tumours of other patients"
    return [Measure("Placed next to a tumour of its own BCC subtype", how, share(hits), percent=True)]
