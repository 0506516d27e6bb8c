"""The top of the SOM-Ward tree of a study's map."""

from dataclasses import dataclass

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.validation import check_integer
from somlab.core.placement import Placement
from somlab.som import regions
from somlab.som.metrics import Metric

MOST_LEAVES = 20  # as many as have room for their shares under a dendrogram


@dataclass(frozen=True, eq=False)
class MapTree:
    """Regions are numbered as in scipy's linkage: the cells first, and then one for each merge."""

    merges: Floats
    hits: Floats

    @property
    def most(self) -> int:
        """The most segments that the top of the tree shows."""
        return min(MOST_LEAVES, int(np.count_nonzero(self.hits)))

    def cut(self, k: int) -> Ints:
        """Each cell's label, as the method "som_ward" gives it."""
        return regions.cut_tree(self.merges, self.hits, check_integer("k", k))

    def loss(self, k: int) -> float:
        """The share of the prototypes' variance that lies inside the regions, when `k` are left."""
        costs = self.merges[:, 2]
        return float(costs[: len(self.hits) - k].sum() / (costs.sum() or 1.0))

    def children(self, region: int) -> list[int]:
        return self.merges[region - len(self.hits), :2].astype(int).tolist()

    def left_after(self, region: int) -> int:
        """How many regions are left once this one is made."""
        return min(2 * len(self.hits) - 1 - region, len(self.hits))

    def some_cell(self, region: int) -> int:
        while region >= len(self.hits):
            region = self.children(region)[0]
        return region


def map_tree(placement: Placement) -> MapTree:
    som, hits = placement.map, placement.weighted_hits

    def grow() -> MapTree:
        prototypes = Metric(som.metric).prototypes(som.prototypes_)
        return MapTree(regions.ward_tree(som.grid_, prototypes, hits), hits)

    return placement.remember("map tree", grow)
