"""A grid of rows that stay on the server, and their export."""

from __future__ import annotations

from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import dash_ag_grid as dag
from dash import MATCH, Dash, Input, Output, State, html, no_update, remount

from . import ui
from .visitor import current

if TYPE_CHECKING:
    import polars as pl

_BLOCK, _ROW_PIXELS, _PAGE = 100, 30, 10
_FORMATS = {"CSV": "csv", "Excel": "xlsx", "Parquet": "parquet"}
_LOOK = {
    "function": "themeQuartz.withParams({backgroundColor: 'var(--paper)', foregroundColor: 'var(--ink)', "
    "borderColor: 'var(--rule)', accentColor: 'var(--accent)', headerBackgroundColor: 'var(--page)', "
    "fontFamily: 'inherit', fontSize: 12.5, headerFontSize: 12.5, spacing: 5, browserColorScheme: 'inherit'})"
}


class _Listing:
    """Some rows of a frame. Only their numbers are held, so that a large selection costs little until it is saved."""

    def __init__(self, frame: pl.DataFrame, rows: Any) -> None:
        import numpy as np

        picked = np.arange(frame.height) if rows is None else np.asarray(rows)
        self.frame = frame
        self.rows = np.flatnonzero(picked) if picked.dtype == bool else picked.astype(int)
        self._sorted: tuple[Any, Any] = (None, self.rows)

    def block(self, start: int, stop: int, sort: tuple[int, bool] | None) -> list[dict[str, Any]]:
        known, order = self._sorted
        if sort != known:
            order = self.rows
            if sort:
                values = self.frame.to_series(sort[0]).gather(order)
                order = order[values.arg_sort(descending=sort[1], nulls_last=True).to_numpy()]
            self._sorted = (sort, order)
        rows = self.frame[order[start:stop]].iter_rows()
        return [{f"c{place}": _as_text(value) for place, value in enumerate(row)} for row in rows]

    def export(self, format: str) -> bytes:
        from somlab.table.export import table_bytes

        return table_bytes(self.frame[self.rows], format)


def _as_text(value: Any) -> str:
    """Numbers too, or the browser would round long ids."""
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def _width(name: str, texts: list[str]) -> int:
    """Pixels for a column, by its heading and some of its values."""
    return round(max(min(7.2 * len(name) + 36, 220), min(6.9 * max(map(len, texts), default=0) + 26, 520), 70))


def rows_grid(key: str, frame: pl.DataFrame, rows: Any = None) -> html.Div:
    """The frame's `rows` (a mask or row numbers; all by default), sorted and paged on the server."""
    listing = current().offers[f"rows:{key}"] = _Listing(frame, rows)
    first_rows = listing.block(0, 50, None)
    columns = [
        {
            "field": f"c{place}",  # the grid would read a dot in a column's own name as a path
            "headerName": name,
            "headerTooltip": name,
            "minWidth": _width(name, [row[f"c{place}"] for row in first_rows]),
            **({"type": "rightAligned"} if dtype.is_numeric() else {}),
        }
        for place, (name, dtype) in enumerate(frame.schema.items())
    ]
    grid = dag.AgGrid(
        id={"rows": key},
        rowModelType="infinite",
        columnDefs=columns,
        defaultColDef={"sortable": True, "flex": 1, "cellDataType": False},
        dashGridOptions={
            "theme": _LOOK,
            "rowHeight": _ROW_PIXELS,
            "headerHeight": 34,
            "cacheBlockSize": _BLOCK,
            "maxBlocksInCache": 5,
            "maxConcurrentDatasourceRequests": 1,
            "pagination": True,
            "paginationPageSize": _PAGE,
            "paginationPageSizeSelector": False,
            "enableCellTextSelection": True,
            "suppressMultiSort": True,
        },
        style={"height": 86 + _ROW_PIXELS * max(min(len(listing.rows), _PAGE), 1)},
    )
    return html.Div(remount(grid), className="rows")


def export_buttons(key: str, frame: pl.DataFrame, rows: Any = None) -> list[Any]:
    """Buttons that save the frame's `rows` as CSV, Excel or Parquet, in a file named after the table and `key`."""
    listing, stem = _Listing(frame, rows), PurePath(current().table.name).stem
    return [
        ui.download(label, f"{stem}-{key}.{kind}", partial(listing.export, kind)) for label, kind in _FORMATS.items()
    ]


def register(app: Dash) -> None:
    @app.callback(
        Output({"rows": MATCH}, "getRowsResponse"),
        Input({"rows": MATCH}, "getRowsRequest"),
        State({"rows": MATCH}, "id"),
    )
    def send_block(request: dict[str, Any] | None, grid: dict[str, str]) -> Any:
        listing = current().offers.get(f"rows:{grid['rows']}")
        if not request or listing is None:
            return no_update
        sorts = [(int(sort["colId"][1:]), sort["sort"] == "desc") for sort in request.get("sortModel") or []]
        start = max(int(request["startRow"]), 0)
        block = listing.block(start, start + _BLOCK, sorts[0] if sorts else None)
        return {"rowData": block, "rowCount": len(listing.rows)}
