"""What changed between two tables under one model."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.core.columns import Column
from somlab.core.contrast import contrast, differences_frame
from somlab.core.matching import crosstab
from somlab.core.partition import Partition
from somlab.core.placement import Placement, as_column
from somlab.errors import InputError
from somlab.maps.planes import Plane
from somlab.segments.assignments import NOISE, free_name
from somlab.table.encodings import as_levels

_BEYOND_CHANCE = 3.5
"""A smoothed cell must change by this many standard errors to count as filled or emptied."""


@dataclass(frozen=True, eq=False, repr=False)
class Drift:
    partition: str
    shares: pl.DataFrame
    """Per segment: rows and share before and after, and the change of share."""
    cell_change: Floats
    """Per cell: its share of the rows after, less that before."""
    filled_cells: Ints
    """Where the map gained more rows than chance explains."""
    emptied_cells: Ints
    plane: Plane
    """The smoothed change, for drawing. The shade 0.5 is no change."""
    differences: pl.DataFrame
    """Each column after, against before."""
    movers: pl.DataFrame | None
    """The ids that changed segment, from which to which. None unless both tables have unique ids."""
    flows: Ints | None
    """(segments before, segments after): how many ids went each way."""
    n_joined: int | None
    n_left: int | None
    sentences: list[str]

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


def drift(before: Partition, after: Partition) -> Drift:
    old, new = before.placement, after.placement
    same_map = np.array_equal(old.som.prototypes_, new.som.prototypes_)
    if not same_map or before.n_segments != after.n_segments:
        raise InputError("Drift needs two tables under one model. Use somlab.score(study.model, table) for the second.")
    old_shares, new_shares = before.sizes / len(old.cells), after.sizes / len(new.cells)
    shares = pl.DataFrame(
        {
            "segment": range(before.n_segments),
            "name": before.names,
            "rows_before": before.sizes,
            "rows_after": after.sizes,
            "share_before": old_shares,
            "share_after": new_shares,
            "change": new_shares - old_shares,
        }
    )
    cell_change = new.hits / len(new.cells) - old.hits / len(old.cells)
    plane, scores = _change_plane(old, new, cell_change)
    filled, emptied = np.flatnonzero(scores > _BEYOND_CHANCE), np.flatnonzero(scores < -_BEYOND_CHANCE)
    columns = (_joined(name, old, new) for name in old.column_names if name in new.column_names)
    differences = contrast(columns, np.arange(len(old.cells) + len(new.cells)) >= len(old.cells))

    top = int(np.abs(new_shares - old_shares).argmax())
    sentences = [
        f"The largest change is in “{before.names[top]}”: "
        f"from {old_shares[top]:.1%} of the rows to {new_shares[top]:.1%}."
        if not np.allclose(old_shares, new_shares)
        else "Every segment has the same share of the rows as before.",
        f"The map filled in {phrases.count(len(filled), 'cell')} and emptied in {len(emptied):,}."
        if len(filled) or len(emptied)
        else "No part of the map filled or emptied by more than chance.",
    ]
    if shifted := [one for one in differences[:3] if abs(one.v_test) > _BEYOND_CHANCE and abs(one.effect) >= 0.1]:
        changes = (f"{one.label} (from {one.reference_text} to {one.text})" for one in shifted)
        sentences.append(f"What changed most: {phrases.listing(changes)}.")
    movers, flows, n_joined, n_left, said = _moves(before, after)
    return Drift(
        partition=before.key,
        shares=shares,
        cell_change=cell_change,
        filled_cells=filled,
        emptied_cells=emptied,
        plane=plane,
        differences=differences_frame(differences),
        movers=movers,
        flows=flows,
        n_joined=n_joined,
        n_left=n_left,
        sentences=[*sentences, said],
    )


def _change_plane(old: Placement, new: Placement, cell_change: Floats) -> tuple[Plane, Floats]:
    """The change, pooled over neighbouring cells, and the same in standard errors."""
    grid, n_old, n_new = old.som.grid_, len(old.cells), len(new.cells)
    pooled = (old.hits + new.hits) / (n_old + n_new)
    # The squares of a Gaussian's weights are a Gaussian that is narrower by the root of 2.
    variance = grid.spread(pooled, 0.5**0.5) * (1 / n_old + 1 / n_new)
    scores = grid.spread(cell_change, 1.0) / np.sqrt(np.maximum(variance, 1e-12))
    smooth = grid.smooth(cell_change, 1.0)
    reach = float(np.abs(smooth).max()) or 1.0
    ticks = ((0.0, "emptied"), (0.5, "no change"), (1.0, "filled"))
    how_to_read = "The change in each cell's share of the rows, smoothed over its neighbours."
    shades = 0.5 + smooth / (2 * reach)
    return Plane("drift", "Change", how_to_read, "number", smooth, shades, ticks, "{:+.2%}".format, "smoothed"), scores


def _joined(name: str, old: Placement, new: Placement) -> Column:
    """Made anew and one at a time, so that the two tables are never held twice."""
    both = pl.concat([side.table.frame[[name]] for side in (old, new)], how="vertical_relaxed")
    return as_column(old.preparation.encodings[name], both)


def _moves(before: Partition, after: Partition) -> tuple[pl.DataFrame | None, Ints | None, int | None, int | None, str]:
    name, sides = before.placement.preparation.id, []
    for partition, when in ((before, "from"), (after, "to")):
        frame = partition.placement.table.frame
        if name is None or name not in frame.columns:
            return None, None, None, None, "Without an id column in both tables, it cannot be told who moved."
        sides.append(pl.DataFrame({"id": as_levels(frame[name]), when: partition.labels}).drop_nulls())
        if repeated := sides[-1]["id"].filter(sides[-1]["id"].is_duplicated()).head(1).to_list():
            return None, None, None, None, f"{name} repeats ({repeated[0]}, for one), so it cannot be told who moved."
    both = sides[0].join(sides[1], on="id", maintain_order="left")
    flows = crosstab(both["from"].to_numpy(), both["to"].to_numpy(), (before.n_segments, after.n_segments))
    moved, names = both.filter(pl.col("from") != pl.col("to")), pl.Series([*before.names, NOISE])
    ours = {f"{when}_segment": moved[when] for when in ("from", "to")}
    ours |= {f"{when}_name": names.gather(moved[when]) for when in ("from", "to")}
    movers = pl.DataFrame({free_name(str(name), ours): moved["id"]} | ours)
    n_joined, n_left = len(sides[1]) - len(both), len(sides[0]) - len(both)
    said = f"Of {len(both):,} in both tables, {len(moved):,} changed segment; {n_joined:,} joined and {n_left:,} left."
    return movers, flows, n_joined, n_left, said
