"""Kohonen maps: geometry, training, quality, regions and interchange."""

from somlab.som.clustering import SOMClustering
from somlab.som.estimator import SOM
from somlab.som.grid import Grid
from somlab.som.interchange import read_cod, write_cod

__all__ = ["SOM", "Grid", "SOMClustering", "read_cod", "write_cod"]
