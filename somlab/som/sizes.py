"""How a map's errors change with its size."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone

from somlab.cluster.validation import check_integer, check_seed, check_source
from somlab.errors import InputError
from somlab.progress import ProgressCallback, Reporter
from somlab.som import start
from somlab.som.estimator import SOM
from somlab.som.grid import Grid
from somlab.som.metrics import Metric

_SHARES_OF_THE_DEFAULT = (1 / 8, 1 / 4, 1 / 2, 1, 2)


def sweep_sizes(
    X: Any,
    sizes: Iterable[Any] | None = None,
    som: SOM | None = None,
    *,
    sample_weight: Any = None,
    callback: ProgressCallback | None = None,
) -> pl.DataFrame:
    """Train a map of each size on the same rows, and measure it on them.

    The quantization error always falls as cells are added. Choose the size past which it falls slowly,
    while each cell still has enough rows to describe: five to ten at the least.

    Parameters
    ----------
    X : array, frame, Dask array or StreamRows of shape (rows, features)
    sizes : iterable of int or (int, int), optional
        Shapes as (rows, columns), or rough numbers of cells, which get the default map's proportions.
        By default, from an eighth of the default map's cells to twice as many.
    som : SOM, optional
        A map whose other settings are used. It is not changed.
    sample_weight : array of shape (rows,), optional
    callback : callable, optional
        Gets a `Progress` after each size. Returning True ends the sweep with the sizes done so far.

    Returns
    -------
    polars.DataFrame
        A row for each distinct shape, smallest first: `rows`, `columns`, `n_cells`, `quantization_error`,
        `topographic_error`, `kaski_lagus_error`, `rows_per_cell` and `empty_share`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 4))
    >>> sweep_sizes(X, [(3, 4), (6, 8)])["n_cells"].to_list()
    [12, 48]
    """
    som = SOM() if som is None else clone(som)
    if not isinstance(som.init, str):
        raise InputError("Prototypes as init fit one size alone. Use init='pca' or 'random'.")
    rows = check_source(X, som, sample_weight)
    seen = Metric(som.metric).rows(rows)
    sheet = start.leading_sheet(start.starting_sample(seen, check_seed(som.random_state)), seen)
    shape_for = partial(start.shape_for, sheet=sheet, cell_shape=som.cell_shape, toroidal=som.toroidal)
    if sizes is None:
        sizes = [shape_for(share * start.default_cells(rows.n_rows)) for share in _SHARES_OF_THE_DEFAULT]
    given = {Grid(size).shape if np.ndim(size) else shape_for(check_integer("A size", size)) for size in sizes}
    shapes = sorted(given, key=lambda shape: (shape[0] * shape[1], shape))
    if not shapes:
        raise InputError("sizes is empty. Give at least one shape or number of cells.")
    report, records = Reporter("Trying map sizes", callback), []
    for shape in shapes:
        records.append(_measure(som.set_params(shape=shape).fit(rows), rows))
        if report(len(records), len(shapes)):
            break
    return pl.DataFrame(records)


def _measure(som: SOM, rows: Any) -> dict[str, float]:
    errors, grid = som.errors(rows), som.grid_
    return {
        "rows": grid.shape[0],
        "columns": grid.shape[1],
        "n_cells": grid.n_cells,
        "quantization_error": errors.quantization,
        "topographic_error": errors.topographic,
        "kaski_lagus_error": errors.kaski_lagus,
        "rows_per_cell": rows.n_rows / grid.n_cells,
        "empty_share": float(np.mean(som.hits(rows) == 0)),
    }
