"""Everything that a map can be coloured by."""

from dataclasses import replace

import numpy as np
import polars as pl

from somlab import phrases, privacy
from somlab.arrays import Floats, Ints, Mask
from somlab.core.columns import CategoryColumn, Column, NumberColumn, ratio, variance_explained
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.kernels.block import weigh_labels
from somlab.maps import patterns
from somlab.maps.quality import folded_rows
from somlab.maps.shading import Plane, shaded_plane, stepped_plane
from somlab.threads import map_ordered

SOURCES = ("auto", "prototypes", "rows")
_LAYERS = {
    "u_matrix": ("U-matrix", "Distance to the neighbours. Pale valleys are groups, and dark ridges part them."),
    "u_matrix_full": ("Full U-matrix", "Distance to the neighbours, with a place between each two cells for theirs."),
    "hits": ("Hits", "How many {rows} each cell holds."),
    "density": ("Density", "The share of {rows} that lie close to each prototype. Groups show as peaks."),
    "error": ("Quantization error", "The mean distance of a cell's {rows} from its prototype. High is a poor fit."),
    "folds": ("Folds", "The share of a cell's {rows} whose second-best cell lies in another part of the map."),
    "similarity": ("Similarity", "Similar prototypes have similar colours. One colour in two places shows a fold."),
}
LAYERS = {name: (title, words.format(rows="rows")) for name, (title, words) in _LAYERS.items()}
"""Each layer's title, and how to read it."""


def column_plane(placement: Placement, name: str, source: str, level: str | None, min_rows: int) -> Plane:
    if source not in SOURCES:
        raise InputError(f"There is no source {source!r}. The sources are {phrases.listing(SOURCES)}.")
    column = placement.column(name)
    if source != "rows":
        source = "prototypes" if column.trained else "smoothed"
    if level is not None and level not in getattr(column, "levels", ()):
        raise InputError(f"{name!r} has no level {level!r}.")
    if isinstance(column, CategoryColumn):
        return _category_plane(placement, column, source, level, min_rows)
    return _number_plane(placement, column, source, min_rows)


def layer(placement: Placement, name: str) -> Plane:
    if name not in LAYERS:
        raise InputError(f"There is no layer {name!r}. The layers are {phrases.listing(LAYERS, 20)}.")
    som, hits = placement.map, placement.hits
    title, how_to_read = LAYERS[name][0], _LAYERS[name][1].format(rows=placement.noun)

    if name == "similarity":
        coordinates = patterns.similarity_coordinates(som.prototypes_)
        return Plane(name, title, how_to_read, "likeness", np.full(len(hits), np.nan), coordinates)
    if name == "hits":
        counts = np.where(hits > 0, hits, np.nan)
        plane = shaded_plane(name, title, counts, np.sqrt, np.square, lambda n: f"{n:,.0f}")
    elif name == "density":
        plane = shaded_plane(name, title, patterns.density(placement), format=phrases.percent)
    elif name == "error":
        plane = shaded_plane(name, title, placement.cell_means(placement.distances), trim=0.01)
    elif name == "folds":
        plane = shaded_plane(
            name, title, placement.cell_means(1.0 * folded_rows(placement)), format=phrases.percent, span=(0, 1)
        )
    else:
        plane = shaded_plane(name, title, som.u_matrix(full=name == "u_matrix_full").ravel(), trim=0.005)
    return replace(plane, how_to_read=how_to_read, source="prototypes" if name.startswith("u_matrix") else "rows")


def readings(placement: Placement, separation: dict[str, float]) -> pl.DataFrame:
    """See `Study.plane_readings`."""

    def on_the_map(column: Column) -> tuple[float, str, float, float]:
        likeness, by_chance = patterns.morans_i(column, placement)
        explained = variance_explained(column, placement.cells, len(placement.hits), placement.row_weights)
        return explained, patterns.pattern(likeness, by_chance), likeness, by_chance

    columns = list(placement.columns.values())
    measures = placement.remember("readings", lambda: map_ordered(on_the_map, columns))
    rows = [
        (column.name, column.trained, separation[column.name], *measured)
        for column, measured in zip(columns, measures, strict=True)
    ]
    names = ["column", "trained", "separation", "explained", "pattern", "morans_i", "by_chance"]
    return pl.DataFrame(rows, schema=names, orient="row")


def ordered(planes: list[Plane], separation: dict[str, float], order: str) -> list[Plane]:
    if order == "separation":
        return sorted(planes, key=lambda plane: (not plane.trained, -separation[plane.key]))
    if order == "likeness":
        pictures = [plane.shades if plane.shares is None else plane.shares[:, 0] for plane in planes]
        return [planes[index] for index in patterns.order_by_likeness(np.array(pictures))]
    if order != "table":
        raise InputError(f"There is no order {order!r}. The orders are separation, likeness and table.")
    return planes


