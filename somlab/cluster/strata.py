"""A sample that holds rows of every group, however rare."""

from typing import Any

import numpy as np

from somlab.arrays import Ints
from somlab.cluster.validation import check_seed


def rows_from_each(groups: Ints, size: int, least: int, random_state: Any = 0) -> Ints:
    """All row numbers, or `size` of them in order: up to `least` from each group first, and the rest at random."""
    if len(groups) <= size:
        return np.arange(len(groups))
    sizes = np.bincount(groups)
    least = max(min(least, size // (2 * int(np.count_nonzero(sizes)))), 1)
    # A stream of its own: the rows may themselves have been drawn from this seed.
    luck = np.random.default_rng(check_seed(random_state).integers(2**63)).random(len(groups))
    # The luckiest rows of each group go first. Only rows that stand a chance of that need sorting.
    likely = np.flatnonzero(luck * sizes[groups] < 2 * least + 30)
    likely = likely[np.lexsort((luck[likely], groups[likely]))]
    ranks = np.arange(len(likely)) - np.searchsorted(groups[likely], groups[likely])
    luck[likely[ranks < least]] -= 1
    return np.sort(np.argpartition(luck, size)[:size])
