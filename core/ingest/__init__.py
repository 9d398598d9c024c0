"""Files to a Cohort. The modules load on first use: the command needs no pydantic, and its help no pandas."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.ingest.corrections import Corrections
from core.ingest.findings import refuse_open_questions

if TYPE_CHECKING:
    from core.cohort import Cohort
    from core.ingest.reading import Ingested, Reading

__all__ = ["Corrections", "Ingested", "Reading", "read_cohort", "read_files", "refuse_open_questions"]

NO_CORRECTIONS = Corrections()


def read_cohort(paths: Sequence[Path], corrections: Corrections = NO_CORRECTIONS) -> "Cohort":
    """Read any mix of files, folders and archives. Raises InputError, also where the calls hang on a question."""
    from core.ingest.assembly import assemble

    cohort, findings = assemble(paths, corrections)
    refuse_open_questions(findings.questions)
    return cohort


def read_files(paths: Sequence[Path], corrections: Corrections = NO_CORRECTIONS) -> "Ingested":
    """As `read_cohort`, with an account of what was read, in which open questions are put rather than raised."""
    from core.ingest.assembly import assemble
    from core.ingest.reading import Ingested, Reading

    cohort, findings = assemble(paths, corrections)
    samples, genes = cohort.expression.shape
    return Ingested(cohort, Reading(samples=samples, genes=genes, scale=cohort.scale, **vars(findings)))


def __getattr__(name: str) -> Any:
    if name in ("Ingested", "Reading"):
        return getattr(import_module("core.ingest.reading"), name)
    raise AttributeError(name)
