"""Expression that an earlier reading has converted, so that adding a run to a long series reads only the new files."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from ..cohort import MEASURES, Cohort
from .corrections import source_of
from .expression import Part
from .findings import ExpressionReading, FileReading, Findings, Role, Series


@dataclass(frozen=True)
class ReadBefore:
    """The caller vouches that the files of `series.sources`, and what is said of them, have not changed."""

    cohort: Cohort
    series: Series
    files: Sequence[FileReading]
    expression: Sequence[ExpressionReading]

    def as_part(self) -> Part:
        cohort, reading, ids = self.cohort, self.expression[-1], self.series.ids
        measures = {name: pd.Series(getattr(cohort, name), cohort.samples, float).to_numpy() for name in MEASURES}
        values = cohort.expression.set_axis(ids, copy=False)
        return Part(reading.name, Counter(self.series.files), values, cohort.scale, reading, measures)

    def listed(self, details: dict[str, str]) -> list[FileReading]:
        """The files that were not opened again. `details` describes those whose samples are still used."""
        sources = set(self.series.sources)
        return [
            FileReading(file.name, Role.EXPRESSION, details[file.name])
            if file.name in details
            else FileReading(file.name, Role.IGNORE, file.detail * (file.role is Role.IGNORE))
            for file in self.files
            if source_of(file.name) in sources
        ]


def series_of(
    rows: pd.DataFrame, parts: Sequence[Part], tables: Collection[str], notes: Sequence[str], findings: Findings
) -> Series | None:
    """What a later reading needs to go on from this one. `tables` were read as expression, and gave these `notes`.

    None where it could not go on: where the expression is unsettled, or is bound up with other files.
    """
    sources = set(map(source_of, tables))
    is_settled = not any(part.question or part.annotations is not None for part in parts)
    others = [file for file in findings.files if file.name not in tables]
    shares_a_file = any(source_of(file.name) in sources for file in others)
    has_side_files = any(
        file.role is Role.ANNOTATION or (file.role is Role.IGNORE and "/" in file.name) for file in others
    )
    if not is_settled or shares_a_file or has_side_files:
        return None
    about_them = [note for note in findings.notes if note in notes or note.partition(": ")[0] in sources]
    alone = rows.loc[rows["alone"], "file"]
    return Series(list(rows["id"]), list(rows["file"]), sorted(sources), list(alone), about_them)
