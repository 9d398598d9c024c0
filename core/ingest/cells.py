"""What the text of one cell or heading means."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!", "#ZAHL!")
EMPTY = frozenset(
    ("", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "None", "<NA>", "-", "--", "---", ".")
).union(SPREADSHEET_ERRORS, ["Undetermined"])  # the last is a qPCR well that never crossed the threshold
NUMBER = re.compile(r"[+\-−]?(?:[.,]?\d[\d.,'’\s]*(?:[eE][+-]?\d+)?|[Ii]nf)")
GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+(?:[^\d{mark}]\d*)?") for mark in ".,"}
SPACED = re.compile(r"(?<=\d)['’\s](?=\d{3}(?!\d))")
DECIMAL_MARKS = {"point": ".", "comma": ","}
OTHER_MARK = {".": ",", ",": "."}
ENOUGH_TO_JUDGE = 30
Items = TypeVar("Items", bound=Any)

GENE_HEADING = re.compile(
    r"(hugo|hgnc|ensembl|entrez|ncbi|official|external|approved)?_?"
    r"(genes?|symbols?|probes?|probe_?set|ensembl|entrez|hugo|hgnc|feature|tracking|target|transcript|mirna)"
    r"_?(gene_?)?(ids?|names?|symbols?)?(_version)?|id_ref|hybridization_ref"
)
SAMPLE_HEADING = re.compile(
    r"((rna|bcr|tumou?r|study)_?)?(samples?|specimen|library|array)_?(ids?|names?|identifier|barcode|no|number|code)?"
    r"|geo_accession|barcode"
)
PATIENT_HEADING = re.compile(
    r"(bcr_)?(patient|case|subject|participant|donor|individual)_?(submitter_)?(id|identifier|barcode|no|number|code)?"
    r"|submitter_id|pat_?id|pid"
)


def spaced(items: Items, most: int) -> Items:
    """At most so many of a list's items or an array's rows, evenly spaced."""
    step = len(items) // most + 1
    return items[::step]


def heading_key(heading: str) -> str:
    """Reduce "Tumour size (mm)" to "tumour_size_mm"."""
    return re.sub(r"[\W_]+", "_", heading.casefold().replace("%", " percent ")).strip("_")


def heads_people(key: str) -> bool:
    return bool(SAMPLE_HEADING.fullmatch(key) or PATIENT_HEADING.fullmatch(key))


def names_ids(heading: str) -> bool:
    key = heading_key(heading)
    return key in ("id", "name") or bool(GENE_HEADING.fullmatch(key)) or heads_people(key)


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell not in EMPTY and not is_number(cell)


def decimal_marks(cells: Iterable[str]) -> str:
    """The decimal marks that fit these cells: "." or ","; both if 1,234 could be either; none for whole numbers."""
    numbers = [cell for cell in cells if is_number(cell)]
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    proof = {mark: sum(not GROUPED[mark].fullmatch(cell) for cell in marked[mark]) for mark in ".,"}
    if any(proof.values()):
        return max(proof, key=lambda mark: proof[mark])
    mark = max(marked, key=lambda mark: len(marked[mark]))
    if not marked[mark]:
        return ""
    if any(cell.count(mark) > 1 for cell in marked[mark]):
        return OTHER_MARK[mark]
    whole = sum(cell.isdigit() and cell != "0" for cell in numbers)
    if len(marked[mark]) >= ENOUGH_TO_JUDGE:  # 87 beside 1,234 is a count; three fixed decimals would give 87,000
        return OTHER_MARK[mark] if whole > len(marked[mark]) / 20 else mark
    return "." if mark == "." else ".,"


def to_number(cell: str, decimal: str) -> float:
    """Read a number that may have its thousands set apart. Raises ValueError for anything else."""
    if not is_number(cell):
        raise ValueError(cell)
    cell = SPACED.sub("", cell.replace("−", "-"))
    if GROUPED[OTHER_MARK[decimal]].fullmatch(cell):
        cell = cell.replace(OTHER_MARK[decimal], "")
    return float(cell.replace(",", "."))
