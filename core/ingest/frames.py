"""DataFrames and AnnData as tables. A matrix of numbers is neither copied nor turned into text."""

from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from ..errors import InputError
from . import limits
from .corrections import Corrections
from .findings import Findings, Role, some
from .genes import gene_share, names_genes
from .matrix import lies_across
from .table import FrameTable, MatrixTable, Table, texts

if TYPE_CHECKING:
    from anndata import AnnData

Input: TypeAlias = "str | PathLike[str] | pd.DataFrame | pd.Series | AnnData"
SCALED = 0.25  # the share of negative values from which a matrix has been centred


def open_object(name: str, data: Any, corrections: Corrections, findings: Findings) -> list[Table]:
    if isinstance(data, pd.Series):
        data = data.to_frame("sample 1" if data.name is None else data.name)
    if isinstance(data, pd.DataFrame):
        tables = [frame_table(name, data, corrections.genes_in)]
    elif hasattr(data, "obs_names"):
        tables = anndata_tables(name, data.to_memory() if data.isbacked else data, corrections, findings)
    else:
        raise InputError(
            f"Cannot read an object of type {type(data).__name__}. Give a path, an AnnData, or a DataFrame that is "
            "labelled with gene ids and sample ids."
        )
    tables[0].given = True
    return tables


def frame_table(name: str, frame: pd.DataFrame, genes_in: str | None = None) -> Table:
    if frame.empty:
        raise InputError(f"{name}: the table is empty.")
    if isinstance(frame.columns, pd.MultiIndex):
        levels = map(frame.columns.get_level_values, range(frame.columns.nlevels))
        frame = frame.set_axis(max(levels, key=pd.Index.nunique), axis=1)
    header, rows = texts(frame.columns.to_numpy()), texts(frame.index.get_level_values(0).to_numpy())
    kinds = frame.dtypes.unique()
    numeric = all(is_numeric_dtype(kind) and not is_bool_dtype(kind) for kind in kinds)
    across = genes_in == "columns" if genes_in else lies_across(gene_share(rows), len(rows), header)
    numbered = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    if not numeric or (across and frame.index.nlevels > 1) or (not across and (numbered or not gene_share(rows))):
        return FrameTable(name, frame if numbered and not across else _with_index(frame))
    plain = all(isinstance(kind, np.dtype) for kind in kinds)
    values = frame.to_numpy() if plain else frame.to_numpy(np.float32, na_value=np.nan)
    if across:
        return MatrixTable(name, {"gene": frame.columns.to_numpy()}, rows, values, "columns")
    return MatrixTable(name, _levels(frame.index), header, values.T, "rows")


def _levels(index: pd.Index) -> dict[str, np.ndarray]:
    names = [str(name or " " * level) for level, name in enumerate(index.names)]
    return {name: index.get_level_values(level).to_numpy() for level, name in enumerate(names)}


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(_levels(frame.index)), frame.reset_index(drop=True)], axis=1)


def clinical_table(name: str, frame: pd.DataFrame) -> Table:
    """The index holds the ids, unless it only numbers the rows."""
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise InputError("`clinical` takes a path, or a DataFrame with a row for each sample or patient.")
    if frame.index.name is None and frame.index.nlevels == 1 and not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.rename_axis("sample id")
    numbered = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    table = FrameTable(name, frame if numbered else _with_index(frame), Role.CLINICAL)
    table.stated = True
    return table


def anndata_tables(name: str, data: "AnnData", corrections: Corrections, findings: Findings) -> list[Table]:
    """The chosen matrix, with every column of `var` that may hold gene ids; and `obs` as a clinical sheet."""
    stored = {"X": data.X, **data.layers, "raw": data.raw.X if data.raw is not None else None}  # X is layers[None] too
    matrices = {layer: matrix for layer, matrix in stored.items() if layer and matrix is not None}
    if not matrices or 0 in data.shape:
        raise InputError(f"{name}: there is no matrix in X, in a layer or in raw.")
    layer = corrections.layer or _best_layer(matrices)
    if layer not in matrices:
        raise InputError(f"{name}: there is no layer '{layer}'. It has: {some(matrices, 12)}.")
    if len(matrices) > 1 and not corrections.layer:
        findings.note(f"{name}: of {some(matrices, 12)}, the matrix in {layer} was read.")
    limits.check_matrix(name, *matrices[layer].shape)
    genes, samples = data.raw.var if layer == "raw" else data.var, texts(data.obs_names.to_numpy())
    values = _dense(matrices[layer])
    if corrections.genes_in != "rows" and gene_share(samples) > max(0.5, gene_share(texts(genes.index.to_numpy()))):
        return [MatrixTable(name, {"gene": data.obs_names.to_numpy()}, texts(genes.index.to_numpy()), values.T, "rows")]
    ids = {f"gene {place}": cells.to_numpy(object) for place, (_, cells) in enumerate(genes.items()) if _ids(cells)}
    table = MatrixTable(name, {"gene": genes.index.to_numpy()} | ids, samples, values, "columns")
    table.role, table.layer, table.layers = Role.EXPRESSION, layer, tuple(matrices)
    if data.obs.shape[1] == 0:
        return [table]
    return [table, FrameTable(f"{name} [obs]", _with_index(data.obs.rename_axis("sample id")), Role.CLINICAL)]


def _ids(cells: pd.Series) -> bool:
    return cells.nunique() > len(cells) / 20 and names_genes(str(cells.name), texts(cells.to_numpy(object)), 0.1)


def _best_layer(matrices: dict[str, Any]) -> str:
    """X, unless it was scaled or cut to its variable genes and another matrix was not. Counts come next."""

    def fitness(layer: str) -> tuple[bool, int, bool, bool]:
        matrix = matrices[layer]
        return bool(np.mean(_dense(matrix[:25]) < 0) < SCALED), matrix.shape[1], layer == "X", "count" in layer.lower()

    return max(matrices, key=fitness)


def _dense(matrix: Any) -> np.ndarray:
    if hasattr(matrix, "check_format"):  # a damaged index would write outside the array
        matrix.check_format(full_check=True)
    return matrix.astype(np.float32).toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)
