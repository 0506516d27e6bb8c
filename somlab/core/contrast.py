"""How a group of rows differs from other rows: behind cards, selections, disputed rows and drift."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from somlab import phrases
from somlab.arrays import Floats, Ints, Mask
from somlab.core.columns import CategoryColumn, Column, NumberColumn, ratio

MEDIAN_ROWS = 50_000
"""A larger group's medians come from a random sample of this many rows. All else uses every row."""
_VISIBLE = 0.2  # standard deviations


@dataclass(frozen=True)
class Difference:
    """One number column, or one level of a category, in a group and in its reference.

    Means and medians are in original units (days since 1970 for dates); a level's mean is its share.
    """

    column: str
    level: str | None
    kind: str
    """`number`, `date`, `binary` or `category`."""
    trained: bool
    mean: float
    reference_mean: float
    median: float
    reference_median: float
    effect: float
    """The difference of the means on the prepared scale, in standard deviations of all rows."""
    v_test: float
    text: str
    """The group's value as it should be shown: a median, or a share."""
    reference_text: str

    @property
    def label(self) -> str:
        return self.column if self.level is None else f"{self.column}: {self.level}"

    @property
    def lift(self) -> float:
        """The group's mean over the reference's, where that has a meaning."""
        return self.mean / self.reference_mean if self.kind != "date" and self.reference_mean > 0 else math.nan


def contrast(columns: Iterable[Column], group: Mask, reference: Mask | None = None) -> list[Difference]:
    """Set `group` against `reference`, by default all other rows. The largest difference comes first."""
    reference = ~group if reference is None else reference
    # Parts: 0 neither, 1 the group alone, 2 the reference alone, 3 both.
    parts = group + 2 * reference.astype(np.intp)
    return _contrasts(columns, parts, np.array([[0, 1, 0, 1], [0, 0, 1, 1]]), medians=True)[0]


def contrast_segments(
    columns: Iterable[Column], labels: Ints, n_segments: int, medians: bool = True
) -> list[list[Difference]]:
    """Set each segment against everyone, noise included. The largest difference comes first."""
    parts = np.where(labels < 0, n_segments, labels).astype(np.intp)
    return _contrasts(columns, parts, np.vstack([np.eye(n_segments, n_segments + 1), np.ones(n_segments + 1)]), medians)


def differences_frame(differences: Sequence[Difference]) -> pl.DataFrame:
    """The differences as a table, with their labels and lifts."""
    schema: dict[str, type] = {"label": str, "column": str, "level": str, "kind": str, "trained": bool}
    schema |= dict.fromkeys(["mean", "reference_mean", "median", "reference_median", "effect", "v_test", "lift"], float)
    schema |= {"text": str, "reference_text": str}
    rows = [asdict(one) | {"label": one.label, "lift": one.lift} for one in differences]
    return pl.DataFrame(rows, schema=schema).fill_nan(None)


def _contrasts(columns: Iterable[Column], parts: Ints, sides: Floats | Ints, medians: bool) -> list[list[Difference]]:
    """Each row of `sides` marks the parts that make a group; its last row marks the reference."""
    samples = [_sample(side.astype(bool)[parts]) for side in sides] if medians else None
    found: list[list[Difference]] = [[] for _ in sides[:-1]]
    for column in columns:
        if isinstance(column, CategoryColumn):
            series = list(_level_differences(column, parts, sides))
        else:
            series = [_number_differences(column, parts, sides, samples)]
        for differences in series:
            for of_group, difference in zip(found, differences, strict=True):
                of_group.append(difference)
    return [sorted(of_group, key=lambda one: -abs(one.v_test)) for of_group in found]


def _sample(members: Mask) -> Ints:
    rows = np.flatnonzero(members)
    if len(rows) <= MEDIAN_ROWS:
        return rows
    return np.sort(rows[np.random.default_rng(0).integers(len(rows), size=MEDIAN_ROWS)])


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if known.size else math.nan


def _number_differences(
    column: NumberColumn, parts: Ints, sides: Floats | Ints, samples: list[Ints] | None
) -> list[Difference]:
    counts, sums = column.sums(parts, sides.shape[1])
    means = ratio(sides @ sums, sides @ counts)
    effects, v_tests = _effects(sides, counts, column.sums(parts, len(counts), scaled=True)[1], column.scaled_variance)
    medians = [_median(column.values[rows]) for rows in samples] if samples else [math.nan] * len(sides)
    texts = []
    for mean, median in zip(means, medians, strict=True):
        if column.binary:
            texts.append(phrases.percent(mean))
        else:
            texts.append(column.format(median if samples else mean) if np.isfinite(mean) else "–")
    is_hidden = any(text == texts[-1] and abs(effect) >= _VISIBLE for text, effect in zip(texts, effects, strict=False))
    if samples and is_hidden and not column.binary:
        # Equal medians, as in a column of mostly zeros, would hide a difference that the means show.
        texts = [f"mean {column.format(mean)}" if np.isfinite(mean) else "–" for mean in means]
    kind = "binary" if column.binary else column.kind
    return _pack(column, None, kind, means, medians, effects, v_tests, texts)


def _level_differences(column: CategoryColumn, parts: Ints, sides: Floats | Ints) -> Iterator[list[Difference]]:
    table = column.counts(parts, sides.shape[1]).astype(float)
    counts = table.sum(axis=1)
    for level, sums in zip(column.levels, table.T, strict=True):
        overall = float(ratio(sums.sum(), counts.sum()))
        shares = ratio(sides @ sums, sides @ counts)
        effects, v_tests = _effects(sides, counts, sums, overall * (1 - overall))
        texts = [phrases.percent(share) for share in shares]
        yield _pack(column, level, "category", shares, [math.nan] * len(sides), effects, v_tests, texts)


def _effects(sides: Floats | Ints, counts: Floats, sums: Floats, variance: float) -> tuple[Floats, Floats]:
    """Effect sizes and v-tests of each group against the reference, 0 where nothing can differ."""
    sizes = sides @ counts
    means = ratio(sides @ sums, sizes)
    effects = ratio(means[:-1] - means[-1], math.sqrt(variance) if variance > 0 else 0)
    # The variance of a difference of means when rows are dealt at random. Against everyone, this is the v-test's.
    shared = (sides[:-1] * sides[-1]) @ counts
    n_rows = float(counts.sum())
    spread = ratio((sizes[:-1] + sizes[-1] - 2 * shared) * n_rows, sizes[:-1] * sizes[-1] * (n_rows - 1))
    return np.nan_to_num(effects), np.nan_to_num(ratio(effects, np.sqrt(spread)))


def _pack(
    column: Column,
    level: str | None,
    kind: str,
    means: Floats,
    medians: list[float],
    effects: Floats,
    v_tests: Floats,
    texts: list[str],
) -> list[Difference]:
    return [
        Difference(
            column=column.name,
            level=level,
            kind=kind,
            trained=column.trained,
            mean=float(means[group]),
            reference_mean=float(means[-1]),
            median=medians[group],
            reference_median=medians[-1],
            effect=float(effects[group]),
            v_test=float(v_tests[group]),
            text=texts[group],
            reference_text=texts[-1],
        )
        for group in range(len(effects))
    ]
