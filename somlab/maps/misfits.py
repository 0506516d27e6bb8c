"""A table's outliers: the rows that fit no cell of the map, and why."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.core.columns import CategoryColumn
from somlab.core.placement import Placement
from somlab.kernels.gaps import fill_gaps
from somlab.maps import outliers
from somlab.model import MapSummary


class Outliers(NamedTuple):
    rows: Ints
    cells: Ints
    """The nearest settled cell of each."""
    distances: Floats
    features: Ints
    """The number of the feature that is most to blame."""
    blames: Floats
    """Its share of the squared distance."""


def training_limit(placement: Placement) -> float:
    """How far from the map a row may lie, judged by these rows."""
    placed = placement.placed
    # A row with gaps is measured on fewer features. As it stands, it would lower the limit for the complete ones.
    distances = _misfits(placement, placement.hits)[1][placed] / np.sqrt(placement.known[placed].clip(1e-9))
    return outliers.outlier_limit(distances, placement.map.prototypes_, placement.hits)


def find_outliers(placement: Placement, training: MapSummary) -> Outliers:
    def find() -> Outliers:
        cells, distances = _misfits(placement, training.hits)
        rows = np.flatnonzero((distances > training.outlier_limit) & placement.placed)
        prototypes = placement.map.prototypes_[cells[rows]]
        blamed = outliers.blame(_uncapped(placement, rows, prototypes), prototypes, placement.preparation.places)
        return Outliers(rows, cells[rows], distances[rows], *blamed)

    return placement.remember("outliers", find)


def reasons(placement: Placement, found: Outliers) -> list[str]:
    """For each outlier: its value in the feature most to blame, and what the most similar rows have."""
    words = np.empty(len(found.rows), dtype=object)
    for feature in np.unique(found.features):
        column, these = placement.column(placement.preparation.features[feature]), found.features == feature
        rows, usual = found.rows[these], placement.prototypes(column.name)[found.cells[these]]
        if isinstance(column, CategoryColumn):
            own = [column.levels[code] if code >= 0 else "unknown" for code in column.codes[rows]]
            expected = [f"mostly {column.levels[code]}" for code in usual.argmax(axis=1)]
        else:
            own = [column.format(value) if value == value else "empty" for value in column.values[rows].tolist()]
            expected = [f"about {column.format(value)}" for value in column.unscale(usual[:, 0]).tolist()]
        pairs = zip(own, expected, strict=True)
        words[these] = [
            f"{column.label} is {value}, where the most similar rows have {other}" for value, other in pairs
        ]
    return words.tolist()


def _misfits(placement: Placement, training_hits: Ints) -> tuple[Ints, Floats]:
    """Each row's nearest settled cell, and its Euclidean distance from it with absurd values in full."""

    def measure() -> tuple[Ints, Floats]:
        fitted = placement.map
        settled = outliers.settled_cells(training_hits, fitted.grid_)
        known = placement.distances if fitted.metric == "euclidean" else None
        cells, distances = outliers.misfits(placement.gapped, placement.cells, known, fitted.prototypes_, settled)
        if excesses := _excesses(placement):
            rows, distances = np.unique(np.concatenate([rows for rows, _ in excesses.values()])), distances.copy()
            prototypes = fitted.prototypes_[cells[rows]]
            distances[rows] = np.linalg.norm(_uncapped(placement, rows, prototypes) - prototypes, axis=1)
        return cells, distances

    return placement.remember("misfits", measure)


def _uncapped(placement: Placement, rows: Ints, prototypes: Floats) -> Floats:
    """These ascending rows, with absurd values as far out as they really are, and the prototypes' values for gaps."""
    part = placement.gapped[rows]
    for column, (absurd, excess) in _excesses(placement).items():
        _, here, there = np.intersect1d(rows, absurd, assume_unique=True, return_indices=True)
        part[here, column] += excess[there]
    return fill_gaps(part, prototypes)


def _excesses(placement: Placement) -> dict[int, tuple[Ints, Floats]]:
    """By column of the matrix: the rows whose absurd values were capped, and by how much."""

    def measure() -> dict[int, tuple[Ints, Floats]]:
        excesses = placement.preparation.excesses(placement.table.frame)
        return {column: (np.flatnonzero(excess), excess[excess != 0]) for column, excess in excesses.items()}

    return placement.remember("excesses", measure)
