"""scikit-learn's methods from the other families, as references: hierarchical, model-based and density-based."""

import threading
from typing import Any, NamedTuple, Self

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.parallel import Parallel, delayed

from somlab.arrays import Floats, Ints
from somlab.errors import InputError


class Limit(NamedTuple):
    title: str
    rows: int
    values: int
    """Rows times prepared columns."""


LIMITS = {
    "ward": Limit("Ward", 12_000, 3_000_000),  # it holds every distance: 1.2 GB at the limit
    "mixture": Limit("A Gaussian mixture", 250_000, 5_000_000),
    "hdbscan": Limit("HDBSCAN", 20_000, 1_000_000),
}
_BRIEF_ROWS = 3_000


class Ward(ClusterMixin, BaseEstimator):
    """Ward's agglomerative clustering of the rows."""

    def __init__(self, n_clusters: int = 2) -> None:
        self.n_clusters = n_clusters

    def fit(self, X: Floats, y: None = None) -> Self:
        from sklearn.cluster import AgglomerativeClustering

        self.labels_ = _labels(AgglomerativeClustering(self.n_clusters, linkage="ward"), X)
        return self


class ScaledHDBSCAN(ClusterMixin, BaseEstimator):
    """HDBSCAN whose smallest cluster is a share of the rows. Its own default, 5 rows, shatters a large table."""

    def __init__(self, smallest_share: float = 0.02) -> None:
        self.smallest_share = smallest_share

    def fit(self, X: Floats, y: None = None) -> Self:
        from sklearn.cluster import HDBSCAN

        smallest = max(5, round(self.smallest_share * len(X)))
        self.labels_ = _labels(HDBSCAN(smallest, min_samples=min(smallest, 10, len(X)), copy=True), X)
        return self


def _labels(clusterer: Any, X: Floats) -> Ints:
    """Both hold Python's lock for seconds, which would freeze a server. So a background fit gets a process."""
    if len(X) <= _BRIEF_ROWS or threading.current_thread() is threading.main_thread():
        return clusterer.fit_predict(X)
    # With one job, joblib would stay in this process. `max_nbytes=None` keeps the rows off the disk.
    return Parallel(n_jobs=2, max_nbytes=None)([delayed(clusterer.fit_predict)(X)])[0]


def reference_clusterer(name: str, k: int, seed: int) -> Any:
    """An unfitted "ward", "mixture" or "hdbscan". HDBSCAN finds its own k."""
    if name == "ward":
        return Ward(k)
    if name == "mixture":
        from sklearn.mixture import GaussianMixture

        return GaussianMixture(k, max_iter=300, random_state=seed)
    return ScaledHDBSCAN()


def refusal(method: str, shape: tuple[int, ...], k: int = 1) -> str | None:
    """Why `method` cannot take a matrix of this shape, if it is a reference and cannot."""
    if method not in LIMITS:
        return None
    (n_rows, n_columns), limit = shape, LIMITS[method]
    most, least = min(limit.rows, limit.values // n_columns), 2 if method == "hdbscan" else max(k, 2)
    if n_rows < least:
        return f"{limit.title} needs at least {least:,} rows here, and the table has {n_rows:,}."
    if n_rows > most:
        wide = f" of {n_columns:,} prepared columns" if most < limit.rows else ""
        return f"{limit.title} takes at most {most:,} rows{wide}, and the table has {n_rows:,}. Analyse a sample of it."
    return None


def check_size(method: str, shape: tuple[int, ...], k: int = 1) -> None:
    if reason := refusal(method, shape, k):
        raise InputError(reason)
