"""Kohonen maps: geometry, training, quality, regions and interchange."""

from somlab.som.grid import Grid

__all__ = ["Grid"]
