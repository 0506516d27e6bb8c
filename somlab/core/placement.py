"""A table's rows on a map. Edits to the segments leave this alone, so studies share it and what it has worked out."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.core.columns import CategoryColumn, Column, NumberColumn
from somlab.core.memory import Memory
from somlab.errors import InputError
from somlab.maps import outliers
from somlab.model import MapSummary
from somlab.som import SOM
from somlab.table import Table
from somlab.table.encodings import CategoryEncoding, Encoding
from somlab.table.preparation import Preparation

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Placement:
    table: Table
    preparation: Preparation
    som: SOM
    matrix: Floats
    cells: Ints
    second_cells: Ints
    distances: Floats
    memory: Memory = field(default_factory=Memory)

    @classmethod
    def of(cls, table: Table, preparation: Preparation, som: SOM, matrix: Floats) -> "Placement":
        return cls(table, preparation, som, matrix, *som.locate(matrix))

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        return self.memory.remember(key, compute)

    @cached_property
    def hits(self) -> Ints:
        return np.bincount(self.cells, minlength=self.som.grid_.n_cells)

    @cached_property
    def column_names(self) -> list[str]:
        """The features, and the describe-only columns that this table has."""
        present = set(self.table.frame.columns)
        return [name for name in self.preparation.encodings if name in present]

    @property
    def columns(self) -> dict[str, Column]:
        return {name: self.column(name) for name in self.column_names}

    def column(self, name: str) -> Column:
        if name not in self.column_names:
            choices = phrases.listing(self.column_names, 12)
            raise InputError(f"{name!r} is neither a feature nor a describe-only column. Those are {choices}.")
        return self.remember(("column", name), lambda: as_column(self.preparation.encodings[name], self.table.frame))

    def number_column(self, name: str) -> NumberColumn:
        column = self.column(name)
        if isinstance(column, CategoryColumn):
            raise InputError(f"{name!r} is a category, and this needs a column of numbers.")
        return column

    def misfits(self, training_hits: Ints) -> tuple[Ints, Floats]:
        """Each row's nearest settled cell, and its Euclidean distance from it with absurd values in full."""

        def measure() -> tuple[Ints, Floats]:
            settled = outliers.settled_cells(training_hits, self.som.grid_)
            known = self.distances if self.som.metric == "euclidean" else None
            cells, distances = outliers.misfits(self.matrix, self.cells, known, self.som.prototypes_, settled)
            if self._excesses:
                rows, distances = np.flatnonzero(sum(map(np.abs, self._excesses.values()))), distances.copy()
                distances[rows] = np.linalg.norm(self.uncapped(rows) - self.som.prototypes_[cells[rows]], axis=1)
            return cells, distances

        return self.remember("misfits", measure)

    def uncapped(self, rows: Ints) -> Floats:
        """These rows of the matrix, with absurd values as far out as they really are."""
        part = self.matrix[rows]
        for column, excess in self._excesses.items():
            part[:, column] += excess[rows]
        return part

    @cached_property
    def _excesses(self) -> dict[int, Floats]:
        return self.preparation.excesses(self.table.frame)

    def summary(self) -> MapSummary:
        """What a model keeps of these rows, if it was trained on them."""
        distances = self.misfits(self.hits)[1]
        return MapSummary(self.hits, outliers.outlier_limit(distances, self.som.prototypes_, self.hits))


def as_column(encoding: Encoding, frame: pl.DataFrame) -> Column:
    trained = encoding.columns is not None
    if isinstance(encoding, CategoryEncoding):
        return CategoryColumn(encoding.name, encoding.codes(frame), tuple(encoding.levels), trained)
    values = encoding.values(frame)
    is_flag = encoding.binary and bool(((values == 0) | (values == 1) | np.isnan(values)).all())
    return NumberColumn(
        encoding.name, values, encoding.scale, encoding.unscale, encoding.format, trained, encoding.kind, is_flag
    )
