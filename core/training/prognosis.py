"""Estimates that the admixture, purity and recurrence-score validations share."""

import numpy as np
import pandas as pd

from subtype_explorer.training.measure import Estimate, bootstrap


def correlation(first: pd.Series, second: pd.Series) -> Estimate:
    """Pearson's, over the samples that have both."""
    both = pd.concat([first, second], axis=1, join="inner").dropna().to_numpy()
    return bootstrap(lambda x, y: np.corrcoef(x, y)[0, 1], *both.T)


def tertile_hazard_ratio(risk: pd.Series, time: pd.Series, event: pd.Series) -> Estimate:
    """The crude hazard ratio of the highest against the lowest tertile of `risk`."""
    from lifelines import CoxPHFitter

    table = pd.DataFrame({"risk": risk, "time": time, "event": event}).dropna().query("time >= 0")
    tertile = pd.qcut(table.pop("risk"), 3, labels=False)
    table = table.assign(middle=tertile == 1, highest=tertile == 2)
    row = CoxPHFitter().fit(table, "time", "event").summary.loc["highest"]
    ratio, low, high = map(float, row[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]])
    return Estimate(ratio, low, high, len(table))
