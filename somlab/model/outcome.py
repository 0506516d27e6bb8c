"""What a model keeps of an outcome: which column it is, how to score a row, and how well that did on held-out rows."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints

_BLOCK_ROWS = 8192  # a block's columns are read one by one, so it should stay in the cache


@dataclass(frozen=True)
class Target:
    """The column that is the outcome."""

    name: str
    event: str | None
    """The level that counts as a yes. None if the outcome is a number."""
    other: str | None = None
    """The level that counts as a no, if there were just two. Otherwise all but the event do."""
    value: str | None = None
    """The column that says what a row is worth."""
    named: bool = True
    """Whether the user named it. One that was guessed guides nothing."""


@dataclass(frozen=True)
class Curve:
    """What one column of the matrix adds to a score: straight lines between knots, and level beyond them."""

    column: int
    knots: list[float]
    heights: list[float]
    gap: float

    def at(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.gap, np.interp(values, self.knots, self.heights))


@dataclass(frozen=True)
class Scorer:
    """A row's score is its cell's level, plus what each of its values adds. For a yes or no, that is the log-odds."""

    levels: list[float]
    """One for each cell, and a last one for a row that has no cell."""
    curves: list[Curve]
    limits: list[float] | None
    """The range of an outcome that is a number."""

    @property
    def varies(self) -> bool:
        """Whether scores differ at all. They do not if no feature told the outcome better than chance."""
        return bool(self.curves) or len(set(self.levels)) > 1

    @property
    def has_shares(self) -> bool:
        """Whether no outcome is negative, so that a lift or a share of their sum has a meaning."""
        return self.limits is None or self.limits[0] >= 0

    def scores(self, gapped: Floats, cells: Ints) -> Floats:
        """Each row's expected outcome: the chance of the event, or the number."""
        totals = np.array(self.levels)[cells]
        for start in range(0, len(totals), _BLOCK_ROWS):
            span = slice(start, start + _BLOCK_ROWS)
            totals[span] += sum(curve.at(gapped[span, curve.column]) for curve in self.curves)
        return chance(totals) if self.limits is None else totals.clip(self.limits[0], self.limits[1])


@dataclass(frozen=True)
class Rate:
    """The share of events among some rows, or the mean of a number, with its 95% interval."""

    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class Spot:
    """Touching cells where the outcome is high. Its figures are from held-out rows."""

    cells: list[int]
    rate: Rate
    lift: float | None
    share_of_events: float | None


@dataclass(frozen=True)
class HeldOutSkill:
    """How the scores did on rows that shaped neither them nor the map's weights."""

    n_rows: int
    measure: str
    """`AUC` for a yes or no, and `R²` for a number."""
    skill: float
    beats_chance: bool
    rate: float
    """Among the held-out rows."""
    gains: list[float]
    """For the top 0%, 1%, ... 100% of the rows by score: their outcomes' sum, per row of all. It ends at `rate`."""


@dataclass(frozen=True)
class OutcomeModel:
    target: Target
    rate: float
    """Among all training rows."""
    scorer: Scorer
    evidence: HeldOutSkill
    spots: list[Spot]
    giveaways: dict[str, float]
    """The columns that all but give the outcome away, each with the skill that it has alone."""

    def gain(self, share: float) -> tuple[float, float | None, float | None]:
        """The rate, the lift and the share of all events among the top `share` of held-out rows."""
        gains, overall = self.evidence.gains, self.evidence.rate
        rate = float(np.interp(share, np.linspace(0, 1, len(gains)), gains)) / share
        has_shares = self.scorer.has_shares and overall > 0
        return (rate, rate / overall, share * rate / overall) if has_shares else (rate, None, None)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, state: dict[str, Any], n_cells: int, n_columns: int) -> "OutcomeModel":
        curves = [Curve(**curve) for curve in state["scorer"]["curves"]]
        if len(state["scorer"]["levels"]) != n_cells + 1 or any(curve.column >= n_columns for curve in curves):
            raise ValueError("the outcome is of another map")
        parts: dict[str, Any] = {
            "target": Target(**state["target"]),
            "scorer": Scorer(**state["scorer"] | {"curves": curves}),
            "evidence": HeldOutSkill(**state["evidence"]),
            "spots": [Spot(**spot | {"rate": Rate(**spot["rate"])}) for spot in state["spots"]],
        }
        return cls(**state | parts)


def chance(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
