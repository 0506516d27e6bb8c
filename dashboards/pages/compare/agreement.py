"""Two partitions side by side, with one selection across the maps, the cross-table, the flow and the scatter."""

from typing import Any

from dash import html

from somlab import phrases, plots

from ... import ui
from ...visitor import Visitor
from . import picker, selection

_READINGS = {
    "maps": "Matching segments share a colour, and a cell whose rows differ is split. Click or lasso cells.",
    "table": "Rows in each pair of segments: grey where they match, purple where disputed. Click one.",
    "flow": "Strong bands are disputed or selected rows. Click a band, or a segment.",
    "scatter": "Dots are rows, the net is the map, and diamonds are centres. What overlaps may part along other axes.",
}


def layout(visitor: Visitor) -> list[Any]:
    study, parts, dark, chosen = visitor.study, visitor.parts, visitor.dark, selection.current(visitor)
    pair = chosen.pair
    controls = parts.part("pair", lambda: picker.controls(visitor), pair)
    if pair[0] == pair[1]:
        invitation = ui.message("There is only one partition", "Choose a second one above, such as k-means.")
        return [ui.card(controls, invitation)]
    compared = study.compare(*pair)

    def maps() -> Any:
        return ui.graph(
            plots.comparison(study, *pair, width=visitor.width - ui.CARD_PADDING, dark=dark), "compare-maps"
        )

    def figure(name: str, title: str, draw: Any, click: str | None = None) -> Any:
        def make() -> Any:
            return ui.graph(draw(study, *pair, selected=chosen.rows(study), dark=dark), f"compare-{name}", click)

        return ui.figure(parts.part(f"compare {name}", make, chosen), title, _READINGS[name])

    sentences = parts.later("words", lambda: _sentences(compared), pair, waiting="Reading the comparison…", height=84)
    summary = [parts.part("measures", lambda: _measures(compared), pair), html.Div(sentences, id="compare-sentences")]
    click = selection.select_point.given()
    segments = [
        figure("table", "Cross-table", plots.cross_table, click),
        figure("flow", "Flow of rows", plots.flow, click),
    ]
    pulls = parts.part("pulls", lambda: selection.pulls_card(study, chosen, dark), chosen)
    return [
        ui.card(controls, html.Div(summary, className="compare-summary")),
        ui.linked(
            ui.figure(parts.part("compare maps", maps, pair), "On the same cells", _READINGS["maps"]),
            id="compare-cells",
            select=selection.select_cells.given(),
            selected=parts.keep("compare outline", lambda: chosen.outline(study), chosen),
        ),
        html.Div(segments, className="columns"),
        html.Div([pulls, selection.rows_card(visitor, chosen)], className="columns", id="compare-details"),
        figure("scatter", "In the space of the features", plots.scatter),
        parts.part("status", lambda: selection.status(study, chosen), chosen),
    ]


def _measures(compared: Any) -> html.Div:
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


def _sentences(compared: Any) -> list[Any]:
    headline, *rest = compared.sentences
    return [html.P(html.B(headline)), html.Ul([html.Li(sentence) for sentence in rest])]
