"""A saved model's map, without a table."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import somlab
from somlab.plots import coloring
from somlab.plots.cells import draw_cells
from somlab.plots.study_maps import MOST_PLANES, per_row
from somlab.plots.theme import Figure

if TYPE_CHECKING:
    from somlab.model import Model


def model_overview(model: Model, *, width: int = 960, dark: bool = False) -> Figure:
    """All that a model can show by itself: its U-matrix, its cuts of the map, and its prototypes' planes."""
    # Planes come from a study, so the prototypes stand in for rows. Nothing that depends on rows is drawn.
    study = somlab.score(model, model.prototypes())
    cuts = [key for key, one in model.segmentations.items() if one.cell_labels is not None][:2]
    borders = coloring.segment_areas(study, cuts[0]) if cuts else None
    top = [replace(coloring.layer_panel(study, "u_matrix"), labels=model.cell_texts and coloring.cell_labels(study))]
    top += [replace(coloring.partition_panel(study, key), caption="") for key in cuts]
    planes = [study.plane(name) for name in study.preparation.features[:MOST_PLANES]]
    below = [coloring.small_panel(study, plane, borders) for plane in planes]
    empty = None if model.summary is None else model.summary.hits == 0
    panels = [replace(panel, empty=empty) for panel in top + below]
    return draw_cells(study.grid, panels, columns=[len(top), per_row(len(below), width)], width=width, dark=dark)
