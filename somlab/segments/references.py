"""scikit-learn's methods from the other families, as references: hierarchical and density-based."""

import threading
from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.parallel import Parallel, delayed

from somlab.arrays import Floats, Ints

_SMALLEST_SHARE = 0.02  # of the rows, so that there are at most 50 clusters
_BRIEF_ROWS = 3_000  # on fewer, the fit is over before a process could start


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

    def fit(self, X: Floats, y: None = None) -> Self:
        from sklearn.cluster import HDBSCAN

        smallest = max(5, round(_SMALLEST_SHARE * len(X)))
        self.labels_ = _labels(HDBSCAN(smallest, min_samples=min(smallest, 10, len(X)), copy=True), X)
        return self


def _labels(clusterer: Any, X: Floats) -> Ints:
    """Both hold Python's lock for seconds, which would freeze a server. So a background fit gets a process."""
    if len(X) <= _BRIEF_ROWS or threading.current_thread() is threading.main_thread():
        return clusterer.fit_predict(X)
    # With one job, joblib would stay in this process. `max_nbytes=None` keeps the rows off the disk.
    return Parallel(n_jobs=2, max_nbytes=None)([delayed(clusterer.fit_predict)(X)])[0]
