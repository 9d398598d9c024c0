"""From a Scene to the plain data that a procedure takes."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from subtype_explorer.analysis.patients import identify, normal_tissue
from subtype_explorer.analysis.procedure import Inputs, Procedure
from subtype_explorer.scene import Scene


def inputs_of(procedure: Procedure, scene: Scene, options: Mapping[str, Any]) -> Inputs:
    dataset = scene.dataset
    table = dataset.table
    counts = ~normal_tissue(table) | procedure.every_sample
    samples = table.index[counts & scene.shown]
    keys = {option: options[option] for option in procedure.variables or () if options.get(option)}
    groups = {
        option: scene.groups(key)[samples].cat.remove_unused_categories().rename(scene.label(key))
        for option, key in keys.items()
    }
    return Inputs(
        cohort=dataset.cohort,
        samples=samples,
        tumours=table.index[counts],
        patients=pd.Series(pd.factorize(identify(table)[0][counts & scene.shown])[0], samples),
        groups=groups,
        strata=dataset.pool.membership[samples] if dataset.pool else None,
        caveats=tuple(scene.only(samples).caveats(list(keys.values()))),
    )
