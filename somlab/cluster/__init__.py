"""Partitions of rows: k-means and its relatives, their seeding, and indices that judge them."""

from importlib import import_module
from typing import TYPE_CHECKING

# Names load on first use, so that scoring a saved model does not import scikit-learn.
_NAMES = {
    "distances": ["distance"],
    "exact": ["Optimum", "count_partitions", "exact_optimum"],
    "fuzzy": ["FuzzyCMeans"],
    "graded": ["MergedCentersWarning"],
    "indices": ["calinski_harabasz_score", "davies_bouldin_score", "silhouette_samples", "silhouette_score", "sse"],
    "kmeans": ["KMeans"],
    "kmedians": ["KMedians"],
    "kmedoids": ["KMedoids"],
    "seeding": ["FarthestFirst", "KMeansPlusPlus", "RandomRows", "Seeding", "seed_rows"],
    "soft": ["SoftKMeans"],
    "trace": ["Step", "Trace"],
}
__all__ = [
    "FarthestFirst",
    "FuzzyCMeans",
    "KMeans",
    "KMeansPlusPlus",
    "KMedians",
    "KMedoids",
    "MergedCentersWarning",
    "Optimum",
    "RandomRows",
    "Seeding",
    "SoftKMeans",
    "Step",
    "Trace",
    "calinski_harabasz_score",
    "count_partitions",
    "davies_bouldin_score",
    "distance",
    "exact_optimum",
    "seed_rows",
    "silhouette_samples",
    "silhouette_score",
    "sse",
]

if TYPE_CHECKING:
    from somlab.cluster.distances import distance
    from somlab.cluster.exact import Optimum, count_partitions, exact_optimum
    from somlab.cluster.fuzzy import FuzzyCMeans
    from somlab.cluster.graded import MergedCentersWarning
    from somlab.cluster.indices import (
        calinski_harabasz_score,
        davies_bouldin_score,
        silhouette_samples,
        silhouette_score,
        sse,
    )
    from somlab.cluster.kmeans import KMeans
    from somlab.cluster.kmedians import KMedians
    from somlab.cluster.kmedoids import KMedoids
    from somlab.cluster.seeding import FarthestFirst, KMeansPlusPlus, RandomRows, Seeding, seed_rows
    from somlab.cluster.soft import SoftKMeans
    from somlab.cluster.trace import Step, Trace
else:

    def __getattr__(name):
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
