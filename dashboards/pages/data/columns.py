"""The table of columns. An edit shows its effect on the preparation at once, and on the map after retraining.

Its rows are drawn by assets/data.js: as Dash components, their hundreds of controls took seconds to appear.
"""

import json
import threading
import time
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, ctx, dcc, html

from somlab import phrases
from somlab.errors import InputError
from somlab.table import KINDS
from somlab.table.summary import ColumnSummary, summarize_columns

from ... import ui
from ...base import icon
from ...visitor import Visitor, current
from .draft import Draft, apply_edit, changed_columns, edited

_PAGE = 60
_HEADINGS = ("Column", "Values", "Role", "Kind", "Scaling", "Weight", "Say", "What is done, and why")
_MENUS = {
    "role": {"feature": "Feature", "describe": "Describe only", "id": "Id", "ignored": "Ignored"},
    "kind": {kind: kind.title() for kind in KINDS},
    "scaling": {"auto": "Auto", "standard": "Z-score", "log": "Log", "range": "0 to 1", "none": "None"},
}
_BUTTONS = {
    "guess": ("Back to the guesses", "subtle"),
    "discard": ("Discard", "default"),
    "retrain": ("Retrain", "filled"),
}
_READING = (
    "Features build the map. Describe-only columns are coloured and profiled, but never trained on. "
    "Say is a feature's share of the distances between rows. Histograms are on the prepared scale."
)


def card(visitor: Visitor) -> html.Section:
    names = _names(visitor, "")
    paging = [
        dmc.TextInput(id="data-find", placeholder="Find a column", leftSection=icon("search"), size="xs", debounce=250),
        dmc.Pagination(id="data-page", total=-(-len(names) // _PAGE), value=1, size="sm"),
    ]
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in _HEADINGS]))
    body = html.Tbody(id="data-rows", **ui.attributes(data_view=_view(visitor, names[:_PAGE])))
    buttons = [
        dmc.Button(label, variant=variant, size="xs", **ui.attributes(data_command=command))
        for command, (label, variant) in _BUTTONS.items()
        if visitor.state.model is None
    ]
    return ui.card(
        dcc.Store(id="data-edits"),
        html.Table([head, body], className="data-columns"),
        html.Ul(_notes(edited(visitor)), id="data-notes", className="data-notes"),
        html.Div(
            [html.Div(_status(visitor), id="data-status", role="status"), *buttons], className="toolbar data-actions"
        ),
        title="Columns",
        reading=_READING,
        controls=html.Div(paging, className="toolbar", style={} if len(names) > _PAGE else {"display": "none"}),
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("data-rows", "data-view"),
        Output("data-notes", "children"),
        Output("data-status", "children"),
        Output("data-page", "total"),
        Output("data-page", "value"),
        Input("data-edits", "data"),
        Input("data-find", "value"),
        Input("data-page", "value"),
        prevent_initial_call=True,
    )
    def update(sent: dict[str, Any] | None, wanted: str | None, page: int | None) -> tuple[Any, ...]:
        visitor = current()
        if sent:
            _take_edits(visitor, sent["sender"], sent["edits"])
        names, page = _names(visitor, wanted or ""), 1 if ctx.triggered_id == "data-find" else page or 1
        view = _view(visitor, names[(page - 1) * _PAGE : page * _PAGE])
        return view, _notes(edited(visitor)), _status(visitor), -(-len(names) // _PAGE), page


def _take_edits(visitor: Visitor, sender: str, edits: list[dict[str, Any]]) -> None:
    """Each request carries all the edits so far, so none is lost or made twice when requests overtake each other."""
    with visitor.offers.setdefault("data:turn", threading.Lock()):
        key = f"data:heard:{sender}"
        heard = visitor.offers.get(key, 0)
        visitor.offers[key] = max(heard, len(edits))
        try:
            for edit in edits[heard:]:
                apply_edit(visitor, **edit)
        except InputError as error:
            visitor.say(str(error), "error")


def _names(visitor: Visitor, wanted: str) -> list[str]:
    known = edited(visitor).preparation.roles
    return [name for name in visitor.table.frame.columns if name in known and wanted.casefold() in name.casefold()]


def _view(visitor: Visitor, names: list[str]) -> str:
    draft, changed = edited(visitor), set(changed_columns(visitor))
    part = replace(draft.table, frame=draft.table.frame[:, names])
    most = max(draft.preparation.influence.values(), default=0) or 1
    rows = [
        _row(summary, draft, most) | {"changed": summary.name in changed}
        for summary in summarize_columns(part, draft.preparation)
    ]
    menus = {field: list(labels.items()) for field, labels in _MENUS.items()}
    # With the time, the view is new even after a refused edit, so the control is put back.
    return json.dumps({"rows": rows, "menus": menus, "locked": visitor.state.model is not None, "time": time.time()})


def _row(summary: ColumnSummary, draft: Draft, most_influence: float) -> dict[str, Any]:
    choices: dict[str, Any] = draft.choices(summary.name)
    if summary.role != "feature":
        choices["weight"] = None
    if summary.role not in ("feature", "describe") or summary.kind not in ("number", "date"):
        choices["scaling"] = None
    return {
        "name": summary.name,
        "gaps": phrases.count(summary.gaps, "gap") if summary.gaps else "",
        "values": summary.values,
        "bars": [(f"{label}: {phrases.count(size, 'row')}", size) for label, size in summary.bars],
        "choices": choices,
        "say": "" if summary.influence is None else phrases.percent(summary.influence),
        "share": (summary.influence or 0) / most_influence,
        "why": summary.verdict,
    }


def _notes(draft: Draft) -> list[html.Li]:
    remarks = draft.preparation.remarks(draft.table.frame)
    more = [f"And {len(remarks) - 20:,} more of that kind."] if len(remarks) > 20 else []
    return [html.Li(note) for note in (*draft.preparation.notes, *remarks[:20], *more)]


def _status(visitor: Visitor) -> list[Any]:
    draft = edited(visitor)
    roles = list(draft.preparation.roles.values())
    tally = f"{phrases.count(roles.count('feature'), 'feature')}, {roles.count('describe')} describe-only, "
    tally += f"{roles.count('ignored')} ignored. "
    if visitor.state.model is not None:
        return [tally, "The saved model settles how each column is prepared."]
    if draft.problem:
        return [tally, html.B("Make at least one column a feature.", className="bad")]
    if changed := changed_columns(visitor):
        pending = f"Changed, and not yet on the map: {phrases.listing(changed, 4)}."
        return [tally, html.B(pending, className="data-pending")]
    return [tally]
