"""Numbers cut into classes at their quantiles."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

SPLITS = {"median": ("Low", "High"), "tertiles": ("T1", "T2", "T3"), "quartiles": ("Q1", "Q2", "Q3", "Q4")}
# With those that set one quartile against the rest: parts of the same name are one class.
CUTS = SPLITS | {"top": (*["Rest"] * 3, "Top quartile"), "bottom": ("Bottom quartile", *["Rest"] * 3)}


def class_name(value: object) -> str:
    """A whole number keeps all its digits, since it may name a batch or a date."""
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if value.is_integer() else f"{value:g}"


def cut(values: pd.Series, names: Sequence[str]) -> pd.Series:
    """Cut at the quantiles. A variable with only a few distinct numbers keeps them as its classes."""
    distinct = np.unique(values.dropna())
    if len(distinct) > len(names):
        return quantile_classes(values, names)
    own = {number: class_name(float(number)) for number in distinct}
    return values.map(own).astype(pd.CategoricalDtype(list(own.values()), ordered=True))


def quantile_classes(values: pd.Series, names: Sequence[str], reference: pd.Series | None = None) -> pd.Series:
    """Classes that are of equal size in `reference`, by default `values`. Tied values stay in the lower class."""
    edges = (values if reference is None else reference).quantile(np.arange(1, len(names)) / len(names)).to_numpy()
    merged, distinct = pd.factorize(np.array(names, dtype=object))
    codes = np.where(values.isna(), -1, merged[np.searchsorted(edges, values)])
    classes = pd.Categorical.from_codes(codes, list(distinct), ordered=True)
    return pd.Series(classes, values.index, name=values.name).cat.remove_unused_categories()
