"""Which sample stands for a patient. Tests assume independent rows, so no patient may count twice."""

import re
from enum import IntEnum

import numpy as np
import pandas as pd

TCGA_BARCODE = re.compile(r"(TCGA[-.]\w\w[-.]\w{4})[-.](\d\d)")
SAMPLE_TYPE_COLUMN = re.compile(r"(sample|specimen|tissue)[ _.]?type", re.IGNORECASE)
NORMAL_WORDS = re.compile(r"normal(?![ _-]?like)|healthy|adjacent", re.IGNORECASE)
LATER_WORDS = re.compile(r"metasta|recurr|relaps", re.IGNORECASE)


class Specimen(IntEnum):
    """In order of preference."""

    PRIMARY = 0
    RESEMBLES_NORMAL = 1  # by its expression alone
    LATER_TUMOUR = 2
    NORMAL = 3  # by its barcode or the clinical file


def identify(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's patient, as a number, and its `Specimen`. A sample of no known patient is a patient of its own."""
    barcodes = [TCGA_BARCODE.search(sample) for sample in table.index]
    patients = np.array([found[1] if found else None for found in barcodes], dtype=object)
    if "patient" in table:
        patients = np.where(table["patient"].isna(), patients, table["patient"])
    numbers = pd.factorize(patients)[0]
    numbers = np.where(numbers < 0, len(table) + np.arange(len(table)), numbers)

    type_codes = np.array([int(found[2]) if found else 1 for found in barcodes], dtype=int)
    normal, later = (type_codes >= 10) & (type_codes < 20), np.isin(type_codes, (2, 6, 7))
    for name in filter(SAMPLE_TYPE_COLUMN.fullmatch, table.columns):
        normal |= _mentions(table[name], NORMAL_WORDS)
        later |= _mentions(table[name], LATER_WORDS)
    resembles = (table["tissue"] == "Resembles normal breast").to_numpy() if "tissue" in table else np.zeros_like(later)
    kinds = [Specimen.NORMAL, Specimen.LATER_TUMOUR, Specimen.RESEMBLES_NORMAL]
    return numbers, np.select([normal, later, resembles], kinds, Specimen.PRIMARY)


def normal_tissue(table: pd.DataFrame) -> np.ndarray:
    """The samples that their barcode or the clinical file calls normal."""
    return identify(table)[1] == Specimen.NORMAL


def representatives(
    samples: pd.Index, patients: np.ndarray, preference: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Mark each patient's one sample (lowest `preference`, then first by id), and the samples of torn patients.

    A patient is torn when equally preferred samples lie in different groups (codes; -1 is none). Picking one would
    be arbitrary, so she has no representative.
    """
    chosen, torn = np.ones(len(samples), dtype=bool), np.zeros(len(samples), dtype=bool)
    repeated = np.flatnonzero(np.bincount(patients)[patients] > 1)
    if len(repeated):
        by_id = np.argsort(np.argsort(samples[repeated]))
        rows = repeated[np.lexsort((by_id, groups[repeated] < 0, preference[repeated], patients[repeated]))]
        _, firsts, patient = np.unique(patients[rows], return_index=True, return_inverse=True)
        best = rows[firsts][patient]
        rival = (preference[rows] == preference[best]) & (groups[rows] != groups[best]) & (groups[rows] >= 0)
        torn[rows] = np.isin(patient, patient[rival])
        chosen[rows] = (rows == best) & ~torn[rows]
    return chosen, torn


def independent(table: pd.DataFrame, groups: pd.Series) -> pd.Series:
    """`groups` for the grouped samples that remain when each patient keeps one, the primary tumour if there is one.

    A group made mostly of samples that would give way, such as normal tissue beside its tumours, is what the user
    set out to compare. It keeps them, and those patients leave the other groups.
    """
    groups = groups.dropna()
    patients, specimens = (column[table.index.get_indexer(groups.index)] for column in identify(table))
    codes = groups.cat.codes.to_numpy()
    chosen, torn = representatives(groups.index, patients, specimens, codes)
    giving_way = pd.Series(~chosen & ~torn & (specimens != Specimen.PRIMARY)).groupby(codes).transform("mean") > 0.5
    if giving_way.any():
        chosen, _ = representatives(groups.index, patients, specimens - len(Specimen) * giving_way.to_numpy(), codes)
    return groups[chosen].cat.remove_unused_categories()


def _mentions(column: pd.Series, words: re.Pattern[str]) -> np.ndarray:
    return column.isin([value for value in column.unique() if words.search(str(value))]).to_numpy()
