"""What changed between two samples of a patient?"""

import pandas as pd

from ..core.analysis import arguments as read
from ..core.analysis.groups import comparisons
from ..core.analysis.subtypes import pairs as paired
from ..core.errors import InputError, Unavailable


def pair_up(occasions: pd.Series, patients: pd.Series, before: str, after: str) -> pd.DataFrame:
    """Which patients have a sample on both of two occasions? Of replicates, the first by id is taken.

    Parameters:
        occasions: Each sample's timepoint or site.
        patients: Each sample's patient.
        before: The first occasion.
        after: The second occasion.

    Returns:
        A row for each such patient, with the ids of her samples as `before` and `after`.

    Example:
        >>> sheet = pd.DataFrame({"patient": ["p1", "p1", "p2"], "when": ["pre", "post", "pre"]}, ["a", "b", "c"])
        >>> se.stats.pair_up(sheet["when"], sheet["patient"], "pre", "post").to_dict("index")
        {'p1': {'before': 'a', 'after': 'b'}}
    """
    occasions = read.classes(occasions, "occasions")
    before, after = read.one_class(before, "before", occasions), read.one_class(after, "after", occasions)
    if before == after:
        raise InputError(f"`before` and `after` are both '{before}'. Name two occasions.")
    return paired.pair_up(occasions, read.ids(patients, "patients", occasions.index), before, after)


def switching(calls: pd.Series, pairs: pd.DataFrame) -> paired.Switching:
    """How many patients changed subtype, and do the changes lean one way?

    Parameters:
        calls: Each sample's class.
        pairs: What `pair_up` returned.

    Returns:
        The `counts` by class before and after, how many `switched`, and McNemar's or Bowker's test of `symmetry`.

    Example:
        >>> pairs = pd.DataFrame({"before": ["a", "c"], "after": ["b", "d"]}, ["p1", "p2"])
        >>> se.stats.switching(pd.Series({"a": "LumB", "b": "LumA", "c": "Basal", "d": "Basal"}), pairs).switched
        1
    """
    calls = read.classes(calls, "calls")
    return paired.switching(calls, _pairs(pairs, calls.index))


def paired_changes(values: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """How did each score change within the patients, after minus before?

    Parameters:
        values: Samples x scores or genes.
        pairs: What `pair_up` returned.

    Returns:
        A row for each score: `pairs`, `mean_before`, `mean_after`, `mean_change` with its t interval from `lower` to
        `upper`, `median_change`, how many `rose` and `fell`, and the `p` of `signed_rank` with its `fdr`.

    Example:
        >>> pairs = pd.DataFrame({"before": ["a", "c"], "after": ["b", "d"]}, ["p1", "p2"])
        >>> scores = pd.DataFrame({"ror": {"a": 60, "b": 35, "c": 70, "d": 65}})
        >>> se.stats.paired_changes(scores, pairs)["mean_change"].to_dict()
        {'ror': -15.0}
    """
    values = read.matrix(values, "values")
    return paired.paired_changes(values, _pairs(pairs, values.index))


def signed_rank(changes: pd.Series) -> comparisons.Comparison:
    """Do the changes within pairs tend to one side? This is Wilcoxon's signed-rank test.

    Parameters:
        changes: Each patient's value after, minus her value before.

    Returns:
        The test. Where there can be none, `p` is NaN and `reason` says why.

    Example:
        >>> se.stats.signed_rank(pd.Series([-25, -5, -12, -30, -8, -17])).sentence
        'Wilcoxon signed-rank p = 0.031.'
    """
    return comparisons.signed_rank(read.numbers(changes, "changes"))


def _pairs(given: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    pairs = read.table(given, "pairs", ["before", "after"])[["before", "after"]]
    pairs = pairs.apply(lambda ids: read.named_as(ids.set_axis(ids), samples).index)
    if not pairs.isin(samples).all(axis=1).any():
        raise Unavailable("No patient of `pairs` has values for both of her samples. Index the values by sample id.")
    return pairs