def _number_plane(placement: Placement, column: NumberColumn, source: str, min_rows: int) -> Plane:
    cells, n_cells = placement.cells, len(placement.hits)
    weights, sums = column.sums(cells, n_cells, weights=placement.row_weights)
    counts = weights if placement.row_weights is None else column.sums(cells, n_cells)[0]
    shown, hidden = counts >= min_rows, _too_few_nearby(placement, counts, min_rows)
    if min_rows > 1 and not column.binary:
        is_amount = privacy.amounts(column.values, privacy.standard_values(column.values)) & placement.placed
        amounts = placement.hits - weigh_labels(cells[~is_amount], None, n_cells)
        exposed = privacy.rare_rows(column.values, is_amount & privacy.thin(amounts, min_rows)[cells])
        shown[cells[exposed]] = False
        hidden |= len(exposed) > 0 and amounts.sum() < min_rows
        lone = exposed[_too_few_nearby(placement, amounts, min_rows)[cells[exposed]]]
        column = _pooling(column, lone, lone if len(lone) >= min_rows else is_amount)
    values = row_means = ratio(sums, np.where(shown, weights, 0))
    if source == "prototypes":
        values = column.unscale(placement.prototypes(column.name)[:, 0])
    elif source == "smoothed":
        scaled_means = ratio(column.scaled_sums(cells, n_cells, placement.row_weights)[1][:, 0], weights)
        values = column.unscale(_smoothed(placement, scaled_means, weights, counts))
    values = np.where(hidden, np.nan, values)
    names, trim = (column.name, column.label), 0.01 * (source == "rows")
    if column.kind == "ordered":
        plane, what = stepped_plane(*names, values, column.scale, column.format), "answer"
    elif column.binary:
        plane, what = shaded_plane(*names, np.clip(values, 0, 1), format=phrases.percent, trim=trim), "share of 1s"
    else:
        plane, what = shaded_plane(*names, values, column.scale, column.unscale, column.format, trim), "value"
    how_to_read = _how_to_read(what, source, placement.noun)
    return replace(
        plane, how_to_read=how_to_read, source=source, column=column.name, trained=column.trained, row_means=row_means
    )


def _category_plane(
    placement: Placement, column: CategoryColumn, source: str, level: str | None, min_rows: int
) -> Plane:
    cells, n_cells = placement.cells, len(placement.hits)
    sums = column.counts(cells, n_cells, placement.row_weights)
    weights = sums.sum(axis=1)
    counts = weights if placement.row_weights is None else column.counts(cells, n_cells).sum(axis=1)
    shares = row_shares = ratio(sums, np.where(counts >= min_rows, weights, 0)[:, None])
    if source == "prototypes":
        shares = np.clip(placement.prototypes(column.name), 0, 1)
    elif source == "smoothed" and column.levels:
        shares = _smoothed(placement, ratio(sums, weights[:, None]), weights, counts)
    shares = np.where(_too_few_nearby(placement, counts, min_rows)[:, None], np.nan, shares)
    if level is not None:
        index = column.levels.index(level)
        plane = shaded_plane(
            f"{column.name}: {level}", f"{column.label}: {level}", shares[:, index], format=phrases.percent
        )
        plane = replace(plane, level=level, row_means=row_shares[:, index])
    else:
        shares = shares if column.levels else np.full((n_cells, 1), np.nan)
        top = np.where(np.isnan(shares).any(axis=1), np.nan, np.nan_to_num(shares).argmax(axis=1))
        plane = Plane(column.name, column.label, "", "category", top, shares.max(axis=1), shares=shares)
    how_to_read = _how_to_read("mix of levels" if level is None else "share", source, placement.noun)
    return replace(
        plane, how_to_read=how_to_read, source=source, column=column.name, trained=column.trained, levels=column.levels
    )


def _smoothed(placement: Placement, means: Floats, weights: Floats, counts: Floats | Ints) -> Floats:
    """Smoothed by one cell, but not out into parts of the map that have no values at all."""
    grid = placement.map.grid_
    smooth = grid.smooth(means, 1.0, weights)
    smooth[grid.spread(counts.astype(float), 1.0) < 0.1] = np.nan
    return smooth


def _too_few_nearby(placement: Placement, counts: Floats | Ints, min_rows: int) -> Mask:
    """Where a prototype or a smoothed mean stands for so few rows that it is nearly one row's value."""
    return placement.map.grid_.spread(counts.astype(float), 1.0) < min_rows - 1


def _pooling(column: NumberColumn, lone: Ints, pool: Ints | Mask) -> NumberColumn:
    """An amount with few others nearby would be a hill of its own height. So the `lone` rows get the `pool`'s mean."""
    if not len(lone):
        return column
    values = column.values.copy()
    values[lone] = column.unscale(column.scaled[pool].mean(keepdims=True))
    return replace(column, values=values)


def _how_to_read(what: str, source: str, noun: str) -> str:
    """It names the statistic that the colours show."""
    of_rows = {"value": "mean", "answer": "mean answer"}.get(what, what)
    nearby = {"value": "typical value", "answer": "mean answer"}.get(what, what)  # a mean on the prepared scale
    return {
        "prototypes": f"The {what} in each cell's prototype.",
        "rows": f"The {of_rows} of each cell's own {noun}.",
        "smoothed": f"Not trained on: the {nearby} among the {noun} in and round each cell.",
    }[source]
