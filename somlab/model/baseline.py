"""What each feature was like in training, to tell when a scored one has changed its unit or gone empty."""

import math
import operator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from somlab import phrases, privacy
from somlab.arrays import Floats
from somlab.notes import Importance, Note
from somlab.table.encodings import CategoryEncoding, Encoding, NumberEncoding

_TAIL = 0.01
"""The share of the training values that lies beyond each end of the usual range."""
_LEAST_VALUES = 20
"""Fewer values show neither a usual range nor a typical size."""
_SHIFTED = 1 / 3
"""A table of the best customers alone has a tenth of its values beyond an end. Another unit puts most there."""
_SHIFTED_FACTOR = 30
"""A column that spans many powers of ten stays in its range when cents become euros, but its typical size does not."""
_EMPTIED = 0.5
"""A column has gone empty when it is filled less than half as often as in training."""
_SURPRISE = math.log(10_000)
"""Chance must give so many odd values less than once in 10,000 times, or a file of a few rows would raise alarms."""

_OUT_OF_RANGE = (
    "{column} has shifted in scale: {share} of its values are {side} the usual range in training, {low} to {high}. "
    "Check its unit."
)
_DATES_MOVED = (
    "{column} has shifted: {share} of its dates are outside the usual range in training, {low} to {high}. "
    "Retrain, or use the days since that date, which do not move on."
)


@dataclass(frozen=True)
class Baseline:
    """A feature in training. The range is of magnitudes, so that it notices a shrunken column of gains and losses."""

    known: float
    """The share of rows with a value."""
    low: float | None = None
    high: float | None = None
    beyond: float = _TAIL
    """The share of values beyond the end that has more."""
    has_zeros: bool = False
    """Whether zeros are common. They are the same in any unit, so they are then left out."""
    log_size: float | None = None
    """The mean power of ten of the values that are not zero."""

    @classmethod
    def of(cls, encoding: Encoding, frame: pl.DataFrame) -> "Baseline":
        if isinstance(encoding, CategoryEncoding):
            return cls(Tally.of(encoding, cls(1.0), frame).known / len(frame))
        sizes = np.sort(_magnitudes(encoding, frame))
        known, n_zeros = len(sizes) / len(frame), int(np.searchsorted(sizes, 0, "right"))
        has_zeros = n_zeros > _TAIL * len(sizes)
        sizes = sizes[n_zeros:] if has_zeros else sizes
        if len(sizes) < _LEAST_VALUES:
            return cls(known)
        step = 10.0 ** math.floor(math.log10(sizes[-1] - sizes[0] or sizes[-1]) - 1)
        n_beyond = max(int(_TAIL * len(sizes)), privacy.MIN_ROWS - 1)
        low, high = _rounded(sizes[n_beyond], step, up=False), _rounded(sizes[-1 - n_beyond], step, up=True)
        beyond = max(_TAIL, float((sizes < low).mean()), float((sizes > high).mean()))
        return cls(known, low, high, beyond, has_zeros, round(float(np.log10(sizes[sizes > 0]).mean()), 2))

    @classmethod
    def from_scale(cls, encoding: Encoding) -> "Baseline":
        """For a model that kept only its scales: within three standard deviations of the median."""
        known = 0.2  # its gaps were not counted, so only a nearly empty column can be told
        if isinstance(encoding, CategoryEncoding) or encoding.binary or not encoding.variance:
            return cls(known)
        ends = encoding.unscale(encoding.scale([encoding.fill]) + np.array([-3, 3]) * math.sqrt(encoding.variance))
        return cls(known, float(np.abs(ends).min()) if ends.prod() > 0 else 0.0, float(np.abs(ends).max()))


class Tally(NamedTuple):
    """Sums over a scored feature's rows."""

    rows: int
    known: int
    compared: int = 0
    below: int = 0
    above: int = 0
    nonzero: int = 0
    log_sizes: float = 0.0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*map(operator.add, self, other))

    @classmethod
    def of(cls, encoding: Encoding, usual: Baseline, frame: pl.DataFrame) -> "Tally":
        if isinstance(encoding, CategoryEncoding):
            # New levels go into the pool, which therefore says no more than a gap.
            codes, n_named = encoding.codes(frame), encoding.width - bool(encoding.pooled)
            return cls(len(frame), int(((codes >= 0) & (codes < n_named)).sum()))
        sizes = _magnitudes(encoding, frame)
        if usual.low is None or usual.high is None:
            return cls(len(frame), len(sizes))
        nonzero = sizes[sizes > 0]
        compared = nonzero if usual.has_zeros else sizes
        below, above = int((compared < usual.low).sum()), int((compared > usual.high).sum())
        return cls(len(frame), len(sizes), len(compared), below, above, len(nonzero), float(np.log10(nonzero).sum()))


def alarms(encoding: Encoding, usual: Baseline, tally: Tally) -> list[Note]:
    """A note if the tallied column has gone empty or shifted in scale."""

    def alarm(topic: str, wording: str, count: int, **details: str) -> list[Note]:
        return [Note(topic, wording, encoding.name, count, Importance.ALARM, details=details)]

    n_empty = tally.rows - tally.known
    if tally.known < _EMPTIED * usual.known * tally.rows and _beyond_chance(n_empty, tally.rows, 1 - usual.known):
        wording = "{column} has gone empty: {share} of the rows have no value that the model knows. Check the column."
        return alarm("gone empty", wording, n_empty, share=phrases.percent(n_empty / tally.rows))
    if isinstance(encoding, CategoryEncoding):
        return []
    if usual.log_size is not None and tally.nonzero >= _LEAST_VALUES:
        powers = tally.log_sizes / tally.nonzero - usual.log_size
        if abs(powers) > math.log10(_SHIFTED_FACTOR):
            wording = (
                "{column} has shifted in scale: it is about {factor} times {side} than in training. Check its unit."
            )
            factor = phrases.number(float(f"{10 ** min(abs(powers), 300):.1g}"))
            return alarm("shifted", wording, tally.nonzero, factor=factor, side="larger" if powers > 0 else "smaller")
    n_odd, side = max((tally.below, "below"), (tally.above, "above"))
    if n_odd > (usual.beyond + _SHIFTED) * tally.compared and _beyond_chance(n_odd, tally.compared, usual.beyond):
        wording = _DATES_MOVED if encoding.kind == "date" else _OUT_OF_RANGE
        ends = {"low": encoding.format(usual.low), "high": encoding.format(usual.high)}
        return alarm("shifted", wording, n_odd, share=phrases.percent(n_odd / tally.compared), side=side, **ends)
    return []


def _magnitudes(encoding: NumberEncoding, frame: pl.DataFrame) -> Floats:
    values = encoding.values(frame)
    return np.abs(values[np.isfinite(values)])


def _rounded(size: float, most_step: float, up: bool) -> float:
    """To two figures, or to `most_step` where that is finer, as for years. So it is no row's own value."""
    if not size:
        return 0.0
    step = min(most_step, 10.0 ** math.floor(math.log10(size) - 1))
    return float(f"{(math.floor(size / step) + (1 if up else -1)) * step:.12g}")


def _beyond_chance(count: int, n: int, rate: float) -> bool:
    """Chernoff's bound on `count` or more in `n` draws. No rate is taken as under 3%, since tables do change."""
    share, rate = count / n, min(max(rate, 0.03), 0.999)
    divergence = sum(p * math.log(p / q) for p, q in ((share, rate), (1 - share, 1 - rate)) if p > 0)
    return share > rate and n * divergence > _SURPRISE
