"""Rows and prototypes as 16-bit integers, of which a CPU multiplies twice as many at once as of float32.

Each is moved near the origin, scaled, and rounded to whole multiples of a step of its own. Two neighbouring
features share an int32. Rows lie `LANES` to a tile, pair by pair.

Where rows have gaps, a gap is coded as 0, and there is one more line for each pattern of gaps: a constant where
those features are known, and else 0. The prototype's entry on that line is their part of `|w|²/2`, over the constant.
So the same product gives the score over the known features alone.
"""

from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.kernels.compile import kernel
from somlab.kernels.simd import (
    LANES,
    absolute,
    divide,
    load,
    maximum,
    multiply,
    multiply_add,
    round_into_pairs,
    splat,
    square_root,
    store,
    where_less,
)

STEP, LENGTH = range(2)
"""What is kept of a row besides its codes: its step, and its squared length."""
LARGEST_SCORE = 1e21
"""A prototype that had to be clipped scores above this, and its score is then only a lower bound."""

_LARGEST_ROW = 1e16  # squared length; beyond it, products could overflow float32
_LARGEST_VALUE = 1e11  # of a prototype, for the same reason
_SHORTEST = 1e-14  # length; below it, squares could underflow float32
_KNOWN = 0.25  # the size of a typical scaled value, so that neither kind of line coarsens the other's steps
_LARGEST_CODE = 32_767
_ROW_STEPS = 64_000  # in a row's length; times the _LARGEST_CODE in a prototype's, it leaves int32 room for rounding


def product_error(n_lines: int) -> int:
    """The most by which the product of two codes can be off, with each entry off by half a step and float32's own."""
    rounding = 0.51 * n_lines**0.5
    return int(rounding * (_ROW_STEPS + _LARGEST_CODE + rounding) * (1 + n_lines * 2.0**-23)) + 1024


@kernel(fastmath=True)
def code_rows(
    X: Floats, positions: Ints, patterns: Ints, center: Floats, scale: float, lines: Floats, tiles: Ints, sizes: Floats
) -> None:
    """Fill (tiles, pairs, LANES) `tiles` and (tiles, 2, LANES) `sizes`. `lines` is zeros, two for each pair."""
    n_features, n_pairs = X.shape[1], tiles.shape[1]
    zero, one, mark = splat(np.float32(0)), splat(np.float32(1)), splat(np.float32(_KNOWN))
    for tile in range(len(tiles)):
        for lane in range(LANES):
            row = np.uintp(positions[min(tile * LANES + lane, len(positions) - 1)])
            for feature in range(n_features):
                lines[feature, lane] = (X[row, feature] - center[feature]) * scale
        for feature in range(n_features):
            if patterns[feature]:
                x = load(lines, feature * LANES)
                known = where_less(x, one, mark, where_less(zero, x, mark, zero))  # NaN is neither below 1 nor above 0
                store(lines, (n_features + patterns[feature] - 1) * LANES, known)
                store(lines, feature * LANES, where_less(zero, known, x, zero))
        length = of_features = largest = zero
        for line in range(len(lines)):
            x = load(lines, line * LANES)
            length, largest = multiply_add(x, x, length), maximum(absolute(x), largest)
            if line < n_features:
                of_features = length
        step = multiply(maximum(square_root(length), splat(np.float32(_SHORTEST))), splat(np.float32(1 / _ROW_STEPS)))
        step = maximum(multiply(largest, splat(np.float32(1 / _LARGEST_CODE))), step)
        limit, per_step = splat(np.float32(_LARGEST_ROW)), divide(one, step)
        for pair in range(n_pairs):
            a = where_less(length, limit, multiply(load(lines, 2 * pair * LANES), per_step), zero)
            b = where_less(length, limit, multiply(load(lines, (2 * pair + 1) * LANES), per_step), zero)
            store(tiles, (tile * n_pairs + pair) * LANES, round_into_pairs(a, b))
        # An endless length makes every prototype a candidate.
        store(sizes, (2 * tile + STEP) * LANES, where_less(length, limit, step, zero))
        store(sizes, (2 * tile + LENGTH) * LANES, where_less(length, limit, of_features, splat(np.float32(np.inf))))


@kernel(fastmath=True)
def code_prototypes(
    prototypes: Floats, penalties: Floats, wanted: Mask, patterns: Ints, center: Floats, scale: float, coded: Any
) -> None:
    """Fill the `wanted` entries of `coded`: int16 codes of minus each prototype, its step, and `|w|²/2`.

    `penalties` has one column, or one for each feature, which counts where the row knows that feature.
    """
    codes, steps, biases, values = coded
    n_features, by_feature = prototypes.shape[1], penalties.shape[1] > 1
    by_line = by_feature
    for feature in range(n_features):
        by_line |= patterns[feature] > 0
    for j in range(len(prototypes)):
        if not wanted[j]:
            continue
        length = 0.0
        for feature in range(n_features):
            value = min(max((center[feature] - prototypes[j, feature]) * scale, -_LARGEST_VALUE), _LARGEST_VALUE)
            values[feature] = value
            length += value * value
        for line in range(n_features, len(values)):
            values[line] = 0
        bias = 0.0 if by_feature else min(penalties[j, 0] * scale * scale, _LARGEST_VALUE**2)
        if by_line:
            for feature in range(n_features):
                penalty = min(penalties[j, feature] * scale * scale, _LARGEST_VALUE**2) if by_feature else 0.0
                if patterns[feature]:
                    values[n_features + patterns[feature] - 1] += (values[feature] ** 2 + penalty) / (2 * _KNOWN)
                else:
                    bias += values[feature] ** 2 + penalty
            for line in range(n_features, len(values)):
                length += values[line] ** 2
        else:
            bias += length
        step = max(np.sqrt(length), _SHORTEST) / _LARGEST_CODE
        steps[j], biases[j], per_step = step, bias / 2, 1 / step
        for line in range(len(values)):
            codes[j, line] = np.int32(np.rint(values[line] * per_step))
