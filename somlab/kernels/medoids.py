"""Swaps of medoids, on a table of distances from rows to candidate medoids.

What each swap would change is kept up to date, as by Resende and Werneck: putting candidate c in the place of
medoid j changes the loss by `changes[j, c] + changes[-1, c]`. A swap revisits only the rows whose two nearest
medoids it alters. `ranks` is (rows, 2): the places of each row's nearest and second nearest medoid.
"""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import kernel


@kernel(fastmath=True, inline=True)
def _account(table: Floats, row: int, weight: float, place: int, near: float, second: float, changes: Floats) -> None:
    """Add one row's part in every swap; a negative weight takes it out."""
    last = len(changes) - 1
    for c in range(table.shape[1]):
        excess = table[row, c] - near
        gain = excess if excess < 0 else 0.0
        changes[last, c] += weight * gain
    for c in range(table.shape[1]):
        excess = table[row, c] - near
        excess = excess if excess > 0 else 0.0
        changes[place, c] += weight * (excess if excess < second - near else second - near)


@kernel(inline=True)
def _rank(table: Floats, row: int, medoids: Ints, ranks: Ints, distances: Floats) -> None:
    near = second = np.inf
    ranks[row, 0] = ranks[row, 1] = 0
    for place in range(len(medoids)):
        distance = table[row, medoids[place]]
        if distance < near:
            second, ranks[row, 1] = near, ranks[row, 0]
            near, ranks[row, 0] = distance, place
        elif distance < second:
            second, ranks[row, 1] = distance, place
    distances[row, 0], distances[row, 1] = near, second


@kernel(fastmath=True)
def account_rows(
    table: Floats, weights: Floats, medoids: Ints, ranks: Ints, distances: Floats, changes: Floats
) -> float:
    """Rank the medoids for every row, and add the rows to `changes`. Returns their loss."""
    loss = 0.0
    for row in range(len(table)):
        _rank(table, row, medoids, ranks, distances)
        _account(table, row, weights[row], ranks[row, 0], distances[row, 0], distances[row, 1], changes)
        loss += weights[row] * distances[row, 0]
    return loss


@kernel(fastmath=True)
def swap(
    table: Floats, weights: Floats, medoids: Ints, ranks: Ints, distances: Floats, changes: Floats, place: int, new: int
) -> tuple[float, int]:
    """Put candidate `new` in a medoid's place. Returns the loss, and the number of rows revisited."""
    medoids[place] = new
    loss, n_revisited = 0.0, 0
    for row in range(len(table)):
        if ranks[row, 0] == place or ranks[row, 1] == place or table[row, new] < distances[row, 1]:
            _account(table, row, -weights[row], ranks[row, 0], distances[row, 0], distances[row, 1], changes)
            _rank(table, row, medoids, ranks, distances)
            _account(table, row, weights[row], ranks[row, 0], distances[row, 0], distances[row, 1], changes)
            n_revisited += 1
        loss += weights[row] * distances[row, 0]
    return loss, n_revisited


@kernel(fastmath=True)
def best_swap(changes: Floats, lowest: Floats, barred: int) -> tuple[float, int, int]:
    """The change in loss, the place and the candidate of the best swap. The place `barred` keeps its medoid."""
    last = len(changes) - 1
    for c in range(len(lowest)):
        lowest[c] = np.inf
    for place in range(last):
        if place != barred:
            for c in range(len(lowest)):
                lowest[c] = changes[place, c] if changes[place, c] < lowest[c] else lowest[c]
    new = 0
    for c in range(len(lowest)):
        if lowest[c] + changes[last, c] < lowest[new] + changes[last, new]:
            new = c
    for place in range(last):
        if place != barred and changes[place, new] == lowest[new]:
            return lowest[new] + changes[last, new], place, new
    return 0.0, 0, 0
