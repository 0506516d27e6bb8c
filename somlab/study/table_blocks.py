"""A table in memory, worked on a block at a time, so that its prepared matrix never exists whole."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from somlab.arrays import Ints
from somlab.notes import Note
from somlab.progress import ProgressCallback
from somlab.sampling import even_rows
from somlab.table import Table, blocks, read_table

LARGE_VALUES = 100_000_000
"""Rows times columns. The matrix and its packed copies take about 30 bytes a value, so 3 GB here."""


def is_large(table: Table) -> bool:
    """Whether `analyze_blocks` and `score_blocks` would save gigabytes over `analyze` and `score`."""
    return len(table) * table.frame.width > LARGE_VALUES


class _Part(NamedTuple):
    """Stands in for a `Span` of a Parquet file."""

    table: Table
    n_rows: int

    def read(self) -> Table:
        return self.table


@dataclass(frozen=True, eq=False)
class TableBlocks(blocks.ParquetBlocks):
    table: Table

    @classmethod
    def of(cls, table: Table) -> "TableBlocks":
        """The notes on reading are of the whole table, so only the first block has them."""
        n_blocks = math.ceil(len(table) / (blocks.BLOCK_VALUES // table.frame.width))
        parts: list[Any] = [
            _Part(_rows_of(table, slice(start, end), [] if start else table.remarks), end - start)
            for start, end in pairwise(len(table) * number // n_blocks for number in range(n_blocks + 1))
        ]
        return cls(table.path or Path(table.name), parts, table)

    @property
    def n_columns(self) -> int:
        return self.table.frame.width

    def sample(self, progress: ProgressCallback | None = None, seed: int | None = 0, **reading: Any) -> Table:
        rows = even_rows(self.n_rows, self.sample_size, seed)
        return read_table(_rows_of(self.table, rows, [*self.sample_notes, *self.table.remarks]), **reading)


def _rows_of(table: Table, rows: slice | Ints, remarks: list[Note]) -> Table:
    as_typed = {name: column[rows] for name, column in table.as_typed.items()}
    return replace(table, frame=table.frame[rows], as_typed=as_typed, remarks=remarks)
