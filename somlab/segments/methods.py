"""The methods that a study can partition by, by name."""

from collections.abc import Callable
from typing import Any, NamedTuple

from somlab import cluster, phrases
from somlab.core.placement import Placement
from somlab.errors import InputError

# The builders import their estimators, so that scoring, which builds none, starts without scikit-learn.
Builder = Callable[[int, Placement], Any]


class Method(NamedTuple):
    title: str
    new: Builder
    """From k and the rows on their map to an unfitted clusterer."""


def _cut(how: str) -> Builder:
    def build(k: int, placement: Placement) -> Any:
        from sklearn.base import clone

        from somlab.som import SOMClustering

        return SOMClustering(k, clone(placement.som), how, missing=placement.map.missing, random_state=placement.seed)

    return build


def _kmeans(k: int, placement: Placement) -> Any:
    return cluster.KMeans(k, missing=placement.map.missing, random_state=placement.seed)


def _by_class_name(name: str) -> Builder:
    return lambda k, placement: getattr(cluster, name)(n_clusters=k, random_state=placement.seed)


def _classes(k: int, placement: Placement) -> Any:
    """In one cloud, the habit that runs through the columns is the very thing to cut, so it is not set aside."""
    from somlab.classes.estimator import PreparedClasses

    clusterer = PreparedClasses(k, placement.preparation.places, random_state=placement.seed)
    return clusterer if placement.preparation.holds_groups else clusterer.set_params(max_factors=0)


def _ward(k: int, placement: Placement) -> Any:
    from somlab.segments.references import Ward

    return Ward(k)


def _mixture(k: int, placement: Placement) -> Any:
    from sklearn.mixture import GaussianMixture

    return GaussianMixture(k, max_iter=300, random_state=placement.seed)


def _hdbscan(k: int, placement: Placement) -> Any:
    """It finds its own k."""
    from somlab.segments.references import ScaledHDBSCAN

    return ScaledHDBSCAN()


METHODS = {
    "som": Method("Map segments", _cut("kmeans")),
    "som_ward": Method("Map segments (SOM-Ward)", _cut("ward")),
    "som_connectivity": Method("Map segments (connectivity)", _cut("connectivity")),
    "kmeans": Method("k-means", _kmeans),
    "classes": Method("Latent classes", _classes),
    "kmedians": Method("k-medians", _by_class_name("KMedians")),
    "kmedoids": Method("k-medoids", _by_class_name("KMedoids")),
    "fcm": Method("Fuzzy c-means", _by_class_name("FuzzyCMeans")),
    "soft": Method("Soft k-means", _by_class_name("SoftKMeans")),
    "ward": Method("Ward", _ward),
    "mixture": Method("Gaussian mixture", _mixture),
    "hdbscan": Method("HDBSCAN", _hdbscan),
}
CUTS = {"kmeans": "som", "ward": "som_ward", "connectivity": "som_connectivity"}
"""The ways to cut the map, and the method that each one is."""
UNWEIGHTED = ("ward", "mixture", "hdbscan")
"""scikit-learn's versions of these take no weights."""


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. The methods are {phrases.listing(METHODS, 20)}.")
    return METHODS[name]


def new_clusterer(method: str, k: int, placement: Placement) -> Any:
    """An unfitted clusterer. A cut of the map has an unfitted map with the same settings."""
    return method_named(method).new(k, placement)
