"""The three distances of a map. Cosine is the Euclidean search on vectors of length 1."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.rows import Rows

METRICS = ("euclidean", "manhattan", "cosine")


class Metric(NamedTuple):
    name: str

    @property
    def search(self) -> str:
        """The metric that the search is to use."""
        return "manhattan" if self.name == "manhattan" else "euclidean"

    def rows(self, rows: Rows) -> Rows:
        """The rows as the search and the update must see them."""
        return rows.then(unit_length) if self.name == "cosine" else rows

    def prototypes(self, prototypes: Floats) -> Floats:
        """The prototypes as the search must see them."""
        return unit_length(prototypes) if self.name == "cosine" else prototypes

    def finish(self, found: Floats) -> Floats:
        """Distances, from what the search measures."""
        return np.sqrt(found) if self.name == "euclidean" else found / 2 if self.name == "cosine" else found

    def between(self, a: Floats, b: Floats) -> Floats:
        """Distances between vectors that lie along the last axis."""
        differences = self.prototypes(a) - self.prototypes(b)
        return self.finish((np.abs(differences) if self.name == "manhattan" else differences**2).sum(axis=-1))


def unit_length(vectors: Floats) -> Floats:
    """Scale to length 1 along the last axis. Zero stays zero, and a vector with gaps gets its known share of that."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    if np.isnan(lengths).any():
        n_known = np.maximum((~np.isnan(vectors)).sum(axis=-1, keepdims=True), 1)
        lengths = np.sqrt(np.nansum(vectors**2, axis=-1, keepdims=True) * (vectors.shape[-1] / n_known))
    return vectors / np.where(lengths > 0, lengths, 1)
