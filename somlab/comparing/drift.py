"""What changed between two tables under one model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl

from somlab import phrases, privacy
from somlab.arrays import Floats, Ints, Mask
from somlab.comparing.moves import ABSENT, Matching, Move, match_ids
from somlab.core import selection
from somlab.core.columns import Column, effective_rows
from somlab.core.contrast import Difference, contrast, differences_frame
from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.maps.planes import Plane
from somlab.notes import Note
from somlab.sampling import even_rows
from somlab.table.names import free_name

COLUMN_ROWS = 200_000
"""Columns are compared on this many rows of each table, which tells a mean to 0.01 standard deviations."""
_BEYOND_CHANCE = 3.5
"""In standard errors. Of the hundreds of cells and columns that are tested, hardly any passes this by chance."""
_LEAST_MOVE = 0.1
"""In standard deviations. In large tables a smaller change of a column is sure, but too small to act on."""


@dataclass(frozen=True, eq=False, repr=False)
class Drift:
    """What changed from one table to a later one, under one model. Made by `Study.drift`.

    Shares and cells need only the model. The columns that moved need both tables, and who moved needs an id in both.

    Examples
    --------
    >>> drift = study.drift("april.csv")  # doctest: +SKIP
    >>> print(*drift.sentences, sep="\\n")  # doctest: +SKIP
    >>> win_back = drift.rows(target=drift.ABSENT)  # doctest: +SKIP
    """

    before: Partition | None
    """None where the model's training rows stand for the earlier table."""
    after: Partition
    names: tuple[str, ...]
    sizes_before: Ints
    shares_before: Floats
    hits_before: Floats
    remarks: Sequence[Note] = ()
    """Alarms on columns that have shifted in scale or gone empty. While there are any, the rest cannot be believed."""
    min_rows: int = 1
    """Above 1, the columns' figures follow the rules for sharing. See `shareable`."""

    ABSENT: ClassVar[int] = ABSENT

    @property
    def partition(self) -> str:
        """The key of the partition whose segments are compared."""
        return self.after.key

    @property
    def colors(self) -> tuple[int, ...]:
        """Each segment's slot in the palette."""
        return self.after.colors

    def shareable(self) -> "Drift":
        """The same, with no single row's value in its sentences and its columns' figures."""
        return replace(self, remarks=privacy.notes(self.remarks), min_rows=privacy.MIN_ROWS)

    @cached_property
    def sentences(self) -> list[str]:
        """The findings in words, any alarms first."""
        return [*map(str, self.remarks), self._on_shares(), self._on_cells(), *self._on_columns(), self._on_moves()]

    # Segments and cells

    @cached_property
    def shares(self) -> pl.DataFrame:
        """Per segment: rows and share before and after, and the change of share."""
        return pl.DataFrame(
            {
                "segment": range(len(self.names)),
                "name": self.names,
                "rows_before": self.sizes_before,
                "rows_after": self.after.sizes,
                "share_before": self.shares_before,
                "share_after": self.after.shares,
                "change": self.after.shares - self.shares_before,
            }
        )

    @cached_property
    def cell_change(self) -> Floats:
        """Per cell: its share of the rows after, less that before."""
        old, new = self.hits_before, self.after.placement.weighted_hits
        return new / (new.sum() or 1) - old / (old.sum() or 1)

    @property
    def filled_cells(self) -> Ints:
        """Where the map gained more rows than chance explains."""
        return np.flatnonzero(self._cell_scores > _BEYOND_CHANCE)

    @property
    def emptied_cells(self) -> Ints:
        """Where the map lost more rows than chance explains."""
        return np.flatnonzero(self._cell_scores < -_BEYOND_CHANCE)

    @cached_property
    def plane(self) -> Plane:
        """The smoothed change, for drawing. The shade 0.5 is no change."""
        smooth = self.after.placement.map.grid_.smooth(self.cell_change, 1.0)
        reach = float(np.abs(smooth).max())
        shades, most = 0.5 + smooth / (2 * reach or 1.0), phrases.number(float(f"{100 * reach:.2g}"))
        ticks = ((0.0, f"emptied, -{most}%"), (0.5, "0"), (1.0, f"filled, +{most}%")) if reach else ((0.5, "0"),)
        noun = self.after.placement.noun
        how_to_read = f"The change in each cell's share of the {noun}, smoothed over its neighbours."
        return Plane("drift", "Change", how_to_read, "number", smooth, shades, ticks, "{:+.2%}".format, "smoothed")

    # Columns

    @property
    def differences(self) -> pl.DataFrame | None:
        """Each column after, against before, in up to 200,000 rows of each. None without the earlier table."""
        return None if self.before is None else differences_frame(self._differences)

    @property
    def moved(self) -> list[Difference]:
        """The columns that changed beyond chance, a line each: those with an alarm first, then the largest change."""
        alarmed = {note.column for note in self.remarks}
        lines: dict[str, Difference] = {}
        for one in self._differences:
            if abs(one.v_test) > _BEYOND_CHANCE and abs(one.effect) >= _LEAST_MOVE:
                lines.setdefault(one.column, one)
        return sorted(lines.values(), key=lambda one: one.column not in alarmed)

    # Who moved. All of it is None unless both tables have unique ids, and `why_no_moves` then says so.

    @property
    def why_no_moves(self) -> str | None:
        """Why it cannot be told who moved, or None if it can."""
        return self._matching if isinstance(self._matching, str) else None

    @property
    def moves(self) -> list[Move] | None:
        """Every way that ids went, staying, leaving and joining included, the largest first."""
        if isinstance(self._matching, str):
            return None
        table, labels = self._matching.table, [*range(len(self.names)), ABSENT, -1]
        found = [Move(labels[i], labels[j], int(table[i, j])) for i, j in np.argwhere(table)]
        return sorted(found, key=lambda move: -move.rows)

    @property
    def flows(self) -> Ints | None:
        """(segments before, segments after): how many ids went each way."""
        return None if isinstance(self._matching, str) else self._matching.table[:ABSENT, :ABSENT]

    @property
    def from_to(self) -> pl.DataFrame | None:
        """`flows` with names, a last row for those who joined, and a last column for those who left."""
        if isinstance(self._matching, str):
            return None
        table = self._matching.table
        down, across = ([*range(len(self.names)), *[-1] * bool(side[-1].any()), ABSENT] for side in (table, table.T))
        columns: dict[str, Iterable[object]] = {"From": map(self.source_name, down)}
        for target in across:
            columns[free_name(self.target_name(target), columns)] = table[down, target].tolist()
        return pl.DataFrame({title: list(values) for title, values in columns.items()})

    @property
    def n_joined(self) -> int | None:
        """How many ids are in the later table alone."""
        return None if isinstance(self._matching, str) else int(self._matching.table[ABSENT].sum())

    @property
    def n_left(self) -> int | None:
        """How many ids are in the earlier table alone."""
        return None if isinstance(self._matching, str) else int(self._matching.table[:, ABSENT].sum())

    @cached_property
    def movers(self) -> pl.DataFrame | None:
        """The ids that changed segment or left, from which segment to which. A leaver's `to_segment` is null."""
        if isinstance(matching := self._matching, str):
            return None
        sources, targets = matching.labels(0)
        moved, placement = sources != targets, matching.before.placement
        ours = {
            "from_segment": pl.Series(sources[moved]),
            "to_segment": pl.Series(targets[moved]).replace(ABSENT, None),
            **self._named(sources[moved], targets[moved]),
        }
        ids = placement.table.original[str(placement.preparation.id)].gather(matching.named[0][moved])
        return pl.DataFrame({free_name(ids.name, ours): ids} | ours)

    def source_name(self, label: int) -> str:
        """The name of a label that ids came from. `ABSENT` is "Joined"."""
        return (*self.names, "Joined", phrases.NOISE)[label]

    def target_name(self, label: int) -> str:
        """The name of a label that ids went to. `ABSENT` is "Left"."""
        return (*self.names, "Left", phrases.NOISE)[label]

    # The rows behind each part

    def select(
        self,
        side: str | None = None,
        segment: int | str | None = None,
        cells: Iterable[int] | None = None,
        source: int | str | None = None,
        target: int | str | None = None,
    ) -> Mask:
        """The rows of one of the two tables that meet all that is given.

        Parameters
        ----------
        side : {"before", "after"}, optional
            The table. By default it is the later one, or the earlier one for those who left.
        segment : int or str, optional
            A segment in that table, by number or name.
        cells : iterable of int, optional
            Cells of the map, such as `filled_cells`.
        source, target : int or str, optional
            The segment that a row came from, and the one that it went to. `source=ABSENT` gives those who joined,
            and `target=ABSENT` those who left.
        """
        number, partition = self._side(side, target)
        n_rows = len(partition.labels)
        chosen = np.ones(n_rows, dtype=bool) if cells is None else selection.in_cells(partition.placement, cells)
        if segment is not None:
            chosen &= partition.labels == self._label(segment)
        for end, wanted in enumerate((source, target)):
            if wanted is not None:
                if isinstance(self._matching, str):
                    raise InputError(self._matching)
                found = self._matching.labels(number)[end] == self._label(wanted)
                chosen &= selection.row_mask(self._matching.named[number][found], n_rows)
        return chosen

    def rows(
        self,
        side: str | None = None,
        segment: int | str | None = None,
        cells: Iterable[int] | None = None,
        source: int | str | None = None,
        target: int | str | None = None,
    ) -> pl.DataFrame:
        """The rows that `select` picks, with their own columns, and the names of their segments before and after."""
        number, partition = self._side(side, target)
        chosen, own = self.select(side, segment, cells, source, target), partition.placement.table.original
        ends = [partition.labels.copy(), partition.labels.copy()]
        ends[1 - number][:] = len(self.names)  # unknown, for rows without a match by id
        if not isinstance(self._matching, str):
            ends[1 - number][self._matching.named[number]] = self._matching.labels(number)[1 - number]
        names = self._named(ends[0][chosen], ends[1][chosen])
        return own.filter(chosen).with_columns(names[title].alias(free_name(title, own.columns)) for title in names)

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _named(self, sources: Ints, targets: Ints) -> dict[str, pl.Series]:
        """The label after the last segment's stands for one that is unknown."""
        return {
            title: pl.Series([*self.names, None, name(ABSENT), name(-1)], dtype=pl.String).gather(labels)
            for title, name, labels in (
                ("from_name", self.source_name, sources),
                ("to_name", self.target_name, targets),
            )
        }

    def _side(self, side: str | None, target: int | str | None) -> tuple[int, Partition]:
        if (side := side or ("before" if target == ABSENT else "after")) == "after":
            return 1, self.after
        if side != "before":
            raise InputError(f"The side is 'before' or 'after', not {side!r}.")
        if self.before is None:
            raise InputError("A model holds no rows. Give the earlier table too.")
        return 0, self.before

    def _label(self, segment: int | str) -> int:
        return int(segment) if segment in (-1, ABSENT) else (self.before or self.after).number(segment)

    @cached_property
    def _matching(self) -> Matching | str:
        if self.before is None:
            return "Who moved, and which columns, can be told only with the earlier table."
        return match_ids(self.before, self.after)

    @cached_property
    def _differences(self) -> list[Difference]:
        if self.before is None:
            return []
        old, new = sides = self.before.placement, self.after.placement
        samples = [even_rows(len(side.cells), COLUMN_ROWS, new.seed) for side in sides]

        def stacked(name: str) -> Column:
            parts = [side.table.frame[[name]][rows] for side, rows in zip(sides, samples, strict=True)]
            return old.column_in(pl.concat(parts, how="vertical_relaxed"), name)

        columns = (stacked(name) for name in old.column_names if name in new.column_names)
        is_later, weights = np.repeat([False, True], list(map(len, samples))), None
        if old.row_weights is not None and new.row_weights is not None:
            weights = np.concatenate([old.row_weights[samples[0]], new.row_weights[samples[1]]])
        return contrast(columns, is_later, weights=weights, seed=new.seed, min_rows=self.min_rows)

    @cached_property
    def _cell_scores(self) -> Floats:
        """The change, pooled over neighbouring cells, in standard errors."""
        placement = self.after.placement
        grid, n_old, n_new = placement.map.grid_, max(self.sizes_before.sum(), 1), max(placement.hits.sum(), 1)
        old = self.hits_before / (self.hits_before.sum() or 1)
        pooled = old + self.cell_change * n_new / (n_old + n_new)
        # The squares of a Gaussian's weights are a Gaussian that is narrower by the root of 2.
        variance = grid.spread(pooled, 0.5**0.5) * (1 / n_old + 1 / n_new)
        if (weights := placement.row_weights) is not None:
            variance *= len(weights) / effective_rows(weights)
        return grid.spread(self.cell_change, 1.0) / np.sqrt(np.maximum(variance, 1e-12))

    def _on_shares(self) -> str:
        old, new, noun = self.shares_before, self.after.shares, self.after.placement.noun
        if np.allclose(old, new):
            return f"Every segment has the same share of the {noun} as before."
        top = int(np.abs(new - old).argmax())
        return f"The largest change is in “{self.names[top]}”: from {old[top]:.1%} of the {noun} to {new[top]:.1%}."

    def _on_cells(self) -> str:
        filled, emptied = len(self.filled_cells), len(self.emptied_cells)
        if filled or emptied:
            return f"The map filled in {phrases.count(filled, 'cell')} and emptied in {emptied:,}."
        return "No part of the map filled or emptied by more than chance."

    def _on_columns(self) -> Iterator[str]:
        if changes := [f"{one.label} (from {one.reference_text} to {one.text})" for one in self.moved[:3]]:
            yield f"What changed most: {phrases.listing(changes)}."

    def _on_moves(self) -> str:
        if isinstance(self._matching, str):
            return self._matching
        table, joined, left = self._matching.table, self.n_joined or 0, self.n_left or 0
        both = int(table.sum()) - joined - left
        moved = both - int(table.trace())
        return f"Of {both:,} in both tables, {moved:,} changed segment; {joined:,} joined and {left:,} left."


def drift(before: Partition, after: Partition, alarms: Sequence[Note] = ()) -> Drift:
    """From one table to a later one. `alarms` are those that scoring raised on either."""
    old, new = before.placement, after.placement
    if not np.array_equal(old.map.prototypes_, new.map.prototypes_) or before.n_segments != after.n_segments:
        raise InputError("Drift needs two tables under one model. Use somlab.score(study.model, table) for the second.")
    return Drift(before, after, before.names, before.sizes, before.shares, old.weighted_hits, alarms)


def drift_since_training(after: Partition, hits: Floats, alarms: Sequence[Note] = ()) -> Drift:
    """From the model's training rows, of which it keeps the segments' sizes and the `hits`, to a scored table."""
    trained = after.learned.summary
    if not trained.sizes.any():
        raise InputError(f"The training rows were never split by {after.key!r}. Give the earlier table too.")
    return Drift(None, after, after.names, trained.sizes, trained.weights / hits.sum(), hits, alarms)
