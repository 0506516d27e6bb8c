"""Which two tables are compared, which of their rows are picked, and the commands for both."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import somlab
from somlab.errors import InputError

from ... import steps, ui
from ...actions import File, action
from ...choices import Choice
from ...rows import file_name, table_file
from ...sources import Source
from ...states import State
from ...visitor import Visitor
from .. import hand_over
from ..data import reading

if TYPE_CHECKING:
    from somlab.study import Drift, Study


@dataclass(frozen=True)
class Periods:
    """What the study is set against: another file, its own log at two dates, or else the model's training rows."""

    other: Source | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    other_is_later: bool = True
    dates: tuple[str, str] = ("", "")

    def studies(self, state: State) -> tuple[Study | None, Study]:
        """Before and after. None stands for the rows that the model was trained on."""
        study = state.study
        assert study is not None
        if self.other is not None:
            other = somlab.score(study.model, self.other.content, **self.reading, name=self.other.name)
            return (study, other) if self.other_is_later else (other, study)
        if all(self.dates):
            log = steps.read(replace(state, log=None))
            before, after = (somlab.score(study.model, log, as_of=date) for date in sorted(self.dates))
            return before, after
        return None, study


class Pick(NamedTuple):
    """The arguments of `Drift.rows`, and a column to list them by."""

    side: str = "after"
    segment: int | None = None
    cells: tuple[int, ...] | None = None
    source: int | None = None
    target: int | None = None
    column: str | None = None

    def rows(self, drift: Drift) -> Any:
        frame = drift.rows(self.side, self.segment, self.cells, self.source, self.target)
        has_risen = any(one.column == self.column and one.effect > 0 for one in drift.moved)
        return frame if self.column is None else frame.sort(self.column, descending=has_risen, nulls_last=True)


class Compared(NamedTuple):
    before: Study | None
    after: Study
    drift: Drift


PERIODS = Choice("change: periods", Periods())
PICK = Choice("change: pick", Pick(), pinned=True)


@action()
def open_other(visitor: Visitor, later: bool, value: Source) -> None:
    _set_periods(visitor, Periods(value, other_is_later=later))


@action()
def set_reading(visitor: Visitor, name: str, value: str) -> None:
    periods = PERIODS.of(visitor)
    wanted = reading.with_override(periods.reading, name, value)
    _set_periods(visitor, replace(periods, reading={key: one for key, one in wanted.items() if one is not None}))


@action()
def swap(visitor: Visitor) -> None:
    periods = PERIODS.of(visitor)
    _set_periods(visitor, replace(periods, other_is_later=not periods.other_is_later))


@action()
def set_date(visitor: Visitor, place: int, value: str) -> None:
    first, second = PERIODS.of(visitor).dates
    _set_periods(visitor, Periods(dates=(first, value) if place else (value, second)))


@action(pinned=True)
def pick(visitor: Visitor, cells: list[int] | None = None, **given: Any) -> None:
    """A second click lets go."""
    wanted = Pick(cells=tuple(cells) if cells else None, **given)
    PICK.set(visitor, Pick() if wanted == PICK.of(visitor) else wanted)


@action(pinned=True)
def pick_cells(visitor: Visitor, value: list[int]) -> None:
    PICK.set(visitor, Pick(PICK.of(visitor).side, cells=tuple(value)) if value else Pick())


@action(pinned=True)
def pick_bar(visitor: Visitor, value: dict[str, Any]) -> None:
    if (which := value.get("customdata")) is not None:
        pick.run(visitor, **{"column" if isinstance(which, str) else "segment": which})


@action(pinned=True)
def pick_band(visitor: Visitor, value: dict[str, Any]) -> None:
    if code := value.get("customdata"):
        pick.run(visitor, **move(_compared(visitor).drift, *ui.label_pair(code)))


@action()
def pick_side(visitor: Visitor, value: str) -> None:
    PICK.set(visitor, PICK.of(visitor)._replace(side=value))


@action(pinned=True)
def save_rows(visitor: Visitor, format: str) -> File:
    drift, picked = _compared(visitor).drift, PICK.of(visitor)
    return table_file(visitor, "change", format, lambda: picked.rows(drift))


@action()
def save_table(visitor: Visitor, name: str) -> File:
    """`name` is one of the Drift's frames."""
    drift = _compared(visitor).drift
    return table_file(visitor, name.replace("_", "-"), "csv", lambda: getattr(drift, name))


@action(waits=True)
def save_report(visitor: Visitor) -> File:
    from somlab.report import report_html

    state, periods, total = visitor.state, PERIODS.of(visitor), hand_over.total(visitor)

    def make() -> str:
        _, after, drift = _compare(state, periods)
        return report_html(after, None, total, drift=drift)

    return File(file_name(visitor, "-change.html"), make)


def _set_periods(visitor: Visitor, periods: Periods) -> None:
    PERIODS.set(visitor, periods)
    PICK.reset(visitor)


def _compare(state: State, periods: Periods) -> Compared:
    before, after = periods.studies(state)
    return Compared(before, after, after.drift() if before is None else before.drift(after))


def comparing(visitor: Visitor) -> Any:
    """Never the stand-in for an earlier state, whose names would reach the files."""
    state, periods = visitor.state, PERIODS.of(visitor)
    return visitor.parts.slow("change", lambda: _compare(state, periods), state, periods)


def _compared(visitor: Visitor) -> Compared:
    if (job := comparing(visitor)) is None or job.result is None:
        raise InputError("The two tables are still being compared.")
    return job.result


def move(drift: Drift, source: int | None = None, target: int | None = None) -> dict[str, Any]:
    """Those who left are in the earlier table alone, so whatever includes them is listed from there."""
    includes_leavers = target == drift.ABSENT or (target is None and source != drift.ABSENT)
    return {"side": "before" if includes_leavers else "after", "source": source, "target": target}
