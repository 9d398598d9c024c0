"""Measure whether a tumour is placed beside its own kind on the reference map."""

import numpy as np

from ..analysis.explore.reference_map import reference_map
from ..methods.inputs import Inputs
from ..methods.reference_space import AXES, ReferenceMap, locate
from ..methods.runner import classify
from ..training.cohorts import EXPO, METABRIC, TCGA, title
from ..training.references import FOLDS, References, folds
from .measure import Estimate, Measure, Report, percentage, share


def validate(references: References) -> list[Measure]:
    how = "Each is placed among the example's tumours of other patients. The platform correction has seen it"
    return [
        percentage(
            f"Placed next to a tumour of its own BCC subtype: {title(name)}",
            how,
            _beside_its_own_kind(references, name),
        )
        for name in (TCGA, METABRIC, EXPO)
    ]


def _beside_its_own_kind(references: References, name: str) -> Estimate:
    known, profiles = reference_map(references.models), references.models.load(ReferenceMap, "reference_map").profiles
    tumours = references.tumours(name)
    centred, hits = Inputs(tumours, references.models).profile.centred, []
    calls = classify(tumours, ["bcc"], references.models).table["bcc"].to_numpy()
    for fold in range(FOLDS):
        held_out, others = folds(tumours.samples) == fold, folds(known.index) != fold
        coordinates = known[AXES].to_numpy()[others]
        places = locate(centred[held_out], profiles[others], coordinates)
        nearest = np.linalg.norm(places[:, None] - coordinates, axis=2).argmin(axis=1)
        hits.append(known["bcc"].to_numpy()[others][nearest] == calls[held_out])
    return share(np.concatenate(hits))


REPORT = Report("Reference map", (), validate)
