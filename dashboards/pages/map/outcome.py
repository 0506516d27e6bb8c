"""The outcome's plane, which comes before all else on the Map page, with its hot spots to select."""

from typing import Any

from dash import html

from somlab import plots

from ... import ui
from ...visitor import Visitor
from .. import partitions
from . import selecting
from .figures import BESIDE

_MOST_SEGMENTS = 5  # as many as fit beside the plane


def card(visitor: Visitor) -> html.Section | None:
    study, key = visitor.study, partitions.shown(visitor)
    if (outcome := study.outcome) is None:
        return None

    def plane() -> Any:
        width = round(0.5 * (visitor.width - BESIDE))
        figure = plots.draw_cells(study.grid, [plots.outcome_panel(study, key)], width=width, dark=visitor.dark)
        return ui.cells_graph(figure, "map-outcome")

    def findings() -> list[Any]:
        spots = [_spot(spot) for spot in outcome.hot_spots]
        more = ui.link("Hot spots, gains and the contact list", "outcome")
        return [html.P(outcome.sentence), *spots, _rates(study, key) if key else None, html.P(more)]

    words = html.Div(visitor.parts.later("outcome findings", findings, key, waiting="Looking for hot spots…"))
    drawn = html.Div([visitor.parts.part("outcome plane", plane, key), words], className="map-outcome")
    reading = None if outcome.guided else "This outcome is a guess. Name it on the Data page to let it guide the map."
    return ui.figure(drawn, f"Where {outcome.label} is high", reading)


def _rates(study: Any, key: str) -> list[html.Button]:
    """The segments where it is highest, to set against the hot spots."""
    partition = study.partition(key)
    known = [(number, one) for number, one in enumerate(study.outcome.segments(partition)) if one.rate is not None]
    return [
        ui.button(
            [ui.swatch(partition.colors[number]), html.Span(partition.names[number]), study.outcome.format(one.rate)],
            selecting.select_segment.given(key=key, segment=number),
            "map-rate",
        )
        for number, one in sorted(known, key=lambda pair: -pair[1].rate)[:_MOST_SEGMENTS]
    ]


def _spot(spot: Any) -> html.Button:
    words = [html.B(f"{spot.name}: {spot.rule.text}" if spot.rule.conditions else spot.name), html.Div(spot.sentence)]
    return ui.button(words, selecting.select_cells.given(value=list(map(int, spot.cells))), "map-spot")
