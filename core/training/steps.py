"""`subtypes train` and `subtypes validate`: run each model's step in order.

Each of STEPS names a module or package here with `train(references) -> None` and `validate(references) ->
list[Measure]`. A step may use the models of the steps before it. One that fits nothing has no `train`.
"""

import logging
import shutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from subtype_explorer.errors import InputError
from subtype_explorer.resources import DATA, models_folder, models_version
from subtype_explorer.training.references import References
from subtype_explorer.validation import STEPS, TABLE_HEADER, Measure, figures_file, tally, write_measures

log = logging.getLogger(__name__)

# These learn from the PAM50 model's corrected profile, and would misread that of a newer one.
BUILT_ON_PAM50 = ("tissue", "bcc", "markers", "purity", "reference_map")


def train(cohorts: Path, only: Sequence[str] = ()) -> None:
    references, steps = _prepare(cohorts, [*only, *BUILT_ON_PAM50] if "pam50" in only else only)
    for name, step in steps.items():
        if not hasattr(step, "train"):
            continue
        log.info("Training %s", name)
        before = models_version()
        step.train(references)
        if models_version() != before:
            figures_file(name).unlink(missing_ok=True)  # they were another model's


def validate(cohorts: Path, only: Sequence[str] = ()) -> dict[str, list[Measure]]:
    """Measure each model, and keep the figures beside the models for the Methods page."""
    references, steps = _prepare(cohorts, only)
    measured = {}
    for name, step in steps.items():
        log.info("Validating %s", name)
        measured[name] = step.validate(references)
        write_measures(name, measured[name])
    return measured


def _prepare(cohorts: Path, only: Sequence[str]) -> tuple[References, dict[str, ModuleType]]:
    if unknown := [name for name in only if name not in STEPS]:
        raise InputError(f"There is no step called {unknown[0]}. The steps are {', '.join(STEPS)}.")
    if models_folder() != DATA / "models" and not any(models_folder().glob("*.json.gz")):
        shutil.copytree(DATA / "models", models_folder(), dirs_exist_ok=True)  # so that the folder is always complete
    references = References(cohorts)
    references.check()
    return references, {
        name: import_module(f"subtype_explorer.training.{name}") for name in STEPS if name in (only or STEPS)
    }


def as_text(measured: dict[str, list[Measure]]) -> str:
    """Every figure with its interval and targets, then the floors that were missed."""
    lines = []
    for step, measures in measured.items():
        lines += ["", STEPS[step]]
        for measure in measures:
            name, value, *rest = measure.cells
            detail = "; ".join(f"{label}: {text}" for label, text in zip(TABLE_HEADER[2:], rest, strict=True) if text)
            mark = "MISS" if measure.misses_floor else ""
            lines += [f"{mark:4}{value:>8}  {name}", f"{'':14}{detail}", f"{'':14}{measure.how}"]
    return "\n".join([*lines, "", tally(measured)]).lstrip()
