"""Open a plain file of any supported format as tables."""

import csv
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from subtype_explorer.errors import InputError
from subtype_explorer.ingest import limits
from subtype_explorer.ingest.corrections import Corrections
from subtype_explorer.ingest.findings import FileReading, Findings, Role
from subtype_explorer.ingest.frames import anndata_tables
from subtype_explorer.ingest.sources import Source
from subtype_explorer.ingest.table import ArrayTable, FrameTable, Table
from subtype_explorer.ingest.text import NotATable, TextTable, as_utf8
from subtype_explorer.ingest.workbook import sheets_as_text


def open_tables(
    source: Source, corrections: Corrections | None, findings: Findings, new_path: Callable[[], Path]
) -> list[Table]:
    corrections = corrections or Corrections()
    name, decimal = source.name, corrections.for_file(source.name).decimal
    with source.path.open("rb") as file:
        start = file.read(16)
    if source.workbook:
        tables = _workbook(source, corrections, findings, new_path)
    elif start.startswith(b"PAR1"):
        with _library(name, "Parquet"):
            tables = [_parquet(source)]
    elif start.startswith(b"\x89HDF"):
        with _library(name, "h5ad"):
            tables = _h5ad(source, corrections.for_file(name), findings)
    elif b"<Header>" in start:
        tables = [_nanostring(source, as_utf8(name, source.path, new_path))]
    elif re.search(b"!(Series|Sample)_", start):
        tables = _series(name, as_utf8(name, source.path, new_path), decimal, findings)
    else:
        tables = [TextTable(name, as_utf8(name, source.path, new_path), decimal, findings)]
    if len(tables[0].header) < 2 or not tables[0].column(0):
        raise NotATable(f"{name}: the table is empty. Export it again, with its gene ids.")
    tables[0].given = source.given and len(tables) == 1
    return tables


@contextmanager
def _library(name: str, kind: str) -> Iterator[None]:
    """Readers of binary formats fail on damaged bytes in any number of ways, a Rust panic among them."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise InputError(
            f"{name}: cannot be read as {kind}; it may be damaged or cut short ({str(error)[:120]}). "
            "Save it again, or export the table as CSV."
        ) from error


def _workbook(
    source: Source, corrections: Corrections, findings: Findings, new_path: Callable[[], Path]
) -> list[Table]:
    with _library(source.name, "a workbook"):
        sheets = list(sheets_as_text(source, new_path))
    tables: list[Table] = []
    for sheet, path in sheets:
        try:
            tables.append(TextTable(sheet, path, corrections.for_file(sheet).decimal, findings, separators="\t"))
        except NotATable:
            findings.files.append(FileReading(sheet, Role.IGNORE, "not a table"))
    if not tables:
        raise NotATable(
            f"{source.name}: no sheet of this workbook holds a table. Give a header row with rows of values under it."
        )
    return tables


def _parquet(source: Source) -> Table:
    from pyarrow import parquet

    def array(column: pa.ChunkedArray) -> np.ndarray:
        numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        return column.to_numpy() if numeric else np.fromiter(column.to_pylist(), object)

    with parquet.ParquetFile(source.path, pre_buffer=False) as file:
        limits.check_matrix(source.name, *sorted((file.metadata.num_rows, file.metadata.num_columns - 1)))
        schema = file.schema_arrow
        names, saved_index = schema.names, (schema.pandas_metadata or {}).get("index_columns", [])
        order = sorted(range(len(names)), key=lambda position: names[position] not in saved_index)
        columns = [array(file.reader.read_column(position)) for position in order]  # all at once takes twice the memory
    if len(set(map(len, columns))) > 1:
        raise ValueError("its columns differ in length")
    return ArrayTable(source.name, [re.sub(r"^__index_level_\d+__$", "", names[place]) for place in order], columns)


def _h5ad(source: Source, corrections: Corrections, findings: Findings) -> list[Table]:
    import h5py

    with h5py.File(source.path) as file:
        links: dict[str, Any] = {}
        file.visititems_links(links.__setitem__)
        nodes = [file[name] for name, link in links.items() if isinstance(link, h5py.HardLink)]
        arrays = [node for node in nodes if isinstance(node, h5py.Dataset)]
        if len(nodes) < len(links) or any(array.external or array.is_virtual for array in arrays):
            raise InputError(f"{source.name}: its data lie in other files. Save it whole, with write_h5ad.")
        if isinstance(file.get("X"), h5py.Dataset):
            limits.check_matrix(source.name, *file["X"].shape)
        limits.check_expanded(source.name, sum(array.nbytes for array in arrays if array.size))
        if "obs" not in file:
            raise NotATable(f"{source.name}: this HDF5 file is not AnnData. Export its table as TSV.")

    import anndata

    with warnings.catch_warnings(action="ignore"):  # of old formats and repeated ids, both of which are read
        return anndata_tables(source.name, anndata.read_h5ad(source.path), corrections, findings)


def _nanostring(source: Source, path: Path) -> Table:
    """An RCC file: the counts of one lane. Its controls, proteins and variants are not genes."""
    text = path.read_text(encoding="utf-8-sig")
    summary = re.search(r"<Code_Summary>(.*)</Code_Summary>", text, re.DOTALL)
    rows = list(csv.reader(summary[1].splitlines())) if summary else []
    rows = [row for row in rows if row and re.fullmatch(r"Endogenous\d?|Housekeeping", row[0])]
    if not rows or not all(len(row) >= 4 and row[3].isdecimal() for row in rows):
        raise InputError(f"{source.name}: this RCC file has no whole table of gene counts. Copy it again.")
    columns = [np.array([row[1] for row in rows]), np.array([row[3] for row in rows], float)]
    table = ArrayTable(source.name, ["gene", "count"], columns)
    table.role, table.units = Role.EXPRESSION, "nanostring"
    return table


def _series(name: str, path: Path, decimal: str | None, findings: Findings) -> list[Table]:
    """A GEO series matrix. That of an RNA-seq study has the clinical fields alone; its counts are in another file."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 200, 0))
        if b"!series_matrix_table_end" not in file.read():
            raise InputError(f"{name}: the series matrix is cut short. Download it again.")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = islice(iter(partial(file.readline, limits.LINE_BYTES), ""), 2000)
        above = takewhile(lambda line: not line.startswith("!series_matrix_table_begin"), lines)
        clinical = _series_clinical(name, list(csv.reader(above, delimiter="\t")))
    try:
        return [TextTable(name, path, decimal, findings), *clinical]
    except NotATable:
        if not clinical:
            raise
        findings.note(f"{name} holds no expression, only clinical fields.")
        return clinical


def _series_clinical(name: str, rows: list[list[str]]) -> list[Table]:
    """The fields are "name: value" cells, in no fixed order from sample to sample."""
    samples = next((row[1:] for row in rows if row[:1] == ["!Sample_geo_accession"]), [])
    fields: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        for sample, cell in zip(samples, row[1:], strict=False):
            if row[0].startswith("!Sample_characteristics") and ":" in cell:
                field, value = cell.split(":", 1)
                fields[field.strip()][sample] = value
            elif row[0] in ("!Sample_title", "!Sample_source_name_ch1"):
                fields[row[0].removeprefix("!Sample_").removesuffix("_ch1")][sample] = cell
    frame = pd.DataFrame(fields, index=pd.Index(samples, name="geo_accession")).reset_index(allow_duplicates=True)
    return [FrameTable(f"{name} [header]", frame, Role.CLINICAL)] if fields else []
