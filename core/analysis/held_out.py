"""Folds for cross-validation on the user's own samples."""

import numpy as np
import pandas as pd

from subtype_explorer.analysis.patients import identify


def patients(table: pd.DataFrame) -> pd.Series:
    """A number for each sample's patient, whatever the order of the rows."""
    return pd.Series(identify(table.sort_index())[0], index=table.index.sort_values())[table.index]


def patient_folds(labels: pd.Series, patient: pd.Series, count: int) -> pd.Series:
    """Deal each class's patients out in turn, so that every fold has its share and no patient is in two.

    Unlabelled samples get a fold too. The order of the samples changes nothing.
    """
    classes = labels.cat.codes.groupby(patient[labels.index]).max()
    dealt = classes.sample(frac=1, random_state=0).sort_values(kind="stable").index
    return patient[labels.index].map(pd.Series(np.arange(len(dealt)) % count, index=dealt))
