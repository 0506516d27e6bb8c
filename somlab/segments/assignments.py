"""The tables that leave a study: every row with its segments, the outliers, and the segments' profiles."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.core.columns import NumberColumn, median, ratio
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.maps import misfits
from somlab.model import MapSummary, SegmentSummary
from somlab.model.contents import in_own_units
from somlab.table.encodings import CategoryEncoding
from somlab.table.names import free_name
from somlab.table.preparation import Preparation
from somlab.threads import map_ordered


def assignments(
    placement: Placement,
    partitions: Mapping[str, Partition],
    lead: str | None,
    summary: MapSummary,
    forecast: Iterable[str],
    rows: Ints | None,
) -> dict[str, pl.Series]:
    """The columns that `Study.assignments` sets beside the user's."""
    picked = slice(None) if rows is None else rows
    added = {} if lead is None else _segment_columns("segment", partitions[lead], picked)
    added["cell"] = pl.Series(placement.cells[picked], dtype=pl.Int32)
    for key, partition in partitions.items():
        added |= _segment_columns(f"segment_{key}", partition, picked)
    for key, partition in partitions.items():
        if partition.memberships is not None:
            for segment, memberships in enumerate(partition.memberships[picked].T):
                added[f"membership_{key}_{segment}"] = pl.Series(memberships, nan_to_null=True)
    added["distance"] = pl.Series(placement.distances[picked], nan_to_null=True)
    added["known"] = pl.Series(placement.known[picked])
    found = misfits.find_outliers(placement, summary)
    blamed = np.full(len(placement.cells), -1, dtype=np.int32)
    blamed[found.rows] = found.features
    added["outlier"] = pl.Series(blamed[picked] >= 0)
    added["outlier_feature"] = pl.Series([*placement.preparation.features, None]).gather(blamed[picked])
    for name in forecast:
        for partition in partitions.values():
            added |= {title: means.gather(partition.labels[picked]) for title, means in _forecasts(partition, name)}
    return added


def slim_assignments(partition: Partition, identity: str, rows: Ints | None) -> pl.DataFrame:
    """Each row's id, segment, name and confidence, and the model's identity. Without ids, the row's number."""
    placement, picked = partition.placement, slice(None) if rows is None else rows
    own, ids = placement.table.original, placement.ids
    ids = pl.Series("row_number", np.arange(len(own)) + 1) if ids is None else own[ids.name]
    added = _segment_columns("segment", partition, picked)
    added["confidence"] = pl.Series(confidence(partition)[picked].round(3), nan_to_null=True)
    added["model"] = pl.repeat(identity, len(added["segment"]), eager=True)
    return beside(ids[picked].to_frame(), added)


def confidence(partition: Partition) -> Floats:
    """From 0 to 1, how clearly each row belongs to its segment, times the share of the row that is known.

    That is its membership, for a fuzzy method. For others it is the segment's share of the map round the row's cell,
    which falls to about a half on a border.
    """
    placement, labels = partition.placement, partition.labels
    if partition.memberships is not None:
        shares = partition.memberships[np.arange(len(labels)), labels]
    else:
        members = _segments_of_cells(partition)[:, None] == np.arange(partition.n_segments)
        nearby = placement.map.grid_.spread(members.astype(float), 1.0)
        shares = ratio(nearby, nearby.sum(axis=1, keepdims=True))[placement.cells, labels]
    return np.where(labels >= 0, shares * placement.known, np.nan)


def outlier_table(placement: Placement, summary: MapSummary) -> pl.DataFrame:
    """See `Study.outliers`."""
    found = misfits.find_outliers(placement, summary)
    added = {
        "row_number": pl.Series(found.rows + 1),
        "cell": pl.Series(placement.cells[found.rows]),
        "distance": pl.Series(found.distances),
        "feature": pl.Series(placement.preparation.features).gather(found.features),
        "blame": pl.Series(found.blames),
        "reason": pl.Series(misfits.reasons(placement, found), dtype=pl.String),
    }
    return beside(placement.table.original[found.rows], added, first=True)[np.argsort(-found.distances, kind="stable")]


