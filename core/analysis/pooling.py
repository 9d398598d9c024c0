"""Open several cohorts as one. Single-sample calls need no correction; expression is scaled within each cohort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from subtype_explorer.analysis.patients import normal_tissue
from subtype_explorer.cohort import Cohort, Mutations, Scale
from subtype_explorer.dataset import Dataset
from subtype_explorer.errors import InputError

COHORT = "cohort"


def pool(datasets: Sequence[Dataset]) -> tuple[Cohort, pd.DataFrame]:
    """The pooled cohort and its results. Each sample keeps the calls that it had, and gains the column `cohort`."""
    if len(datasets) < 2:
        raise InputError("Choose two cohorts or more to pool.")
    names = _distinct([dataset.name for dataset in datasets])
    repeated = pd.Index(np.concatenate([dataset.cohort.samples for dataset in datasets])).duplicated().sum()
    ids = [
        {sample: f"{sample} ({name})" if repeated else sample for sample in dataset.cohort.samples}
        for dataset, name in zip(datasets, names, strict=True)
    ]
    cohorts = [dataset.cohort for dataset in datasets]

    def stacked(frames: Sequence[pd.DataFrame | None]) -> pd.DataFrame | None:
        renamed = [frame.rename(index=own) for frame, own in zip(frames, ids, strict=True) if frame is not None]
        return pd.concat(renamed) if renamed else None

    clinical = [
        _own_patients(cohort.clinical, name, cohorts)
        .rename(columns={COHORT: f"{COHORT} (clinical)"})
        .assign(**{COHORT: name})
        for cohort, name in zip(cohorts, names, strict=True)
    ]
    notes = ["Pooled from " + ", ".join(names) + ". Expression is shown as z-scores within each cohort."]
    if repeated:
        notes.append(f"{repeated} sample ids recur across the cohorts, so every id names its cohort.")
    expression = pd.concat(
        scaled(cohort.expression, cohort.clinical).rename(index=own) for cohort, own in zip(cohorts, ids, strict=True)
    )
    pooled = Cohort(
        expression=expression.sort_index(axis=1).astype("float32"),
        scale=Scale.CENTRED,
        clinical=_one_type_a_column(stacked(clinical)),
        mutations=_mutations(cohorts, ids),
        copy_number=stacked([cohort.copy_number for cohort in cohorts]),
        mirna=stacked([None if cohort.mirna is None else scaled(cohort.mirna, cohort.clinical) for cohort in cohorts]),
        notes=tuple(notes),
    )
    return pooled, stacked([dataset.results for dataset in datasets])


def is_pooled(dataset: Dataset) -> bool:
    return dataset.cohort.scale is Scale.CENTRED and dataset.distinct.get(COHORT, 0) > 1


def scaled(values: pd.DataFrame, clinical: pd.DataFrame) -> pd.DataFrame:
    """Z-scores by one cohort's tumours, so that its normal tissue does not shift them against another cohort's."""
    normal = values.index.isin(clinical.index[normal_tissue(clinical)])
    tumours = values[~normal] if normal.any() and (~normal).sum() > 1 else values
    return (values - tumours.mean()) / tumours.std().replace(0, 1)


def _distinct(names: list[str]) -> list[str]:
    return [
        name if names.count(name) == 1 else f"{name} {names[: place + 1].count(name)}"
        for place, name in enumerate(names)
    ]


def _own_patients(clinical: pd.DataFrame, name: str, cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """Patient 1 of one study is not patient 1 of another, unless the studies share samples as well."""
    elsewhere = np.concatenate([cohort.samples for cohort in cohorts if cohort.clinical is not clinical] or [[]])
    samples = clinical.index.to_series()
    patients = clinical["patient"].fillna(samples) if "patient" in clinical else samples
    return clinical.assign(patient=patients if samples.isin(elsewhere).any() else name + ": " + patients)


def _one_type_a_column(clinical: pd.DataFrame) -> pd.DataFrame:
    """A column that holds numbers in one cohort and text in another becomes text."""
    as_text = clinical.select_dtypes(object).map(
        lambda value: value if isinstance(value, str) else f"{value:g}", na_action="ignore"
    )
    return clinical.assign(**as_text)


def _mutations(cohorts: Sequence[Cohort], ids: Sequence[dict[str, str]]) -> Mutations | None:
    parts = [(cohort.mutations, own) for cohort, own in zip(cohorts, ids, strict=True) if cohort.mutations]
    if not parts:
        return None
    calls = pd.concat(
        [part.calls.assign(sample=part.calls["sample"].map(own)) for part, own in parts], ignore_index=True
    )
    sequenced_everywhere = set.intersection(*(set(part.calls["gene"]) for part, _ in parts))
    calls = calls[calls["gene"].isin(sequenced_everywhere)]  # a gene off one study's panel is not wild type there
    return Mutations(calls, tuple(own[sample] for part, own in parts for sample in part.profiled))
