"""Cutting a map into segments. Every cell gets a label, and segments are numbered from the most rows down."""

import heapq
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.validation import distinct_rows
from somlab.errors import InputError
from somlab.kernels.nearest import nearest
from somlab.phrases import count
from somlab.som.grid import Grid


def cut_by_kmeans(prototypes: Floats, hits: Floats, n_clusters: int, random_state: Any = 0) -> Ints:
    """k-means on the prototypes, weighted by hits. A segment may lie in several pieces."""
    from somlab.cluster.kmeans import KMeans

    occupied = hits > 0
    check_enough_cells(len(distinct_rows(prototypes[occupied], n_clusters)), n_clusters)
    kmeans = KMeans(n_clusters, random_state=random_state).fit(prototypes[occupied], sample_weight=hits[occupied])
    return number_by_size(nearest(prototypes, kmeans.cluster_centers_)[0], hits)


def cut_by_ward(grid: Grid, prototypes: Floats, hits: Floats, n_clusters: int) -> Ints:
    """SOM-Ward. Each segment is one connected region."""
    return cut_tree(ward_tree(grid, prototypes, hits), hits, n_clusters)


def ward_tree(grid: Grid, prototypes: Floats, hits: Floats) -> Floats:
    """Merge regions that share an edge, at the least rise in SSE each time, until one is left.

    As in scipy's linkage, row i is (region, region, cost, cells) and makes region `n_cells + i`.
    Costs need not rise from row to row, since a merge can bring like regions into touch.
    """
    n_cells = grid.n_cells
    # Empty cells go first. A trace of weight sends each to the neighbour that is most like it.
    lightest = np.min(hits[hits > 0])
    weights = np.resize(np.where(hits > 0, hits, 1e-12 * lightest), 2 * n_cells - 1)
    means = np.resize(prototypes, (len(weights), prototypes.shape[1]))
    sizes = np.ones(len(weights))

    def offers(a: Any, b: Any) -> list[tuple[bool, float, int, int]]:
        costs = weights[a] / (weights[a] + weights[b]) * weights[b] * ((means[a] - means[b]) ** 2).sum(axis=1)
        both_hold_rows = np.minimum(weights[a], weights[b]) >= lightest
        return list(zip(both_hold_rows.tolist(), costs.tolist(), a, b, strict=True))

    touching: dict[int, set[int]] = {cell: set() for cell in range(n_cells)}
    queue = sorted(offers(*grid.neighbor_pairs(diagonals=False).T.tolist()))
    for _, _, a, b in queue:
        touching[a].add(b)
        touching[b].add(a)
    merges = np.empty((n_cells - 1, 4))
    for new in range(n_cells, len(weights)):
        _, cost, a, b = heapq.heappop(queue)
        while a not in touching or b not in touching:
            _, cost, a, b = heapq.heappop(queue)
        weights[new], sizes[new] = weights[a] + weights[b], sizes[a] + sizes[b]
        means[new] = means[a] + weights[b] / weights[new] * (means[b] - means[a])
        merges[new - n_cells] = a, b, cost, sizes[new]
        touching[new] = (touching.pop(a) | touching.pop(b)) - {a, b}
        for other in touching[new]:
            touching[other] -= {a, b}
            touching[other].add(new)
        for offer in offers(list(touching[new]), [new] * len(touching[new])):
            heapq.heappush(queue, offer)
    return merges


def cut_tree(merges: Floats, hits: Floats, n_clusters: int) -> Ints:
    """The label of each cell when the merging of `ward_tree` stops at `n_clusters` regions."""
    check_enough_cells(int(np.count_nonzero(hits)), n_clusters)
    n_cells = len(hits)
    regions = np.arange(2 * n_cells - n_clusters)
    for step, (a, b) in reversed(list(enumerate(merges[: n_cells - n_clusters, :2].astype(int).tolist()))):
        regions[a] = regions[b] = regions[n_cells + step]
    return number_by_size(regions[:n_cells], hits)


def segment_means(prototypes: Floats, labels: Ints, hits: Floats) -> Floats:
    """(segments, features): the mean of each segment's prototypes, weighted by hits."""
    members = [labels == label for label in range(labels.max() + 1)]
    return np.array([np.average(prototypes[own], 0, hits[own] if hits[own].any() else None) for own in members])


def number_by_size(labels: Ints, hits: Floats) -> Ints:
    """Renumber from the most hits to the fewest; of equals, the one with the lowest cell comes first."""
    _, first_cells, labels = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.lexsort((first_cells, -np.bincount(labels, hits))))[labels]


def check_enough_cells(n_occupied: int, n_clusters: int) -> None:
    if n_occupied < n_clusters:
        raise InputError(
            f"{count(n_clusters, 'segment')} cannot be made from rows in {count(n_occupied, 'distinct cell')}. "
            f"Ask for at most {n_occupied:,}, or use a larger map."
        )
