"""The panels of a study's map: its layers, planes and partitions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from somlab import phrases, privacy
from somlab.arrays import Ints
from somlab.plots import theme
from somlab.plots.builders import U_MATRIX_CAPTION, plane_panel
from somlab.plots.layers import Borders, Hollow, Labels, Layer, Links, Outline, Segments, Shades
from somlab.plots.panel import Panel

if TYPE_CHECKING:
    from somlab.maps.shading import Plane
    from somlab.study import Drift, Study

MOST_PLANES = 30
_MOST_FOLDS = 12  # more lines would hide the map
_MOST_LABELED_ROWS = 40  # more ids could not be read
_PATTERNS = {"connected": "Clear areas", "patchy": "Patchy", "scattered": "Scattered"}


class MapPanels:
    """Builds the panels that somlab's own figures are made of, for you to arrange with `draw_cells`.

    Parameters
    ----------
    study : Study
        Whose map it is.
    min_rows : int, default 1
        Cells with fewer rows show nothing of their own rows. Use 5 for a figure that will be shared.

    Examples
    --------
    >>> panels = MapPanels(study)
    >>> draw_cells(study.grid, [panels.layer("hits"), panels.partition().adding(Outline([0, 1]))])
    """

    def __init__(self, study: Study, *, min_rows: int = 1) -> None:
        self.study, self.grid, self.min_rows = study, study.grid, min_rows
        self.hits = study.hits
        self.hollow, self._thin = Hollow(self.hits == 0), privacy.thin(self.hits, min_rows)

    def layer(self, name: str = "u_matrix", borders: str | None = None) -> Panel:
        """One of `somlab.study.LAYERS`. All but the U-matrix have the `borders` of a partition, by default the lead."""
        plane = self.study.layer(name)
        if name.startswith("u_matrix"):
            panel = plane_panel(plane, theme.U_MATRIX_SCALE).replace(caption=U_MATRIX_CAPTION)
            return panel if name == "u_matrix_full" else panel.adding(self.hollow)
        panel = self.plane(plane, borders)
        if name != "folds":
            return panel
        folds = self.study.quality.folds[:_MOST_FOLDS, :2]
        remark = "Lines join the cells that most such rows lie between." if len(folds) else "The map has no folds."
        return panel.adding(Links(folds)).replace(caption=f"{panel.caption} {remark}")

    def plane(self, plane: Plane, borders: str | None = None) -> Panel:
        """A plane from `study.plane`, with the `borders` of a partition, by default the lead."""
        return self._hiding_thin_cells(plane_panel(plane).adding(self.hollow, *self.borders(borders)))

    def planes(
        self,
        columns: Sequence[str] | None = None,
        *,
        order: str = "separation",
        source: str = "auto",
        key: str | None = None,
    ) -> list[Panel]:
        """Planes to show many at a time, each with its reading. See `plots.planes` for the parameters.

        A small panel has no room for a category's mix, so it shows the share of one level.
        """
        study, panels = self.study, []
        readings = {row["column"]: row for row in study.plane_readings(key).iter_rows(named=True)}
        for column in self.columns(order, source, key) if columns is None else columns:
            level = _telling_level(study.plane(column, source))
            plane = study.plane(column, source, level, 0 if self.min_rows == 1 else self.min_rows)
            verdict = [_PATTERNS[readings[column]["pattern"]], f"{readings[column]['explained']:.0%} explained"]
            caption = [" · ".join(verdict), *["Not trained on"] * (not plane.trained)]
            panels.append(self.plane(plane, key).replace(caption="\n".join(caption)))
        return panels

    def columns(self, order: str = "separation", source: str = "auto", key: str | None = None) -> list[str]:
        """The columns that have planes, in `order`."""
        return [plane.key for plane in self.study.planes(order, source, key)]

    def partition(self, key: str | None = None, slots: Sequence[int] | None = None) -> Panel:
        """A cut of the map fills whole cells, and a partition of the rows shares each cell out among its segments.

        `slots` in the palette replace the partition's own colours.
        """
        partition = self.study.partition(key)
        names = [*partition.names, phrases.NOISE]
        colors = theme.segment_colors([*(partition.colors if slots is None else slots), -1])
        segments = phrases.count(partition.n_segments, "segment")
        if (labels := partition.cell_labels) is not None:
            caption = f"The map cut into {segments}." + " Hollow cells are empty." * (not self.hits.all())
            layers = Segments(labels, None, colors, partition.names), self.hollow, Borders(labels)
            return Panel(partition.title, *layers, caption=caption, values=[names[label] for label in labels])
        counts = self._counts_with_noise(key)
        # A thin cell shows the segment that prevails round it, not those of its own rows.
        counts = np.where(self._thin[:, None], np.eye(counts.shape[1], dtype=int)[self._areas(key)], counts)
        tops = zip(counts.argmax(axis=1).tolist(), counts.max(axis=1).tolist(), self.hits.tolist(), strict=True)
        values = [
            "No rows" if not hits else names[top] if most == hits else f"{phrases.percent(most / hits)} {names[top]}"
            for top, most, hits in tops
        ]
        caption = f"The same rows in {segments}, found without the map. Cells of mixed rows are split."
        layers = Segments(None, counts, colors, partition.names), self.hollow
        return self._hiding_thin_cells(Panel(partition.title, *layers, caption=caption, values=values))

    def disagreement(self, first: str = "som", second: str = "kmeans", dark: bool = False) -> Panel:
        """The share of each cell's rows that two partitions put in segments that do not match."""
        compared = self.study.compare(first, second)
        shares = np.where(self._thin, np.nan, compared.cell_disagreement)
        shades = Shades(shares, theme.doubt_scale(dark), [(0.0, "0% disputed"), (0.5, "50%"), (1.0, "100%")])
        counts = zip(compared.cell_disputes.tolist(), self.hits.tolist(), strict=True)
        values = [f"{disputed:,} of {hits:,} disputed" if hits else "No rows" for disputed, hits in counts]
        return self._hiding_thin_cells(Panel("Disagreement", shades, self.hollow, values=values))

    def drift(self, change: Drift) -> Panel:
        """Where the map filled or emptied. Cells that changed by more than chance are outlined."""
        changed = Outline(np.concatenate([change.filled_cells, change.emptied_cells]))
        return plane_panel(change.plane, theme.DIVERGING_SCALE).adding(changed)

    def labels(self) -> list[Layer]:
        """The labels that a SOM_PAK map came with, or the ids of a table small enough for them to be read."""
        study = self.study
        if study.model.cell_texts and any(study.model.cell_texts):
            return [Labels(["\n".join(text.split()) for text in study.model.cell_texts])]
        name = study.preparation.id
        if name not in study.table.frame.columns or study.n_rows > _MOST_LABELED_ROWS or self.min_rows > 1:
            return []
        ids = defaultdict(list)
        for cell, text in zip(study.cells.tolist(), study.table.frame[str(name)], strict=True):
            ids[cell].append(phrases.NO_VALUE if text is None else str(text))
        return [Labels(["\n".join(ids[cell][:3] + ["…"] * (len(ids[cell]) > 3)) for cell in range(len(self.hits))])]

    def borders(self, key: str | None = None) -> list[Layer]:
        """The lines between the segments of a partition, if there is one."""
        return [Borders(self._areas(key))] if self.study.partitions else []

    def _areas(self, key: str | None) -> Ints:
        partition = self.study.partition(key)
        if partition.cell_labels is not None:
            return partition.cell_labels
        return self.grid.spread(self._counts_with_noise(key).astype(float), 0.8).argmax(axis=1)

    def _counts_with_noise(self, key: str | None) -> Ints:
        counts = self.study.cell_counts(key)
        return np.column_stack([counts, self.hits - counts.sum(axis=1)])

    def _hiding_thin_cells(self, panel: Panel) -> Panel:
        if panel.values is None or not self._thin.any():
            return panel
        return panel.replace(values=np.where(self._thin, f"Under {self.min_rows} rows", panel.values).tolist())


def _telling_level(plane: Plane) -> str | None:
    """For a category's plane, the level whose share varies most across the map."""
    if plane.shares is None or not plane.levels or np.isnan(plane.shares).all():
        return None
    if len(plane.levels) == 2:  # which mirror each other
        return next((level for level in plane.levels if level.lower() in ("yes", "true", "1")), plane.levels[1])
    return plane.levels[int(np.nanvar(plane.shares, axis=0).argmax())]
