"""What every panel of one map needs to know: which rows there are, and what may be shown of them."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

import somlab
from somlab import phrases, privacy
from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.maps.shading import Plane
from somlab.plots.layers import Borders, Hollow
from somlab.plots.panel import Panel
from somlab.plots.row_labels import RowLabels
from somlab.plots.sources import Map, as_study
from somlab.table.levels import YES


class ShownMap:
    """See `MapPanels` for the parameters."""

    def __init__(self, study: Map, rows: Any = None, labels: Any = None, *, min_rows: int = 1) -> None:
        self.study, self.min_rows = as_study(study, rows), min_rows
        self.grid, self.noun, self.hits = self.study.grid, self.study.noun, self.study.hits
        self.own_cut: Ints | None = getattr(study, "cell_labels_", None)  # that of a `SOMClustering`
        self.has_rows = rows is not None or isinstance(study, somlab.Study)
        if not self.has_rows:  # A model knows where its training rows lay. A bare map has no cell known to be empty.
            summary = getattr(study, "summary", None)
            self.hits = np.full(self.grid.n_cells, min_rows) if summary is None else summary.hits
        self.hollow, self.thin = Hollow(self.hits == 0), privacy.thin(self.hits, min_rows)
        if labels is not None:
            self.require_rows("Labels")
            if min_rows > 1:
                raise InputError("Labels show single rows, so they cannot be drawn with min_rows.")
        self.row_labels = None if labels is None else RowLabels(self.study, labels)

    def columns(self, order: str = "separation", source: str = "auto", key: str | None = None) -> list[str]:
        """The columns that have planes, in `order`."""
        order = "table" if order == "separation" and not self.has_rows else order
        return [plane.key for plane in self.study.planes(order, source, key)]

    def column(self, column: str | int) -> str:
        """A column's name, from its name or its place."""
        names = list(self.study.columns)
        if not isinstance(column, str) and not (isinstance(column, int | np.integer) and 0 <= column < len(names)):
            raise InputError(
                f"Give a column by its name, or by its number from 0 to {len(names) - 1}. Rows go in rows=."
            )
        return column if isinstance(column, str) else names[column]

    def borders(self, key: str | None = None) -> list[Borders]:
        """The lines between the segments of a partition, by default the lead. A map with none has no borders."""
        if key is None and self.own_cut is not None:
            return [Borders(self.own_cut)]
        if key is None and self.study.lead not in self.drawable:
            return self.borders(self.drawable[0]) if self.drawable else []
        return [Borders(self.areas(key))]

    def number_plane(self, column: str | int, source: str) -> Plane:
        """A small panel or a glyph has no room for a category's mix, so it shows the share of one level."""
        name = self.column(column)
        level = _telling_level(self.study.plane(name, source))
        return self.study.plane(name, source, level, 0 if self.min_rows == 1 else self.min_rows)

    @cached_property
    def drawable(self) -> list[str]:
        """Without rows, only a cut of the map can be drawn."""
        return [key for key, one in self.study.partitions.items() if self.has_rows or one.cell_labels is not None]

    def areas(self, key: str | None) -> Ints:
        """A segment for each cell, to draw by: the cut itself, or else the leading segments with their specks removed.

        Borders round every speck would hide a plane, and would give away the rows of thin cells.
        """
        partition = self.study.partition(key)
        if partition.cell_labels is not None:
            return partition.cell_labels
        leading = np.eye(partition.n_segments + 1)[partition.leading_segments + 1]  # noise comes first
        return self.grid.spread(leading * np.maximum(self.hits, 0.01)[:, None], 0.8).argmax(axis=1) - 1

    def segment_weights(self, key: str | None) -> Floats:
        """(cells, segments and noise)."""
        weights, hits = self.study.cell_weights(key), self.study.weighted_hits
        noise = hits - weights.sum(axis=1)
        weights = np.column_stack([weights, np.where(noise > 1e-9 * hits, noise, 0)])
        return np.where(self.thin[:, None], np.eye(weights.shape[1])[self.areas(key)], weights)

    def segment_texts(self, key: str | None) -> list[str]:
        """Each cell's largest segment, with its share if there are others."""
        names, weights = [*self.study.partition(key).names, phrases.NOISE], self.segment_weights(key)
        shares = weights.max(axis=1) / np.maximum(weights.sum(axis=1), 1e-300)
        texts = []
        for top, share in zip(weights.argmax(axis=1).tolist(), shares.tolist(), strict=True):
            lead = names[top] if share == 1 else f"{phrases.percent(share)} {names[top]}"
            texts.append(lead if share else f"No {self.noun}")
        return texts

    def require_rows(self, what: str) -> None:
        if not self.has_rows:
            raise InputError(f"{what} cannot be drawn from a map alone. Give its rows too: rows=X.")

    def hiding_thin_cells(self, panel: Panel) -> Panel:
        """Withhold the values of cells that have fewer than `min_rows` rows."""
        if panel.values is None or not self.thin.any():
            return panel
        return panel.replace(values=np.where(self.thin, f"Under {self.min_rows} {self.noun}", panel.values).tolist())


def _telling_level(plane: Plane) -> str | None:
    """For a category's plane, the level whose share varies most across the map."""
    if plane.shares is None or not plane.levels or np.isnan(plane.shares).all():
        return None
    if len(plane.levels) == 2:  # which mirror each other
        return next((level for level in plane.levels if level.lower() in YES), plane.levels[1])
    return plane.levels[int(np.nanvar(plane.shares, axis=0).argmax())]
