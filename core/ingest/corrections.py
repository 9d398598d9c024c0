"""What the user may overrule."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, Literal

from ..errors import InputError

# Each may be given for every file, and as `file_<name>` for one file.
OF_EXPRESSION = ("units", "genes_in", "gene_ids", "decimal", "layer")
BY_FILE = (*(f"file_{name}" for name in OF_EXPRESSION), "roles", "id_columns", "repeats")
OF_FIELD = ("columns", "codings", "meanings", "confirm")  # these go by clinical field
OTHER_CELLS = "*"  # in `meanings`, every cell that is not understood
EITHER = {"genes_in": ("rows", "columns"), "decimal": ("point", "comma")}
CONFIRMATIONS = ("keep", "reverse", "drop")


@dataclass(frozen=True)
class Corrections:
    """The user's answers, which overrule what ingest would work out. Plain JSON values, so that they can be stored."""

    units: str | None = None  # a key of `units.UNITS`
    genes_in: Literal["rows", "columns"] | None = None
    gene_ids: str | None = None  # a value of `genes.IdType`
    decimal: Literal["point", "comma"] | None = None
    roles: dict[str, str] = field(default_factory=dict)  # file name: a value of `findings.Role`
    columns: dict[str, str] = field(default_factory=dict)  # clinical field: its column, or "" for none
    codings: dict[str, str] = field(default_factory=dict)  # clinical field: its unit or coding, such as "months"
    layer: str | None = None  # of AnnData: "X", "raw" or the name of a layer
    id_columns: dict[str, str] = field(default_factory=dict)  # clinical sheet: the heading of its ids
    file_units: dict[str, str] = field(default_factory=dict)
    file_genes_in: dict[str, Literal["rows", "columns"]] = field(default_factory=dict)
    file_gene_ids: dict[str, str] = field(default_factory=dict)
    file_decimal: dict[str, Literal["point", "comma"]] = field(default_factory=dict)
    file_layer: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, dict[str, str]] = field(default_factory=dict)  # clinical field: {cell: what it means}
    confirm: dict[str, str] = field(default_factory=dict)  # a field that other data contradict: one of CONFIRMATIONS
    specimen: str | None = None  # a value of `cohort.Specimen`
    repeats: dict[str, str] = field(default_factory=dict)  # expression file: a value of `series.Repeat`

    @classmethod
    def of(cls, **given: Any) -> "Corrections":
        """From arguments that are each one answer for every file, or answers by file name with "" for the rest."""
        given = {name: answer for name, answer in given.items() if answer is not None}
        for name in OF_EXPRESSION:
            if isinstance(given.get(name), Mapping):
                by_file = dict(given[name])
                given |= {name: by_file.pop("", None), f"file_{name}": by_file}
        for name, (one, other) in EITHER.items():
            for answer in (given.get(name), *given.get(f"file_{name}", {}).values()):
                if answer not in (None, one, other):
                    raise InputError(f"`{name}` takes '{one}' or '{other}', not {answer!r}.")
        given["meanings"] = _as_text(given.get("meanings", {}))
        id_column = given.pop("id_column", {})
        given["id_columns"] = {"": id_column} if isinstance(id_column, str) else dict(id_column)
        if "" in given["id_columns"]:
            given["columns"] = {**given.get("columns", {}), "sample": given["id_columns"].pop("")}
        return cls(**given)

    def for_file(self, name: str) -> "Corrections":
        """The same, with this file's own answers in place of those for every file."""
        own: dict[str, Any] = {each: of_file(getattr(self, f"file_{each}"), name) for each in OF_EXPRESSION}
        return replace(self, **{each: answer for each, answer in own.items() if answer})


def _as_text(meanings: Any) -> dict[str, dict[str, str]]:
    if not isinstance(meanings, Mapping) or not all(isinstance(cells, Mapping) for cells in meanings.values()):
        raise InputError('`meanings` takes the cells of each field, as in {"er": {"dodatni": "Positive"}}.')
    return {
        name: {str(cell): "Unknown" if meaning is None else str(meaning) for cell, meaning in cells.items()}
        for name, cells in meanings.items()
    }


def source_of(table: str) -> str:
    """The file that holds a table, such as the workbook of a sheet."""
    return re.sub(r" \[.*\]$", "", table)


def names_of(file: str) -> list[str]:
    """A table goes by its full name, by its last part, or by the workbook, archive or folder that holds it."""
    paths = [PurePosixPath(file), PurePosixPath(source_of(file))]
    return [*(name for path in paths for name in (str(path), path.name)), *map(str, paths[1].parents)]


def of_file(answers: Mapping[str, str], file: str) -> str | None:
    return next((answers[name] for name in names_of(file) if name in answers), None) if answers else None
