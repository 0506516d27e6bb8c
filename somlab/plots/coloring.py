"""From a study's planes and partitions to panels."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.plots import theme
from somlab.plots.panel import Panel

if TYPE_CHECKING:
    from somlab.maps.planes import Plane
    from somlab.study import Study

MOST_FOLDS = 12
MOST_LABELED_ROWS = 40
_TITLE_LETTERS = 22
_PATTERNS = {"connected": "Clear areas", "patchy": "Patchy", "scattered": "Scattered"}


def segment_areas(study: Study, key: str | None = None) -> Ints | None:
    """A segment for each cell, to draw borders by: the cut itself, or else the commonest in and round the cell."""
    if not study.partitions:
        return None
    partition = study.partition(key)
    if partition.cell_labels is not None:
        return partition.cell_labels
    return study.grid.spread(_counts_with_noise(study, key).astype(float), 0.8).argmax(axis=1)


def partition_panel(study: Study, key: str | None = None) -> Panel:
    """A cut of the map fills whole cells. A partition of rows shares each cell out among its rows' segments."""
    partition = study.partition(key)
    names, colors = [*partition.names, "Noise"], theme.segment_colors([*partition.colors, -1])
    panel = Panel(partition.title, colors=colors, names=partition.names, empty=study.hits == 0)
    segments = phrases.count(partition.n_segments, "segment")
    if partition.cell_labels is not None:
        labels = partition.cell_labels
        caption = (
            f"The map cut into {segments}. Hollow cells are empty."
            if not study.hits.all()
            else f"The map cut into {segments}."
        )
        return replace(
            panel, segments=labels, borders=labels, values=[names[label] for label in labels], caption=caption
        )
    counts = _counts_with_noise(study, key)
    tops = zip(counts.argmax(axis=1).tolist(), counts.max(axis=1).tolist(), study.hits.tolist(), strict=True)
    values = [
        "No rows" if not hits else names[top] if most == hits else f"{phrases.percent(most / hits)} {names[top]}"
        for top, most, hits in tops
    ]
    caption = f"The same rows in {segments}, found without the map. Cells of mixed rows are split."
    return replace(panel, counts=counts, values=values, caption=caption)


def plane_panel(study: Study, plane: Plane, borders: Ints | None = None) -> Panel:
    """Pointing at a cell shows the mean of its real rows, since prototypes shrink extremes."""
    panel = Panel(plane.title, empty=study.hits == 0, borders=borders, caption=plane.how_to_read)
    if plane.kind == "likeness":
        return replace(panel, fills=_likeness_colors(plane.shades))
    if plane.shares is not None:
        # Levels take the planes' colours, since the palette's stand for segments.
        colors = theme.sample(theme.PLANE_SCALE, np.linspace(0.05, 1, plane.shares.shape[1]))
        legend = list(zip(colors, plane.levels, strict=False))
        return replace(panel, counts=np.nan_to_num(plane.shares), colors=colors, legend=legend, values=plane.texts)
    panel = replace(panel, shades=plane.shades, ticks=plane.ticks)
    if len(plane.shades) != study.grid.n_cells:
        return replace(panel, empty=None)
    pairs = zip(plane.row_texts, plane.texts, strict=True)
    return replace(panel, values=[real if real != "–" else f"≈ {own}" if own != "–" else "" for real, own in pairs])


def layer_panel(study: Study, name: str, borders: Ints | None = None) -> Panel:
    panel = plane_panel(study, study.layer(name), borders)
    if name.startswith("u_matrix"):
        ends = [(0.0, "like its neighbours"), (1.0, "unlike them")] if len(panel.ticks) > 1 else panel.ticks
        caption = "Pale valleys are groups. Dark ridges part them."
        return replace(panel, scale=theme.U_MATRIX_SCALE, ticks=ends, caption=caption, borders=None)
    if name == "folds":
        caption = (
            "Lines join the cells that most such rows lie between."
            if len(study.quality.folds)
            else "The map has no folds."
        )
        return replace(panel, links=study.quality.folds[:MOST_FOLDS, :2], caption=f"{panel.caption} {caption}")
    return panel


def small_panels(study: Study, planes: list[Plane], key: str | None = None) -> list[Panel]:
    """Planes to show many at a time, each with its reading."""
    borders = segment_areas(study, key)
    readings = {row["column"]: row for row in study.plane_readings(key).iter_rows(named=True)}
    panels = []
    for plane in planes:
        reading = readings[plane.column]
        verdict = [_PATTERNS.get(reading["pattern"]), f"{reading['explained']:.0%} explained"]
        lines = [" · ".join(filter(None, verdict)), *([] if plane.trained else ["Not trained on"])]
        panels.append(small_panel(study, plane, borders, *lines))
    return panels


def telling_level(plane: Plane) -> str | None:
    """For a category's plane, the level whose share varies most across the map."""
    if plane.shares is None or not plane.levels or np.isnan(plane.shares).all():
        return None
    if len(plane.levels) == 2:  # which mirror each other
        return next((level for level in plane.levels if level.lower() in ("yes", "true", "1")), plane.levels[1])
    return plane.levels[int(np.nanvar(plane.shares, axis=0).argmax())]


def small_panel(study: Study, plane: Plane, borders: Ints | None, *caption: str) -> Panel:
    """A small panel has no room for a category's mix, so it shows the share of one level."""
    level = telling_level(plane)
    if level is None or plane.column is None:
        return replace(plane_panel(study, plane, borders), caption="\n".join(caption))
    panel = plane_panel(study, study.plane(plane.column, "rows" if plane.source == "rows" else "auto", level), borders)
    if len(panel.title) > _TITLE_LETTERS:
        return replace(panel, title=plane.title, caption="\n".join([f"Share of “{level[:40]}”", *caption]))
    return replace(panel, caption="\n".join(caption))


def cell_labels(study: Study) -> list[str] | None:
    """The labels that a SOM_PAK map came with, or the ids of a table small enough for them to be read."""
    if study.model.cell_texts and any(study.model.cell_texts):
        return ["\n".join(text.split()) for text in study.model.cell_texts]
    name = study.preparation.id
    if name not in study.table.frame.columns or len(study.cells) > MOST_LABELED_ROWS:
        return None
    ids = defaultdict(list)
    for cell, text in zip(study.cells.tolist(), study.table.frame[str(name)], strict=True):
        ids[cell].append("–" if text is None else str(text))
    return ["\n".join(ids[cell][:3] + ["…"] * (len(ids[cell]) > 3)) for cell in range(study.grid.n_cells)]


def _counts_with_noise(study: Study, key: str | None) -> Ints:
    counts = study.cell_counts(key)
    return np.column_stack([counts, study.hits - counts.sum(axis=1)])


def _likeness_colors(coordinates: Floats) -> list[str]:
    """Blue to yellow, dark to light, and last green to red, which is the hardest to see for the colour-blind."""
    directions = np.array([[0.42, 0.12, -0.62], [0.46, 0.46, 0.46], [0.42, -0.26, 0.1]])
    channels = np.clip(0.58 + (coordinates - 0.5) @ directions, 0, 1)
    return ["#{:02x}{:02x}{:02x}".format(*rgb) for rgb in np.rint(channels * 255).astype(int).tolist()]
