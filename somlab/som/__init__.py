"""Kohonen maps: geometry, training, quality, regions and interchange."""

from typing import TYPE_CHECKING

from somlab.lazy import lazy_names

__all__ = ["SOM", "FittedMap", "Grid", "SOMClustering", "read_cod", "sweep_sizes", "write_cod"]

if TYPE_CHECKING:
    from somlab.som.clustering import SOMClustering
    from somlab.som.estimator import SOM
    from somlab.som.fitted import FittedMap
    from somlab.som.grid import Grid
    from somlab.som.interchange import read_cod, write_cod
    from somlab.som.sizes import sweep_sizes
else:  # scoring a saved model must not import scikit-learn
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            ".clustering": ["SOMClustering"],
            ".estimator": ["SOM"],
            ".fitted": ["FittedMap"],
            ".grid": ["Grid"],
            ".interchange": ["read_cod", "write_cod"],
            ".sizes": ["sweep_sizes"],
        },
    )
