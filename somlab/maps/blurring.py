"""Taking single rows out of a trained map, since a model keeps the prototypes."""

from functools import partial, reduce

import numpy as np

from somlab import privacy
from somlab.arrays import Floats, Ints
from somlab.core.placement import Placement
from somlab.kernels.block import Block, BlockTally, weigh_labels
from somlab.kernels.rows import add_tuples
from somlab.threads import block_slices, map_ordered


def blur_lone_rows(placement: Placement, has_all_rows: bool = True) -> Placement:
    """The rows on a map from which none can be read off or worked out.

    If they are only a sample of those that trained it, the model lacks the counts that working one out would take.
    """
    som, weights = placement.som, placement.row_weights
    cells = placement.cells if weights is None else np.where(weights > 0, placement.cells, -1)  # the rest hide nothing
    blurred, hits = som.prototypes_, weigh_labels(cells, None, som.grid_.n_cells)
    is_solvable = has_all_rows and som.training == "batch" and som.n_iter_ > 0 and som.metric != "cosine"
    if is_solvable and privacy.thin(hits, privacy.least_rows(int(hits.sum()))).any():
        sums, _, known = reduce(add_tuples, map_ordered(partial(_tally, placement), block_slices(len(cells))))
        neighborhood = som.grid_.spreader(som.sigma_, som.neighborhood)
        blurred = privacy.last_step(blurred, sums, known, hits, neighborhood)
    blurred = privacy.prototypes(blurred, _known_counts(placement, cells, hits), som.grid_.spread, som.sigma_)
    if np.array_equal(blurred, som.prototypes_):
        return placement
    som.prototypes_ = blurred
    return placement.on(som)


def _tally(placement: Placement, rows: slice) -> tuple[Floats, Floats, Floats]:
    block = Block(placement.gapped[rows], placement.weights_of(rows), placement.has_gaps)
    return BlockTally(block)(placement.cells[rows].astype(np.int32), len(placement.hits))


def _known_counts(placement: Placement, cells: Ints, hits: Ints) -> Floats:
    """Each cell's rows with a value: (cells, columns), or one column if there are no gaps."""
    counts = hits[:, None].astype(float)
    if placement.has_gaps:
        counts = counts.repeat(placement.gapped.shape[1], axis=1)
        for name in placement.preparation.features:
            gaps = cells[placement.table.frame[name].is_null().to_numpy()]
            counts[:, placement.preparation.encodings[name].columns] -= weigh_labels(gaps, None, len(counts))[:, None]
    return counts
