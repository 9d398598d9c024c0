"""Survival"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.analysis import arguments as read
from ..core.analysis.display import ByGroup
from ..core.analysis.groups.comparisons import Comparison
from ..core.analysis.outcomes import cox as proportional_hazards
from ..core.analysis.outcomes import incidence, survival
from ..core.analysis.outcomes.cox import Cox
from ..core.analysis.outcomes.incidence import Incidence
from ..core.analysis.outcomes.survival import Curve, FollowUp
from .arguments import follow_up_of, model_arguments


def follow_up(
    table: pd.DataFrame,
    endpoint: str | None = None,
    groups: pd.Series | None = None,
    horizon: float | None = None,
    among: pd.Series | np.ndarray | None = None,
) -> FollowUp:
    """Which patients can be followed, and for how long? The other survival functions start from this.

    Each patient counts once, by her baseline tumour. Normal tissue, and a negative or missing time, are left out.

    Parameters:
        table: A clinical table, with the columns `<endpoint>_days` and `<endpoint>_event`.
        endpoint: Such as "os", "rfs" or "pfi". By default, the first that the table has.
        groups: Each sample's group. By default, all are in one.
        horizon: The time in years at which follow-up is censored.
        among: True for the samples to take: a Series, or an array in the table's order.

    Returns:
        Each patient's `years`, `event` and group. `exclusions` says who was left out, and why.

    Example:
        >>> clinical = se.example().clinical
        >>> followed = se.stats.follow_up(clinical, "pfi", clinical["er"], horizon=10, among=clinical["age"] > 40)
    """
    table = read.table(table, "table")
    recorded = survival.endpoints(pd.DataFrame(1.0, table.index, table.columns).where(table.notna()))
    endpoint = read.spelt_as(endpoint, recorded) or next(iter(recorded), None)
    if endpoint in recorded:
        days, event = f"{endpoint}_days", f"{endpoint}_event"
        table[days], table[event] = read.numbers(table[days], days), read.yes_or_no(table[event], event)
    groups, among = read.optional_classes(groups, "groups", table.index), read.mask(among, "among", table.index)
    return survival.follow_up(table, endpoint, groups, horizon and read.within(horizon, "horizon", 0), among)


def curves(followed: FollowUp) -> ByGroup[Curve]:
    """What share of each group is still without the event, over time?

    Parameters:
        followed: What `follow_up` returned.

    Returns:
        Each group's Kaplan-Meier curve, by its name. `table` has them all.

    Example:
        >>> clinical = se.example().clinical
        >>> curves = se.stats.curves(se.stats.follow_up(clinical, "pfi", clinical["er"]))
        >>> share, lower, upper = curves["Positive"].rate(5)
    """
    return ByGroup(survival.curves(follow_up_of(followed)))


def kaplan_meier(years: pd.Series | np.ndarray, event: pd.Series | np.ndarray) -> Curve:
    """What share is still without the event, over time? This takes plain times, one for each patient.

    Parameters:
        years: The time to the event, or to the last contact.
        event: Whether she had the event: true or false, 1 or 0, or Yes or No.

    Returns:
        The product-limit estimate, with Greenwood's variance and log-log intervals.

    Example:
        >>> curve = se.stats.kaplan_meier(pd.Series([1.0, 2.5, 3.0, 4.5]), pd.Series(["Yes", "No", "Yes", "No"]))
        >>> float(curve.rate(3)[0])
        0.375
    """
    given = read.together(years=years, event=event)
    return survival.kaplan_meier(read.times(given["years"], "years"), read.yes_or_no(given["event"], "event"))


def log_rank(followed: FollowUp) -> Comparison:
    """Does survival differ between any of the groups? A group of fewer than five is left out.

    Parameters:
        followed: What `follow_up` returned. For a stratified test, pass `followed.stratified(strata)`.

    Returns:
        The test. Where there can be none, `p` is NaN and `reason` says why.

    Example:
        >>> clinical = se.example().clinical
        >>> p = se.stats.log_rank(se.stats.follow_up(clinical, "pfi", clinical["stage"])).p
    """
    return survival.log_rank(follow_up_of(followed))


def pairwise_log_rank(followed: FollowUp) -> pd.DataFrame:
    """Which groups differ from which in survival?

    Parameters:
        followed: What `follow_up` returned.

    Returns:
        A row for each pair: `first`, `second`, `statistic`, `p`, `fdr`, and the `reason` where there is no p.

    Example:
        >>> clinical = se.example().clinical
        >>> pairs = se.stats.pairwise_log_rank(se.stats.follow_up(clinical, "pfi", clinical["stage"]))
    """
    return survival.pairwise_log_rank(follow_up_of(followed))


def cox(
    followed: FollowUp,
    variables: Mapping[str, pd.Series] | pd.DataFrame,
    strata: pd.Series | None = None,
    references: Mapping[str, str] | None = None,
) -> Cox:
    """How does each variable change the hazard, given the others? Ties are handled by Efron's rule.

    The model holds the patients who have every variable. It raises `se.Unavailable` if there are too few events, or if
    it does not converge.

    Parameters:
        followed: What `follow_up` returned.
        variables: Values by label. A number gives a ratio per unit, and anything else a ratio for each class.
        strata: Classes that each have their own baseline hazard.
        references: By label, the class that the others are compared with. By default, the largest.

    Returns:
        The model. Its `table` has the hazard ratios, and `check()` tests whether they change with time.

    Example:
        >>> clinical = se.example().clinical
        >>> followed = se.stats.follow_up(clinical, "pfi")
        >>> variables = {"ER": clinical["er"], "Age": clinical["age"]}
        >>> model = se.stats.cox(followed, variables, references={"ER": "Negative"})
    """
    return proportional_hazards.cox(followed, *model_arguments(follow_up_of(followed), variables, strata, references))


def competing_deaths(followed: FollowUp, overall: FollowUp) -> pd.Series:
    """Which patients died without the event? The death must fall within a month of the last look for it.

    Parameters:
        followed: What `follow_up` returned for the event.
        overall: What it returned for overall survival, at the same horizon.

    Returns:
        True or false for each patient of `followed`.

    Example:
        >>> clinical = se.example().clinical
        >>> died = se.stats.competing_deaths(se.stats.follow_up(clinical, "pfi"), se.stats.follow_up(clinical, "os"))
    """
    return incidence.competing_deaths(follow_up_of(followed), follow_up_of(overall, "overall"))


def cumulative_incidence(followed: FollowUp, competing: pd.Series) -> ByGroup[Incidence]:
    """What share of each group has had the event, when another event can come first (Aalen and Johansen 1978)?

    Parameters:
        followed: What `follow_up` returned.
        competing: Whether a patient's follow-up ended in the other event. If that is unknown, she is censored.

    Returns:
        Each group's incidence over time, by its name.

    Example:
        >>> clinical = se.example().clinical
        >>> followed = se.stats.follow_up(clinical, "pfi")
        >>> died = se.stats.competing_deaths(followed, se.stats.follow_up(clinical, "os"))
        >>> share, lower, upper = se.stats.cumulative_incidence(followed, died)["All"].at(5)
    """
    ended = read.yes_or_no(competing, "competing", follow_up_of(followed).samples) == 1
    return ByGroup(incidence.cumulative_incidence(followed, ended))
