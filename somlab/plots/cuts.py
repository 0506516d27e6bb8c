"""The same rows in several numbers of segments, side by side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from somlab import phrases
from somlab.core.matching import crosstab
from somlab.errors import InputError
from somlab.plots import theme
from somlab.plots.cells import PARTITION_PIXELS, draw_cells, even_columns
from somlab.plots.figure import Figure
from somlab.plots.k_flows import inherited_slots
from somlab.plots.layers import Hollow, Segments
from somlab.plots.panel import Panel
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.study import Study


@needs_study
def stable_cuts(
    study: Study, key: str | None = None, ks: Sequence[int] | None = None, *, width: int = 960, dark: bool = False
) -> Figure:
    """The segments at each stable k, side by side on the map, with their shares of the rows.

    Where the rows hold no natural groups, any of these is as true as another: choose the one that you can act on.

    Parameters
    ----------
    study : Study
    key : str, optional
        The partition whose method is tried at each k. By default k-means, as in `study.choose_k`.
    ks : sequence of int, optional
        By default the stable ones, or if there are fewer than two, the suggested k between its neighbours.
    width, dark : int and bool, default 960 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> stable_cuts(study).show()
    >>> stable_cuts(study, ks=[3, 5, 8]).show()
    """
    evidence, partition = study.choose_k(key), study.partition(key)
    tried = evidence.ks.tolist()
    if ks is None:
        near = [k for k in tried if k == evidence.k or (k > 1 and abs(k - evidence.k) == 1)]
        ks = evidence.stable if len(evidence.stable) > 1 else near
    if not len(ks) or not set(ks) <= set(tried):
        raise InputError(f"Give ks from 1 to {tried[-1]}, not {ks!r}.")
    slots = inherited_slots(evidence, partition.labels[evidence.rows], partition.colors)
    cells, weights = study.cells[evidence.rows], None if study.row_weights is None else study.row_weights[evidence.rows]
    method, panels = "k-means" if key is None else partition.title, []
    for k in ks:
        counts = crosstab(cells, evidence.labels[k - 1], (study.grid.n_cells, k), weights=weights)
        shares = [phrases.percent(share) for share in counts.sum(axis=0) / counts.sum()]
        marks = ["suggested"] * (k == evidence.k) + ["in use"] * (k == partition.n_segments)
        weakest = evidence.weakest[k - 1]
        title = ", ".join([phrases.count(k, "segment"), *marks])
        caption = method if np.isnan(weakest) else f"{method}. Its weakest segment has a stability of {weakest:.2f}."
        nearby = study.grid.spread(counts.astype(float), 0.8).argmax(axis=1)  # colours the cells without rows
        segments = Segments(nearby, counts, theme.segment_colors(slots[k - 1]), shares)
        panels.append(Panel(title, segments, Hollow(study.hits == 0), caption=caption))
    columns = max(even_columns(len(panels), max(width // PARTITION_PIXELS, 2)), 2)
    return draw_cells(study.grid, panels, columns=columns, width=width, dark=dark)
