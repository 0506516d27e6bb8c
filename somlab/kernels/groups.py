"""One column's sums by group, in one pass. Profiles and selections do this for every column of a table."""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import frozen, kernel

_LANES = 4
"""Neighbouring rows are often of one group. Adding them to different copies of its sums lets the additions overlap."""
_NO_WEIGHTS, _NO_PAIRS = frozen(np.empty(0)), frozen(np.empty(0), np.float32)  # None would compile a second kernel


def group_sums(values: Floats, groups: Ints, n_groups: int, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Per group: the weight of the rows with a value, and the weighted sum. Gaps and the group -1 are left out."""
    return paired_sums(values, _NO_PAIRS, groups, n_groups, weights)[:2]


def paired_sums(
    values: Floats, paired: Floats, groups: Ints, n_groups: int, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """`group_sums`, and in the same pass the sums of float32 values that are `paired` with these, gaps and all."""
    lanes = np.zeros((_LANES, n_groups, 3))
    _add_values(frozen(values), frozen(paired, np.float32), *_groups_and_weights(groups, weights, len(values)), lanes)
    counts, sums, of_paired = lanes.sum(axis=0).T
    return counts, sums, of_paired


def level_weights(codes: Ints, n_levels: int, groups: Ints, n_groups: int, weights: Floats | None = None) -> Floats:
    """(groups, levels): the weight of the rows with each. The code -1 and the group -1 are left out."""
    lanes = np.zeros((_LANES, n_groups, n_levels))
    _add_levels(frozen(codes, np.int32), *_groups_and_weights(groups, weights, len(codes)), lanes)
    return lanes.sum(axis=0)


def _groups_and_weights(groups: Ints, weights: Floats | None, n_rows: int) -> tuple[Ints, Floats]:
    if len(groups) != n_rows or (weights is not None and len(weights) != n_rows):
        raise ValueError("Each row needs one group and one weight.")
    return frozen(groups, np.intp), _NO_WEIGHTS if weights is None else frozen(weights)


@kernel
def _add_values(values: Floats, paired: Floats, groups: Ints, weights: Floats, lanes: Floats) -> None:
    for row in range(len(values)):
        group, value = groups[row], values[row]
        if 0 <= group < lanes.shape[1] and value == value:
            weight = weights[row] if len(weights) else 1.0
            lanes[row % _LANES, group, 0] += weight
            lanes[row % _LANES, group, 1] += weight * value
            if row < len(paired):
                lanes[row % _LANES, group, 2] += weight * paired[row]


@kernel
def _add_levels(codes: Ints, groups: Ints, weights: Floats, lanes: Floats) -> None:
    for row in range(len(codes)):
        group, code = groups[row], codes[row]
        if 0 <= group < lanes.shape[1] and 0 <= code < lanes.shape[2]:
            lanes[row % _LANES, group, code] += weights[row] if len(weights) else 1.0
