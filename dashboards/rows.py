"""A table of rows that stay on the server, and their export."""

from __future__ import annotations

from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from dash import html

from somlab import phrases

from . import ui
from .actions import Action, File, action
from .choices import Choice

if TYPE_CHECKING:
    import polars as pl

    from .visitor import Visitor

FORMATS = {"CSV": "csv", "Excel": "xlsx", "Parquet": "parquet"}
_PAGE = 10
_FIRST_COLUMNS, _LAST_COLUMNS = 100, 20  # more would slow the page. The last ones hold the segments.


class _Place(NamedTuple):
    listing: str = ""
    page: int = 0
    sort: int | None = None
    descending: bool = False


_PLACES: Choice[dict[str, _Place]] = Choice("rows", {}, pinned=True)


def rows_table(visitor: Visitor, name: str, frame: pl.DataFrame, rows: Any = None, on: Any = None) -> Any:
    """The frame's `rows` (a mask; all by default), sorted and paged. `on` is what they depend on beside the state."""
    listing = str(hash(repr(on)))  # short, since each heading carries it
    place = _place(visitor, name, listing)
    sort = place.sort, place.descending
    order = visitor.parts.keep(f"order {name}", lambda: sorted_rows(frame, rows, *sort), listing, sort)
    return visitor.parts.part(f"rows {name}", lambda: _table(name, frame, order, place), place)


def sorted_rows(frame: pl.DataFrame, rows: Any, column: int | None, descending: bool) -> Any:
    order = np.arange(frame.height) if rows is None else np.flatnonzero(rows)
    if column is None or column >= frame.width:
        return order
    return order[frame.to_series(column).gather(order).arg_sort(descending=descending, nulls_last=True).to_numpy()]


def value_text(column: Any, row: int) -> str:
    """A row's value in one of `Study.columns`."""
    if column.kind == "category":
        return column.levels[code] if (code := column.codes[row]) >= 0 else phrases.NO_VALUE
    return phrases.NO_VALUE if np.isnan(value := column.values[row]) else column.format(float(value))


def export_buttons(save: Action) -> list[Any]:
    """A button for each `format`, for an action that returns a `table_file`."""
    return [ui.save_button(label, save.given(format=format)) for label, format in FORMATS.items()]


def table_file(visitor: Visitor, what: str, format: str, make: Any) -> File:
    """The frame that `make()` gives, in a file named after the table and `what`."""
    from somlab.table.export import table_bytes

    return File(file_name(visitor, f"-{what}.{format}"), lambda: table_bytes(make(), format))


def file_name(visitor: Visitor, ending: str) -> str:
    return PurePath(visitor.table.name).stem + ending


@action()
def turn(visitor: Visitor, name: str, listing: str, step: int, last: int) -> None:
    place = _place(visitor, name, listing)
    _PLACES.set(visitor, _PLACES.of(visitor) | {name: place._replace(page=min(max(place.page + step, 0), last))})


@action()
def sort_by(visitor: Visitor, name: str, listing: str, column: int) -> None:
    place = _place(visitor, name, listing)
    descending = place.sort == column and not place.descending
    _PLACES.set(visitor, _PLACES.of(visitor) | {name: _Place(listing, 0, column, descending)})


def _place(visitor: Visitor, name: str, listing: str) -> _Place:
    place = _PLACES.of(visitor).get(name)
    return place if place and place.listing == listing else _Place(listing)


def _table(name: str, frame: pl.DataFrame, order: Any, place: _Place) -> html.Div:
    last = max(len(order) - 1, 0) // _PAGE
    start = min(place.page, last) * _PAGE
    shown = [n for n in range(frame.width) if n < _FIRST_COLUMNS or n >= frame.width - _LAST_COLUMNS]
    page = frame[order[start : start + _PAGE], shown]
    sides = ["number" if dtype.is_numeric() else "" for dtype in page.dtypes]
    direction = "descending" if place.descending else "ascending"
    head = [
        html.Th(
            ui.button(title, sort_by.given(name=name, listing=place.listing, column=column), "sort", title=title),
            className=side,
            **ui.attributes(aria_sort=direction if column == place.sort else None),
        )
        for column, title, side in zip(shown, page.columns, sides, strict=True)
    ]
    body = [
        html.Tr([html.Td(_as_text(value), className=side) for value, side in zip(row, sides, strict=True)])
        for row in page.iter_rows()
    ]
    turns = [
        ui.button(
            sign,
            turn.given(name=name, listing=place.listing, step=step, last=last),
            "quiet",
            aria_label=f"{word} rows",
            disabled=start == (0 if step < 0 else last * _PAGE),
        )
        for sign, word, step in (
            ("«", "First", -last - 1),
            ("‹", "Earlier", -1),
            ("›", "Later", 1),
            ("»", "Last", last),
        )
    ]
    words = f"{min(start + 1, len(order)):,} to {start + len(page):,} of {len(order):,}"
    if hidden := frame.width - len(shown):
        words += f". A saved file also has {phrases.count(hidden, 'column')} that are not shown."
    table = html.Div(html.Table([html.Thead(html.Tr(head)), html.Tbody(body)]), tabIndex=0)
    return html.Div([table, html.Footer([html.Span(words), *turns])], className="rows")


def _as_text(value: Any) -> str:
    """Numbers too, or the browser would round long ids."""
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
