"""What every training has in common, and the batch rule."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.compile import frozen
from somlab.kernels.moments import Moments
from somlab.kernels.rows import Rows
from somlab.kernels.sums import settle_means
from somlab.som.grid import Grid
from somlab.som.metrics import Metric
from somlab.som.schedule import Schedule
from somlab.threads import map_ordered

_VALUES_AT_ONCE = 1 << 15  # of a wide map's update, so that they stay in the cache


class Plan(NamedTuple):
    """The settings of one training, with every default worked out."""

    grid: Grid
    epochs: int
    sigma: Schedule
    learning_rate: Schedule
    neighborhood: str
    metric: Metric
    smoothed: bool


class State(NamedTuple):
    """A map in training, with the settings that were last applied."""

    prototypes: Floats
    epochs_done: int
    sigma: float
    learning_rate: float


def train_batch(rows: Rows, prototypes: Floats, plan: Plan, epochs: range) -> Iterator[State]:
    """Kohonen's batch rule: each prototype becomes the mean of all rows, weighted by closeness to their winner."""
    tally = rows.tally(plan.metric.search)
    sigmas, rates = plan.sigma.at(epochs, plan.epochs).tolist(), plan.learning_rate.at(epochs, plan.epochs).tolist()
    for epoch, sigma, rate in zip(epochs, sigmas, rates, strict=True):
        searched = plan.metric.prototypes(prototypes)
        sums, _, known = tally(*_smoothed(searched, sigma, plan, rows.has_gaps)) if plan.smoothed else tally(searched)
        means = _neighborhood_means(sums, known, prototypes, plan.grid.spreader(sigma, plan.neighborhood), rows.moments)
        prototypes = means if rate == 1 else prototypes + rate * (means - prototypes)
        yield State(prototypes, epoch + 1, sigma, rate)


def _neighborhood_means(
    sums: Floats, known: Floats, prototypes: Floats, spread: Callable[[Floats], Floats], moments: Moments
) -> Floats:
    """The mean of the rows round each cell, or its prototype where none is in reach. `known` weighs the `sums`."""
    means, shared_weights = np.empty(sums.shape), spread(known) if known.shape[1] == 1 else None

    def update(features: slice) -> None:
        weights = spread(known[:, features]) if shared_weights is None else shared_weights
        limits = 1e-150 * moments.weight, moments.low, moments.high
        settle_means(spread(sums[:, features]), weights, frozen(prototypes), features.start, *limits, means)

    step = max(_VALUES_AT_ONCE // len(sums), 16)
    map_ordered(update, [slice(start, start + step) for start in range(0, sums.shape[1], step)])
    return means


def _smoothed(prototypes: Floats, sigma: float, plan: Plan, by_feature: bool) -> tuple[Floats, Floats]:
    """Heskes' winner, as prototypes and penalties for the plain search.

    A row's mean squared distance to a neighbourhood is that to the neighbourhood's mean, plus its variance.
    Rows with gaps need that variance `by_feature`.
    """
    origin = prototypes[len(prototypes) // 2]
    centered = prototypes - origin
    if by_feature:
        means, squares = np.hsplit(_local_means(np.column_stack([centered, centered**2]), sigma, plan), 2)
        return means + origin, np.maximum(squares - means**2, 0)
    both = _local_means(np.column_stack([centered, np.einsum("ij,ij->i", centered, centered)]), sigma, plan)
    means, squares = both[:, :-1], both[:, -1]
    return means + origin, np.maximum(squares - np.einsum("ij,ij->i", means, means), 0)


def _local_means(values: Floats, sigma: float, plan: Plan) -> Floats:
    spread = plan.grid.spread(np.column_stack([values, np.ones(len(values))]), sigma, plan.neighborhood)
    return spread[:, :-1] / spread[:, -1:]
