"""Parse a block of whole lines of delimited text with Arrow. What Arrow refuses raises `pa.ArrowInvalid`."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from .cells import EMPTY
from .table import Numbers

COMMA_AS_POINT = bytes.maketrans(b",.", b".,")  # so that a point, which sets thousands apart, fails to parse
SPELT_EMPTY = pa.array(sorted(word.encode() for word in EMPTY))


@dataclass(frozen=True)
class BlockParser:
    separator: str
    decimal: str
    width: int
    labels: list[int]
    values: list[int]
    spells_empty: bool  # the first rows have cells such as "NA"; looking for them takes time

    def __call__(self, data: bytes) -> Numbers:
        with suppress(pa.ArrowInvalid):
            return self._as_one_column(data)
        return self._as_csv(data)

    def _as_one_column(self, data: bytes) -> Numbers:
        """Plain numbers alone. The CSV reader pays for each column: it takes three times as long for 1,000, and longer
        still for 19,000.

        Arrow sees the block, uncopied, as one array of cells and separators in turn. The separators are null.
        """
        if b"\r" in data or not data.endswith(b"\n"):
            data = b"\n".join([*data.splitlines(), b""])
        offsets = self._offsets(np.frombuffer(data, np.uint8))
        buffers, count = [pa.py_buffer(offsets), pa.py_buffer(data)], len(offsets) - 1
        pieces = pa.Array.from_buffers(pa.binary(), count, [None, *buffers])
        labels = [list(map(_unquoted, _texts(pieces[2 * label :: 2 * self.width]))) for label in self.labels]
        is_filled = offsets[1::2] > offsets[:-1:2]
        if self.spells_empty:
            is_filled &= ~compute.is_in(pieces, SPELT_EMPTY).to_numpy(zero_copy_only=False)[::2]
        is_filled = is_filled.reshape(-1, self.width)
        and_separators = (is_filled & self._is_value).astype("<u2").view(np.uint8)  # a 0 after each
        to_parse = pa.py_buffer(np.packbits(and_separators, bitorder="little"))
        if self.decimal == ",":
            buffers[1] = pa.py_buffer(data.translate(COMMA_AS_POINT))
        # Arrow parses a float64 in three quarters of the time of a float32.
        numbers = pa.Array.from_buffers(pa.binary(), count, [to_parse, *buffers]).cast(pa.float64())
        with np.errstate(over="ignore"):
            matrix = np.frombuffer(numbers.buffers()[1], float, count)[::2].astype(np.float32).reshape(is_filled.shape)
        matrix[~is_filled] = np.nan
        return Numbers(labels, matrix[:, self._value_places].T)

    def _offsets(self, text: np.ndarray) -> np.ndarray:
        """Where each cell starts and ends, and then the end of the text."""
        ends_line = text == ord("\n")
        ends = np.flatnonzero(ends_line | (text == ord(self.separator)))
        if (
            len(ends) != np.count_nonzero(ends_line) * self.width
            or not ends_line[ends[self.width - 1 :: self.width]].all()
        ):
            raise pa.ArrowInvalid("a row has another width")
        offsets = np.zeros(2 * len(ends) + 1, np.int32)
        offsets[1::2] = ends
        offsets[2::2] = offsets[1::2] + 1
        return offsets

    @cached_property
    def _is_value(self) -> np.ndarray:
        return np.isin(np.arange(self.width), self.values)

    @cached_property
    def _value_places(self) -> slice | list[int]:
        """Columns that lie side by side need no copy."""
        first, last = self.values[0], self.values[-1]
        return slice(first, last + 1) if last - first + 1 == len(self.values) else self.values

    def _as_csv(self, data: bytes) -> Numbers:
        names = [str(position) for position in range(self.width)]
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=self.separator),
            self._conversion,
        )
        texts = [_texts(table[index]) for index in range(len(self.labels))]
        if not len(table):
            return Numbers(texts, np.empty((len(self.values), 0), np.float32))
        batch = table.select(range(len(self.labels), table.num_columns)).combine_chunks().to_batches()[0]
        return Numbers(texts, np.asarray(batch.to_tensor(null_to_nan=True, row_major=False)).T)

    @cached_property
    def _conversion(self) -> csv.ConvertOptions:
        types = dict.fromkeys(map(str, self.labels), pa.string()) | dict.fromkeys(map(str, self.values), pa.float32())
        return csv.ConvertOptions(
            column_types=types, include_columns=list(types), null_values=list(EMPTY), decimal_point=self.decimal
        )


def _texts(cells: pa.Array | pa.ChunkedArray) -> list[str]:
    return [cell.strip() for cell in cells.cast(pa.string()).to_numpy(zero_copy_only=False)]


def _unquoted(cell: str) -> str:
    """R quotes its row names. Any other use of the mark is left to the CSV reader."""
    if '"' not in cell:
        return cell
    if cell.count('"') != 2 or cell[0] != '"' or cell[-1] != '"':
        raise pa.ArrowInvalid("a cell is quoted in part")
    return cell[1:-1].strip()
