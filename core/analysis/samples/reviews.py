"""A laboratory's comments, review marks and held reports, which are kept with the cohort's settings.

A mark holds the calls and the pathology that were reviewed. So it lapses by itself when a later analysis changes one,
and can say which.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import pandas as pd

from ...dataset import Dataset
from ...errors import InputError
from ...ingest.findings import some
from ...methods.catalogue import result_columns
from ...vocabulary.fields import CLINICAL_COLUMNS
from ...vocabulary.schemes import display_name

SETTING = "reviews"
LONGEST_COMMENT = 600  # characters; more would push a report onto a second sheet
MARKERS = ("rna_er", "rna_pr", "rna_her2", "rna_ki67", "rna_grade")
REVIEWED_CALLS = ("tissue", "quality", "bcc", "pam50", "ror_group", *MARKERS)
REVIEWED_PATHOLOGY = (
    "er",
    "pr",
    "her2",
    "stage",
)  # a report compares the RNA with these, or gives a risk group by them
# By the finding's code, why a sample may be another patient's or badly measured. Its report starts held back.
SUSPECT = {
    "possible-swap": "Possibly swapped",
    "labelled-normal": "Labelled normal",
    "duplicate": "May be a duplicate",
    "low-signal": "Low signal",
}
BY_HAND = "Unticked"


@dataclass(frozen=True)
class Review:
    comment: str = ""
    on: str = ""  # the day of the mark, as 2025-01-31; empty without one
    by: str = ""  # the account, where there are accounts
    calls: Mapping[str, str | None] = field(default_factory=dict)  # as they were on that day
    held: bool = False  # by hand
    released: list[str] = field(default_factory=list)  # the codes of SUSPECT in spite of which it may be sent

    def unmarked(self) -> "Review":
        return replace(self, on="", by="", calls={})

    def changes(self, now: Mapping[str, str | None]) -> list[str]:
        """Each call that differs from the one which was reviewed, in words."""
        return [
            f"{_label(key)} was {_named(key, then)} and is now {_named(key, now.get(key))}"
            for key, then in self.calls.items()
            if now.get(key) != then
        ]


def _label(key: str) -> str:
    return CLINICAL_COLUMNS[key].label if key in REVIEWED_PATHOLOGY else result_columns()[key].label


def _named(key: str, call: str | None) -> str:
    return "not given" if call is None else display_name(key, call)


def review_of(dataset: Dataset, sample: str) -> tuple[Review, list[str]]:
    """The review as it stands, and the changes that have cleared its mark."""
    review = Review(**dataset.settings.get(SETTING, {}).get(sample, {}))
    changes = review.changes(_calls(dataset, sample)) if review.on else []
    return (review.unmarked() if changes else review), changes


def with_review(
    stored: Mapping[str, Any] | None, dataset: Dataset, sample: str, comment: str, mark: bool | None, by: str = ""
) -> dict[str, Any]:
    """The stored reviews with this sample's comment. `mark` sets or clears its mark, and None leaves that as it is."""
    if len(comment := comment.strip()) > LONGEST_COMMENT:
        raise InputError(f"A comment can have {LONGEST_COMMENT} characters, and this one has {len(comment):,}.")
    review = replace(_stored(stored, dataset, sample), comment=comment)
    if mark:
        review = replace(review, on=date.today().isoformat(), by=by, calls=_calls(dataset, sample))
    return _with(stored, {sample: review.unmarked() if mark is False else review})


def suspicions(dataset: Dataset) -> dict[str, list[str]]:
    """The codes of SUSPECT, for each sample that has any."""
    found = dataset.findings[dataset.findings["code"].isin(SUSPECT)].dropna(subset="sample")
    codes: dict[str, list[str]] = {}
    for sample, code in dict.fromkeys(zip(found["sample"], found["code"], strict=True)):
        codes.setdefault(sample, []).append(code)
    return codes


def holds(dataset: Dataset) -> dict[str, str]:
    """Why each held report is held. A release answers only the suspicions of its day, so a new one holds it again."""
    stored = dataset.settings.get(SETTING, {})
    reasons = {sample: BY_HAND for sample, review in stored.items() if review.get("held")}
    for sample, codes in suspicions(dataset).items():
        if not set(codes) <= set(stored.get(sample, {}).get("released", ())):
            reasons[sample] = ", ".join(map(SUSPECT.__getitem__, codes))
    return reasons


def held_in_words(reasons: Mapping[str, str]) -> str:
    """A sentence for each reason, with its samples."""
    held = pd.Series(reasons, dtype=object)
    return " ".join(f"Held back: {some(list(own.index))} ({why.lower()})." for why, own in held.groupby(held))


def with_holds(
    stored: Mapping[str, Any] | None, dataset: Dataset, samples: Iterable[str], held: bool
) -> dict[str, Any]:
    """The stored reviews with these samples' reports held back, or released."""
    codes = {} if held else suspicions(dataset)
    changed = {id: replace(_stored(stored, dataset, id), held=held, released=codes.get(id, [])) for id in samples}
    return _with(stored, changed)


def _stored(stored: Mapping[str, Any] | None, dataset: Dataset, sample: str) -> Review:
    if sample not in dataset.results.index:
        raise InputError("That sample is no longer in this cohort.")
    return Review(**(stored or {}).get(sample, {}))


def _with(stored: Mapping[str, Any] | None, changed: Mapping[str, Review]) -> dict[str, Any]:
    """An empty review is not kept."""
    reviews = {**(stored or {}), **{sample: vars(review) for sample, review in changed.items()}}
    return {sample: review for sample, review in reviews.items() if any(review.values())}


def _calls(dataset: Dataset, sample: str) -> dict[str, str | None]:
    tables = dict.fromkeys(REVIEWED_CALLS, dataset.results) | dict.fromkeys(REVIEWED_PATHOLOGY, dataset.cohort.clinical)
    calls = {key: table.at[sample, key] if key in table else None for key, table in tables.items()}
    return {key: None if pd.isna(call) else str(call) for key, call in calls.items()}
