"""Open a plain file of any supported format as tables."""

import csv
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from . import limits
from .corrections import Corrections
from .findings import FileReading, Findings, Role
from .frames import anndata_tables
from .geo import platform_table, series_tables
from .labelled import LABELLED, labelled_table
from .matching import sample_name
from .r_data import R_DATA, r_tables
from .sources import Source
from .table import ArrayTable, FrameTable, Table
from .text import NotATable, TextTable, as_utf8
from .workbook import sheets_as_text


def open_tables(
    source: Source, corrections: Corrections, findings: Findings, new_path: Callable[[], Path]
) -> list[Table]:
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
    elif LABELLED.match(start):
        with _library(name, "a file of SPSS, Stata or SAS"):
            tables = [labelled_table(name, source.path, start)]
    elif R_DATA.match(start):
        with _library(name, "R data"):
            tables = r_tables(name, source.path, corrections.for_file(name).genes_in)
    elif re.search(rb"\^(PLATFORM|DATABASE|Annotation)", start):
        tables = [platform_table(name, source.path, findings, new_path)]
    elif b"<Header>" in start:
        tables = [_nanostring(source, as_utf8(name, source.path, new_path))]
    elif re.search(b"!(Series|Sample)_", start):
        tables = series_tables(name, as_utf8(name, source.path, new_path), decimal, findings)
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
        if not numeric:
            return np.fromiter(column.to_pylist(), object)
        values = column.to_numpy()
        is_small = np.fmax.reduce(np.abs(values), initial=0) < 2**24  # a larger number may be an id, and stays exact
        return values.astype(np.float32) if is_small else values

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
    """An RCC file: the counts of one lane, which PlexSet shares among 8 samples. The negative probes serve all."""
    text = path.read_text(encoding="utf-8-sig")
    summary = re.search(r"<Code_Summary>(.*)</Code_Summary>", text, re.DOTALL)
    rows = [row for row in csv.reader(summary[1].splitlines()) if row] if summary else []
    classes = [re.fullmatch(r"(?:Endogenous|Housekeeping)(?:([1-8])s|\d?)", row[0]) for row in rows]
    probes = [(found[1], row) for found, row in zip(classes, rows, strict=True) if found]
    if not probes or not all(len(row) >= 4 and row[3].isdecimal() for _, row in probes):
        raise InputError(f"{source.name}: this RCC file has no whole table of gene counts. Copy it again.")
    counts: dict[str, dict[str, float]] = defaultdict(dict)
    for plex, (_, gene, _, count, *_) in probes:
        own = counts[f"{sample_name(source.name)} set {'ABCDEFGH'[int(plex) - 1]}" if plex else "count"]
        own[gene] = max(own.get(gene, 0), float(count))
    negatives = {f"NEG_{place}": float(row[3]) for place, row in enumerate(rows) if _is_negative(row)}
    counts = {sample: own | negatives for sample, own in counts.items()}
    table = FrameTable(source.name, pd.DataFrame(counts).sort_index(axis=1).reset_index(names="gene"))
    table.role, table.units = Role.EXPRESSION, "nanostring"
    return table


def _is_negative(row: list[str]) -> bool:
    return row[0] == "Negative" and len(row) >= 4 and row[3].isdecimal()
