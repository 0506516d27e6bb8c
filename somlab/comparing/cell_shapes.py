"""The same rows on a map of hexagons and on one of rectangles."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl
from sklearn.base import clone

from somlab.core.placement import Placement

if TYPE_CHECKING:
    from somlab.study.study import Study

_MEASURES = ("quantization_error", "topographic_error", "kaski_lagus_error", "explained", "empty_share")


def both_shapes(study: Study) -> dict[str, Study]:
    """By cell shape, a study without partitions whose map has this one's size and settings.

    The study's own map is one of the two, unless it was trained on another table.
    """
    shapes = ("hexagonal", "rectangular")
    return {shape: replace(study, placement=_placement(study, shape), partitions={}) for shape in shapes}


def cell_shape_table(study: Study) -> pl.DataFrame:
    """The errors of both maps. A hexagon has 6 neighbours and a rectangle 8, which favours its topographic error."""
    qualities = {shape: twin.quality for shape, twin in both_shapes(study).items()}
    errors = {name: [getattr(quality, name) for quality in qualities.values()] for name in _MEASURES}
    return pl.DataFrame({"cell_shape": list(qualities), **errors})


def _placement(study: Study, cell_shape: str) -> Placement:
    if cell_shape == study.grid.cell_shape and not study.scored:
        return study.placement

    def train() -> Placement:
        (rows, columns), toroidal = study.grid.shape, study.grid.toroidal
        rows += rows % 2 if toroidal and cell_shape == "hexagonal" else 0
        init = study.som.init if isinstance(study.som.init, str) else "pca"
        som = clone(study.som).set_params(shape=(rows, columns), cell_shape=cell_shape, toroidal=toroidal, init=init)
        return Placement.of(study.table, study.preparation, som.fit(study.matrix), study.matrix)

    return study.placement.remember(("cell shape", cell_shape), train)
