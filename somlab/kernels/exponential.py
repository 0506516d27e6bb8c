"""The exponential and the logarithm of float64 lanes, to about 1e-14. Few CPUs get vector versions from numpy."""

import math
from typing import Any

from somlab.kernels.compile import kernel
from somlab.kernels.simd import (
    add,
    divide,
    exponent,
    maximum,
    multiply,
    multiply_add,
    power_of_two,
    splat,
    subtract,
    where_less,
)

LEAST_LOG = -300.0
"""Below this, `exp` gives 0: the result would be lost in any sum, and its products could be subnormal, hence slow."""

_LN2, _ROOT2 = math.log(2), math.sqrt(2)
_ROUNDER = 1.5 * 2**52  # adding and subtracting it rounds to a whole number
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(12, -1, -1))
_LOG_SERIES = tuple(2 / (2 * n + 1) for n in range(9, -1, -1))


@kernel(inline=True)
def exp(x: Any) -> Any:
    """For x up to 700."""
    bounded = maximum(x, splat(LEAST_LOG))
    doublings = subtract(multiply_add(bounded, splat(1 / _LN2), splat(_ROUNDER)), splat(_ROUNDER))
    rest, total = multiply_add(doublings, splat(-_LN2), bounded), splat(0.0)
    for n in range(len(_EXP_SERIES)):
        total = multiply_add(total, rest, splat(_EXP_SERIES[n]))
    return where_less(x, splat(LEAST_LOG), splat(0.0), multiply(total, power_of_two(doublings)))


@kernel(inline=True)
def log(x: Any) -> Any:
    """For x up to 1e300. Below 1e-300 it gives minus infinity."""
    one, bounded = splat(1.0), maximum(x, splat(1e-300))
    doublings = exponent(multiply(bounded, splat(_ROOT2)))
    near_one = multiply(bounded, power_of_two(subtract(splat(0.0), doublings)))
    odd = divide(subtract(near_one, one), add(near_one, one))
    square, total = multiply(odd, odd), splat(0.0)
    for n in range(len(_LOG_SERIES)):
        total = multiply_add(total, square, splat(_LOG_SERIES[n]))
    return where_less(x, splat(1e-300), splat(-math.inf), multiply_add(doublings, splat(_LN2), multiply(total, odd)))
