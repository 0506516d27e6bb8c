"""Fitted clusterers as plain numbers, for a file without pickle."""

from functools import cached_property
from typing import Any

import numpy as np

from somlab import cluster
from somlab.arrays import Floats, Ints
from somlab.classes.mixture import Mixture
from somlab.kernels.nearest import nearest

_OWN = ("KMeans", "KMedians", "KMedoids", "FuzzyCMeans", "SoftKMeans")
_MIXTURE_STATE = ("weights_", "means_", "covariances_", "precisions_cholesky_")


class LoadedKMeans:
    """A loaded k-means. It labels rows as the estimator does, and builds that only on request, to start quickly."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._state, self.missing = state, state.get("missing", "error")
        self.cluster_centers_ = np.asarray_chkfinite(state["centers"], dtype=np.float64)

    def predict(self, rows: Floats) -> Ints:
        return nearest(rows, self.cluster_centers_)[0]

    def fitted_state(self) -> dict[str, Any]:
        return self._state

    @cached_property
    def estimator(self) -> Any:
        return cluster.KMeans.from_centers(**self._state)


def can_store(clusterer: Any) -> bool:
    return _kind(clusterer) is not None


def encode(clusterer: Any) -> dict[str, Any]:
    kind = _kind(clusterer)
    if kind == "GaussianMixture":
        state = {name: getattr(clusterer, name) for name in ("covariance_type", *_MIXTURE_STATE)}
    else:
        state = clusterer.fitted_state()
    arrays = {name: value.tolist() for name, value in state.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in state.items() if name not in arrays}
    return {"kind": kind, "values": values, "arrays": arrays}


def decode(stored: dict[str, Any]) -> Any:
    arrays = {name: np.array(value) for name, value in stored["arrays"].items()}
    if stored["kind"] == "KMeans":
        return LoadedKMeans(stored["values"] | arrays)
    if stored["kind"] == "LatentClasses":
        return Mixture.from_state(**stored["values"] | arrays)
    if stored["kind"] in _OWN:
        return getattr(cluster, stored["kind"]).from_centers(**stored["values"], **arrays)
    if stored["kind"] != "GaussianMixture":
        raise ValueError(f"unknown clusterer {stored['kind']!r}")
    from sklearn.mixture import GaussianMixture

    n_components, n_features = arrays["means_"].shape
    mixture = GaussianMixture(n_components, covariance_type=stored["values"]["covariance_type"], random_state=0)
    vars(mixture).update({name: arrays[name] for name in _MIXTURE_STATE}, n_features_in_=n_features)
    return mixture


def _kind(clusterer: Any) -> str | None:
    """The class's name, if it is one whose state is known. A subclass may predict in its own way."""
    if isinstance(clusterer, LoadedKMeans):
        return "KMeans"
    if isinstance(clusterer, Mixture):
        return "LatentClasses"
    module, name = type(clusterer).__module__, type(clusterer).__name__
    known = _OWN if module.startswith("somlab.") else ("GaussianMixture",) if module.startswith("sklearn.") else ()
    return name if name in known else None
