"""The commands that change the selection, or do something with it."""

from dataclasses import replace
from typing import Any

from somlab.table import Table, parse_number

from ...actions import File, action
from ...choices import Choice
from ...rows import table_file
from ...visitor import Visitor
from .. import partitions
from .group import SELECTION, Group, Selection

SIMILAR_ROWS = 9  # with the row itself, one page of the table
NEW_NAME, SOUGHT = Choice("map: new name", ""), Choice("map: sought", "")


@action(pinned=True)
def select_cells(visitor: Visitor, value: list[int]) -> None:
    if value:
        _update(visitor, group=Group(tuple(value), filter=SELECTION.of(visitor).group.filter))
    else:
        SELECTION.set(visitor, Selection(kept=SELECTION.of(visitor).kept))


@action(pinned=True)
def select_segment(visitor: Visitor, key: str, segment: int) -> None:
    """A second click lets go."""
    group = SELECTION.of(visitor).group
    _update(
        visitor, group=Group(segment=None if group.segment == (key, segment) else (key, segment), filter=group.filter)
    )


@action()
def filter_by(visitor: Visitor, value: str) -> None:
    _filter(visitor, None, column=value, ends=("", ""))


@action()
def tick_level(visitor: Visitor, column: str, level: str, value: bool) -> None:
    name, before = SELECTION.of(visitor).group.filter or (None, [])
    levels = [one for one in (before if name == column else []) if one != level] + [level] * value
    _filter(visitor, (column, levels) if levels else None, column=column)


@action()
def set_end(visitor: Visitor, column: str, end: int, value: str) -> None:
    low, high = SELECTION.of(visitor).ends
    ends = (low, value) if end else (value, high)
    _update(visitor, column=column, ends=ends)
    bounds = tuple(_bound(visitor.study.table, column, text.strip()) for text in ends)
    _filter(visitor, None if bounds == (None, None) else (column, bounds))


@action()
def find(visitor: Visitor, id: str | None = None) -> None:
    id = (SOUGHT.of(visitor) if id is None else id).strip()
    if id:
        visitor.study.find(id)
    SELECTION.set(visitor, Selection(Group(found=id or None), SELECTION.of(visitor).kept))


@action()
def keep_group(visitor: Visitor) -> None:
    SELECTION.set(visitor, Selection(kept=SELECTION.of(visitor).group))


@action()
def drop_kept(visitor: Visitor) -> None:
    _update(visitor, kept=Group())


@action()
def clear(visitor: Visitor) -> None:
    SELECTION.reset(visitor)


@action(waits=True, pinned=True)
def make_segment(visitor: Visitor) -> None:
    partitions.add_segment(visitor, SELECTION.of(visitor).group.cells, NEW_NAME.of(visitor).strip() or None)
    NEW_NAME.reset(visitor)


@action(pinned=True)
def save_rows(visitor: Visitor, format: str) -> File:
    study, group = visitor.study, SELECTION.of(visitor).group
    if (id := group.found) is not None:
        return table_file(visitor, "selection", format, lambda: study.find(id, SIMILAR_ROWS).frame)
    return table_file(visitor, "selection", format, lambda: study.assignments(rows=group.rows(study)))


def _bound(table: Table, column: str, text: str) -> Any:
    """A column that is shown in per cent is typed in per cent, with or without the sign."""
    if not text or table.kinds[column] == "date":
        return text or None
    return parse_number(f"{text.rstrip('% ')}%" if table.units.get(column) == "%" else text)


def _filter(visitor: Visitor, wanted: tuple[str, Any] | None, **changes: Any) -> None:
    group = replace(SELECTION.of(visitor).group, filter=wanted, found=None)
    group.shown_rows(visitor)  # refuses what cannot be read
    _update(visitor, group=group, **changes)


def _update(visitor: Visitor, **changes: Any) -> None:
    SELECTION.set(visitor, SELECTION.of(visitor)._replace(**changes))
