"""Files to a Cohort. The modules load on first use: the command needs no pydantic, and its help no pandas."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from subtype_explorer.ingest.corrections import Corrections
from subtype_explorer.ingest.findings import refuse_open_questions

if TYPE_CHECKING:
    from subtype_explorer.cohort import Cohort
    from subtype_explorer.ingest.reading import Ingested, Reading

__all__ = ["Corrections", "Ingested", "Reading", "read_cohort", "read_files", "refuse_open_questions"]

NO_CORRECTIONS = Corrections()


def read_cohort(paths: Sequence[Path], corrections: Corrections = NO_CORRECTIONS) -> "Cohort":
    """Read any mix of files, folders and archives. Raises InputError, also where the calls hang on a question."""
    from subtype_explorer.ingest.assembly import assemble

    cohort, findings = assemble(paths, corrections)
    refuse_open_questions(findings.questions)
    return cohort


def read_files(paths: Sequence[Path], corrections: Corrections = NO_CORRECTIONS) -> "Ingested":
    """As `read_cohort`, with an account of what was read, in which open questions are put rather than raised."""
    from subtype_explorer.ingest.assembly import assemble
    from subtype_explorer.ingest.reading import Ingested, Reading

    cohort, findings = assemble(paths, corrections)
    samples, genes = cohort.expression.shape
    return Ingested(cohort, Reading(samples=samples, genes=genes, scale=cohort.scale, **vars(findings)))


def __getattr__(name: str) -> Any:
    if name in ("Ingested", "Reading"):
        return getattr(import_module("subtype_explorer.ingest.reading"), name)
    raise AttributeError(name)
