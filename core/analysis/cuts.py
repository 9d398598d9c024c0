"""Numbers cut into classes at their quantiles."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

SPLITS = {"median": ("Low", "High"), "tertiles": ("T1", "T2", "T3"), "quartiles": ("Q1", "Q2", "Q3", "Q4")}


def cut(values: pd.Series, names: Sequence[str]) -> pd.Series:
    """Cut at the quantiles. A variable with only a few distinct numbers keeps them as its classes."""
    distinct = np.unique(values.dropna())
    if len(distinct) <= len(names):
        order = [f"{number:g}" for number in distinct]
        return values.map(dict(zip(distinct, order, strict=True))).astype(pd.CategoricalDtype(order, ordered=True))
    edges = values.quantile(np.arange(1, len(names)) / len(names)).to_numpy()
    codes = np.where(values.isna(), -1, np.searchsorted(edges, values, side="left"))
    classes = pd.Categorical.from_codes(codes, categories=list(names), ordered=True)
    return pd.Series(classes, index=values.index, name=values.name).cat.remove_unused_categories()
