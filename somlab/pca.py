"""The leading principal components of some rows."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, cache_slices
from somlab.threads import map_ordered, serial_blas

_MOST_DECOMPOSED = 100  # rows or features; a full decomposition grows with the cube, and past this iteration is quicker
_SPARE_DIRECTIONS = 10  # iterated beside those asked for, so that near-equal variances do not slow them
_NEARLY_LARGEST = 0.9  # loadings often tie, as for the two levels of a category, and noise must not decide the sign
_VALUES_AT_ONCE = 1 << 17  # so that a block is still in the cache for its second product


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
def principal_components(X: Floats, n_axes: int = 2, weights: Floats | None = None, iterations: int = 4) -> Components:
    """The `n_axes` directions in which complete rows vary most. The feature that matters most grows along each.

    With over 100 rows and features they come from `iterations` of block Krylov, which is close where they stand out.
    """
    mean, blocks = _centered_blocks(X, np.ones(len(X)) if weights is None else weights)
    basis = _candidate_directions(blocks, n_axes + _SPARE_DIRECTIONS, iterations)
    within = np.vstack(blocks if basis is None else map_ordered(lambda block: block @ basis, blocks))
    values, vectors = np.linalg.eigh(within.T @ within)
    values, vectors = values[::-1][:n_axes], vectors[:, ::-1][:, :n_axes]
    n_found = np.count_nonzero(values > 1e-14 * values[0])  # less is rounding
    axes, variances = np.zeros((n_axes, X.shape[1])), np.zeros(n_axes)
    axes[:n_found], variances[:n_found] = (vectors if basis is None else basis @ vectors).T[:n_found], values[:n_found]
    leaders = (abs(axes) >= _NEARLY_LARGEST * abs(axes).max(axis=1, keepdims=True)).argmax(axis=1)
    axes *= np.sign(axes[np.arange(n_axes), leaders])[:, None]
    return Components(mean, axes, variances, variances / (sum(np.vdot(block, block) for block in blocks) or 1.0))


def _centered_blocks(X: Floats, weights: Floats) -> tuple[Floats, list[Floats]]:
    """The mean, and the centred rows times the roots of their shares of the weight."""
    shares, slices = weights / (weights.sum() or 1), cache_slices(len(X), X.shape[1], _VALUES_AT_ONCE)
    origin, centered = X[shares.argmax()], np.empty(X.shape)  # from a row, a constant feature is exactly 0
    offset = sum(map_ordered(lambda rows: shares[rows] @ np.subtract(X[rows], origin, out=centered[rows]), slices))

    def finish(rows: slice) -> Floats:
        block = centered[rows]
        block -= offset
        block *= np.sqrt(shares[rows])[:, None]
        return block

    return origin + offset, map_ordered(finish, slices)


def _candidate_directions(blocks: list[Floats], width: int, iterations: int) -> Floats | None:
    """Orthonormal columns among whose blends the leading axes lie. None if all features are few enough to try."""
    n_features, most = blocks[0].shape[1], max(_MOST_DECOMPOSED, 2 * iterations * width)
    if n_features <= most:
        return None
    if sum(map(len, blocks)) <= most:
        return np.linalg.qr(np.vstack(blocks).T)[0]
    # Like any eigensolver's, this start is fixed: it is no sample of the rows.
    found = [np.random.default_rng(0).normal(size=(n_features, width))]
    for _ in range(iterations):
        images = map_ordered(lambda block: (block @ found[-1]).T @ block, blocks)
        found.append(np.linalg.qr(np.sum(images, axis=0).T)[0])
    return found[-1] if iterations == 1 else np.linalg.qr(np.hstack(found[1:]))[0]
