"""Wide rows on their leading components, for evidence that fits them many times."""

import numpy as np

from somlab.arrays import Floats, cache_slices
from somlab.kernels.gaps import fill_gaps
from somlab.pca import Components, principal_components
from somlab.sampling import even_rows
from somlab.threads import map_ordered, serial_blas

_COMPONENTS = 40  # the centres of 20 groups span half as many
_WIDE = 2 * _COMPONENTS
_AXES_ROWS = 10_000  # as many as a refit sees
_MOST_GAPS = 0.1  # of the values. With more, the components of a row are too unsure
_STANDS_OUT = 10  # the first component's variance over the last's. With less, dropping noise would flatter faint groups


def narrowed(X: Floats) -> Floats:
    """Complete rows, on their leading components if they are wide."""
    return principal_components(X, _COMPONENTS).project(X) if X.shape[1] > _WIDE else X


def for_refits(X: Floats, seed: int) -> Floats:
    """`X`, or its leading components where segments are about as stable on those, which is far quicker to test."""
    if X.shape[1] <= _WIDE:
        return X
    sample = X[even_rows(len(X), _AXES_ROWS, seed)]
    gaps = np.isnan(sample)
    if gaps.mean() > _MOST_GAPS:
        return X
    if gaps.any():
        sample = fill_gaps(sample, np.nansum(sample, axis=0) / np.maximum((~gaps).sum(axis=0), 1))
    components = principal_components(sample, _COMPONENTS, iterations=3)
    first, last = components.variances[[0, -1]]
    return _project(X, components) if first > _STANDS_OUT * last else X


@serial_blas()
def _project(X: Floats, components: Components) -> Floats:
    """A gap adds nothing to its row's components, as it adds nothing to a distance."""

    def project(rows: slice) -> Floats:
        return fill_gaps(X[rows] - components.mean, np.zeros(1)) @ components.axes.T

    return np.concatenate(map_ordered(project, cache_slices(*X.shape)))
