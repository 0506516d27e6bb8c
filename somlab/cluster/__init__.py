"""Partitions of rows: k-means and its relatives, their seeding, and indices that judge them."""

from somlab.cluster.distances import distance
from somlab.cluster.kmeans import KMeans
from somlab.cluster.kmedians import KMedians
from somlab.cluster.seeding import FarthestFirst, KMeansPlusPlus, RandomRows, Seeding, seed_rows
from somlab.cluster.trace import Step, Trace

__all__ = [
    "FarthestFirst",
    "KMeans",
    "KMeansPlusPlus",
    "KMedians",
    "RandomRows",
    "Seeding",
    "Step",
    "Trace",
    "distance",
    "seed_rows",
]
