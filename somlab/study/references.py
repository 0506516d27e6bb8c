"""scikit-learn's methods from the other families, as references: hierarchical, model-based and density-based."""

from typing import Any, NamedTuple, Self

from sklearn.base import BaseEstimator, ClusterMixin

from somlab.arrays import Floats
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


class ScaledHDBSCAN(ClusterMixin, BaseEstimator):
    """HDBSCAN whose smallest cluster is a share of the rows. Its own default, 5 rows, shatters a large table."""

    def __init__(self, smallest_share: float = 0.02) -> None:
        self.smallest_share = smallest_share

    def fit(self, X: Floats, y: None = None) -> Self:
        from sklearn.cluster import HDBSCAN

        smallest = max(5, round(self.smallest_share * len(X)))
        self.labels_ = HDBSCAN(smallest, min_samples=min(smallest, 10, len(X)), copy=True).fit_predict(X)
        return self


def reference_clusterer(name: str, k: int, seed: int) -> Any:
    """An unfitted "ward", "mixture" or "hdbscan". HDBSCAN finds its own k."""
    if name == "ward":
        from sklearn.cluster import AgglomerativeClustering

        return AgglomerativeClustering(k, linkage="ward")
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
