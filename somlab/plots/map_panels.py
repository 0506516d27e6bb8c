"""The panels of one map: its layers, planes, partitions and glyphs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab import phrases
from somlab.arrays import Ints
from somlab.errors import InputError
from somlab.maps.shading import Plane
from somlab.plots import theme
from somlab.plots.builders import plane_panel
from somlab.plots.glyph_panels import glyph_panel
from somlab.plots.layers import Borders, Labels, Layer, Links, Outline, Segments, Shades
from somlab.plots.panel import Panel
from somlab.plots.row_labels import RowLabels
from somlab.plots.shown_map import ShownMap

if TYPE_CHECKING:
    from somlab.study import Drift

MOST_PLANES = 30
"""In one figure. More would not fit two screens."""

_LAYERS_OF_PROTOTYPES = ("u_matrix", "u_matrix_full", "similarity")
_MOST_FOLDS = 12  # more lines would hide the map
_MOST_LABELED_ROWS = 40  # more ids could not be read
_PATTERNS = {"connected": "Clear areas", "patchy": "Patchy", "scattered": "Scattered"}


class MapPanels(ShownMap):
    """Builds the panels that somlab's own figures are made of, for you to arrange with `draw_cells`.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
        Whose map it is.
    rows : array or frame, optional
        Rows to place on it. A bare map takes them on the scale that it was trained on.
    labels : str or array of shape (rows,), optional
        Each row's class or name, or the column that holds it.
    min_rows : int, default 1
        Cells with fewer rows show nothing of their own rows. Use 5 for a figure that will be shared.

    Examples
    --------
    >>> panels = MapPanels(study)
    >>> draw_cells(panels.grid, [panels.layer("hits"), panels.partition().adding(Outline([0, 1]))])
    """

    def layer(self, name: str = "u_matrix", borders: str | None = None) -> Panel:
        """One of `somlab.study.LAYERS`. All but the U-matrix have the `borders` of a partition, by default the lead."""
        plane = self.study.layer(name)
        if name not in _LAYERS_OF_PROTOTYPES:
            self.require_rows(f"The layer {name!r}")
        if name.startswith("u_matrix"):
            return plane_panel(plane, theme.U_MATRIX_SCALE).adding(*[self.hollow] * (name == "u_matrix"))
        panel = self.plane(plane, borders)
        if name != "folds":
            return panel
        folds = self.study.quality.folds[:_MOST_FOLDS, :2]
        if not len(folds):
            return panel.replace(caption=f"{panel.caption} The map has no folds.")
        remark = f"Lines join the cells that most such {self.noun} lie between."
        return panel.adding(Links(folds)).replace(caption=f"{panel.caption} {remark}")

    def plane(self, plane: Plane, borders: str | None = None) -> Panel:
        """A plane from `study.plane`, with the `borders` of a partition, by default the lead."""
        if plane.source == "rows" and plane.kind == "number":
            self.require_rows("A plane of each cell's own rows")
            plane = replace(plane, shades=np.where(self.thin, np.nan, plane.shades))
        panel = plane_panel(plane if self.has_rows else replace(plane, row_means=None))
        return self.hiding_thin_cells(panel.adding(self.hollow, *self.borders(borders)))

    def planes(
        self,
        columns: Sequence[str | int] | None = None,
        *,
        order: str = "separation",
        source: str = "auto",
        key: str | None = None,
    ) -> list[Panel]:
        """Planes to show many at a time, each with its reading. See `plots.planes` for the parameters."""
        if columns is None:
            columns = self.columns(order, source, key)
        planes = [self.number_plane(name, source) for name in ([columns] if isinstance(columns, str) else columns)]
        readings = self.study.plane_readings(key).iter_rows(named=True) if self.has_rows else ()
        captions = {reading["column"]: _in_words(reading) for reading in readings}
        return [self.plane(plane, key).replace(caption=captions.get(plane.column, "")) for plane in planes]

    def partition(self, key: str | None = None, slots: Sequence[int] | None = None) -> Panel:
        """A cut of the map fills whole cells, and a partition of the rows shares each cell out among its segments.

        None means the lead, or the `labels` of a map with no partition. `slots` in the palette replace its colours.
        """
        if key is None and not self.study.partitions:
            return self._classes() if self.own_cut is None or self.row_labels else self._own_cut(self.own_cut)
        partition = self.study.partition(key)
        colors = theme.segment_colors([*(partition.colors if slots is None else slots), -1])
        if (labels := partition.cell_labels) is not None:
            return self._cut(partition.title, labels, partition.names, colors)
        segments = phrases.count(partition.n_segments, "segment")
        self.require_rows(f"The partition {partition.key!r}")
        caption = f"The same {self.noun} in {segments}, found without the map. Mixed cells are split."
        split = Segments(self.areas(key), self.segment_weights(key), colors, partition.names)
        return self.hiding_thin_cells(
            Panel(partition.title, split, self.hollow, caption=caption, values=self.segment_texts(key))
        )

    def partitions(self, keys: Sequence[str] | None = None) -> list[Panel]:
        """Partitions with the lead marked. By default the map's cut and k-means, and the lead if it is a third one.

        A map with no partition shows its own cut, its hits and its rows' classes instead, as far as it has them.
        """
        study = self.study
        if keys is None and not study.partitions:
            panels = [] if self.own_cut is None else [self._own_cut(self.own_cut)]
            panels += [self.layer("hits")] if self.has_rows else []
            return [*panels, self._classes()] if self.row_labels and self.row_labels.are_classes else panels
        if keys is None:
            keys = sorted(self.drawable, key=lambda key: {"som": 0, "kmeans": 1}.get(key, 2))[:2]
            keys += [key for key in self.drawable if key == study.lead and key not in keys]
        panels = [self.partition(key) for key in keys]
        return [
            panel.replace(title=f"★ {panel.title}", caption=f"★ The lead, which is handed over. {panel.caption}")
            if key == study.lead and len(study.partitions) > 1
            else panel
            for key, panel in zip(keys, panels, strict=True)
        ]

    def glyphs(self, kind: str = "petals", columns: Sequence[str | int] | None = None, key: str | None = None) -> Panel:
        """One of `GLYPHS`, with the borders of the partition `key`. See `plots.glyphs` for the parameters."""
        return glyph_panel(self, kind, columns, key)

    def disagreement(self, first: str | None = "som", second: str | None = "kmeans", dark: bool = False) -> Panel:
        """The share of each cell's rows that two partitions put in segments that do not match."""
        self.require_rows("Disagreement")
        compared = self.study.compare(first, second)
        shares = np.where(self.thin, np.nan, compared.cell_disagreement)
        shades = Shades(shares, theme.doubt_scale(dark), [(0.0, "0% disputed"), (0.5, "50%"), (1.0, "100%")])
        counts = zip(compared.cell_disputes.tolist(), self.hits.tolist(), strict=True)
        values = [f"{disputed:,} of {hits:,} disputed" if hits else f"No {self.noun}" for disputed, hits in counts]
        return self.hiding_thin_cells(Panel("Disagreement", shades, self.hollow, values=values))

    def drift(self, change: Drift, dark: bool = False) -> Panel:
        """Where the map filled or emptied. Cells that changed by more than chance are outlined."""
        changed = np.concatenate([change.filled_cells, change.emptied_cells])
        borders = [Borders(layer.labels, theme.colors(dark).muted) for layer in self.borders(change.partition)]
        panel = plane_panel(change.plane, theme.diverging_scale(dark)).adding(*borders, Outline(changed))
        return panel.replace(
            caption=panel.caption + " Outlined cells changed by more than chance." * bool(len(changed))
        )

    def labels(self) -> list[Layer]:
        """The `labels`, or else those that a SOM_PAK map came with, or else the ids of a table of a few rows."""
        study, name = self.study, self.study.preparation.id
        if self.row_labels:
            return [self.row_labels.layer()]
        if study.model.cell_texts and any(study.model.cell_texts):
            return [Labels(["\n".join(text.split()) for text in study.model.cell_texts])]
        is_small = study.n_rows <= _MOST_LABELED_ROWS and self.min_rows == 1
        return [Labels(RowLabels(study, name).layer().texts)] if is_small and name in study.table.frame.columns else []

    def _cut(self, title: str, labels: Ints, names: Sequence[str], colors: Sequence[str] = ()) -> Panel:
        caption = f"The map cut into {phrases.count(len(names), 'segment')}."
        caption += " Hollow cells are empty." * (not self.hits.all())
        layers, words = (Segments(labels, None, colors, names), self.hollow, Borders(labels)), [*names, phrases.NOISE]
        return Panel(title, *layers, caption=caption, values=[words[label] for label in labels])

    def _own_cut(self, labels: Ints) -> Panel:
        return self._cut("Map segments", labels, [str(segment) for segment in range(labels.max() + 1)])

    def _classes(self) -> Panel:
        if not self.row_labels:
            raise InputError("This map has no partition. Give rows and their labels, or use somlab.analyze.")
        split = Segments(counts=self.row_labels.counts(), names=self.row_labels.levels)
        caption = "Cells with several labels are split."
        return Panel(self.row_labels.title, split, self.hollow, caption=caption, values=self.row_labels.values())


def _in_words(reading: dict[str, Any]) -> str:
    verdict = f"{_PATTERNS[reading['pattern']]} · {reading['explained']:.0%} explained"
    return verdict if reading["trained"] else f"{verdict}\nNot trained on"
