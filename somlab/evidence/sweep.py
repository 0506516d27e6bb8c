"""k-means for a whole range of k, at about the cost of one thorough fit."""

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.kmeans import KMeans
from somlab.cluster.validation import distinct_rows

LEAST_COMPLETE = 0.25  # of the rows, or those without gaps may be unlike the rest
MAX_ITER = 15  # each k goes on from the last, and only a shapeless cloud keeps drifting for longer


def sweep(X: Floats, weights: Floats, max_k: int, seed: int) -> dict[int, KMeans]:
    """Partitions for k = 1 to `max_k`, or to the number of distinct rows.

    It starts with too many centres, so that no group is missed. Each smaller k merges the two centres that cost least
    to merge, and settles again.
    """
    top = count_distinct(X, max_k + max_k // 2)
    model = KMeans(top, n_init=1, max_iter=MAX_ITER, effort=0, missing="skip", random_state=seed)
    model.fit(X, sample_weight=weights)
    models = {}
    while True:
        k = len(model.cluster_centers_)
        models[k] = model
        if k == 1:
            return {k: models[k] for k in sorted(models) if k <= max_k}
        centers, sizes = model.cluster_centers_, np.bincount(model.labels_, weights, k).astype(float)
        while len(centers) > min(k - 1, max_k):
            centers, sizes = _merge_cheapest(centers, sizes)
        model = KMeans(len(centers), init=centers, max_iter=MAX_ITER, missing="skip").fit(X, sample_weight=weights)


def count_distinct(X: Floats, most: int) -> int:
    """How many clusters the rows can fill, up to `most`. A row with gaps may be a complete one in disguise."""
    complete = ~np.isnan(X).any(axis=1)
    return len(distinct_rows(X[complete] if LEAST_COMPLETE <= complete.mean() < 1 else X, most))


def pairwise_squares(A: Floats, B: Floats) -> Floats:
    """(rows of A, rows of B), for values that lie around zero."""
    return np.maximum((A * A).sum(axis=1)[:, None] - 2 * A @ B.T + (B * B).sum(axis=1), 0.0)


def _merge_cheapest(centers: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Join the two centres whose union adds least to the SSE."""
    offsets = centers - centers[0]
    costs = pairwise_squares(offsets, offsets) * np.outer(sizes, sizes) / (np.add.outer(sizes, sizes) + 1e-300)
    np.fill_diagonal(costs, np.inf)
    pair = list(divmod(int(costs.argmin()), len(centers)))
    merged = np.average(centers[pair], axis=0, weights=sizes[pair] + 1e-300)
    return np.vstack([np.delete(centers, pair, axis=0), merged]), np.append(np.delete(sizes, pair), sizes[pair].sum())
