"""Kohonen maps: geometry, training, quality, regions and interchange."""

from importlib import import_module
from typing import TYPE_CHECKING

# Names load on first use, so that scoring a saved model does not import scikit-learn.
_NAMES = {
    "clustering": ["SOMClustering"],
    "estimator": ["SOM"],
    "fitted": ["FittedMap"],
    "grid": ["Grid"],
    "interchange": ["read_cod", "write_cod"],
    "sizes": ["sweep_sizes"],
}
__all__ = ["SOM", "FittedMap", "Grid", "SOMClustering", "read_cod", "sweep_sizes", "write_cod"]

if TYPE_CHECKING:
    from somlab.som.clustering import SOMClustering
    from somlab.som.estimator import SOM
    from somlab.som.fitted import FittedMap
    from somlab.som.grid import Grid
    from somlab.som.interchange import read_cod, write_cod
    from somlab.som.sizes import sweep_sizes
else:

    def __getattr__(name):
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
