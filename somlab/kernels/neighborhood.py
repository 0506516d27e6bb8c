"""A neighbourhood that separates by axis, applied to values on a map.

This is a kernel, not a matrix product, because BLAS threads go on spinning and slow the search that follows.
"""

from somlab.arrays import Floats
from somlab.kernels.compile import kernel


@kernel(fastmath=True)
def add_mixed_lines(factors: Floats, lines: Floats, total: Floats) -> None:
    """`total += factors @ lines`, quick where many factors are zero."""
    n_lines, length = lines.shape
    for target in range(len(total)):
        for a in range(0, n_lines, 2):
            b = min(a + 1, n_lines - 1)
            first, second = factors[target, a], factors[target, b] * (b - a)
            if first != 0 or second != 0:
                for i in range(length):
                    total[target, i] += first * lines[a, i] + second * lines[b, i]
