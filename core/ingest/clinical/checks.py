"""Hold each field against the RNA and against the other fields. One that most tumours contradict waits for the user.

These checks are of a whole column, and catch a wrong column or coding. They let a few odd tumours pass.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort import Scale
from ...vocabulary.fields import ERBB2_HIGH
from ..corrections import CONFIRMATIONS
from ..findings import Question
from . import her2
from .derived import node_groups, treated_before_surgery
from .follow_up import DAYS
from .reader import Parsed, Reader


@dataclass(frozen=True)
class Marker:
    gene: str
    high: str
    low: tuple[str, ...]
    is_close: bool = False  # the gene follows the field closely, so that a column unrelated to it is wrong too


MARKERS = {
    "er": Marker("ESR1", "Positive", ("Negative",), is_close=True),
    "pr": Marker("PGR", "Positive", ("Negative",)),
    "hormone_receptor": Marker("ESR1", "Positive", ("Negative",), is_close=True),
    "her2": Marker("ERBB2", "Positive", ("Negative",), is_close=True),
    "her2_ihc": Marker("ERBB2", "3+", ("0", "1+"), is_close=True),
    "her2_ish": Marker("ERBB2", "Positive", ("Negative",), is_close=True),
    "ki67": Marker("MKI67", "High", ("Low",)),
    "grade": Marker("MKI67", "3", ("1",)),
}
GENES = sorted({marker.gene for marker in MARKERS.values()})
# The area under the ROC curve of ESR1 for ER, and of ERBB2 for HER2, is 0.78 or more in each reference cohort.
UNRELATED = 0.65
FEWEST_POSITIVE, FEWEST_CONTRADICTED = 4, 2
CHOICES = {"keep": "It is right: use it", "reverse": "It is the wrong way round: reverse it", "drop": "Leave it out"}


def check(reader: Reader, samples: int, expression: pd.DataFrame | None, scale: Scale) -> None:
    """The RNA comes first, so that a field which it refutes casts no doubt on the others."""
    for name, answer in reader.corrections.confirm.items():
        if answer == "drop":
            reader.withhold(name, None)
    if expression is not None and reader.used:
        genes = expression.reindex(columns=GENES).astype(float).reset_index(drop=True)
        for parsed in list(reader.used):
            if reason := next(_against_rna(parsed, genes, scale), None):
                _doubt(reader, [parsed], reason)
    for names, reason in _against_each_other(pd.DataFrame(reader.values(), index=range(samples))):
        for name in names:
            _doubt(reader, [parsed for parsed in reader.used if name in parsed.values][:1], reason)


def _doubt(reader: Reader, suspects: list[Parsed], reason: str) -> None:
    for parsed in suspects:
        name = parsed.field.name
        if name not in reader.corrections.confirm:
            text = f"Column '{parsed.column.heading}' is not used as {name} yet, because {reason}."
            choices = {each: CHOICES[each] for each in CONFIRMATIONS if each != "reverse" or parsed.can_be_reversed}
            reader.withhold(name, Question(text, "confirm", choices, name))


def _against_rna(parsed: Parsed, genes: pd.DataFrame, scale: Scale) -> Iterator[str]:
    for name in (name for name in parsed.values if name in MARKERS):
        marker, values = MARKERS[name], parsed.values[name]
        measured = genes[genes[marker.gene].notna()]
        high, low = (measured[values[measured.index].isin(classes)] for classes in ([marker.high], marker.low))
        area, error = _separation(high[marker.gene], low[marker.gene])
        if area + 2 * error < 0.5:
            yield f"{marker.gene} is lower in the {len(high):,} tumours that are {marker.high} than in the rest"
        if marker.is_close and area + 3 * error < UNRELATED:
            yield f"{marker.gene} is hardly higher in the {len(high):,} tumours that are {marker.high} than in the rest"
        if marker.gene == "ERBB2" and _lack_erbb2(high, low, scale):
            yield f"most of the {len(high):,} tumours that are {marker.high} have no raised ERBB2"


def _separation(high: pd.Series, low: pd.Series) -> tuple[float, float]:
    """The area under the ROC curve, and its standard error if the groups do not differ (Mann and Whitney)."""
    high, low = high.dropna(), low.dropna()
    if min(len(high), len(low)) < 2:
        return np.nan, np.nan
    pairs = len(high) * len(low)
    ranks = pd.concat([high, low]).rank().iloc[: len(high)]
    return (ranks.sum() - len(high) * (len(high) + 1) / 2) / pairs, np.sqrt((len(high) + len(low) + 1) / (12 * pairs))


def _lack_erbb2(positive: pd.DataFrame, negative: pd.DataFrame, scale: Scale) -> bool:
    """Luminal tumours have more ERBB2 than basal ones, so a column of ER follows it too. Its level tells them apart.

    In the reference cohorts, at least two thirds of the HER2-positive tumours lie above the upper quartile of the
    negative ones. Fewer lie far above it, so that counts against a column only if it is also positive in most
    tumours, or follows ESR1.
    """
    levels, count = positive["ERBB2"], len(positive)
    if count < FEWEST_POSITIVE:
        return False
    clearly_few = min(count / 2 - 1.25 * np.sqrt(count), count / 3)  # 2.5 standard errors under a half
    if len(negative) < 2:
        return scale.is_tpm and (levels > ERBB2_HIGH).sum() < clearly_few
    lower, upper = negative["ERBB2"].quantile([0.25, 0.75])
    far_above = levels > (ERBB2_HIGH if scale.is_tpm else upper + (upper - lower))
    area, error = _separation(positive["ESR1"], negative["ESR1"])
    is_unlike_her2 = count > len(negative) or area - 2 * error > 0.5
    return bool((levels > upper).sum() < clearly_few or (is_unlike_her2 and far_above.mean() < 1 / 2))


def _against_each_other(read: pd.DataFrame) -> Iterator[tuple[tuple[str, ...], str]]:
    """The fields under suspicion, and why. Each rule counts the contradictions among the samples that it bears on."""

    def field(name: str) -> pd.Series:
        return read[name] if name in read else pd.Series(np.nan, read.index)

    def rule(names: tuple[str, ...], bears: pd.Series, wrong: pd.Series, text: str, certain: bool = True) -> None:
        """Where a contradiction is unusual but not impossible, the majority must be two standard errors clear."""
        count, among = int((bears & wrong).sum()), int(bears.sum())
        if count >= FEWEST_CONTRADICTED and count > among / 2 + (0 if certain else np.sqrt(among)):
            found.append((names, text.format(f"{count:,} of the {among:,}")))

    def differ(name: str, one: pd.Series, other: pd.Series, text: str) -> None:
        """Of two measures that are 1 or 0."""
        rule((name,), one + other > 0, one != other, text)

    found: list[tuple[tuple[str, ...], str]] = []
    signs = {"Positive": 1, "Negative": 0}
    if "her2" in read and not read.columns.intersection(her2.TESTS).empty:
        reported, tested = read["her2"], her2.status_of_tests(read.reindex(columns=her2.TESTS).astype(object))
        text = "it and the HER2 tests disagree in {} that either calls positive"
        differ("her2", reported.map(signs), tested.map(signs), text)
    has_tumour = {"0": 0, "1-3": 1, "4+": 1, "Positive": 1}
    counted, grouped = node_groups(field("positive_nodes")).map(has_tumour), field("node_group").map(has_tumour)
    rule(("positive_nodes",), (grouped == 0) & counted.notna(), counted == 1, "it counts nodes in {} that are N0")
    rule(("node_group",), (counted == 1) & grouped.notna(), grouped == 0, "it is N0 in {} with positive nodes")
    t_class = field("pt").astype(str).str[:2]
    large = (field("size_mm") > 20).astype(float).where(field("size_mm").notna())
    large_by_pt = t_class.map({"T1": 0, "T2": 1, "T3": 1})
    differ("size_mm", large, large_by_pt, "it and pT disagree in {} that either puts over 2 cm")
    invasive = t_class.isin(["T1", "T2", "T3", "T4"]) | (counted == 1) | (grouped == 1)
    invasive |= field("clinical_stage").isin(["I", "II", "III", "IV"])
    for name in ("stage", "pathological_stage"):
        in_situ = (field(name) == "0") & ~treated_before_surgery(read, name)
        rule((name,), in_situ, invasive, "{} at stage 0 are invasive, so it may be the stage after treatment")
    er, pr, endocrine = field("er"), field("pr"), field("endocrine")
    negative, pr_positive = er == "Negative", (pr == "Positive") & er.notna()
    rule(("pr",), pr_positive, negative, "{} that are PR-positive are ER-negative", certain=False)
    text = "{} that are ER-negative would have had it"
    rule(("endocrine",), negative & endocrine.notna(), endocrine == "Yes", text, certain=False)
    of_death = read.reindex(columns=["death_date", "days_to_death", "death_cause"])
    died, status = of_death.notna().any(axis=1) | (field("dss_event") == 1), field("os_event")
    rule(("os_event",), died & status.notna(), status == 0, "it is censored in {} who died by another column")
    followed = field("os_days")
    for name in (name for name in read if name.endswith("_days") and name != "os_days"):
        both, pair = read[name].notna() & followed.notna(), (name, "os_days")
        censored = both & (field(name.removesuffix("days") + "event") == 0)
        longer, shorter = read[name] > 2 * followed + DAYS["months"], read[name] < followed / 6
        remark = "as if their units differed"
        rule(pair, both, longer, f"{name} is over twice os_days in {{}} with both, {remark}")
        rule(pair, censored, shorter, f"{name} is a fraction of os_days in {{}} without an event, {remark}")
    yield from found
