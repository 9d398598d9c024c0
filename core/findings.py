"""A finding is data: the sample (or the whole cohort), the method, a code, a severity and a text.

Code reads the code and the severity. People read the text.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

COLUMNS = ["sample", "method", "code", "severity", "text"]
NEARLY_ALL = 0.9  # a flag on nine samples in ten no longer tells them apart
A_SERIES = 10  # samples; about a laboratory's run. What fewer share is particular to them
BEFORE_REASON = re.compile(r"(?<! are)(?= withheld: )")  # not in "Methods that need ... are withheld: "


class Severity(StrEnum):
    NOTE = "note"  # context for a result that stands
    WARNING = "warning"  # the result stands, and this sample needs a look
    DOUBT = "doubt"  # the call may be wrong, whatever its confidence
    WITHHELD = "withheld"  # the data do not allow this result
    REFUSED = "refused"  # the sample gets no subtype from any method
    ERROR = "error"  # a fault of ours

    @property
    def describes_the_data(self) -> bool:
        """Such a finding is about the platform or the files. The others are about a tumour, even if it is alone."""
        return self in (Severity.NOTE, Severity.WITHHELD, Severity.ERROR)


GRAVEST_FIRST = (Severity.REFUSED, Severity.DOUBT, Severity.WARNING)


@dataclass(frozen=True)
class Finding:
    """What a method has to say. `text` is one for all or one per sample; `where` is a mask, or None for the cohort."""

    code: str
    severity: Severity
    text: str | ArrayLike
    where: ArrayLike | None = None


def tabulate(findings: Iterable[tuple[str, Finding]], samples: pd.Index, called: np.ndarray) -> pd.DataFrame:
    """The table of findings, each given with its method's key. `sample` is missing for one about the whole cohort.

    What is said of the data of nearly all `called` samples is said once, of the cohort.
    """
    rows: list[tuple[str | None, str, str, str, str]] = []
    counted = called if called.any() else ~called
    for method, finding in findings:
        about = method, finding.code, finding.severity.value
        if finding.where is None:
            rows.append((None, *about, str(finding.text)))
            continue
        where = np.asarray(finding.where, dtype=bool)
        texts = np.broadcast_to(np.asarray(finding.text, dtype=object), where.shape)
        for text, count in _of_nearly_all(finding.severity, texts[where & counted], counted.sum()).items():
            rows.append(
                (None, *about, text + f" ({count:,} of {counted.sum():,} samples)" * int(count < counted.sum()))
            )
            where = where & (texts != text)
        rows += [(sample, *about, text) for sample, text in zip(samples[where], texts[where], strict=True)]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


def _of_nearly_all(severity: Severity, texts: np.ndarray, total: int) -> dict[str, int]:
    """The wordings of a finding that belong to the cohort, with their counts.

    A result may be withheld from nearly all in a few wordings, as when two series lack different genes.
    """
    if not severity.describes_the_data or len(texts) < NEARLY_ALL * total:
        return {}
    fewest = min(NEARLY_ALL * total, A_SERIES) if severity is Severity.WITHHELD else NEARLY_ALL * total
    return {text: count for text, count in Counter(texts).items() if count >= fewest}


def no_findings() -> pd.DataFrame:
    return pd.DataFrame(columns=COLUMNS, dtype=object)


def of_cohort(findings: pd.DataFrame) -> pd.DataFrame:
    return findings[findings["sample"].isna()]


def of_samples(findings: pd.DataFrame, samples: Iterable[str]) -> pd.DataFrame:
    """All that holds for any of these samples: what is particular to them, and what holds for the whole cohort."""
    return findings[findings["sample"].isna() | findings["sample"].isin(samples)]


def needing_a_look(findings: pd.DataFrame, methods: Collection[str] | None = None) -> pd.DataFrame:
    """The findings that refuse a sample, put its call in doubt or warn of it, the gravest first."""
    gravity = findings["severity"].map({severity.value: place for place, severity in enumerate(GRAVEST_FIRST)})
    wanted = findings["sample"].notna() & gravity.notna()
    if methods is not None:
        wanted &= findings["method"].isin(methods)
    return findings.loc[gravity[wanted].sort_values(kind="stable").index].drop_duplicates(["sample", "text"])


def notes(findings: pd.DataFrame) -> list[str]:
    """What holds for the whole cohort, as sentences."""
    return list(by_reason(of_cohort(findings)["text"]).values())


def by_reason(texts: Iterable[str]) -> dict[str, str]:
    """A sentence for each different text. Results that are withheld for one reason share theirs."""
    subjects: dict[str, list[str]] = {}
    for text in dict.fromkeys(texts):
        *subject, reason = BEFORE_REASON.split(text, maxsplit=1)
        subjects.setdefault(reason, []).extend(subject)
    return {reason: f"{', '.join(names)}{reason}." for reason, names in subjects.items()}


def flags(findings: pd.DataFrame, samples: pd.Index) -> pd.Series:
    """What is particular to each sample, as one text."""
    texts: dict[str | None, list[str]] = {}
    for sample, text in zip(findings["sample"], findings["text"], strict=True):
        texts.setdefault(sample, []).append(text)
    return pd.Series(["; ".join(dict.fromkeys(texts.get(sample, ()))) for sample in samples], samples, dtype=object)
