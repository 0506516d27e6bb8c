"""Maps to and from minisom, with the same geometry."""

import warnings
from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.errors import InputError
from somlab.som.grid import Grid
from somlab.som.metrics import METRICS


def read_minisom(minisom: Any) -> tuple[Floats, Grid, dict[str, Any]]:
    """The prototypes, grid and `SOM` parameters of a `MiniSom`, whose x counts our columns and y our rows."""
    weights = minisom.get_weights()
    grid = Grid((weights.shape[1], weights.shape[0]), minisom.topology)
    metric = _name(minisom._activation_distance).removesuffix("_distance")
    if metric not in METRICS or minisom._activation_distance != getattr(minisom, f"_{metric}_distance"):
        raise InputError("This MiniSom's distance is not Euclidean, Manhattan or cosine, so its winners would change.")
    neighborhood = _name(minisom.neighborhood)
    if neighborhood not in ("gaussian", "bubble"):
        message = f"somlab has no {neighborhood} neighbourhood. The weights and winners are kept, but training "
        warnings.warn(message + "this map again, or exporting it, uses the Gaussian one.", stacklevel=3)
        neighborhood = "gaussian"
    settings = {"sigma": minisom._sigma, "learning_rate": minisom._learning_rate, "neighborhood": neighborhood}
    prototypes = _mirrored(weights.swapaxes(0, 1), grid).reshape(grid.n_cells, -1)
    return prototypes, grid, {"training": "online", "decay": "asymptotic", "metric": metric, **settings}


def make_minisom(prototypes: Floats, grid: Grid, params: dict[str, Any]) -> Any:
    """A `MiniSom` with these prototypes, and the first sigma and learning rate of `params` where they name them."""
    from minisom import MiniSom

    if grid.toroidal:
        raise InputError("minisom cannot hold a toroidal map.")
    minisom = MiniSom(
        grid.shape[1],
        grid.shape[0],
        prototypes.shape[1],
        topology=grid.cell_shape,
        neighborhood_function=params["neighborhood"],
        activation_distance=params["metric"],
        **{name: np.ravel(params[name])[0] for name in ("sigma", "learning_rate") if params[name] is not None},
    )
    minisom.get_weights()[:] = _mirrored(prototypes.reshape(*grid.shape, -1), grid).swapaxes(0, 1)
    return minisom


def _name(function: Any) -> str:
    return getattr(function, "__name__", "custom").lstrip("_")


def _mirrored(sheet: Floats, grid: Grid) -> Floats:
    """On hexagonal maps of even height minisom shifts the other rows, which makes its map our mirror image."""
    return sheet[:, ::-1] if grid.hexagonal and grid.shape[0] % 2 == 0 else sheet
