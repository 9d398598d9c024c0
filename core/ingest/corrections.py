"""What the user may overrule."""

from dataclasses import dataclass, field
from typing import Literal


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