def profile(partition: Partition, statistic: str) -> pl.DataFrame:
    """See `Study.profile`."""
    if statistic not in ("mean", "median"):
        raise InputError(f"The statistic is 'mean' or 'median', not {statistic!r}.")
    placement = partition.placement
    sums = partition.sums(placement.column_names)
    frame = mean_profile(partition.names, sums, placement.total_weight, placement.preparation)
    return frame.with_columns(_medians(partition)) if statistic == "median" else frame


def sizes(names: Sequence[str], summary: SegmentSummary, total: float) -> pl.DataFrame:
    """A row for each segment. `total` is the weight of all rows, of which each gets its share."""
    return pl.DataFrame(
        {
            "segment": pl.Series(range(len(names))),
            "name": pl.Series(names, dtype=pl.String),
            "rows": pl.Series(summary.sizes),
            "share": pl.Series(summary.weights / total),
        }
    )


def mean_profile(names: Sequence[str], summary: SegmentSummary, total: float, preparation: Preparation) -> pl.DataFrame:
    """`sizes`, with each number's mean and each category's commonest level."""
    values = {}
    for name in summary.totals:
        encoding, means = preparation.encodings[name], summary.means(name)
        if isinstance(encoding, CategoryEncoding):
            # The last choice wins only in a segment that has no level at all.
            shares = np.column_stack([np.nan_to_num(means), np.full(len(names), 1e-300)])
            values[name] = pl.Series([*encoding.levels, None], dtype=pl.String).gather(shares.argmax(axis=1))
        else:
            values[name] = in_own_units(means[:, 0], encoding)
    return beside(pl.DataFrame(values), sizes(names, summary, total).to_dict(), first=True)


def _segments_of_cells(partition: Partition) -> Ints:
    """By the model alone where it can tell, so that a row's confidence does not depend on the rows scored with it."""
    learned, prototypes = partition.learned, partition.placement.map.prototypes_
    if not learned.can_predict:
        return partition.leading_segments
    cells = np.arange(len(prototypes))
    return learned.labels(learned.clusters(prototypes, cells), cells)


def _segment_columns(title: str, partition: Partition, picked: Ints | slice) -> dict[str, pl.Series]:
    """A row with nothing known has no name, while noise is called that."""
    labels, placed = partition.labels[picked], partition.placement.placed[picked]
    names = pl.Series([*partition.names, None, phrases.NOISE], dtype=pl.String).gather(np.where(placed, labels, -2))
    return {title: pl.Series(labels, dtype=pl.Int32), f"{title}_name": names}


def _medians(partition: Partition) -> list[pl.Series]:
    """For each column of numbers: every segment's median, over all its rows."""
    placement = partition.placement
    members = [np.flatnonzero(partition.labels == segment) for segment in range(partition.n_segments)]

    def medians(column: NumberColumn) -> pl.Series:
        found = np.array([median(column.values.take(rows), placement.weights_of(rows)) for rows in members])
        return in_own_units(found, placement.preparation.encodings[column.name]).alias(column.name)

    return map_ordered(medians, [one for one in placement.columns.values() if isinstance(one, NumberColumn)])


def _forecasts(partition: Partition, name: str) -> list[tuple[str, pl.Series]]:
    """Titles, and the training means by segment with a last gap for noise. A category has a share for each level."""
    summary = partition.learned.summary
    if name not in summary.totals:
        choices = phrases.listing(summary.totals, 12) or "none"
        raise InputError(f"A forecast needs a describe-only column, and {name!r} is not one. The model has: {choices}.")
    encoding, means = partition.placement.preparation.encodings[name], summary.means(name)
    titles = [f"{name}_{level}" for level in encoding.levels] if isinstance(encoding, CategoryEncoding) else [name]
    return [
        (f"forecast_{partition.key}_{title}", in_own_units(np.append(column, np.nan), encoding))
        for title, column in zip(titles, means.T, strict=True)
    ]


def beside(own: pl.DataFrame, added: Mapping[str, pl.Series], first: bool = False) -> pl.DataFrame:
    """Our columns beside the user's, which keep their names."""
    names, columns = own.columns, []
    for name, series in added.items():
        names = [*names, free_name(name, names)]
        columns.append(series.alias(names[-1]))
    return pl.DataFrame([*columns, *own] if first else [*own, *columns])
