"""`subtypes train` and `subtypes validate`: run each model's step in order."""

import logging
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import orjson

from core.resources import models_folder
from core.training.measure import Measure
from core.training.references import References

log = logging.getLogger(__name__)

# Each names a module or package here with train(references) -> None and validate(references) -> list[Measure].
# A step may use the models of the steps before it.
STEPS = (
    "tpm", "pam50", "tissue", "bcc", "tnbc", "gene_pairs", "markers", "admixture", "recurrence_scores", "cm1",
    "ihc_signature", "reference_map",
)  # fmt: skip


def train(cohorts: Path, only: Sequence[str] = ()) -> None:
    references = References(cohorts)
    for name, step in _steps(only):
        log.info("Training %s", name)
        step.train(references)


def validate(cohorts: Path, only: Sequence[str] = ()) -> dict[str, list[Measure]]:
    """Measure each model, and keep the figures beside the models for the Methods page."""
    references = References(cohorts)
    folder = models_folder() / "validation"
    folder.mkdir(exist_ok=True)
    measured = {}
    for name, step in _steps(only):
        log.info("Validating %s", name)
        measured[name] = step.validate(references)
        (folder / f"{name}.json").write_bytes(orjson.dumps(measured[name], option=orjson.OPT_INDENT_2))
    return measured


def _steps(only: Sequence[str]) -> Iterator[tuple[str, ModuleType]]:
    for name in STEPS:
        if (not only or name in only) and find_spec(f"core.training.{name}"):
            yield name, import_module(f"core.training.{name}")


def as_markdown(measured: dict[str, list[Measure]]) -> str:
    rows = [
        f"| {step} | {measure.name} | {measure.estimate.value:.3f} | {measure.floor or ''} |"
        for step, measures in measured.items()
        for measure in measures
    ]
    return "\n".join(["| Step | Measure | Value | Floor |", "|---|---|---|---|", *rows])
