"""The leading principal components of some rows."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.threads import serial_blas

_MOST_DECOMPOSED = 100  # rows or features; a full decomposition grows with the cube, and past this iteration is quicker
_SPARE_DIRECTIONS = 10  # iterated beside those asked for, so that near-equal variances do not slow them
_ITERATIONS = 4
_NEARLY_LARGEST = 0.9  # loadings often tie, as for the two levels of a category, and noise must not decide the sign


class Components(NamedTuple):
    mean: Floats
    axes: Floats
    """(axes, features), each of length 1, or all zeros where the rows span fewer directions."""
    variances: Floats
    shares: Floats
    """Each axis's share of the total variance."""

    def project(self, points: Floats) -> Floats:
        """(points, axes): coordinates along the axes."""
        return (points - self.mean) @ self.axes.T


@serial_blas()
def principal_components(X: Floats, n_axes: int = 2, weights: Floats | None = None) -> Components:
    """The `n_axes` directions in which complete rows vary most. The feature that matters most grows along each.

    With over 100 rows and features they are found by block Krylov iteration, which is close wherever they stand out.
    """
    row_shares = np.full(len(X), 1 / len(X)) if weights is None else weights / (weights.sum() or 1)
    origin = X[row_shares.argmax()]  # a row, so that a constant feature has a variance of exactly 0
    centered = X - origin
    offset = row_shares @ centered
    centered -= offset
    centered *= np.sqrt(row_shares)[:, None]
    basis = _candidate_directions(centered, n_axes)
    within = centered if basis is None else centered @ basis
    values, vectors = np.linalg.eigh(within.T @ within)
    values, vectors = values[::-1][:n_axes], vectors[:, ::-1][:, :n_axes]
    n_found = np.count_nonzero(values > 1e-14 * values[0])
    axes, variances = np.zeros((n_axes, X.shape[1])), np.zeros(n_axes)
    axes[:n_found], variances[:n_found] = (vectors if basis is None else basis @ vectors).T[:n_found], values[:n_found]
    leaders = (abs(axes) >= _NEARLY_LARGEST * abs(axes).max(axis=1, keepdims=True)).argmax(axis=1)
    axes *= np.sign(axes[np.arange(n_axes), leaders])[:, None]
    return Components(origin + offset, axes, variances, variances / (np.vdot(centered, centered) or 1.0))


def _candidate_directions(centered: Floats, n_axes: int) -> Floats | None:
    """Orthonormal columns among whose blends the leading axes lie. None if all features are few enough to try."""
    (n_rows, n_features), width = centered.shape, n_axes + _SPARE_DIRECTIONS
    most = max(_MOST_DECOMPOSED, 2 * _ITERATIONS * width)
    if n_features <= most:
        return None
    if n_rows <= most:
        return np.linalg.qr(centered.T)[0]
    # Like any eigensolver's, this start is fixed: it is no sample of the rows.
    blocks = [np.random.default_rng(0).normal(size=(n_features, width))]
    for _ in range(_ITERATIONS):
        blocks.append(np.linalg.qr(((centered @ blocks[-1]).T @ centered).T)[0])
    return np.linalg.qr(np.hstack(blocks[1:]))[0]
