"""The Compare page: any two partitions of the same rows, where they agree, where they do not, and why."""

from dash import html

from ... import ui
from ...choices import choose
from ...visitor import Visitor
from .. import Page, partitions
from . import agreement, views

_VIEWS = {
    "agreement": ("Agreement", agreement.layout),
    "methods": ("All methods", views.methods),
    "tree": ("SOM-Ward tree", views.tree),
    "fuzzy": ("Fuzzy", views.fuzzy),
    "shapes": ("Hexagons or rectangles", views.cell_shapes),
}


def layout(visitor: Visitor) -> html.Div:
    view = views.VIEW.among(visitor, _VIEWS)
    tabs = [
        ui.button(title, choose.given(name=views.VIEW.name, value=name), "pill", role="tab", aria_selected=name == view)
        for name, (title, _) in _VIEWS.items()
    ]
    body = html.Div(_VIEWS[view][1](visitor), id=f"compare-{view}-view", className="stack")
    return html.Div([html.Div(tabs, className="toolbar", role="tablist"), body], className="stack compare-page")


PAGE = Page("compare", "Compare", 40, layout, listed=partitions.has_any)
