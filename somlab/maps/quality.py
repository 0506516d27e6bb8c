"""How well a map stands for its rows."""

from dataclasses import dataclass

import numpy as np

from somlab import phrases
from somlab.arrays import Floats, Ints, Mask
from somlab.core.placement import Placement
from somlab.som.quality import Location
from somlab.threads import block_slices, map_ordered

FOLD_DISTANCE = 3.0
"""A row's two best cells that are farther apart than this, in cells, lie on either side of a fold."""


@dataclass(frozen=True, eq=False)
class MapQuality:
    quantization_error: float
    topographic_error: float
    kaski_lagus_error: float
    explained: float
    """The share of the prepared rows' variance that their prototypes keep."""
    empty_share: float
    folded_share: float
    """The share of rows whose two best cells lie far apart on the map."""
    folds: Ints
    """(links, 3): two cells that are alike but far apart, and the rows between them. The busiest come first."""
    verdict: str
    """`good`, `fair` or `poor`."""
    sentence: str

    def __repr__(self) -> str:
        return f"<MapQuality {self.verdict!r}: {self.sentence}>"


def folded_rows(placement: Placement) -> Mask:
    return placement.som.grid_.between(placement.cells, placement.second_cells) > FOLD_DISTANCE


def assess(placement: Placement) -> MapQuality:
    som, n_cells = placement.som, len(placement.hits)
    folded = folded_rows(placement)
    ends = np.sort([placement.cells[folded], placement.second_cells[folded]], axis=0).astype(np.int64)
    links, counts = np.unique(ends[0] * n_cells + ends[1], return_counts=True)
    folds = np.column_stack([*np.divmod(links, n_cells), counts])[np.argsort(-counts, kind="stable")]
    explained, folded_share = _explained(placement), float(folded.mean())
    location = Location(placement.cells, placement.second_cells, placement.distances)
    measured = som.errors(location)
    errors = measured.quantization, measured.topographic, measured.kaski_lagus
    empty_share = float((placement.hits == 0).mean())
    return MapQuality(*errors, explained, empty_share, folded_share, folds, *_judge(explained, folded_share))


def _explained(placement: Placement) -> float:
    def squares(rows: slice) -> Floats:
        block = placement.matrix[rows]
        return np.array([((block - centers) ** 2).sum() for centers in (prototypes[placement.cells[rows]], mean)])

    prototypes, mean = placement.som.prototypes_, placement.matrix.mean(axis=0)
    left, total = np.sum(map_ordered(squares, block_slices(len(placement.cells))), axis=0)
    return float(max(1 - left / total, 0.0)) if total > 0 else 1.0


def _judge(explained: float, folded: float) -> tuple[str, str]:
    fit = 0 if explained >= 0.6 else 1 if explained >= 0.35 else 2
    order = 0 if folded <= 0.1 else 1 if folded <= 0.25 else 2
    kept = f"it keeps {phrases.percent(explained)} of the differences between rows"
    if fit:
        kept += ", so rows in one cell can still differ a good deal"
    torn = f"{phrases.percent(folded)} of rows also fit a distant cell"
    lie = [
        "similar rows lie close together",
        f"it folds in places: {torn}",
        f"it is badly folded: {torn}, so distance on it says little",
    ][order]
    verdict = ("good", "fair", "poor")[max(fit, order)]
    return verdict, f"A {verdict} map: {kept}, {'and' if bool(fit) == bool(order) else 'but'} {lie}."
