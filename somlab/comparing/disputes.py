"""Rows that two partitions put in different segments, and the features that pull them each way."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from somlab.arrays import Ints, Mask
from somlab.core.columns import Column, NumberColumn
from somlab.core.contrast import Difference, contrast
from somlab.core.placement import Placement
from somlab.sampling import even_rows

PULL_ROWS = 20_000
"""A larger group of rows is stood for by a random sample of this many."""


class Flow(NamedTuple):
    """The rows that lie in one segment of the first partition and one of the second. Noise is -1."""

    first: int
    second: int
    rows: int
    disputed: bool


class Pull(NamedTuple):
    """How one feature sides in a dispute."""

    feature: str
    label: str
    """The feature's name. For a category, with the level that pulls most."""
    strength: float
    """Above 0 it draws the rows to the first partition's segment, and below 0 to the second's.

    It is the feature's part in the squared distance from the rows' mean to the second segment's, less that to the
    first's, on the prepared scale.
    """
    text: str
    """The rows' median or share, in original units."""
    first_text: str
    second_text: str


def find_pulls(placement: Placement, rows: Mask, first_core: Mask, second_core: Mask) -> list[Pull]:
    """Which features liken `rows` to one segment's core rows, and which to the other's. The strongest comes first."""
    parts = defaultdict(list)
    for part in _by_level(placement, rows, first_core, second_core):
        parts[part.feature].append(part)
    pulls = []
    for levels in parts.values():
        total = sum(level.strength for level in levels)
        pulls.append(max(levels, key=lambda level: level.strength * total)._replace(strength=total))
    return sorted(pulls, key=lambda pull: -abs(pull.strength))


def _by_level(placement: Placement, *groups: Mask) -> Iterator[Pull]:
    samples = [_sample(group, placement.seed) for group in groups]
    kept, part = np.concatenate(samples), np.repeat([0, 1, 2], [len(sample) for sample in samples])
    features = {name: _take(column, kept) for name, column in placement.columns.items() if column.trained}
    weights = None if placement.row_weights is None else placement.row_weights[kept]
    to_second = {
        (one.column, one.level): one for one in contrast(features.values(), part == 0, part == 2, weights=weights)
    }
    for first in contrast(features.values(), part == 0, part == 1, weights=weights):
        second, column = to_second[first.column, first.level], features[first.column]
        texts = [first.text, first.reference_text, second.reference_text]
        if isinstance(column, NumberColumn):
            strength = (second.effect**2 - first.effect**2) * column.variance(weights)
            texts = texts if column.binary else _typical(column, first, second, strength)
        else:
            strength = (second.mean - second.reference_mean) ** 2 - (first.mean - first.reference_mean) ** 2
        if not math.isnan(first.mean + first.reference_mean + second.reference_mean):  # a group of nothing but gaps
            weight = placement.preparation.encodings[first.column].weight
            yield Pull(first.column, first.title if first.level is None else first.label, strength * weight**2, *texts)


def _sample(group: Mask, seed: int) -> Ints:
    members = np.flatnonzero(group)
    return members[even_rows(len(members), PULL_ROWS, seed)]


def _take(column: Column, rows: Ints) -> Column:
    if isinstance(column, NumberColumn):
        return replace(column, values=column.values[rows])
    return replace(column, codes=column.codes[rows])


def _typical(column: NumberColumn, first: Difference, second: Difference, strength: float) -> list[str]:
    """The three medians. Where they would hide the pull, as in a column of mostly zeros, the means."""
    medians = [first.median, first.reference_median, second.reference_median]
    own, here, there = column.scale(np.array(medians))
    if (abs(own - there) - abs(own - here)) * strength > 0:
        return [column.format(median) for median in medians]
    return [f"mean {column.format(mean)}" for mean in (first.mean, first.reference_mean, second.reference_mean)]
