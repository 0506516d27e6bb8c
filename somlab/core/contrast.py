"""How a group of rows differs from other rows: behind cards, selections, disputed rows and drift."""

import math
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from somlab import phrases, privacy
from somlab.arrays import Floats, Ints, Mask
from somlab.core.columns import CategoryColumn, Column, NumberColumn, effective_rows, median, middle_ranks, ratio
from somlab.sampling import even_rows
from somlab.threads import map_ordered

MEDIAN_ROWS = 50_000
"""A larger group's medians come from a random sample of this many rows. All else uses every row."""
VISIBLE_EFFECT = 0.2
"""The least difference that is worth showing, in standard deviations: Cohen's "small"."""
_ROWS_WORTH_THREADS = 100_000  # on fewer, a column's time goes to Python, which threads cannot share
_MEAN = "mean "


@dataclass(frozen=True)
class Difference:
    """One number column, or one level of a category, in a group and in its reference. Gaps are left out.

    Means and medians are in original units (days since 1970 for dates); a level's mean is its share.
    """

    column: str
    level: str | None
    kind: str
    """`number`, `date`, `ordered`, `binary` or `category`."""
    trained: bool
    mean: float
    reference_mean: float
    median: float
    reference_median: float
    effect: float
    """The difference of the means on the prepared scale, in standard deviations of all rows."""
    v_test: float
    text: str
    """The group's `statistic`, as it should be shown."""
    reference_text: str
    statistic: str
    """What the texts are: a "median", a "share", or a "mean" where the medians would hide the difference."""
    shift: float
    """How far that same statistic is from the reference's, in standard deviations. Bars and colours show this."""
    known: float
    """The share of the group that has a value."""
    title: str
    """The column's label."""
    label: str
    """The title, with the level or the answers that a share counts."""

    @property
    def figures(self) -> tuple[str, str]:
        """The two texts without the word "mean", for where the `statistic` is named beside them."""
        return self.text.removeprefix(_MEAN), self.reference_text.removeprefix(_MEAN)

    @property
    def lift(self) -> float:
        """The group's mean over the reference's, where that has a meaning."""
        has_a_zero = self.kind not in ("date", "ordered")
        return self.mean / self.reference_mean if has_a_zero and self.reference_mean > 0 else math.nan


def contrast(
    columns: Iterable[Column],
    group: Mask,
    reference: Mask | None = None,
    *,
    weights: Floats | None = None,
    seed: int = 0,
    min_rows: int = 1,
) -> list[Difference]:
    """Set `group` against `reference`, by default all other rows. The largest difference comes first.

    With `min_rows` above 1 the result may be shared: it has no figure of fewer rows, and no single row's value.
    """
    reference = ~group if reference is None else reference
    # Parts: 0 neither, 1 the group alone, 2 the reference alone, 3 both.
    parts, sides = group + 2 * reference.astype(np.intp), np.array([[0.0, 1, 0, 1], [0, 0, 1, 1]])
    return _Groups(parts, sides, weights, seed, min_rows, medians=True).contrasts(columns)[0]


def contrast_segments(
    columns: Iterable[Column],
    labels: Ints,
    n_segments: int,
    medians: bool = True,
    *,
    weights: Floats | None = None,
    seed: int = 0,
    min_rows: int = 1,
) -> list[list[Difference]]:
    """Set each segment against everyone, noise included, as `contrast` does."""
    parts = np.where(labels < 0, n_segments, labels).astype(np.intp)
    sides = np.vstack([np.eye(n_segments, n_segments + 1), np.ones(n_segments + 1)])
    return _Groups(parts, sides, weights, seed, min_rows, medians).contrasts(columns)


def differences_frame(differences: Sequence[Difference]) -> pl.DataFrame:
    """The differences as a table, with their lifts."""
    schema: dict[str, type] = {"label": str, "column": str, "level": str, "kind": str, "trained": bool}
    schema |= dict.fromkeys(["mean", "reference_mean", "median", "reference_median", "effect", "v_test", "lift"], float)
    schema |= {"text": str, "reference_text": str, "statistic": str, "shift": float, "known": float}
    return pl.DataFrame({name: [getattr(one, name) for one in differences] for name in schema}, schema).fill_nan(None)


