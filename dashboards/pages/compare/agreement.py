"""Two partitions side by side, with one selection across the maps, the cross-table, the flow and the scatter."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, ctx, html, no_update

from somlab import phrases, plots

from ... import ui
from ...base import is_dark, page_width
from ...later import later
from ...visitor import Visitor, current
from . import picker
from .selection import Selection, cards, status

if TYPE_CHECKING:
    from somlab.comparing.comparison import Comparison

_CLICKED = ("compare-table", "compare-flow")


def layout(visitor: Visitor) -> list[Any]:
    study, keys = visitor.study, picker.chosen_pair(visitor)
    if keys[0] == keys[1]:
        invitation = ui.message("There is only one partition", "Choose a second one above, such as k-means.")
        return [ui.card(picker.controls(visitor), invitation)]
    compared, selection = study.compare(*keys), _selection(visitor)
    sentences = later("compare-words", lambda: _sentences(compared), "Reading the comparison…", height=84)
    summary = html.Div([_measures(compared), html.Div(sentences, id="compare-sentences")], className="compare-summary")
    maps = ui.figure(
        plots.comparison(study, *keys, width=page_width() - 34, dark=is_dark()),
        "On the same cells",
        "Matching segments share a colour, and a cell whose rows differ is split. Click or lasso cells to select rows.",
        id="compare-maps",
    )
    table, flow, scatter = _figures(visitor, selection)
    segments = [
        ui.figure(
            table,
            "Cross-table",
            "Rows in each pair of segments: grey where they match, purple where disputed. Click one.",
            id="compare-table",
        ),
        ui.figure(
            flow,
            "Flow of rows",
            "Strong bands are disputed or selected rows. Click a band, or a segment.",
            id="compare-flow",
        ),
    ]
    points = ui.figure(
        scatter,
        "In the space of the features",
        "Dots are rows, the net is the map, and diamonds are centres. What overlaps here may part along other axes.",
        id="compare-scatter",
    )
    outlined = ui.parse_cells(selection.outline(compared), study.grid.n_cells)
    clear = dmc.Button("Clear", id="compare-clear", size="compact-xs", variant="light")
    return [
        ui.card(picker.controls(visitor), summary),
        ui.linked(maps, id="compare-cells", select=True, selected=outlined),
        html.Div(segments, className="columns"),
        html.Div(_details(visitor, selection), id="compare-details"),
        points,
        html.Div([html.Span(status(compared, selection), id="compare-status", role="status"), clear], id="compare-bar"),
    ]


def _measures(compared: Comparison) -> html.Div:
    measures = [
        ("Agreement", phrases.percent(compared.agreement), "The share of rows that lie in matching segments."),
        ("ARI", f"{compared.ari:z.2f}", "Adjusted Rand index: 1 for the same partition, 0 for chance."),
        ("AMI", f"{compared.ami:z.2f}", "Adjusted mutual information: 1 for the same partition, 0 for chance."),
    ]
    tiles = [
        html.Div([html.B(value, id=f"compare-{name.lower()}"), html.Abbr(name, title=meaning)])
        for name, value, meaning in measures
    ]
    return html.Div(tiles, className="compare-measures")


def _sentences(compared: Comparison) -> list[Any]:
    headline, *rest = compared.sentences
    return [html.P(html.B(headline)), html.Ul([html.Li(sentence) for sentence in rest])]


def _figures(visitor: Visitor, selection: Selection) -> list[Any]:
    study, keys = visitor.study, picker.chosen_pair(visitor)
    rows = selection.rows(study.compare(*keys))
    return [
        draw(study, *keys, selected=rows, dark=is_dark()) for draw in (plots.cross_table, plots.flow, plots.scatter)
    ]


def _details(visitor: Visitor, selection: Selection) -> html.Div:
    study, compared = visitor.study, visitor.study.compare(*picker.chosen_pair(visitor))
    return html.Div(cards(study, compared, selection), className="compare-details")


def _selection(visitor: Visitor) -> Selection:
    """It outlives a reload, but not a change of the study or of the pair."""
    return visitor.offers.get(f"compare selection {picker.chosen_pair(visitor)}", Selection())


def _after_click(before: Selection, code: str | None) -> Selection:
    """`code` is "2,0", or "2," for a whole segment. A second click lets go."""
    if not code:
        return before
    first, second = (int(label) if label else None for label in code.split(","))
    return Selection() if before == Selection((), first, second) else Selection((), first, second)


def register(app: Dash) -> None:
    @app.callback(
        Output("compare-table", "figure"),
        Output("compare-flow", "figure"),
        Output("compare-scatter", "figure"),
        Output("compare-details", "children"),
        Output("compare-status", "children"),
        Output("compare-cells", "data-selected"),
        *(Output(graph, "clickData") for graph in _CLICKED),  # emptied, so that the same click counts again
        Input("compare-cells", "data-selected"),
        Input({"compare-dispute": ALL}, "value"),
        Input("compare-clear", "n_clicks"),
        *(Input(graph, "clickData") for graph in _CLICKED),
        prevent_initial_call=True,
    )
    def select(marked: str | None, disputes: list[str], clears: int | None, *clicks: Any) -> Any:
        visitor, sources = current(), list(ctx.triggered_prop_ids.values())
        keys = picker.chosen_pair(visitor)
        compared, before = visitor.study.compare(*keys), _selection(visitor)
        selection = before
        if "compare-clear" in sources and clears:
            selection = Selection()
        elif clicked := [click for graph, click in zip(_CLICKED, clicks, strict=True) if click and graph in sources]:
            selection = _after_click(before, clicked[0]["points"][0].get("customdata"))
        elif "compare-cells" in sources and (marked or "") != before.outline(compared):
            selection = Selection(tuple(ui.parse_cells(marked, visitor.study.grid.n_cells)))
        elif {"compare-dispute": 0} in sources and disputes:
            shown = [f"{flow.first},{flow.second}" for flow in compared.disputes(before.rows(compared))[:1]]
            if disputes != shown:
                selection = _after_click(Selection(), disputes[0])._replace(cells=before.cells)
        if selection == before:
            return no_update
        figures, details = _figures(visitor, selection), _details(visitor, selection)
        visitor.offers[f"compare selection {keys}"] = selection
        return *figures, details, status(compared, selection), selection.outline(compared), None, None
