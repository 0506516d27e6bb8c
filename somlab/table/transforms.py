"""Putting a column of numbers on a scale that can be compared with the others, and back."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from somlab import privacy
from somlab.arrays import Floats, Mask
from somlab.table.reading.placeholders import is_placeholder

SCALINGS = ("auto", "standard", "log", "range", "none")

TAIL_START = 3.0  # standard deviations: of a normal column, only 3 values in 1,000 lie beyond, and are tamed
LONE_ROWS = 5  # more far rows than this may be a real group
_FEW_VALUES = 5  # a column with no more distinct values is scaled by its widest step, nearly as a flag is


@dataclass(frozen=True)
class Scale:
    """A monotone map: asinh(x / knee) if there is a knee, then (. - center) / spread, then tamed tails."""

    method: str = "none"
    """What was done: "standard", "log", "range", "flag" or "none"."""
    center: float = 0.0
    spread: float = 1.0
    knee: float | None = None
    tamed: bool = False
    floor: float | None = None
    ceiling: float | None = None

    def forward(self, values: ArrayLike) -> Floats:
        flat = np.asarray(values, dtype=np.float64).ravel()
        scaled: Floats = (_asinh(flat / self.knee) if self.knee else flat) - self.center
        scaled /= self.spread
        if self.tamed:
            tail = np.flatnonzero(np.abs(scaled) > TAIL_START)
            far = scaled[tail]
            far = np.copysign(TAIL_START + np.arcsinh(np.abs(far) - TAIL_START), far)
            scaled[tail] = np.clip(far, self.floor or -np.inf, self.ceiling or np.inf)
        return scaled.reshape(np.shape(values))

    def backward(self, scaled: ArrayLike) -> Floats:
        values = np.asarray(scaled, dtype=np.float64)
        if self.tamed:
            excess = np.maximum(np.abs(values) - TAIL_START, 0)
            values = values + np.copysign(np.sinh(excess) - excess, values)
        values = values * self.spread + self.center
        return np.sinh(values) * self.knee if self.knee else values


def fit_scale(ordered: Floats, scaling: str) -> Scale:
    """The scale for a column, from its known values in ascending order."""
    if scaling == "none":
        return Scale()
    low, high = float(ordered[0]), float(ordered[-1])
    if low == high:
        return Scale("standard", low, abs(low) or 1.0, tamed=True)
    if scaling == "range":
        return Scale("range", low, high - low)
    if scaling == "standard":
        return Scale("standard", *_moments(ordered)[:2])
    if scaling == "auto" and is_two_valued(ordered):
        return Scale("flag", low, high - low, tamed=True)

    n_low, n_high = count_absurd(ordered)
    credible = ordered[n_low : len(ordered) - n_high]
    center, spread, skew = _moments(credible)
    scale = Scale("standard", center, spread, tamed=True)
    if scaling == "log" or abs(skew) > 1:
        knee = _knee(credible)
        center, spread, log_skew = _moments(_asinh(credible / knee))
        if scaling == "log" or abs(log_skew) <= abs(skew) / 2:
            scale = Scale("log", center, spread, knee, tamed=True)
    steps = credible[1:] != credible[:-1]
    if scaling == "auto" and np.count_nonzero(steps) < _FEW_VALUES:
        # Nearly a flag, such as a count of complaints: the rarer it is, the more z-scores would blow up one step.
        widest = np.diff(replace(scale, tamed=False).forward(credible[np.append(steps, True)])).max(initial=0)
        scale = replace(scale, spread=scale.spread * max(1.0, float(widest) / 2))
    lowest, highest = scale.forward(credible[[0, -1]])
    floor, ceiling = (
        _absurd_limit(ordered[:n_low], len(ordered), -lowest),
        _absurd_limit(ordered[::-1][:n_high], len(ordered), highest),
    )
    return replace(scale, floor=floor and -floor, ceiling=ceiling)


def is_two_valued(ordered: Floats) -> bool:
    return bool(len(ordered) and ordered[0] != ordered[-1] == ordered[np.searchsorted(ordered, ordered[0], "right")])


def count_absurd(ordered: Floats) -> tuple[int, int]:
    """How many of the lowest and of the highest values are parted from the rest by a wide, empty gap."""
    if len(ordered) < 12:
        return 0, 0
    return _count_absurdly_high(-ordered[::-1]), _count_absurdly_high(ordered)


def _count_absurdly_high(ordered: Floats) -> int:
    n = len(ordered)
    n_placeholders = n - int(np.searchsorted(ordered, ordered[-1]))
    if not (is_placeholder(ordered[-1]) and n_placeholders <= n // 5):
        n_placeholders = 0
    most = max(min(3, n // 15), 1, n // 100) + n_placeholders
    bulk = ordered[most - n_placeholders : n - most]
    edge, median = ordered[n - most - 1 :][::-1], bulk[len(bulk) // 2]
    if bulk[0] == bulk[-1] or not _has_wide_gap(edge, median).any():
        return 0
    _, spread, skew = _moments(bulk)
    if skew > 1:  # a long tail is full of wide gaps, so judge it by ratios
        knee = _knee(bulk)
        edge, median = np.arcsinh(edge / knee), np.arcsinh(median / knee)
        spread = _moments(np.arcsinh(bulk / knee))[1]
    gaps = edge[:-1] - edge[1:]
    # The more rows lie beyond a gap, the more they look like a group, and the wider the gap must be.
    n_beyond = np.maximum(np.arange(1, most + 1) - max(n_placeholders - 1, 0), 4)
    wide = np.flatnonzero((gaps > 3 * spread * (n_beyond / 4) ** 2) & _has_wide_gap(edge, median))
    return int(wide[-1]) + 1 if len(wide) else 0


def _has_wide_gap(descending: Floats, median: float) -> Mask:
    """For each value: is the gap below it nearly as wide as the way from there down to the median?"""
    return descending[:-1] - descending[1:] > 0.75 * (descending[1:] - median)


def _absurd_limit(absurd: Floats, n_rows: int, credible_end: float) -> float | None:
    """How far out absurd values may lie: enough to stand out, too little to win a segment."""
    if not len(absurd) or sum(not is_placeholder(value) for value in absurd) > LONE_ROWS:
        return None
    credible_end = math.ceil(2 * credible_end) / 2  # as it stands, it is one row's value
    return max(TAIL_START, credible_end, math.sqrt(0.02 * n_rows / len(absurd)))


def _asinh(values: Floats) -> Floats:
    """A third of the time of `np.arcsinh`, whose relative precision near 0 is of no use before centring."""
    sizes = np.minimum(np.abs(values), 1e150)
    sizes += np.sqrt(sizes * sizes + 1)
    return np.copysign(np.log(sizes, out=sizes), values, out=sizes)


def _knee(ordered: Floats) -> float:
    """Where asinh turns from straight to logarithmic. Tied to the values, so the unit does not matter."""
    signed = ordered[ordered != 0]
    typical = privacy.median(signed if signed[0] > 0 else np.sort(np.abs(signed)))
    # A low knee would stretch a peak that lies on zero into two.
    straddles_zero = signed[len(signed) // 10] < 0 < signed[-1 - len(signed) // 10]
    return typical * 2 if straddles_zero else typical / 2


def _moments(ordered: Floats) -> tuple[float, float, float]:
    """Mean, standard deviation and skew, worked out on 0..1 so that no power overflows."""
    low, width = float(ordered[0]), float(ordered[-1] - ordered[0]) or 1.0
    unit = (ordered - low) / width
    mean = float(unit.mean())
    unit -= mean
    powers = unit * unit
    deviation = math.sqrt(powers.mean()) or 1.0
    powers *= unit
    return low + mean * width, deviation * width, float(powers.mean()) / deviation**3
