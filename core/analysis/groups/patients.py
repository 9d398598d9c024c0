"""Which sample stands for a patient. Tests assume independent rows, so no patient may count twice."""

from enum import IntEnum

import numpy as np
import pandas as pd

from ...vocabulary.barcodes import tcga_patient
from ...vocabulary.occasions import Stage, moment
from ...vocabulary.sample_types import normal_and_later
from ..memory import remembered
from ..subtypes.labellings import is_subtyping, subtype_of

ON_PURPOSE = 0.8  # a group with this share of one kind of sample, such as metastases, is there to be compared


class Specimen(IntEnum):
    """In order of preference."""

    PRIMARY = 0
    RESEMBLES_NORMAL = 1  # by its expression alone
    LATER_TUMOUR = 2
    NORMAL = 3  # by its barcode or the clinical file


@remembered
def identify(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's patient, as a number, and its `Specimen`. A sample of no known patient is a patient of its own."""
    patients = np.array([tcga_patient(str(sample)) for sample in table.index], dtype=object)
    if "patient" in table:
        patients = np.where(table["patient"].isna(), patients, table["patient"])
    numbers = pd.factorize(patients)[0]
    numbers = np.where(numbers < 0, len(table) + np.arange(len(table)), numbers)

    normal, later = normal_and_later(table)
    resembles = (table["tissue"] == "Resembles normal breast").to_numpy() if "tissue" in table else np.zeros_like(later)
    kinds = [Specimen.NORMAL, Specimen.LATER_TUMOUR, Specimen.RESEMBLES_NORMAL]
    return numbers, np.select([normal, later, resembles], kinds, Specimen.PRIMARY)


def normal_tissue(table: pd.DataFrame) -> np.ndarray:
    """The samples that their barcode or the clinical file calls normal."""
    return identify(table)[1] == Specimen.NORMAL


@remembered
def cohort_numbers(table: pd.DataFrame) -> np.ndarray:
    """Each row's cohort, numbered in the order of the pool."""
    return pd.factorize(table["cohort"])[0] if "cohort" in table else np.zeros(len(table), dtype=int)


@remembered
def after_baseline(table: pd.DataFrame) -> np.ndarray:
    """The samples of a later timepoint than their cohort's first, and those from another site than a patient's breast.

    What happened to a patient is credited to her baseline sample: a later one has been shaped by it.
    """
    patients, specimens = identify(table)
    tumour = specimens != Specimen.NORMAL
    times = pd.Series(_places(table, "timepoint")).where(lambda places: (places >= 0) & tumour)
    later = (times > times.groupby(cohort_numbers(table)).transform("min")).to_numpy()
    if "site" not in table:
        return later
    in_breast = table["site"].isin(
        [name for name in table["site"].dropna().unique() if moment(str(name))[0] == Stage.BASELINE]
    )
    elsewhere = (table["site"].notna() & ~in_breast).to_numpy()
    return later | (elsewhere & tumour & np.isin(patients, patients[in_breast & ~later]))


@remembered
def preference(table: pd.DataFrame) -> np.ndarray:
    """Each sample's rank for standing for its patient, the lowest first: her primary tumour at baseline."""
    specimens, later = identify(table)[1], after_baseline(table)
    kinds = np.where(specimens == Specimen.RESEMBLES_NORMAL, Specimen.PRIMARY, specimens)
    keys = np.column_stack([kinds, later, later * _places(table, "timepoint"), specimens])
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()


def representatives(
    samples: pd.Index, patients: np.ndarray, preference: np.ndarray, groups: np.ndarray, cohorts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Mark each patient's one sample (lowest `preference`, then first by id), and the samples of torn patients.

    A patient is torn when equally preferred samples lie in different groups (codes; -1 is none). Picking one would
    be arbitrary, so she has no representative. One who is in several `cohorts` of a pool counts in the first.
    """
    chosen, torn = np.ones(len(samples), dtype=bool), np.zeros(len(samples), dtype=bool)
    repeated = np.flatnonzero(np.bincount(patients)[patients] > 1)
    if len(repeated):
        by_id = np.argsort(np.argsort(samples[repeated]))
        rows = repeated[np.lexsort((by_id, *(key[repeated] for key in (cohorts, groups < 0, preference, patients))))]
        _, firsts, patient = np.unique(patients[rows], return_index=True, return_inverse=True)
        best = rows[firsts][patient]
        rival = (preference[rows] == preference[best]) & (groups[rows] != groups[best]) & (groups[rows] >= 0)
        rival &= cohorts[rows] == cohorts[best]
        torn[rows] = np.isin(patient, patient[rival])
        chosen[rows] = (rows == best) & ~torn[rows]
    return chosen, torn


def independent(table: pd.DataFrame, groups: pd.Series) -> pd.Series:
    """`groups` for the grouped tumours that remain when each patient keeps one, by `preference`.

    A group of normal tissue, of metastases or of one later timepoint keeps one sample per patient too, beside her
    baseline tumour in another group: otherwise a study of matched pairs would have nothing left to compare.
    """
    groups = groups.astype("category", copy=False)
    classes, rows = groups.array, table.index.get_indexer(groups.index)
    names, codes = [str(name) for name in classes.categories], classes.codes.astype(int)
    patients, specimens = identify(table)
    # Normal tissue would pass for a tumour of its group.
    stray = (specimens[rows] == Specimen.NORMAL) & ~_on_purpose(specimens[rows], codes, names)
    kept = np.flatnonzero((codes >= 0) & ~stray)
    rows, codes = rows[kept], codes[kept]
    apart, later = _on_purpose(specimens[rows], codes, names), after_baseline(table)[rows]
    if later.any() and not is_subtyping(names):
        for occasions in (_places(table, name)[rows] for name in ("timepoint", "site")):
            apart |= later & _fills_its_group(occasions, codes)
    units = patients[rows] * (len(names) + 1) + (codes + 1) * apart
    chosen, _ = representatives(groups.index[kept], units, preference(table)[rows], codes, cohort_numbers(table)[rows])
    return some_of(groups, kept[chosen])


def some_of(groups: pd.Series, rows: np.ndarray) -> pd.Series:
    """These rows, as a categorical of only the classes that they have."""
    return pd.Series(pd.Categorical(groups)[rows].remove_unused_categories(), groups.index[rows], name=groups.name)


def _places(table: pd.DataFrame, field: str) -> np.ndarray:
    """Each sample's place in the order of the timepoints or the sites; -1 where it has none."""
    if field not in table:
        return np.full(len(table), -1)
    codes, names = pd.factorize(table[field])
    moments = [moment(str(name)) for name in names]
    order = {key: place for place, key in enumerate(sorted(set(moments)))}
    return np.array([*(order[key] for key in moments), -1])[codes]


def _fills_its_group(occasions: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Whether nearly all of a sample's group is of its occasion, in groups that differ in occasion."""
    counts = np.zeros((occasions.max() + 2, codes.max() + 1))  # the last row is for no occasion
    np.add.at(counts, (occasions, codes), 1)
    in_group, elsewhere = counts.sum(axis=0), counts.sum(axis=1, keepdims=True) - counts
    return ((counts >= ON_PURPOSE * in_group) & (elsewhere < ON_PURPOSE * (len(codes) - in_group)))[occasions, codes]


def _on_purpose(specimens: np.ndarray, codes: np.ndarray, classes: list[str]) -> np.ndarray:
    """The normal and later samples whose group is of their own kind. A subtype is a group of tumours, even Normal."""
    wanted = np.zeros(len(codes), dtype=bool)
    subtypes = [code for code, name in enumerate(classes) if subtype_of(name)] if is_subtyping(classes) else []
    for kind in (Specimen.NORMAL, Specimen.LATER_TUMOUR):
        own = specimens == kind
        for code in np.unique(codes[own & (codes >= 0)]):
            if own.all() or (code not in subtypes and own[codes == code].mean() >= ON_PURPOSE):
                wanted |= own & (codes == code)
    return wanted
