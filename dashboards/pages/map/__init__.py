"""The Map page: the U-matrix, the segments and k-means above the planes, and the selection beside them."""

from dash import Dash, html

from ... import ui
from ...visitor import Visitor
from .. import Page
from . import figures, guide, pointer, selecting, settings
from .group import Selection


def layout(visitor: Visitor) -> html.Div:
    selection = Selection.of(visitor)
    main = [figures.maps_card(visitor), figures.planes_card(visitor), html.Div(id="map-rows")]
    side = [guide.select_card(visitor, selection), selecting.profile_box(visitor, selection), guide.trust_card(visitor)]
    return ui.linked(
        html.Div([*guide.banner(visitor.study), *main], className="stack"),
        html.Aside(side, className="stack map-side"),
        html.Div(id="map-pointer"),
        id="map-cells",
        select=True,
        selected=selection.group.outline(visitor.study),
        className="map-page",
    )


def register(app: Dash) -> None:
    for part in (figures, guide, pointer, selecting, settings):
        part.register(app)


PAGE = Page("/", "Map", 10, layout, register)
