"""How one column becomes columns of the matrix, and how those are read back in the user's units."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from somlab import phrases, privacy
from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.levels import DESCRIBED_LEVELS, FEATURE_LEVELS, RARE_SHARE, level_counts
from somlab.table.reading.cells import as_text
from somlab.table.reading.levels import level_keys
from somlab.table.reading.placeholders import is_placeholder
from somlab.table.transforms import LONE_ROWS, Scale, count_absurd, fit_scale, is_two_valued

_UNKNOWN = "treated as unknown"


@dataclass(frozen=True)
class NumberEncoding:
    """A number, a date or an ordered answer. Its column of the matrix is `scale(values(frame)) * weight`."""

    name: str
    kind: str
    scaling: Scale
    fill: float
    """The training median, in original units, as `privacy.median` gives it."""
    binary: bool
    variance: float
    """On the prepared scale, before weighting."""
    n_absurd: int = 0
    weight: float = 1.0
    columns: slice | None = None
    answers: list[str] = field(default_factory=list)
    """For the kind "ordered": the words for the values 1, 2, 3 and so on."""
    width: ClassVar[int] = 1

    @classmethod
    def fit(cls, column: pl.Series, kind: str, scaling: str, answers: Sequence[str] = ()) -> "NumberEncoding":
        if answers:
            return replace(cls.fit(_steps(column, answers), kind, scaling), answers=list(answers))
        ordered = np.sort(as_numbers(column.drop_nulls()))
        if not len(ordered):
            return cls(column.name, kind, Scale(), 0.0, False, 0.0)
        if max(-ordered[0], ordered[-1]) > 1e305:
            raise InputError(f"{column.name!r} has values beyond 1e305, which are too large to scale. Make them gaps.")
        ordered = privacy.coarse(ordered, len(column))
        scale = fit_scale(ordered, scaling)
        step = len(ordered) // 10_000 + 1  # quantiles are enough for a share
        with np.errstate(over="ignore"):
            variance = min(float(scale.forward(ordered[step // 2 :: step]).var()) * len(ordered) / len(column), 1e300)
        n_absurd = sum(count_absurd(ordered)) if scale.tamed else 0
        return cls(column.name, kind, scale, privacy.median(ordered), is_two_valued(ordered), variance, n_absurd)

    def values(self, frame: pl.DataFrame) -> Floats:
        """The column in original units (days since 1970 for dates, steps from 1 for answers), with NaN for gaps."""
        column = _column(frame, self.name)
        return as_numbers(_steps(column, self.answers) if self.answers else column)

    def scale(self, values: ArrayLike) -> Floats:
        return self.scaling.forward(values)

    def unscale(self, scaled: ArrayLike) -> Floats:
        return self.scaling.backward(scaled)

    def format(self, value: float | None) -> str:
        if self.answers and value is not None and np.isfinite(value):
            return self.answers[int(np.clip(round(value), 1, len(self.answers))) - 1]
        if self.kind == "date" and value is not None and -719_162 <= value <= 2_932_896:  # the years 1 to 9999
            return (date(1970, 1, 1) + timedelta(days=float(value) + 1e-6)).isoformat()
        return phrases.number(value)

    def encode(self, frame: pl.DataFrame, out: Floats, keep_gaps: bool) -> None:
        """Write the weighted column to `out`, of shape (1, rows)."""
        values = self.values(frame)
        known = np.isfinite(values)
        if not known.all():
            values = np.where(known, values, np.nan if keep_gaps else self.fill)
        np.multiply(self.scale(values), self.weight, out=out[0])

    def excess(self, frame: pl.DataFrame) -> Floats:
        """What `encode` cuts off each absurd value. A placeholder that was common in training has none."""
        values = self.values(frame)
        free = replace(self.scaling, floor=None, ceiling=None).forward(values)
        excess = np.nan_to_num(free - self.scale(values)) * self.weight
        if self.n_absurd > LONE_ROWS:
            excess[np.isin(values, list(filter(is_placeholder, np.unique(values[excess != 0]))))] = 0
        return excess

    def remarks_on(self, frame: pl.DataFrame, skips_gaps: bool) -> list[Note]:
        n_gaps = len(frame) - int(np.isfinite(self.values(frame)).sum())
        return _gap_note(self.name, n_gaps, _UNKNOWN if skips_gaps else "filled with the median")

    def summary(self) -> str:
        """What is done to the column, in a few words."""
        words = {"standard": "z-score", "log": "log, then z-score", "range": "0 to 1", "flag": "0 or 1"}
        steps = f"{phrases.count(len(self.answers), 'step')}, " if self.answers else ""
        return steps + words.get(self.scaling.method, "unchanged")


@dataclass(frozen=True)
class CategoryEncoding:
    """A category. It has a column of the matrix per level, which holds `weight` or 0.

    A gap gets each level's training share, so that it pulls the row towards no level.
    """

    name: str
    levels: list[str]
    """Most frequent first. If any were pooled, the last is the pool."""
    shares: list[float]
    pooled: int = 0
    """How many levels were pooled. Nothing else is kept of them, since a rare level may name a person."""
    weight: float = 1.0
    columns: slice | None = None
    kind: ClassVar[str] = "category"
    binary: ClassVar[bool] = False

    @classmethod
    def fit(cls, column: pl.Series, trained: bool) -> "CategoryEncoding":
        counts = level_counts(column)
        total = sum(counts.values())
        most, least = (FEATURE_LEVELS, max(RARE_SHARE * total, 2)) if trained else (DESCRIBED_LEVELS, 1)
        levels = list(counts)
        least_named = privacy.least_rows(len(column))
        n_named = sum(n >= least_named for n in counts.values())
        n_common = min(n_named, sum(n >= least for n in counts.values()))
        if len(levels) <= min(most, n_named, n_common + 1 if n_common else most):
            return cls(column.name, levels, [n / total for n in counts.values()])
        kept = levels[: min(n_common, most - 1)]
        pool = "Other"
        while level_keys([pool])[0] in level_keys(kept):
            pool += " (rare)"
        sizes = [counts[level] for level in kept]
        shares = [n / total for n in (*sizes, total - sum(sizes))]
        return cls(column.name, [*kept, pool], shares, len(levels) - len(kept))

    @property
    def width(self) -> int:
        return len(self.levels)

    @property
    def variance(self) -> float:
        return sum(share * (1 - share) for share in self.shares)

    def codes(self, frame: pl.DataFrame) -> Ints:
        """Each row's index in `levels`, or -1 for a gap. A new level goes to the pool, or is -1 if there is none."""
        text = as_text(_column(frame, self.name))
        codes = text.cast(self._enum, strict=False).to_physical().cast(pl.Int32)
        if codes.null_count() > text.null_count():
            others = text.filter(codes.is_null()).drop_nulls().unique().to_list()
            fallback, keys = self.width - 1 if self.pooled else -1, level_keys(others)
            found = {level: self._code_by_key.get(key, fallback) for level, key in zip(others, keys, strict=True)}
            codes = codes.fill_null(text.replace_strict(found, default=None, return_dtype=pl.Int32))
        return (codes.fill_null(-1) if codes.null_count() else codes).to_numpy()

    @cached_property
    def _enum(self) -> pl.Enum:
        return pl.Enum(self.levels)

    @cached_property
    def _code_by_key(self) -> dict[str, int]:
        return {key: code for code, key in enumerate(level_keys(self.levels))}

    def encode(self, frame: pl.DataFrame, out: Floats, keep_gaps: bool) -> None:
        """Write the weighted indicators to `out`, of shape (levels, rows)."""
        gap = np.full(self.width, np.nan) if keep_gaps else self.shares
        patterns = np.column_stack([np.eye(self.width), gap]) * self.weight
        np.take(patterns, self.codes(frame), axis=1, out=out, mode="wrap")

    def remarks_on(self, frame: pl.DataFrame, skips_gaps: bool) -> list[Note]:
        column, unknown = _column(frame, self.name), _UNKNOWN if skips_gaps else "counted for no level"
        remarks = _gap_note(self.name, column.null_count(), unknown)
        if as_text(column).cast(self._enum, strict=False).null_count() == column.null_count():
            return remarks
        counts = level_counts(column)
        keys = dict(zip(counts, level_keys(counts), strict=True))
        new = {level: count for level, count in counts.items() if keys[level] not in self._code_by_key}
        n_rows = sum(new.values())
        n_expected = self.shares[-1] * (len(column) - column.null_count()) if self.pooled else 0
        if not new or (len(new), n_rows) == (self.pooled, round(n_expected)):  # the training table's own pool
            return remarks
        # A new level cannot be told from a pooled one, but a pool that has outgrown chance can be seen.
        importance = Importance.GUESS if n_rows > n_expected + 3 * n_expected**0.5 else Importance.DETAIL
        what = "{n_cells:new or rare level}" if self.pooled else "{n_cells:new level}"
        wording = "{column}: " + what + " ({cells:4}) in {count:row}, {fate}."
        details = {"fate": f"counted as {self.levels[-1]}" if self.pooled else unknown}
        return [*remarks, Note("new levels", wording, self.name, n_rows, importance, tuple(new), details)]

    def summary(self) -> str:
        """What is done to the column, in a few words."""
        pooled = f", {self.pooled:,} rare ones pooled" if self.pooled else ""
        return phrases.count(self.width - bool(self.pooled), "level") + pooled


