"""The figures that an outcome gives for a segment, a hot spot and the top rows."""

from dataclasses import dataclass

from somlab.arrays import Ints
from somlab.segments.rules import Rule


@dataclass(frozen=True)
class SegmentOutcome:
    """The outcome among a segment's rows. A figure is None where it is unknown, withheld or has no meaning."""

    rate: float | None = None
    """The share of rows with the event, or the mean of a number."""
    low: float | None = None
    high: float | None = None
    """The 95% interval. An expected rate has none."""
    lift: float | None = None
    """The rate, as a multiple of everyone's."""
    share_of_events: float | None = None
    value: float | None = None
    """The sum of the value column."""
    at_stake: float | None = None
    """The part of `value` in the rows with the event. A row whose outcome is unknown counts by its score."""
    headline: str = ""
    detail: str = ""


@dataclass(frozen=True, eq=False)
class HotSpot:
    """Touching cells where the outcome is high. Its rate, lift and share of events are from held-out training rows."""

    cells: Ints
    name: str
    rule: Rule
    """An approximate description. Its `precision` and `recall` say how well it fits the cells' rows."""
    share: float
    """Of this table's rows."""
    rate: float
    low: float
    high: float
    lift: float | None
    share_of_events: float | None
    sentence: str


@dataclass(frozen=True, eq=False)
class Top:
    """The rows with the highest scores. What they catch was measured on held-out training rows."""

    share: float
    rows: Ints
    """The highest score first."""
    contacts: Ints
    """`rows`, without those that have had the event already."""
    cells: Ints
    """An area of about the same size, where these rows are thickest."""
    rate: float
    lift: float | None
    caught: float | None
    """Their share of all events."""
    at_stake: float | None
    """The value of the `contacts`, each counted by its score."""
    sentence: str
