"""The tables that leave a study: every row with its segments, the outliers, and the segments' profiles."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.core.columns import CategoryColumn, NumberColumn
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.maps import outliers
from somlab.model import MapSummary, SegmentSummary
from somlab.model.model import from_numbers
from somlab.table.encodings import CategoryEncoding
from somlab.table.preparation import Preparation

NOISE = "Noise"


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or if the user's table has such a column, `name_2`, `name_3` and so on. Excel ignores case."""
    folded, candidate, number = {other.casefold() for other in taken}, name, 1
    while candidate.casefold() in folded:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def assignments(
    placement: Placement,
    partitions: Mapping[str, Partition],
    summary: MapSummary,
    forecast: Iterable[str],
    rows: Ints | None,
) -> pl.DataFrame:
    """See `Study.assignments`."""
    picked = slice(None) if rows is None else rows
    added: dict[str, pl.Series] = {"cell": pl.Series(placement.cells[picked], dtype=pl.Int32)}
    for key, partition in partitions.items():
        labels = partition.labels[picked]
        added[f"segment_{key}"] = pl.Series(labels, dtype=pl.Int32)
        added[f"segment_{key}_name"] = pl.Series([*partition.names, NOISE]).gather(labels)
    for key, partition in partitions.items():
        if partition.memberships is not None:
            for segment, memberships in enumerate(partition.memberships[picked].T):
                added[f"membership_{key}_{segment}"] = pl.Series(memberships)
    added["distance"] = pl.Series(placement.distances[picked])
    strays, features, _ = _strays(placement, summary)
    blamed = np.full(len(placement.cells), -1, dtype=np.int32)
    blamed[strays] = features
    added["outlier"] = pl.Series(blamed[picked] >= 0)
    added["outlier_feature"] = pl.Series([*placement.preparation.features, None]).gather(blamed[picked])
    for name in forecast:
        for partition in partitions.values():
            added |= {title: means.gather(partition.labels[picked]) for title, means in _forecasts(partition, name)}
    own = placement.table.original
    return _beside(own if rows is None else own[rows], added)


def outlier_table(placement: Placement, summary: MapSummary) -> pl.DataFrame:
    """See `Study.outliers`."""
    rows, blamed, shares = _strays(placement, summary)
    cells, distances = placement.misfits(summary.hits)
    features, preparation = placement.preparation.features, placement.preparation
    reasons = np.empty(len(rows), dtype=object)
    for index in np.unique(blamed):
        column, encoding, these = (
            placement.column(features[index]),
            preparation.encodings[features[index]],
            blamed == index,
        )
        usual = placement.som.prototypes_[cells[rows[these]]][:, encoding.columns] / encoding.weight
        if isinstance(column, CategoryColumn):
            own = [column.levels[code] if code >= 0 else "unknown" for code in column.codes[rows[these]]]
            expected = [f"mostly {column.levels[code]}" for code in usual.argmax(axis=1)]
        else:
            own = [column.format(value) if value == value else "empty" for value in column.values[rows[these]].tolist()]
            expected = [f"about {column.format(value)}" for value in column.unscale(usual[:, 0]).tolist()]
        pairs = zip(own, expected, strict=True)
        reasons[these] = [
            f"{column.name} is {value}, where the most similar rows have {other}" for value, other in pairs
        ]
    added = {
        "row_number": pl.Series(rows + 1),
        "cell": pl.Series(placement.cells[rows]),
        "distance": pl.Series(distances[rows]),
        "feature": pl.Series(features).gather(blamed),
        "blame": pl.Series(shares),
        "reason": pl.Series(reasons.tolist(), dtype=pl.String),
    }
    return _beside(placement.table.original[rows], added, first=True)[np.argsort(-distances[rows], kind="stable")]


def profile(partition: Partition, statistic: str) -> pl.DataFrame:
    """See `Study.profile`."""
    if statistic not in ("mean", "median"):
        raise InputError(f"The statistic is 'mean' or 'median', not {statistic!r}.")
    placement = partition.placement
    frame = mean_profile(
        partition.names, partition.summarize(features=True), placement.preparation, len(placement.cells)
    )
    numbers = [column for column in placement.columns.values() if isinstance(column, NumberColumn)]
    return frame.with_columns(
        from_numbers(_medians(column, partition.groups, partition.n_segments), column.kind).alias(column.name)
        for column in (numbers if statistic == "median" else [])
    )


def mean_profile(names: Sequence[str], summary: SegmentSummary, preparation: Preparation, n_rows: int) -> pl.DataFrame:
    values = {}
    for name in summary.totals:
        encoding, means = preparation.encodings[name], summary.means(name)
        if isinstance(encoding, CategoryEncoding):
            # The last choice wins only in a segment that has no level at all.
            shares = np.column_stack([np.nan_to_num(means), np.full(len(names), 1e-300)])
            values[name] = pl.Series([*encoding.levels, None], dtype=pl.String).gather(shares.argmax(axis=1))
        else:
            values[name] = from_numbers(means[:, 0], encoding.kind)
    added = {
        "segment": pl.Series(range(len(names))),
        "name": pl.Series(names, dtype=pl.String),
        "rows": pl.Series(summary.sizes),
        "share": pl.Series(summary.sizes / n_rows),
    }
    return _beside(pl.DataFrame(values), added, first=True)


def _medians(column: NumberColumn, groups: Ints, n_segments: int) -> Floats:
    found = (
        pl.DataFrame({"group": groups, "value": column.values})
        .group_by("group")
        .agg(pl.col("value").drop_nans().median())
    )
    medians = np.full(n_segments + 1, np.nan)
    medians[found["group"].to_numpy()] = found["value"].to_numpy()
    return medians[:-1]


def _strays(placement: Placement, summary: MapSummary) -> tuple[Ints, Ints, Floats]:
    """The outliers' rows, the feature most to blame in each, and its share of the blame."""

    def find() -> tuple[Ints, Ints, Floats]:
        cells, distances = placement.misfits(summary.hits)
        rows = np.flatnonzero(distances > summary.outlier_limit)
        encodings = placement.preparation.encodings
        places = [encodings[name].columns or slice(0) for name in placement.preparation.features]
        return rows, *outliers.blame(placement.uncapped(rows), placement.som.prototypes_[cells[rows]], places)

    return placement.remember("strays", find)


def _forecasts(partition: Partition, name: str) -> list[tuple[str, pl.Series]]:
    """Titles, and the training means by segment with a last gap for noise. A category has a share for each level."""
    summary = partition.segmentation.summary
    if name not in summary.totals:
        choices = phrases.listing(summary.totals, 12) or "none"
        raise InputError(f"A forecast needs a describe-only column, and {name!r} is not one. The model has: {choices}.")
    encoding, means = partition.placement.preparation.encodings[name], summary.means(name)
    titles = [f"{name}_{level}" for level in encoding.levels] if isinstance(encoding, CategoryEncoding) else [name]
    return [
        (f"forecast_{partition.key}_{title}", from_numbers(np.append(column, np.nan), encoding.kind))
        for title, column in zip(titles, means.T, strict=True)
    ]


def _beside(own: pl.DataFrame, added: Mapping[str, pl.Series], first: bool = False) -> pl.DataFrame:
    """Our columns beside the user's, which keep their names."""
    names, columns = own.columns, []
    for name, series in added.items():
        names = [*names, free_name(name, names)]
        columns.append(series.alias(names[-1]))
    return pl.DataFrame([*columns, *own] if first else [*own, *columns])