class _Figures(NamedTuple):
    """What is shown of one column or level: a text for each group and the reference, and each group's shift."""

    label: str
    statistic: str
    texts: list[str]
    shifts: Floats


@dataclass(frozen=True)
class _Groups:
    """Groups of rows, which may overlap, as unions of parts, which do not. So each column is summed once."""

    parts: Ints
    """Each row's part."""
    sides: Floats
    """(groups, parts): 1 where a part belongs to a group. The last group is the reference."""
    weights: Floats | None
    seed: int
    min_rows: int
    medians: bool

    def contrasts(self, columns: Iterable[Column]) -> list[list[Difference]]:
        def compare(column: Column) -> list[list[Difference]]:
            """A line for each level, or one for a number, with a difference for each group."""
            return list(self._levels(column)) if isinstance(column, CategoryColumn) else [self._number(column)]

        # Threads would draw all columns from a generator at once, whose point is to hold one at a time.
        threaded = len(self.parts) > _ROWS_WORTH_THREADS and isinstance(columns, Sized)
        if threaded and self.medians:
            _ = self._samples  # once, and not by each thread
        lines = list(chain.from_iterable(map_ordered(compare, columns, threaded)))
        by_group = ([line[group] for line in lines] for group in range(len(self.sides) - 1))
        return [sorted(own, key=lambda one: -abs(one.v_test)) for own in by_group]

    def _levels(self, column: CategoryColumn) -> Iterator[list[Difference]]:
        rows = column.counts(self.parts, self._n_parts)
        table = rows if self.weights is None else column.counts(self.parts, self._n_parts, self._weights)
        counts, shown = table.sum(axis=1).astype(float), self._shown(rows.sum(axis=1))
        for level, sums, n_rows in zip(column.levels, table.T, rows.sum(axis=0), strict=True):
            if not privacy.thin(n_rows, self.min_rows):
                shares, effects, v_tests = self._shares(counts, sums, shown)
                figures = _percentages(f"{column.label}: {level}", shares, effects)
                yield self._line(column, level, counts, shares, shares * np.nan, effects, v_tests, figures)

    def _number(self, column: NumberColumn) -> list[Difference]:
        counts, sums, scaled_sums = column.both_sums(self.parts, self._n_parts, self._weights)
        shown = self._shown(counts if self.weights is None else column.sums(self.parts, self._n_parts)[0])
        means, variance = ratio(self.sides @ sums, self.sides @ counts * shown), column.variance(self._weights)
        if self.min_rows > 1 and not column.binary:
            means[privacy.exposed_sums(column.values, self.parts, self.sides)] = np.nan
        effects, v_tests = self._effects(counts, scaled_sums, variance, shown)
        medians = np.array(
            [self._median(column, side) if ok else np.nan for side, ok in enumerate(shown & self.medians)]
        )

        figures = _amounts(column, "median", medians, variance)
        # Equal medians, as in a column of mostly zeros, would hide a difference.
        least = VISIBLE_EFFECT if figures.shifts.any() else VISIBLE_EFFECT / 2
        is_hidden = ((np.abs(effects) >= least) & (figures.shifts * effects <= 0)).any()
        if column.binary:
            figures = _percentages(column.label, means, effects)
        elif is_hidden and column.kind == "ordered":
            figures = self._upper_answers(column, counts, shown)
        elif is_hidden:
            figures = _amounts(column, "mean", means, variance)
        return self._line(column, None, counts, means, medians, effects, v_tests, figures)

    def _upper_answers(self, column: NumberColumn, counts: Floats, shown: Mask) -> _Figures:
        """Answers have no mean in words, so this is the share from the answer that best halves everyone."""
        answers, times = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
        cut = answers[1 + np.abs(times.cumsum()[:-1] - times.sum() / 2).argmin()]
        upper = (column.values >= cut) * (1.0 if self._weights is None else self._weights)
        shares, shifts, _ = self._shares(counts, np.bincount(self.parts, upper, self._n_parts).astype(float), shown)
        onwards = "" if cut == answers[-1] else " or above"
        return _percentages(f"{column.label}: {column.format(cut)}{onwards}", shares, shifts)

    def _shares(self, counts: Floats, sums: Floats, shown: Mask) -> tuple[Floats, Floats, Floats]:
        overall = float(ratio(sums.sum(), counts.sum()))
        shares = ratio(self.sides @ sums, self.sides @ counts * shown)
        return shares, *self._effects(counts, sums, overall * (1 - overall), shown)

    def _effects(self, counts: Floats, sums: Floats, variance: float, shown: Mask) -> tuple[Floats, Floats]:
        """Effect sizes and v-tests of each group against the reference, 0 where nothing can differ."""
        sizes = self.sides @ counts
        means = ratio(self.sides @ sums, sizes * shown)
        effects = ratio(means[:-1] - means[-1], math.sqrt(variance) if variance > 0 else 0)
        # The variance of a difference of means when rows are dealt at random. Against everyone, this is the v-test's.
        shared = (self.sides[:-1] * self.sides[-1]) @ counts
        n_rows = float(counts.sum())
        spread = ratio((sizes[:-1] + sizes[-1] - 2 * shared) * n_rows, sizes[:-1] * sizes[-1] * (n_rows - 1))
        return np.nan_to_num(effects), np.nan_to_num(ratio(effects, np.sqrt(np.maximum(spread, 0))))

    def _median(self, column: NumberColumn, side: int) -> float:
        rows = self._samples[side]
        values, weights = column.values.take(rows), None if self.weights is None else self.weights[rows]
        if self.min_rows <= 1:
            return median(values, weights)
        ranks, known = middle_ranks(values, weights), values[~np.isnan(values)]
        if ranks is None or len(known) < self.min_rows:
            return math.nan
        return privacy.median(np.sort(known), None if weights is None else ranks[0])

    def _line(
        self,
        column: Column,
        level: str | None,
        counts: Floats,
        means: Floats,
        medians: Floats,
        effects: Floats,
        v_tests: Floats,
        figures: _Figures,
    ) -> list[Difference]:
        known = np.nan_to_num(ratio(self.sides @ counts, self._sizes)).round(9)
        return [
            Difference(
                column=column.name,
                level=level,
                kind="binary" if isinstance(column, NumberColumn) and column.binary else column.kind,
                trained=column.trained,
                mean=float(means[group]),
                reference_mean=float(means[-1]),
                median=float(medians[group]),
                reference_median=float(medians[-1]),
                effect=float(effects[group]),
                v_test=float(v_tests[group]),
                text=figures.texts[group],
                reference_text=figures.texts[-1],
                statistic=figures.statistic,
                shift=float(figures.shifts[group]),
                known=float(known[group]),
                title=column.label,
                label=figures.label,
            )
            for group in range(len(effects))
        ]

    def _shown(self, known_rows: Floats | Ints) -> Mask:
        return self.sides @ known_rows >= max(self.min_rows, 1)

    @property
    def _n_parts(self) -> int:
        return self.sides.shape[1]

    @cached_property
    def _weights(self) -> Floats | None:
        """Scaled to add up to Kish's effective number of rows, so that large weights are not taken for evidence."""
        return None if self.weights is None else self.weights * effective_rows(self.weights) / self.weights.sum()

    @cached_property
    def _sizes(self) -> Floats:
        return self.sides @ np.bincount(self.parts, self._weights, self._n_parts)

    @cached_property
    def _samples(self) -> list[Ints]:
        members = (np.flatnonzero(side.astype(bool)[self.parts]) for side in self.sides)
        return [rows[even_rows(len(rows), MEDIAN_ROWS, self.seed)] for rows in members]


def _percentages(label: str, shares: Floats, shifts: Floats) -> _Figures:
    return _Figures(label, "share", [phrases.percent(share) for share in shares.tolist()], shifts)


def _amounts(column: NumberColumn, statistic: str, values: Floats, variance: float) -> _Figures:
    prefix = _MEAN if statistic == "mean" else ""
    if statistic == "mean":  # 0.000737 beside 3.01 is 0, but 40 beside 50,000 is not
        values = np.where(np.abs(values) < min(np.abs(np.nan_to_num(values)).max() / 1000, 0.005), 0, values)
    texts = [phrases.NO_VALUE if math.isnan(value) else prefix + column.format(value) for value in values.tolist()]
    scaled = np.asarray(column.scale(values))
    shifts = np.nan_to_num(ratio(scaled[:-1] - scaled[-1], math.sqrt(variance)))
    return _Figures(column.label, statistic, texts, shifts * [text != texts[-1] for text in texts[:-1]])
