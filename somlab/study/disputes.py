"""Rows that two partitions put in different segments, and the features that pull them each way."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from somlab.analysis.columns import NumberColumn
from somlab.analysis.contrast import Difference, contrast
from somlab.arrays import Mask
from somlab.study.placement import Placement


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


def find_pulls(placement: Placement, rows: Mask, first_home: Mask, second_home: Mask) -> list[Pull]:
    """Which features liken `rows` to the rows of one home, and which to the other's. The strongest comes first."""
    parts = defaultdict(list)
    for part in _by_level(placement, rows, first_home, second_home):
        parts[part.feature].append(part)
    pulls = []
    for levels in parts.values():
        total = sum(level.strength for level in levels)
        pulls.append(max(levels, key=lambda level: level.strength * total)._replace(strength=total))
    return sorted(pulls, key=lambda pull: -abs(pull.strength))


def _by_level(placement: Placement, rows: Mask, first_home: Mask, second_home: Mask) -> Iterator[Pull]:
    features = [column for column in placement.columns.values() if column.trained]
    to_second = {(one.column, one.level): one for one in contrast(features, rows, second_home)}
    for first in contrast(features, rows, first_home):
        second, column = to_second[first.column, first.level], placement.columns[first.column]
        texts = [first.text, first.reference_text, second.reference_text]
        if isinstance(column, NumberColumn):
            strength = (second.effect**2 - first.effect**2) * column.scaled_variance
            texts = texts if column.binary else _typical(column, first, second, strength)
        else:
            strength = (second.mean - second.reference_mean) ** 2 - (first.mean - first.reference_mean) ** 2
        if not math.isnan(first.mean + first.reference_mean + second.reference_mean):  # a group of nothing but gaps
            weight = placement.preparation.encodings[first.column].weight
            yield Pull(first.column, first.label, strength * weight**2, *texts)


def _typical(column: NumberColumn, first: Difference, second: Difference, strength: float) -> list[str]:
    """The three medians. Where they would hide the pull, as in a column of mostly zeros, the means."""
    medians = [first.median, first.reference_median, second.reference_median]
    own, here, there = column.scale(np.array(medians))
    if (abs(own - there) - abs(own - here)) * strength > 0:
        return [column.format(median) for median in medians]
    return [f"mean {column.format(mean)}" for mean in (first.mean, first.reference_mean, second.reference_mean)]
