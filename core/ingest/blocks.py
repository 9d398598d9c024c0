"""Parse a block of whole lines of delimited text with Arrow. What Arrow refuses raises `pa.ArrowInvalid`."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from subtype_explorer.ingest.cells import EMPTY
from subtype_explorer.ingest.table import Numbers


@dataclass(frozen=True)
class BlockParser:
    separator: str
    decimal: str
    width: int
    labels: list[int]
    values: list[int]

    def __call__(self, data: bytes) -> Numbers:
        if self.decimal == "." and b'"' not in data:
            with suppress(pa.ArrowInvalid):
                return self._as_one_column(data)
        return self._as_csv(data)

    def _as_one_column(self, data: bytes) -> Numbers:
        """Plain numbers alone, but faster: the CSV reader pays for each of the thousands of columns in each block."""
        rows = compute.split_pattern(pa.array(data.splitlines(), pa.binary()), self.separator)
        if (np.diff(rows.offsets) != self.width).any():
            raise pa.ArrowInvalid("a row has another width")
        cells, is_value = rows.flatten(), np.zeros(self.width, bool)
        is_value[self.values] = True
        only_values = pa.py_buffer(np.packbits(np.tile(is_value, len(rows)), bitorder="little"))
        numbers = pa.Array.from_buffers(cells.type, len(cells), [only_values, *cells.buffers()[1:]]).cast(pa.float32())
        matrix = np.frombuffer(numbers.buffers()[1], np.float32, len(cells)).reshape(len(rows), self.width)
        return Numbers([_texts(cells[label :: self.width]) for label in self.labels], matrix.T[self.values])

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
