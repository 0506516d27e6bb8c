"""Parquet data that is read a block at a time, so that it may be larger than memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from somlab.errors import InputError
from somlab.files import PathName
from somlab.forks import require_polars
from somlab.notes import Note
from somlab.progress import Progress, ProgressCallback
from somlab.sampling import even_rows
from somlab.table import limits
from somlab.table.reading import read_table
from somlab.table.reading.parquet import parquet_errors, parquet_parts
from somlab.table.table import Table

LARGE_VALUES = 30_000_000
"""The commands work block by block on Parquet data with more values (rows x columns) than this."""
SAMPLE_ROWS = 200_000
BLOCK_VALUES = 8_000_000
_SAMPLE_VALUES = 10_000_000


class Span(NamedTuple):
    """Consecutive rows of one or more files. It is a plan alone, so it can be sent to another machine."""

    scans: list[pl.LazyFrame]
    schema: pl.Schema
    n_rows: int

    def read(self) -> pl.DataFrame:
        with parquet_errors():
            frames = [self.schema.to_frame(), *(scan.collect() for scan in self.scans)]
            return pl.concat(frames, how="diagonal_relaxed")


@dataclass(frozen=True, eq=False)
class ParquetBlocks:
    """A Parquet file, or a folder of them, as blocks in the order of its rows."""

    path: Path
    spans: list[Span]

    @classmethod
    def open(cls, source: PathName, block_rows: int | None = None) -> "ParquetBlocks":
        """Only the files' footers are read."""
        require_polars()
        path = Path(source).expanduser().absolute()
        if not path.exists():
            raise InputError(f"There is no file {source}.")
        with parquet_errors():
            parts = parquet_parts(path)
            schema = pl.concat(parts, how="diagonal_relaxed").collect_schema()
            sizes = [part.select(pl.len()).collect().item() for part in parts]
        limits.check_columns(len(schema))
        if not sum(sizes):
            raise InputError(f"{path.name} has no rows.")
        most = block_rows or BLOCK_VALUES // len(schema)
        spans: list[Span] = []
        for part, size in zip(parts, sizes, strict=True):
            n_pieces = math.ceil(size / most)
            for start, end in pairwise(size * piece // max(n_pieces, 1) for piece in range(n_pieces + 1)):
                # Small files share a block.
                last = spans.pop() if spans and spans[-1].n_rows + end - start <= most else Span([], schema, 0)
                spans.append(Span([*last.scans, part.slice(start, end - start)], schema, last.n_rows + end - start))
        return cls(path, spans)

    @property
    def n_rows(self) -> int:
        return sum(span.n_rows for span in self.spans)

    @property
    def n_columns(self) -> int:
        return len(self.spans[0].schema)

    @property
    def sample_size(self) -> int:
        return min(SAMPLE_ROWS, self.n_rows, _SAMPLE_VALUES // self.n_columns)

    @property
    def sample_notes(self) -> list[Note]:
        wording, size = "This is a random sample of {count:,} of the {rows:,} rows.", self.sample_size
        return [Note("sample", wording, count=size, details={"rows": self.n_rows})] * (size < self.n_rows)

    def each(self, work: Callable[[Span], Any], progress: ProgressCallback | None = None) -> Iterator[Any]:
        """The result of `work` on each span in turn."""
        for done, span in enumerate(self.spans, 1):
            yield work(span)
            if progress:
                progress(Progress("Reading", done, len(self.spans)))

    def sample(self, progress: ProgressCallback | None = None, seed: int | None = 0, **reading: Any) -> Table:
        """A random sample of the rows, in their order, with a note that says so. `reading` goes to `read_table`."""
        rng = np.random.default_rng(seed)
        edges = np.cumsum([0, *(span.n_rows for span in self.spans)]) * self.sample_size // self.n_rows
        counts = iter(np.diff(edges))

        def draw(span: Span) -> pl.DataFrame:
            picked = span.read()[even_rows(span.n_rows, next(counts), rng)]
            # Picked text would otherwise keep its whole block's buffers alive.
            return pl.DataFrame.deserialize(picked.serialize())

        table = read_table(pl.concat(self.each(draw, progress)), name=self.path.name, **reading)
        return replace(
            table,
            remarks=self.sample_notes + table.remarks,
            path=self.path,
            reading=replace(table.reading, format="Parquet"),
        )


def large_parquet(source: PathName) -> ParquetBlocks | None:
    """The blocks of Parquet data that is too large to load whole, or None for any other table."""
    path = Path(source)
    if not (path.is_dir() or (path.is_file() and path.suffix.lower() in (".parquet", ".pq"))):
        return None
    blocks = ParquetBlocks.open(path)
    return blocks if blocks.n_rows * blocks.n_columns > LARGE_VALUES else None
