"""How well a map stands for its rows."""

from dataclasses import dataclass

import numpy as np

from somlab import phrases
from somlab.arrays import Floats, Ints, Mask
from somlab.core.columns import ratio
from somlab.core.placement import Placement
from somlab.som.quality import Location
from somlab.threads import block_slices, map_ordered

FOLD_DISTANCE = 3.0
"""A row's two best cells that are farther apart than this, in cells, lie on either side of a fold."""
# Where "good" turns to "fair", and "fair" to "poor". They are rules of thumb: prototypes should keep most of the
# variance, and folds that catch one row in ten do not yet mislead a reader.
_EXPLAINED_STEPS, _FOLDED_STEPS = (0.6, 0.35), (0.1, 0.25)


@dataclass(frozen=True, eq=False)
class MapQuality:
    """A map's three errors, as `SOM.errors` gives them, its fit and its folds, with a verdict in words."""

    quantization_error: float
    topographic_error: float
    kaski_lagus_error: float
    explained: float
    """The share of the prepared rows' variance that their prototypes keep."""
    empty_share: float
    """The share of the cells that hold no row."""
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
    def are_folded(rows: slice) -> Mask:
        return placement.map.grid_.between(placement.cells[rows], placement.second_cells[rows]) > FOLD_DISTANCE

    return placement.placed & np.concatenate(map_ordered(are_folded, block_slices(len(placement.cells))))


def assess(placement: Placement) -> MapQuality:
    som, n_cells = placement.map, len(placement.hits)
    folded = folded_rows(placement)
    ends = np.sort([placement.cells[folded], placement.second_cells[folded]], axis=0).astype(np.int64)
    links, counts = np.unique(ends[0] * n_cells + ends[1], return_counts=True)
    folds = np.column_stack([*np.divmod(links, n_cells), counts])[np.argsort(-counts, kind="stable")]
    folded_share, explained, placed = placement.share_of(folded), _explained(placement), placement.placed_rows
    location = Location(placement.cells[placed], placement.second_cells[placed], placement.distances[placed])
    measured = som.errors(location, placement.weights_of(placed))
    errors = measured.quantization, measured.topographic, measured.kaski_lagus
    empty_share = float((placement.hits == 0).mean())
    return MapQuality(
        *errors, explained, empty_share, folded_share, folds, *_judge(explained, folded_share, placement.noun)
    )


def _explained(placement: Placement) -> float:
    """Over the known values alone: a gap filled from its prototype would flatter the map."""
    prototypes, origin = placement.map.prototypes_, placement.map.prototypes_.mean(axis=0)

    def sums(rows: slice) -> Floats:
        block, cells = placement.gapped[rows], placement.cells[rows]
        weights = np.ones(len(block)) if placement.row_weights is None else placement.row_weights[rows]
        misses, offsets, known = block - prototypes[cells], block - origin, np.full(block.shape[1], weights.sum())
        if placement.has_gaps:
            gaps = np.isnan(block)
            misses[gaps], offsets[gaps], known = 0, 0, weights @ ~gaps
        squares = (np.einsum("i,ij,ij->j", weights, part, part) for part in (misses, offsets))
        return np.array([*squares, weights @ offsets, known])

    misses, squares, offsets, known = np.sum(map_ordered(sums, block_slices(len(placement.cells))), axis=0)
    left, total = misses.sum(), squares.sum() - np.nansum(ratio(offsets**2, known))
    return float(max(1 - left / total, 0.0)) if total > 1e-12 * squares.sum() else 1.0


def _judge(explained: float, folded: float, noun: str) -> tuple[str, str]:
    fit, order = sum(explained < step for step in _EXPLAINED_STEPS), sum(folded > step for step in _FOLDED_STEPS)
    kept = f"it keeps {phrases.percent(explained)} of the differences between {noun}"
    if fit:
        kept += f", so {noun} in one cell can still differ a good deal"
    torn = f"{phrases.percent(folded)} of {noun} also fit a distant cell"
    order_words = [
        f"similar {noun} lie close together",
        f"it folds in places: {torn}",
        f"it is badly folded: {torn}, so distance on it says little",
    ][order]
    verdict = ("good", "fair", "poor")[max(fit, order)]
    return verdict, f"A {verdict} map: {kept}, {'and' if bool(fit) == bool(order) else 'but'} {order_words}."
