"""A table's rows on a map. Edits to the segments leave this alone, so studies share it and what it has worked out."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from somlab import phrases
from somlab.arrays import Floats, Ints, Mask
from somlab.core.columns import CategoryColumn, Column, NumberColumn, ratio
from somlab.core.memory import Memory
from somlab.errors import InputError
from somlab.kernels.block import weigh_labels
from somlab.kernels.gaps import holds_gaps
from somlab.kernels.groups import group_sums
from somlab.model import Recipe, Wording
from somlab.model.contents import as_estimator, feature_prototypes
from somlab.sampling import even_rows
from somlab.som import FittedMap
from somlab.table import Table
from somlab.table.encodings import CategoryEncoding, Encoding
from somlab.table.preparation import Preparation
from somlab.threads import block_slices

if TYPE_CHECKING:
    from somlab.som import SOM

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Placement:
    """A row with nothing known has the cell -1, and NaN for a distance."""

    table: Table
    preparation: Preparation
    map: FittedMap
    gapped: Floats
    """The prepared rows, with NaN for a gap unless the preparation fills them."""
    cells: Ints
    second_cells: Ints
    distances: Floats
    """To the prototype, over the known features."""
    recipe: Recipe = field(default_factory=Recipe)
    wording: Wording = field(default_factory=Wording)
    memory: Memory = field(default_factory=Memory)

    @classmethod
    def of(cls, table: Table, preparation: Preparation, fitted: FittedMap, gapped: Floats, **more: Any) -> "Placement":
        return cls(table, preparation, fitted, gapped, *fitted.locate(gapped), **more)

    def on(self, fitted: FittedMap) -> "Placement":
        """The same rows on another map."""
        return self.of(self.table, self.preparation, fitted, self.gapped, recipe=self.recipe, wording=self.wording)

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        return self.memory.remember(key, compute)

    @cached_property
    def som(self) -> "SOM":
        """`map` as an estimator, with the settings of its training."""
        return as_estimator(self.map, self.recipe)

    @property
    def seed(self) -> int:
        return self.recipe.random_state

    @property
    def noun(self) -> str:
        """What the rows are, in the plural."""
        return self.wording.noun

    # Rows

    @cached_property
    def has_gaps(self) -> bool:
        return holds_gaps(self.gapped)

    @property
    def matrix(self) -> Floats:
        """The prepared rows, complete. Where there are gaps it is a copy, so prefer `complete` for a sample."""
        return self.remember("matrix", lambda: self.complete(slice(None))) if self.has_gaps else self.gapped

    def complete(self, rows: Ints | Mask | slice) -> Floats:
        """A copy of these prepared rows, in which a gap holds the value of its row's own prototype."""
        part = self.gapped[rows].copy() if isinstance(rows, slice) else self.gapped[rows]
        if self.has_gaps:
            prototypes, cells = self.map.prototypes_, self.cells[rows]
            fillers = np.vstack([prototypes, prototypes.mean(axis=0)])  # the last is for rows without a cell
            for block in block_slices(len(part)):
                np.copyto(part[block], fillers[cells[block]], where=np.isnan(part[block]))
        return part

    def rows_for(self, clusterer: Any) -> Floats:
        """The prepared rows as `clusterer` takes them: with their gaps if it skips those, and else complete."""
        return self.gapped if clusterer is None or getattr(clusterer, "missing", None) == "skip" else self.matrix

    @cached_property
    def known(self) -> Floats:
        """The share of each row's features that have a value."""
        preparation, known = self.preparation, np.ones(len(self.cells))
        if preparation.skips_gaps and not self.has_gaps:
            return known
        gapped = self.gapped if preparation.skips_gaps else preparation.transform(self.table.frame, keep_gaps=True)
        firsts = [place.start for place in preparation.places]
        for block in block_slices(len(known)):
            known[block] = (~np.isnan(gapped[block][:, firsts])).mean(axis=1)
        return known

    @cached_property
    def placed(self) -> Mask:
        """Whether each row has a cell."""
        return self.cells >= 0

    @property
    def placed_rows(self) -> Mask | slice:
        """`placed` as an index, which makes no copy where every row has a cell."""
        return slice(None) if self.placed.all() else self.placed

    @cached_property
    def row_weights(self) -> Floats | None:
        return read_row_weights(self.table, self.recipe.row_weights)

    def weights_of(self, rows: Ints | Mask | slice) -> Floats | None:
        return None if self.row_weights is None else self.row_weights[rows]

    @property
    def total_weight(self) -> float:
        return float(len(self.cells) if self.row_weights is None else self.row_weights.sum())

    def share_of(self, rows: Mask) -> float:
        """The share that these `rows` have of the weight on the map."""
        return float(self.cell_sums(1.0 * rows).sum() / self.weighted_hits.sum())

    def sample(self, size: int) -> tuple[Floats, Floats | None]:
        """At most `size` of the placed rows, complete, and their weights."""
        placed = np.flatnonzero(self.placed)
        rows = placed[even_rows(len(placed), size, self.seed)]
        return self.complete(rows), self.weights_of(rows)

    @property
    def ids(self) -> pl.Series | None:
        """None if there is no id column, or a scored table lacks it."""
        name, frame = self.preparation.id, self.table.frame
        return frame[name] if name is not None and name in frame.columns else None

    # Cells

    @cached_property
    def hits(self) -> Ints:
        """Each cell's number of rows."""
        return weigh_labels(self.cells, None, self.map.grid_.n_cells)

    @cached_property
    def weighted_hits(self) -> Floats:
        return weigh_labels(self.cells, self.row_weights, self.map.grid_.n_cells).astype(float)

    def cell_sums(self, values: Floats) -> Floats:
        """Per cell: the weighted sum of its rows' values, leaving out gaps."""
        return group_sums(values, self.cells, len(self.hits), self.row_weights)[1]

    def cell_means(self, values: Floats) -> Floats:
        """Per cell: the weighted mean of its rows' values, or NaN if it has none."""
        weights, sums = group_sums(values, self.cells, len(self.hits), self.row_weights)
        return ratio(sums, weights)

    def prototypes(self, feature: str) -> Floats:
        """(cells, width): a feature's part of the prototypes, on its scale or as its levels' shares."""
        return feature_prototypes(self.map.prototypes_, self.preparation.encodings[feature])

    # Columns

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
        return self.remember(("column", name), lambda: self.column_in(self.table.frame, name))

    def column_in(self, frame: pl.DataFrame, name: str) -> Column:
        """A column of other rows, such as a sample, read and worded as these are."""
        read_unit = self.table.units.get(name, "")
        label, unit = self.wording.labels.get(name, ""), self.wording.units.get(name, read_unit)
        column = _as_column(self.preparation.encodings[name], frame)
        if unit == read_unit == "%" and isinstance(column, NumberColumn):  # "12.1%" was read as 0.121
            column = replace(column, words=lambda share: phrases.number(100 * share))
        return replace(column, given_label=label, unit=unit)

    def number_column(self, name: str) -> NumberColumn:
        column = self.column(name)
        if isinstance(column, CategoryColumn):
            raise InputError(f"{name!r} is a category, and this needs a column of numbers.")
        return column


def _as_column(encoding: Encoding, frame: pl.DataFrame) -> Column:
    trained = encoding.columns is not None
    if isinstance(encoding, CategoryEncoding):
        return CategoryColumn(encoding.name, encoding.codes(frame), tuple(encoding.levels), trained)
    values, kind = encoding.values(frame), encoding.kind
    is_flag = encoding.binary and kind == "number" and bool(((values == 0) | (values == 1) | np.isnan(values)).all())
    return NumberColumn(
        encoding.name, values, encoding.scale, encoding.unscale, encoding.format, trained, kind, is_flag
    )


def read_row_weights(table: Table, column: str | None) -> Floats | None:
    """The weights in `column`. None if there is no such column, as there need not be in a scored table."""
    if column is None or column not in table.frame.columns:
        return None
    weights = table.frame[column].cast(pl.Float64, strict=False).to_numpy()
    if n_bad := int((~(np.isfinite(weights) & (weights >= 0))).sum()):
        raise InputError(
            f"A row's weight must be a number from 0 up, and {column!r} has a gap, text or a negative number "
            f"in {phrases.count(n_bad, 'row')}."
        )
    return weights
