"""A feature's say before anything is learned: fair whatever its kind, and shared among columns that say the same."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.table.encodings import CategoryEncoding, Encoding
from somlab.threads import serial_blas

MOST_RELATED_COLUMNS = 2_000
"""Past this width of the matrix, relations are not measured: their memory grows with its square."""

_TWO_LEVEL_SAY = 0.7  # cutting a yes/no column gains all its variance, and cutting a bell curve about two thirds
_WIDEST_STEP = 2.0  # in standard deviations of a number, or one rare answer would win a segment


def fair_weight(encoding: Encoding) -> float:
    """The weight that gives a category or a flag as much say as a z-scored number."""
    if isinstance(encoding, CategoryEncoding):
        say, step = 1.0 if encoding.width > 2 else _TWO_LEVEL_SAY, math.sqrt(2)
    elif encoding.scaling.method == "flag":
        say, step = _TWO_LEVEL_SAY, 1.0
    else:
        return 1.0
    return min(math.sqrt(say / max(encoding.variance, 1e-9)), _WIDEST_STEP / step)


class Relations(NamedTuple):
    """How far each pair of features hangs together, by the canonical correlations of their columns of the matrix."""

    squares: Floats
    """(features, features): the sum of the squared correlations."""
    ranks: Floats
    """How many directions each feature has: 1 for a number, and one less than its levels for a category."""
    pairs: Floats
    """(features, features): the rows in which both are known."""

    @classmethod
    @serial_blas()
    def of(cls, X: Floats, features: Sequence[slice]) -> "Relations":
        """From prepared rows with NaN for gaps."""
        known, starts, ranks = np.isfinite(X), [place.start for place in features], []
        Z = np.where(known, X - X[known.argmax(axis=0), np.arange(X.shape[1])], 0)
        Z /= np.maximum(np.abs(Z).max(axis=0), 1e-300)
        counts = np.maximum(known.sum(axis=0), 1)
        Z = (Z - Z.sum(axis=0) / counts) * known
        for place in features:
            variances, axes = np.linalg.eigh(Z[:, place].T @ Z[:, place] / counts[place.start])
            varies = variances > 1e-9
            Z[:, place] = Z[:, place] @ (axes * varies / np.sqrt(np.maximum(variances, 1e-9)))
            ranks.append(max(int(varies.sum()), 1))
        present = known[:, starts].astype(float)
        pairs = np.maximum(present.T @ present, 1)
        squares = np.add.reduceat(np.add.reduceat((Z.T @ Z) ** 2, starts, axis=0), starts, axis=1) / pairs**2
        return cls(squares, np.array(ranks, dtype=float), pairs)

    @property
    def associations(self) -> Floats:
        """|Correlation| of numbers, Cramér's V of categories, and the correlation ratio between the two kinds."""
        return np.sqrt(np.minimum(self.squares / np.minimum.outer(self.ranks, self.ranks), 1))

    @property
    def overlaps(self) -> Floats:
        """The share of their variance that two different features have in common, beyond chance."""
        directions = np.outer(self.ranks, self.ranks)
        overlaps = np.clip((self.squares - directions / self.pairs) / np.sqrt(directions), 0, 1)
        np.fill_diagonal(overlaps, 0)
        return overlaps

    @property
    def repeats(self) -> Floats:
        """How far each feature counts as a copy of each other one: half at a correlation of 0.9, and 2% at 0.5."""
        return self.overlaps**3
