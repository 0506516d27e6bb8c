"""Partitions of rows: k-means and its relatives, their seeding, and indices that judge them."""

from typing import TYPE_CHECKING

from somlab.lazy import lazy_names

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
else:  # scoring a saved model must not import scikit-learn
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            ".distances": ["distance"],
            ".exact": ["Optimum", "count_partitions", "exact_optimum"],
            ".fuzzy": ["FuzzyCMeans"],
            ".graded": ["MergedCentersWarning"],
            ".indices": [
                "calinski_harabasz_score",
                "davies_bouldin_score",
                "silhouette_samples",
                "silhouette_score",
                "sse",
            ],
            ".kmeans": ["KMeans"],
            ".kmedians": ["KMedians"],
            ".kmedoids": ["KMedoids"],
            ".seeding": ["FarthestFirst", "KMeansPlusPlus", "RandomRows", "Seeding", "seed_rows"],
            ".soft": ["SoftKMeans"],
            ".trace": ["Step", "Trace"],
        },
    )
