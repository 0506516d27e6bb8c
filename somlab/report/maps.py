"""The report's maps, with nothing in them about cells of few rows."""

from dataclasses import replace

import numpy as np

from somlab.arrays import Mask
from somlab.plots import coloring, theme
from somlab.plots.cells import draw_cells
from somlab.plots.compare_maps import disagreement_panel
from somlab.plots.panel import Panel
from somlab.plots.study_maps import MOST_PLANES, per_row
from somlab.study import Study

WIDTH = 940


def top_maps(study: Study, keys: list[str], min_rows: int) -> theme.Figure:
    panels = [coloring.layer_panel(study, "u_matrix"), *(_partition(study, key, min_rows) for key in keys)]
    return draw_cells(study.grid, panels, columns=len(panels), width=WIDTH)


def planes(study: Study, key: str, min_rows: int) -> theme.Figure:
    borders, panels = coloring.segment_areas(study, key), []
    for plane in study.planes(key=key)[:MOST_PLANES]:
        level = coloring.telling_level(plane)
        safe = study.plane(plane.key, level=level, min_rows=min_rows)
        caption = [f"Share of “{level[:40]}”"] if level else []
        caption += [] if plane.trained else ["Not trained on"]
        panel = replace(coloring.plane_panel(study, safe, borders), title=plane.title, caption="\n".join(caption))
        panels.append(_hushed(panel, study, min_rows))
    return draw_cells(study.grid, panels, columns=per_row(len(panels), WIDTH), width=WIDTH)


def disagreement(study: Study, first: str, second: str, min_rows: int) -> theme.Figure:
    panel = disagreement_panel(study, first, second, dark=False)
    shades = np.where(_thin(study, min_rows), np.nan, panel.shades)  # type: ignore[arg-type]
    return draw_cells(study.grid, [_hushed(replace(panel, shades=shades, title=""), study, min_rows)], width=340)


def _partition(study: Study, key: str, min_rows: int) -> Panel:
    panel = coloring.partition_panel(study, key)
    if panel.counts is None:
        return panel
    # A thin cell shows the segment that prevails round it, not those of its own rows.
    areas = np.eye(panel.counts.shape[1])[coloring.segment_areas(study, key)]
    counts = np.where(_thin(study, min_rows)[:, None], areas, panel.counts)
    return _hushed(replace(panel, counts=counts), study, min_rows)


def _thin(study: Study, min_rows: int) -> Mask:
    return (study.hits > 0) & (study.hits < min_rows)


def _hushed(panel: Panel, study: Study, min_rows: int) -> Panel:
    words = zip(panel.values or [""] * len(study.hits), study.hits.tolist(), strict=True)
    values = [text if hits >= min_rows else f"Under {min_rows} rows" if hits else "No rows" for text, hits in words]
    return replace(panel, values=values, hover=None)
