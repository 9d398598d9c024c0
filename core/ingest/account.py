"""How the files were read, as lines of text for the command."""

from ..cohort import Cohort
from .findings import Findings, Role, counted, some
from .units import Units


def account(cohort: Cohort, findings: Findings) -> list[str]:
    samples, genes = cohort.expression.shape
    lines = [question.with_option for question in findings.questions if question.puts_calls_in_doubt]
    lines += [f"Read {counted(samples, 'sample')} and {counted(genes, 'gene')}."]
    several = len({reading.units for reading in findings.expression}) > 1
    for reading in findings.expression:
        whose, prefix = (f" of {reading.name}", f"{reading.name}=") if several and reading.name else ("", "")
        label = Units.parse(reading.units).label
        lines.append(f"Units{whose}: {label} (--units {prefix}{reading.units}). {reading.why}")
        if reading.unmatched:
            lines.append(f"{reading.unmatched:,} of {reading.rows:,} {reading.gene_ids} ids name no approved gene.")
    for file in findings.files:
        if file.role not in (Role.EXPRESSION, Role.IGNORE):
            lines.append(f"{file.name}: {file.role}; {file.detail}.")
    lines += [f"{match.name}: no sample for {some(match.unmatched)}." for match in findings.matches if match.unmatched]
    if findings.without_clinical:
        lines.append(f"No clinical row for {some(findings.without_clinical)}.")
    for field in findings.fields:
        unknown = f" Not understood: {some(field.unknown)}." if field.unknown else ""
        source = f", column '{field.column}'" if field.column else ""
        lines.append(f"{field.field}{source}: {field.summary}{unknown}")
    if findings.unmapped:
        lines.append(
            f"Not read as a field, and kept as typed: {some(findings.unmapped, 40)}. "
            "To read one as a field, give --column FIELD=COLUMN."
        )
    lines += [*findings.notes, *(suggestion.with_option for suggestion in findings.suggestions)]
    lines += [question.with_option for question in findings.questions]
    return list(dict.fromkeys(lines))
