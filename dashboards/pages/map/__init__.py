"""The Map page: the U-matrix, the segments and k-means above the planes, and the selection beside them."""

from dash import html

from ... import ui
from ...visitor import Visitor
from .. import Page
from . import figures, guide, outcome, pointer, profile, selecting
from .group import SELECTION


def layout(visitor: Visitor) -> html.Div:
    group = SELECTION.of(visitor).group
    main = [
        guide.banners(visitor),
        outcome.card(visitor),
        figures.maps_card(visitor),
        figures.planes_card(visitor),
        profile.rows_card(visitor),
    ]
    side = [guide.select_card(visitor), profile.box(visitor), guide.trust_card(visitor)]
    return ui.linked(
        html.Div(main, className="stack"),
        html.Aside(side, className="stack map-side"),
        pointer.box(visitor),
        id="map-cells",
        select=selecting.select_cells.given(),
        selected=visitor.parts.keep("outline", lambda: group.outline(visitor), group),
        data_point=pointer.point.given(),
        className="map-page",
    )


PAGE = Page("", "Map", 10, layout)
