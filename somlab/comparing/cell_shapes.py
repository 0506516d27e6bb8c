"""The same rows on a map of hexagons and on one of rectangles."""

from collections.abc import Mapping

import polars as pl
from sklearn.base import clone

from somlab.core.placement import Placement
from somlab.maps.blurring import blur_lone_rows
from somlab.maps.quality import assess

_MEASURES = ("quantization_error", "topographic_error", "kaski_lagus_error", "explained", "empty_share")


def placements_by_shape(placement: Placement, retrain: bool = False) -> dict[str, Placement]:
    """By cell shape, the rows on a map of this one's size and settings.

    The given map is one of the two. `retrain` is for one that was trained on other rows, and so would be no fair match.
    """
    own = None if retrain else placement.map.grid_.cell_shape
    return {shape: placement if shape == own else _trained(placement, shape) for shape in ("hexagonal", "rectangular")}


def error_table(placements: Mapping[str, Placement]) -> pl.DataFrame:
    """The errors of both maps. A hexagon has 6 neighbours and a rectangle 8, which favours its topographic error."""
    qualities = [assess(placement) for placement in placements.values()]
    errors = {name: [getattr(quality, name) for quality in qualities] for name in _MEASURES}
    return pl.DataFrame({"cell_shape": list(placements), **errors})


def _trained(placement: Placement, cell_shape: str) -> Placement:
    def train() -> Placement:
        som = placement.som
        (rows, columns), toroidal = som.grid_.shape, som.grid_.toroidal
        rows += rows % 2 if toroidal and cell_shape == "hexagonal" else 0
        init = som.init if isinstance(som.init, str) else "pca"
        twin = clone(som).set_params(shape=(rows, columns), cell_shape=cell_shape, toroidal=toroidal, init=init)
        return blur_lone_rows(placement.on(twin.fit(placement.rows_for(twin), sample_weight=placement.row_weights)))

    return placement.remember(("cell shape", cell_shape), train)
