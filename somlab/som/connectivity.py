"""Cutting a map where its rows are least connected, which finds rings and ribbons that k-means cannot."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh, qr, svd
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.phrases import count

N_NEIGHBORS = 10
MAX_ROWS = 20_000


def cut_by_connectivity(
    X: Floats,
    cells: Ints,
    prototypes: Floats,
    n_clusters: int,
    *,
    sample_weight: Floats | None = None,
    random_state: int | np.random.Generator | None = 0,
) -> Ints:
    """A label for each cell, empty ones too."""
    rng = np.random.default_rng(random_state)
    weights = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    rows = np.flatnonzero(weights > 0)
    if len(rows) > MAX_ROWS:
        rows = rng.choice(rows, MAX_ROWS, replace=False)
    points, first, inverse = np.unique(X[rows], axis=0, return_index=True, return_inverse=True)
    weights = np.bincount(inverse, weights[rows])
    occupied, nodes = np.unique(cells[rows][first], return_inverse=True)
    if len(occupied) < n_clusters:
        raise InputError(f"The rows fill {count(len(occupied), 'cell')}, too few for {count(n_clusters, 'segment')}.")
    labels = np.zeros(len(occupied), dtype=int)
    if n_clusters > 1:
        n = min(N_NEIGHBORS, len(points) - 1)
        neighbors = NearestNeighbors(n_neighbors=n).fit(points - points.mean(0)).kneighbors(return_distance=False)
        links = sparse.coo_array(
            (np.repeat(weights, n), (np.repeat(nodes, n), nodes[neighbors.ravel()])), shape=(len(occupied),) * 2
        ).toarray()
        links += links.T
        scale = links.sum(1) ** -0.5
        vectors = eigh(links * scale * scale[:, None], subset_by_index=(len(links) - n_clusters, len(links) - 1))[1]
        pivots = qr(vectors.T, pivoting=True)[2][:n_clusters]
        left, _, right = svd(vectors[pivots].T)
        labels = np.abs(vectors @ (left @ right)).argmax(1)
    return labels[cdist(prototypes, prototypes[occupied]).argmin(1)]
