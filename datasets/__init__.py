"""Small public tables with their credits, and generators of shapes whose groups are known."""

from .samples import DEFAULT_SAMPLE, SAMPLES, TRANSACTIONS, Sample, load, path
from .shapes import (
    SHAPES,
    make_background_noise,
    make_blobs,
    make_bridges,
    make_no_structure,
    make_overlapping,
    make_ribbons,
    make_rings,
    make_unequal_sizes,
)

__all__ = [
    "DEFAULT_SAMPLE",
    "SAMPLES",
    "SHAPES",
    "TRANSACTIONS",
    "Sample",
    "load",
    "make_background_noise",
    "make_blobs",
    "make_bridges",
    "make_no_structure",
    "make_overlapping",
    "make_ribbons",
    "make_rings",
    "make_unequal_sizes",
    "path",
]
