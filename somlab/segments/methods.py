"""The methods that a study can partition by, by name."""

from collections.abc import Callable
from typing import Any, NamedTuple

from somlab import cluster, phrases
from somlab.errors import InputError
from somlab.segments.references import reference_clusterer
from somlab.som import SOM, SOMClustering


class Method(NamedTuple):
    title: str
    build: Callable[[int, SOM, int], Any]
    """From k, the map and a seed to an unfitted clusterer."""


def _cut(method: str) -> Callable[[int, SOM, int], Any]:
    return lambda k, som, seed: SOMClustering(k, som=som, method=method, random_state=seed)


def _own(name: str) -> Callable[[int, SOM, int], Any]:
    return lambda k, som, seed: getattr(cluster, name)(n_clusters=k, random_state=seed)


def _reference(name: str) -> Callable[[int, SOM, int], Any]:
    return lambda k, som, seed: reference_clusterer(name, k, seed)


METHODS = {
    "som": Method("Map segments", _cut("kmeans")),
    "som_ward": Method("Map segments (SOM-Ward)", _cut("ward")),
    "som_connectivity": Method("Map segments (connectivity)", _cut("connectivity")),
    "kmeans": Method("k-means", _own("KMeans")),
    "kmedians": Method("k-medians", _own("KMedians")),
    "kmedoids": Method("k-medoids", _own("KMedoids")),
    "fcm": Method("Fuzzy c-means", _own("FuzzyCMeans")),
    "soft": Method("Soft k-means", _own("SoftKMeans")),
    "ward": Method("Ward", _reference("ward")),
    "mixture": Method("Gaussian mixture", _reference("mixture")),
    "hdbscan": Method("HDBSCAN", _reference("hdbscan")),
}
CUTS = {"kmeans": "som", "ward": "som_ward", "connectivity": "som_connectivity"}
"""The ways to cut the map, and the method that each one is."""


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. The methods are {phrases.listing(METHODS, 20)}.")
    return METHODS[name]
