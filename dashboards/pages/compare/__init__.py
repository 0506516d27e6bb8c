"""The Compare page: any two partitions of the same rows, where they agree, where they do not, and why."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, ctx, html, no_update, remount

from ... import ui
from ...visitor import Visitor, current
from .. import Page
from . import agreement, picker, views

_VIEWS = {
    "agreement": ("Agreement", agreement.layout),
    "methods": ("All methods", views.methods),
    "tree": ("SOM-Ward tree", views.tree),
    "fuzzy": ("Fuzzy", views.fuzzy),
    "shapes": ("Hexagons or rectangles", views.cell_shapes),
}


def layout(visitor: Visitor) -> html.Div:
    view = visitor.choices.setdefault("compare view", "agreement")
    tabs = dmc.TabsList([dmc.TabsTab(title, value=name) for name, (title, _) in _VIEWS.items()])
    head = dmc.Tabs(tabs, id="compare-view", value=view, variant="pills", **ui.attributes(aria_label="View"))
    return html.Div([head, html.Div(_view(visitor), id="compare-body")], className="stack compare-page")


def _view(visitor: Visitor) -> Any:
    view = visitor.choices["compare view"]
    return remount(html.Div(_VIEWS[view][1](visitor), id=f"compare-{view}-view", className="stack"))


def register(app: Dash) -> None:
    @app.callback(Output("compare-body", "children"), Input("compare-view", "value"), prevent_initial_call=True)
    def switch(view: str) -> Any:
        visitor = current()
        if ctx.triggered_id is None or view not in _VIEWS or view == visitor.choices.get("compare view"):
            return no_update
        visitor.choices["compare view"] = view
        return _view(visitor)

    for part in (picker, agreement, views):
        part.register(app)


PAGE = Page("/compare", "Compare", 40, layout, register)
