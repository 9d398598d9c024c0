"""Response, or any outcome that is yes or no

The example cohort has no pCR, so these examples take PR status for the outcome.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.analysis import arguments as read
from ..core.analysis.groups.comparisons import Comparison
from ..core.analysis.outcomes import logistic as regression
from ..core.analysis.outcomes import response
from ..core.analysis.outcomes.endpoint import Patients
from ..core.analysis.outcomes.logistic import Logistic
from .arguments import model_arguments, responders_of


def responses(
    table: pd.DataFrame,
    outcome: str = "pcr",
    groups: pd.Series | None = None,
    yes: str | int | None = None,
    among: pd.Series | np.ndarray | None = None,
) -> Patients:
    """Which patients have a known outcome, and who responded? The other functions of response start from this.

    Each patient counts once, by her baseline tumour. Normal tissue is left out.

    Parameters:
        table: A clinical table.
        outcome: The name of its column with the outcome.
        groups: Each sample's group. By default, all are in one.
        yes: The class that counts as a response. Of two classes, by default the one that reads as yes.
        among: True for the samples to take: a Series, or an array in the table's order.

    Returns:
        Each patient's `event` and group. `exclusions` says who was left out, and why.

    Example:
        >>> clinical = se.example().clinical
        >>> patients = se.stats.responses(clinical, "pr", clinical["er"], yes="Positive", among=clinical["age"] > 40)
    """
    table = read.table(table, "table")
    outcome = read.spelt_as(outcome, table.columns)
    if read.instance(outcome, "outcome", str, "the name of a column") in table:
        table[outcome], yes = read.outcome(table[outcome], outcome, yes)
    groups, among = read.optional_classes(groups, "groups", table.index), read.mask(among, "among", table.index)
    return response.responses(table, outcome, groups, None if yes is None else str(yes), among)


def response_rates(patients: Patients) -> pd.DataFrame:
    """What share of each group responded?

    Parameters:
        patients: What `responses` returned.

    Returns:
        A row for each group: `patients`, `events`, `rate`, and its Wilson interval from `lower_95` to `upper_95`.

    Example:
        >>> clinical = se.example().clinical
        >>> rates = se.stats.response_rates(se.stats.responses(clinical, "pr", clinical["er"], yes="Positive"))
    """
    return response.response_rates(responders_of(patients))


def compare_rates(patients: Patients) -> Comparison:
    """Does the rate of response differ between the groups? The test is that of `association`.

    Parameters:
        patients: What `responses` returned. For a stratified test, pass `patients.stratified(strata)`.

    Returns:
        The test. Where there can be none, `p` is NaN and `reason` says why.

    Example:
        >>> clinical = se.example().clinical
        >>> p = se.stats.compare_rates(se.stats.responses(clinical, "pr", clinical["er"], yes="Positive")).p
    """
    return response.compare_rates(responders_of(patients))


def logistic(
    patients: Patients,
    variables: Mapping[str, pd.Series] | pd.DataFrame,
    strata: pd.Series | None = None,
    references: Mapping[str, str] | None = None,
) -> Logistic:
    """How does each variable change the odds of response, given the others?

    The model holds the patients who have every variable. Intervals are Wald's. If a variable separates the responders
    from the rest, the estimates are Firth's, with profile-likelihood intervals.

    Parameters:
        patients: What `responses` returned.
        variables: Values by label. A number gives a ratio per unit, and anything else a ratio for each class.
        strata: Classes that each have their own intercept.
        references: By label, the class that the others are compared with. By default, the largest.

    Returns:
        The model. Its `table` has the odds ratios.

    Example:
        >>> cohort = se.example()
        >>> patients = se.stats.responses(cohort.clinical, "pr", yes="Positive")
        >>> model = se.stats.logistic(patients, {"PGR": cohort.expression["PGR"], "Age": cohort.clinical["age"]})
    """
    return regression.logistic(patients, *model_arguments(responders_of(patients), variables, strata, references))


def roc(score: pd.Series | np.ndarray, event: pd.Series | np.ndarray) -> pd.DataFrame:
    """How well does a high score foretell the outcome, at each cut-off? `concordance` gives the area under this curve.

    Parameters:
        score: A number for each patient.
        event: Whether she had the outcome: true or false, 1 or 0, or Yes or No.

    Returns:
        The `sensitivity` and `specificity` of calling the outcome where the score is at least each `threshold`.

    Example:
        >>> curve = se.stats.roc(pd.Series([0.1, 0.4, 0.35, 0.8]), pd.Series(["No", "No", "Yes", "Yes"]))
        >>> curve["sensitivity"].tolist()
        [0.0, 0.5, 0.5, 1.0, 1.0]
    """
    given = read.together(score=score, event=event)
    return response.roc(read.numbers(given["score"], "score"), read.yes_or_no(given["event"], "event"))
