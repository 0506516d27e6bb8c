"""Matching two labellings of the same rows. Labels are 0-based integers, and -1 is noise."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats, Ints
from somlab.errors import InputError

MAX_TABLE_SIZE = 25_000_000  # 200 MB of counts, and 5,000 labels a side


def crosstab(
    a: ArrayLike,
    b: ArrayLike,
    shape: tuple[int, int] | None = None,
    *,
    noise: bool = False,
    weights: Floats | None = None,
) -> Any:
    """The number or weight of rows with each pair of labels: (labels of a, labels of b), at least as large as `shape`.

    Noise is left out. With `noise=True` it gets a last row and column, so that the label -1 indexes them.
    """
    first, second = _checked(a), _checked(b)
    if len(first) != len(second):
        raise InputError(f"Both labellings must cover the same rows, but they have {len(first):,} and {len(second):,}.")
    least = shape or (0, 0)
    height = max(int(first.max(initial=-1)) + 1, least[0]) + 1
    width = max(int(second.max(initial=-1)) + 1, least[1]) + 1
    if height * width > MAX_TABLE_SIZE:
        raise InputError(f"{height - 1:,} labels by {width - 1:,} are too many to cross: is one of them an id?")
    pairs = first * width
    pairs += second
    pairs += width + 1
    counts = np.bincount(pairs, weights, height * width).reshape(height, width)
    return np.roll(counts, -1, axis=(0, 1)) if noise else counts[1:, 1:].copy()


def best_pairs(table: Ints) -> tuple[Ints, Ints]:
    """The one-to-one pairs (row, column) of a cross-table that share the most rows in all. Each pair shares some."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(table, maximize=True)
    shared = table[rows, columns] > 0
    return rows[shared], columns[shared]


def match_labels(
    reference: ArrayLike, labels: ArrayLike, n_labels: int = 0, reference_slots: ArrayLike | None = None
) -> Ints:
    """For each label, the slot of the reference label that it is paired with by best overlap. No two share a slot.

    A reference label's slot is its own number, or its entry in `reference_slots`. Labels without a partner get the
    lowest slots that the reference does not use. `n_labels` counts labels that no row may have.
    """
    taken = None if reference_slots is None else np.asarray(reference_slots, dtype=np.intp)
    table = crosstab(reference, labels, (0 if taken is None else len(taken), n_labels))
    if taken is None:
        taken = np.arange(len(table))
    rows, columns = best_pairs(table)
    slots = np.full(table.shape[1], -1)
    slots[columns] = taken[rows]
    unmatched = np.flatnonzero(slots < 0)
    slots[unmatched] = np.setdiff1d(np.arange(len(taken) + len(unmatched)), taken)[: len(unmatched)]
    return slots


def best_jaccard(a: ArrayLike, b: ArrayLike, n_labels: int = 0) -> Floats:
    """For each label of `a`, its largest overlap (shared rows over rows in either) with a label of `b`.

    A label that no row has gets NaN. `n_labels` counts such labels too.
    """
    return best_overlaps(crosstab(a, b, (n_labels, 0), noise=True))


def best_overlaps(table: Ints) -> Floats:
    """`best_jaccard`, from a cross-table with noise."""
    return np.where(table[:-1].any(axis=1), overlaps(table).max(axis=1, initial=0.0), np.nan)


def overlaps(table: Ints) -> Floats:
    """Jaccard's overlap of each pair of labels, from a cross-table with noise."""
    either = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return (table / np.where(either > 0, either, 1))[:-1, :-1]


def _checked(labels: ArrayLike) -> Ints:
    values = np.asarray(labels)
    if values.ndim != 1 or (values.size and (values.dtype.kind not in "iub" or values.min() < -1)):
        raise InputError("Labels must be one whole number a row, from 0 up, with -1 for noise.")
    return values.astype(np.intp, copy=False)