Encoding = NumberEncoding | CategoryEncoding


def encoding_to_dict(encoding: Encoding) -> dict[str, Any]:
    place = encoding.columns
    return asdict(encoding) | {"kind": encoding.kind, "columns": place and [place.start, place.stop]}


def encoding_from_dict(state: dict[str, Any]) -> Encoding:
    fields: dict[str, Any] = state | {"columns": state["columns"] and slice(*state["columns"])}
    if fields["kind"] != "category":
        fields["scaling"] = Scale(**state["scaling"])
        return NumberEncoding(**fields)
    del fields["kind"]
    if isinstance(fields["pooled"], list):  # version 1 kept a checksum of each
        fields["pooled"] = len(fields["pooled"])
    return CategoryEncoding(**fields)


def as_numbers(column: pl.Series) -> Floats:
    """Numbers as float64, and dates as days since 1970. Gaps are NaN."""
    if column.dtype == pl.Datetime:
        return column.dt.epoch("ms").cast(pl.Float64).to_numpy() / 86_400_000
    return (column.to_physical() if column.dtype == pl.Date else column).cast(pl.Float64, strict=False).to_numpy()


def _column(frame: pl.DataFrame, name: str) -> pl.Series:
    try:
        return frame.get_column(name)
    except pl.exceptions.ColumnNotFoundError:
        raise InputError(f"The table has no column {name!r}.") from None


def _steps(column: pl.Series, answers: Sequence[str]) -> pl.Series:
    return as_text(column).cast(pl.Enum(answers), strict=False).to_physical().cast(pl.Int32) + 1


def _gap_note(column: str, n_gaps: int, fate: str) -> list[Note]:
    return [Note("gaps", "{column}: {count:gap}, {fate}.", column, n_gaps, details={"fate": fate})] if n_gaps else []
