"""The figures that `subtypes validate` measured. They are kept beside the models, and shown on the Methods page."""

from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import Any

import orjson

from subtype_explorer.resources import models_folder

# The training steps in the order in which they run, each with the title under which its figures are shown.
STEPS = {
    "tpm": "TPM estimation",
    "pam50": "PAM50",
    "pam50_cohort": "Cohort-centred PAM50",
    "ror": "ROR",
    "tissue": "Tissue check",
    "bcc": "BCC",
    "tnbc": "Triple-negative types",
    "gene_pairs": "Gene-pair predictors",
    "markers": "Markers from RNA",
    "admixture": "Admixture",
    "purity": "DRC",
    "recurrence_scores": "21- and 70-gene scores",
    "cm1": "CM1 ensemble",
    "ihc_signature": "Signature of the IHC subtypes",
    "reference_map": "Reference map",
    "uploads": "From file to result",
}

INTRODUCTION = (
    "Accuracy is measured on real tumours; each row says what the model had not seen. A floor is the least that we "
    "accept, and an aim is what we work towards. 'Outside' is the paper's figure or another tool's, often from other "
    "patients. NCN is the nearest-centroid PAM50 call with 100 ER-balanced reference sets: a label that we derive, so "
    "agreement with it is not agreement with a clinical assay. The models' designs were chosen with these cohorts in "
    "view, so a new cohort may do somewhat worse."
)
TABLE_HEADER = ("Measure", "Value", "95% interval", "n", "Floor", "Aim", "Outside", "Verdict")


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, from `n` samples."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Measure:
    name: str
    how: str  # the data, and what the model had not seen
    estimate: Estimate
    percent: bool = False  # shares are held as 0-1
    floor: float | None = None
    aim: float | None = None
    lower_is_better: bool = False
    outside: str = ""  # the paper's figure, or the best other tool's

    @property
    def misses_floor(self) -> bool:
        return self.floor is not None and not self._reaches(self.floor)

    @property
    def verdict(self) -> str:
        if self.misses_floor:
            return "Misses the floor"
        if self.aim is not None:
            return "Meets the aim" if self._reaches(self.aim) else "Short of the aim"
        return "" if self.floor is None else "Meets the floor"

    @property
    def value(self) -> str:
        return self._number(self.estimate.value)

    @property
    def interval(self) -> str:
        low, high = self.estimate.low, self.estimate.high
        return f"{self._number(low)} to {self._number(high)}" if low < high else ""

    @property
    def cells(self) -> tuple[str, ...]:
        """The row under TABLE_HEADER."""
        targets = self._target(self.floor), self._target(self.aim)
        return self.name, self.value, self.interval, f"{self.estimate.n:,}", *targets, self.outside, self.verdict

    def _target(self, limit: float | None) -> str:
        if limit is None:
            return ""
        return ("≤ " if self.lower_is_better else "") + (f"{100 * limit:g}%" if self.percent else f"{limit:g}")

    def _reaches(self, limit: float) -> bool:
        return self.estimate.value <= limit if self.lower_is_better else self.estimate.value >= limit

    def _number(self, value: float) -> str:
        if self.percent:
            return f"{value:.1%}"
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" if abs(value) >= 1 else f"{value:.3f}"


def tally(measured: dict[str, list[Measure]]) -> str:
    floors = [measure for measures in measured.values() for measure in measures if measure.floor is not None]
    missed = "".join(f" Missed: {measure.name}." for measure in floors if measure.misses_floor)
    return f"{sum(not measure.misses_floor for measure in floors)} of {len(floors)} floors are met.{missed}"


def figures_file(step: str) -> Path:
    return models_folder() / "validation" / f"{step}.json"


def write_measures(step: str, measures: list[Measure]) -> None:
    figures_file(step).parent.mkdir(parents=True, exist_ok=True)
    figures_file(step).write_bytes(orjson.dumps(measures, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))


def read_measures() -> dict[str, list[Measure]]:
    """The stored figures of each step that has any."""
    stored = {step: orjson.loads(figures_file(step).read_bytes()) for step in STEPS if figures_file(step).exists()}
    return {step: [_measure(row) for row in rows] for step, rows in stored.items() if rows}


def _measure(row: dict[str, Any]) -> Measure:
    numbers: dict[str, Any] = {key: nan if value is None else value for key, value in row.pop("estimate").items()}
    return Measure(**row, estimate=Estimate(**numbers))
