"""Files, DataFrames and AnnData to a Cohort.

The modules load on first use: the command needs no pydantic, and its help no pandas.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .corrections import Corrections
from .findings import Findings, OpenQuestion, refuse_open_questions

if TYPE_CHECKING:
    from ..cohort import Cohort
    from ..models import Models
    from .frames import Input
    from .read_before import ReadBefore
    from .reading import Ingested
    from .series import Arrivals

__all__ = ["Corrections", "OpenQuestion", "read", "read_cohort", "read_files", "read_strictly", "refuse_open_questions"]

NO_CORRECTIONS = Corrections()
Answer = str | Mapping[str, str] | None


def read(
    source: "Input | Sequence[Input]",
    clinical: "Input | Sequence[Input] | None" = None,
    *,
    layer: Answer = None,
    units: Answer = None,
    genes_in: Answer = None,
    gene_ids: Answer = None,
    decimal: Answer = None,
    id_column: Answer = None,
    roles: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    codings: Mapping[str, str] | None = None,
    meanings: Mapping[str, Mapping[Any, Any]] | None = None,
    confirm: Mapping[str, str] | None = None,
    specimen: str | None = None,
    repeats: Mapping[str, str] | None = None,
    models: "Models | None" = None,
) -> "Cohort":
    """`se.read`, which describes the arguments, with the shipped models unless it is given others."""
    corrections = Corrections.of(
        layer=layer, units=units, genes_in=genes_in, gene_ids=gene_ids, decimal=decimal, id_column=id_column,
        roles=roles, columns=columns, codings=codings, meanings=meanings, confirm=confirm,
        specimen=specimen, repeats=repeats,
    )  # fmt: skip
    try:
        cohort, findings = read_strictly(_listed(source), _listed(clinical), corrections, models)
    except OpenQuestion as unanswered:
        raise OpenQuestion(unanswered.question, unanswered.question.with_argument) from None
    likely = (suggestion.with_argument for suggestion in findings.suggestions)
    first = (each.with_argument for each in findings.questions if each.puts_calls_in_doubt)
    notes = (*first, *findings.notes, *(each.with_argument for each in findings.questions), *likely)
    return replace(cohort, notes=tuple(dict.fromkeys(notes)))


def _listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def read_strictly(
    sources: "Sequence[Input]", clinical: "Sequence[Input]", corrections: Corrections, models: "Models | None" = None
) -> "tuple[Cohort, Findings]":
    """Raises InputError also where the calls hang on a question, or where a correction fits no file or column."""
    from .assembly import assemble

    cohort, findings = assemble(sources, corrections, clinical, models)
    if findings.unused_corrections:
        raise InputError(findings.unused_corrections[0])
    refuse_open_questions(findings.questions)
    return cohort, findings


def read_cohort(paths: Sequence[Path], corrections: Corrections = NO_CORRECTIONS) -> "Cohort":
    """Read any mix of files, folders and archives, strictly."""
    return read_strictly(paths, (), corrections)[0]


def read_files(
    paths: Sequence[Path],
    corrections: Corrections = NO_CORRECTIONS,
    models: "Models | None" = None,
    arrivals: "Arrivals | None" = None,
    before: "ReadBefore | None" = None,
) -> "Ingested":
    """As `read_cohort`, with an account of what was read, in which open questions are put rather than raised."""
    from .assembly import assemble
    from .reading import Ingested, Reading

    cohort, findings = assemble(paths, corrections, (), models, arrivals, before)
    samples, genes = cohort.expression.shape
    return Ingested(cohort, Reading(samples=samples, genes=genes, scale=cohort.scale, **vars(findings)))
