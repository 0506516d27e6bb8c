"""Cutting a map where its rows are least connected, which finds rings and ribbons that k-means cannot."""

from typing import Any

import numpy as np
from scipy.linalg import eigh, qr, svd
from scipy.sparse import csgraph, csr_array

from somlab.arrays import Floats, Ints
from somlab.cluster.validation import check_seed
from somlab.kernels.nearest import nearest
from somlab.sampling import even_rows, rows_from_each
from somlab.som.regions import check_enough_cells

N_NEIGHBORS = 10  # enough to hold a thin ring together, and too few to reach across to the next
MAX_ROWS = 20_000
"""Links are counted on a random sample of this many rows, with a few from every cell."""
MAX_NODES = 2_000
"""Where more cells have rows, the others join the most similar of this many."""


def cut_by_connectivity(
    X: Floats,
    cells: Ints,
    prototypes: Floats,
    n_clusters: int,
    *,
    sample_weight: Floats | None = None,
    random_state: Any = 0,
) -> Ints:
    """A label for each cell. An empty cell follows the most similar one that has rows.

    Two cells are linked by how many of their rows are among each other's 10 nearest, and that graph is cut by
    normalised spectral clustering. `cells` holds each row's best cell.
    """
    rng = check_seed(random_state)
    weights = np.ones(len(X)) if sample_weight is None else sample_weight
    points, cells, weights = _distinct_sample(X, cells, weights, rng)
    occupied = np.unique(cells)
    check_enough_cells(len(occupied), n_clusters)
    if n_clusters == 1:
        return np.zeros(len(prototypes), dtype=np.intp)
    occupied = occupied[even_rows(len(occupied), max(MAX_NODES, n_clusters), rng)]
    node_of = nearest(prototypes, prototypes[occupied])[0].astype(np.intp)
    node_of[occupied] = np.arange(len(occupied))

    links = _links(points, node_of[cells], weights)
    n_islands, islands = csgraph.connected_components(csr_array(links), directed=False)
    if n_islands < n_clusters:
        return _spectral_cut(links, n_clusters)[node_of]
    return _join_islands(points, islands[node_of[cells]], weights, n_clusters)[islands][node_of]


def _distinct_sample(X: Floats, cells: Ints, weights: Floats, rng: np.random.Generator) -> tuple[Floats, Ints, Floats]:
    """Rows, cells and weights. Copies of a row become one, or they would be each other's only neighbours."""
    rows = np.flatnonzero(weights > 0)
    rows = rows[rows_from_each(cells[rows], MAX_ROWS, N_NEIGHBORS, rng)]
    points, first, copies = np.unique(X[rows], axis=0, return_index=True, return_inverse=True)
    return points, cells[rows][first], np.bincount(copies.ravel(), weights[rows] / weights[rows].max()).astype(float)


def _links(points: Floats, nodes: Ints, weights: Floats) -> Floats:
    """(nodes, nodes): the neighbourly ties between their rows."""
    neighbors, squared = (found[:, 1:] for found in nearest(points, points, ranks=min(N_NEIGHBORS + 1, len(points))))
    # A stray row's neighbours lie far off, and at full strength they would bridge the gaps that it strays into.
    usual_reach = np.median(squared[:, -1]) or 1.0
    strength = weights[:, None] / (1 + np.minimum(squared / usual_reach, 1e4) ** 2)
    n_nodes = int(nodes.max()) + 1
    pairs = nodes[:, None] * n_nodes + nodes[neighbors.astype(np.intp)]
    links = np.bincount(pairs.ravel(), strength.ravel(), n_nodes**2).astype(float, copy=False).reshape(n_nodes, n_nodes)
    return links + links.T


def _spectral_cut(links: Floats, n_clusters: int) -> Ints:
    """Labels from the leading eigenvectors by a pivoted QR, which needs no starts (Damle, Minden and Ying 2019).

    scikit-learn's `spectral_clustering` drops the links within a node, which here are its rows, and so it cuts
    FCPS's Target wrongly (an ARI of 0.64 against 1).
    """
    scale, n_nodes = links.sum(axis=1) ** -0.5, len(links)
    vectors = eigh(links * scale * scale[:, None], subset_by_index=(n_nodes - n_clusters, n_nodes - 1))[1]
    pivots = qr(vectors.T, mode="r", pivoting=True)[1][:n_clusters]
    left, _, right = svd(vectors[pivots].T)
    labels = np.abs(vectors @ (left @ right)).argmax(axis=1)
    labels[pivots] = np.arange(n_clusters)  # so that no label goes unused
    return labels


def _join_islands(points: Floats, islands: Ints, weights: Floats, n_clusters: int) -> Ints:
    """A label for each unlinked part of the graph. Those with the narrowest gap for their size are joined first."""
    order = np.argsort(islands, kind="stable")
    points, starts = points[order], np.flatnonzero(np.diff(islands[order], prepend=-1))
    distances = np.array(
        [np.minimum.reduceat(nearest(points, part)[1], starts) for part in np.split(points, starts[1:])]
    )
    np.fill_diagonal(distances, np.inf)
    sizes, labels = np.bincount(islands, weights), np.arange(len(distances))
    costs = distances / (1 / sizes + 1 / sizes[:, None])
    for _ in range(len(distances) - n_clusters):
        kept, gone = divmod(int(costs.argmin()), len(distances))
        labels[labels == gone] = kept
        sizes[kept] += sizes[gone]
        distances[kept] = distances[:, kept] = np.where(
            labels == kept, np.inf, np.minimum(distances[kept], distances[gone])
        )
        distances[gone] = distances[:, gone] = costs[gone] = costs[:, gone] = np.inf
        costs[kept] = costs[:, kept] = distances[kept] / (1 / sizes + 1 / sizes[kept])
    return np.unique(labels, return_inverse=True)[1]
