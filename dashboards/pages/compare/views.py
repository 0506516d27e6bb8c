"""The views beside the comparison of two partitions: all methods, the tree, fuzzy planes and cell shapes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, ctx, html, no_update

from somlab import phrases, plots

from ... import ui
from ...base import is_dark, page_width
from ...later import later
from ...visitor import Visitor, current
from . import picker

if TYPE_CHECKING:
    from somlab.study import Study

_HEADINGS = {
    "Segments": None,
    "Smallest": "The rows in the smallest segment.",
    "Noise": "Rows in no segment. The measures leave them out.",
    "SSE ↓": "The sum of squared distances to the segments' means, on the prepared scale. It falls as k grows.",
    "Silhouette ↑": "From -1 to 1: how much nearer rows are to their own segment than to the next.",
    "Davies-Bouldin ↓": "Segments' spread over their distance from their nearest rival.",
    "Pieces on the map": "For each segment, in how many separate areas of the map it has most of the rows.",
    "Time": "Fitting alone. Cuts of the map leave out its training, and a first fit may include compiling.",
    "Stability ↑": "Each segment's overlap with its best match in refits on resampled rows: the mean, and the weakest.",
}
_FUZZY_METHODS = ("fcm", "soft", "mixture")


def methods(visitor: Visitor) -> list[Any]:
    study, options = visitor.study, picker.method_options(visitor.study)
    add = dmc.Select(
        id="compare-add",
        data=options,
        placeholder="Add a method…",
        disabled=not options,
        size="xs",
        w=240,
        maxDropdownHeight=400,
        **ui.attributes(aria_label="Add a method"),
    )
    table = later("compare-methods", lambda: _method_table(study), "Measuring each partition…")
    blades = later("compare-blades", lambda: ui.graph(plots.silhouettes(study, dark=is_dark())), height=360)
    return [
        ui.card(
            table,
            title="All methods, by the same measures",
            reading="Arrows point to the better end. SSE, silhouette and Davies-Bouldin all favour round segments, "
            "so they mark down a method that rightly follows a ring or a ribbon.",
            controls=add,
        ),
        ui.card(
            blades,
            title="Silhouettes",
            reading="A blade for each segment, with its rows from best to worst. Rows left of 0 fit another better.",
            controls=ui.image_buttons("silhouettes"),
            className="figure",
        ),
    ]


def _method_table(study: Study) -> list[Any]:
    from somlab.comparing.measures import SILHOUETTE_ROWS

    table, lines = study.method_table(stability=False), []
    for place, row in enumerate(table.iter_rows(named=True)):
        key, seconds = row["key"], row["seconds"]
        chips = [
            html.Span([ui.swatch(slot), count], title=name)
            for slot, name, count in zip(
                study.partition(key).colors, study.partition(key).names, row["pieces"], strict=True
            )
        ]
        values = [
            row["segments"],
            *(phrases.number(row[name]) for name in ("smallest_segment", "noise", "sse")),
            *("–" if row[name] is None else f"{row[name]:z.3f}" for name in ("silhouette", "davies_bouldin")),
            html.Div(
                chips if len(chips) <= picker.MOST_K else f"{sum(row['pieces'])} in all", className="compare-pieces"
            ),
            "–" if seconds is None else f"{phrases.number(seconds)} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms",
            later(f"compare-stability-{place}", partial(_stability, study, key), "Refitting…", height=20),
        ]
        lines.append([row["title"], *values])
    sampled = f"Silhouettes are of a sample of {SILHOUETTE_ROWS:,} rows, with some from every segment."
    notes = [html.P(sampled, className="reading")] if len(study.cells) > SILHOUETTE_ROWS else []
    return [_table("compare-method-table", {"Method": None} | _HEADINGS, lines), *notes]


def _stability(study: Study, key: str) -> Any:
    row = study.method_table(keys=[key]).row(0, named=True)
    if row["stability"] is None:
        return "–"
    weakest = html.Span(f" weakest {row['least_stability']:.2f}", className="muted small")
    return html.Span([f"{row['stability']:.2f}", weakest], title=getattr(study.stability(key), "note", None))


def _table(id: str, headings: dict[str, str | None], lines: Sequence[Sequence[Any]]) -> html.Table:
    head = [html.Th(html.Abbr(name, title=meaning) if meaning else name) for name, meaning in headings.items()]
    body = [html.Tr([html.Th(first, scope="row"), *map(html.Td, rest)]) for first, *rest in lines]
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(body)], id=id, className="compare-numbers")


def tree(visitor: Visitor) -> list[Any]:
    most, k = _tree_counts(visitor)
    dendrogram, cut = _tree_figures(visitor.study, k)
    how_many = dmc.Select(
        id="compare-tree-k",
        data=[{"value": str(count), "label": phrases.count(count, "segment")} for count in range(1, most + 1)],
        value=str(k),
        allowDeselect=False,
        size="xs",
        w=130,
        **ui.attributes(aria_label="Segments of the cut"),
    )
    use = dmc.Button("Compare this cut", id="compare-tree-use", size="xs")
    reading = "Touching regions merge from the bottom up. A long stem is a natural place to cut. Click at any height."
    cards = [
        ui.figure(dendrogram, "How the regions merge", reading, id="compare-tree", controls=how_many),
        ui.card(
            html.Div(ui.graph(cut), id="compare-tree-cut"),
            title="The map, cut there",
            reading="Each segment is one connected region, marked with its share of the rows.",
            controls=[use, ui.image_buttons("SOM-Ward cut")],
            className="figure",
        ),
    ]
    return [ui.linked(*cards, id="compare-tree-cells", className="compare-tree")]


def _tree_counts(visitor: Visitor) -> tuple[int, int]:
    """The most segments on offer, and how many are chosen."""
    from somlab.maps.tree import map_tree

    most = map_tree(visitor.study.placement).most
    return most, max(min(visitor.choices.get("compare cut", visitor.study.k), most), 1)


def _tree_figures(study: Study, k: int) -> tuple[Any, Any]:
    width = round(page_width() * 0.42) - 40
    return plots.dendrogram(study, k, dark=is_dark()), plots.tree_cut(study, k, width=width, dark=is_dark())


def fuzzy(visitor: Visitor) -> list[Any]:
    study = visitor.study
    keys = [key for key, one in study.partitions.items() if hasattr(one.segmentation.clusterer, "predict_proba")]
    buttons = [
        dmc.Button(f"Fit {option['label']}", id={"compare-fit": name}, disabled=option["disabled"], variant="default")
        for option in picker.method_options(study)
        if (name := option["value"].removeprefix("method:")) in _FUZZY_METHODS
    ]
    if not keys:
        text = "A fuzzy method gives each row a share in every segment, which shows where the borders are in doubt."
        return [ui.card(ui.message("No fuzzy partition yet", text, *buttons))]
    cards = [
        later(f"compare-fuzzy-{place}", partial(_fuzzy_card, study, key), height=500) for place, key in enumerate(keys)
    ]
    return [ui.linked(*cards[::-1], id="compare-fuzzy-cells"), html.Div(buttons, className="toolbar")]


def _fuzzy_card(study: Study, key: str) -> Any:
    from somlab.maps.fuzziness import fuzziness

    partition = study.partition(key)
    reading = (
        f"{phrases.percent(fuzziness(partition).torn)} of the rows are torn: their second largest membership is over "
        "half their largest. Each small plane is one segment's mean membership among a cell's rows."
    )
    figure = plots.memberships(study, key, width=page_width() - 34, dark=is_dark())
    return ui.figure(figure, f"Memberships: {partition.title}", reading)


def cell_shapes(visitor: Visitor) -> list[Any]:
    study = visitor.study
    return [later("compare-shapes", lambda: _shape_cards(study), "Training a map with the other cells…", height=500)]


def _shape_cards(study: Study) -> list[Any]:
    from somlab.comparing.cell_shapes import cell_shape_table

    headings = {
        "Cells": None,
        "Quantization error ↓": "The mean distance from a row to its prototype.",
        "Topographic error ↓": "The share of rows whose two best cells are not neighbours.",
        "Kaski-Lagus error ↓": "The distance to the best prototype, and from there along the map to the second best.",
        "Variance kept ↑": "The share of the prepared rows' variance that their prototypes keep.",
        "Empty cells": None,
    }
    lines = [
        [shape.title(), f"{fit:.3f}", f"{order:.1%}", f"{both:.3f}", f"{kept:.1%}", f"{empty:.1%}"]
        for shape, fit, order, both, kept, empty in cell_shape_table(study).iter_rows()
    ]
    reading = (
        "The same rows, size and training. A rectangle counts 8 neighbours and a hexagon 6, "
        "so the topographic error is kinder to rectangles."
    )
    figure = plots.cell_shapes(study, width=page_width() - 34, dark=is_dark())
    return [
        ui.card(_table("compare-shape-table", headings, lines), title="The errors of both maps", reading=reading),
        ui.figure(figure, "Both maps", "Each map's U-matrix, and under it the same partition of the rows."),
    ]


def register(app: Dash) -> None:
    @app.callback(Input("compare-add", "value"), prevent_initial_call=True)
    def add(value: str | None) -> None:
        if value:
            picker.add_method(current(), value.removeprefix("method:"))

    @app.callback(Input({"compare-fit": ALL}, "n_clicks"), prevent_initial_call=True)
    def fit(clicks: list[int | None]) -> None:
        if any(clicks) and ctx.triggered_id:
            picker.add_method(current(), ctx.triggered_id["compare-fit"])

    @app.callback(
        Output("compare-tree", "figure"),
        Output("compare-tree-cut", "children"),
        Output("compare-tree-k", "value"),
        Output("compare-tree", "clickData"),
        Input("compare-tree", "clickData"),
        Input("compare-tree-k", "value"),
        prevent_initial_call=True,
    )
    def cut(click: Any, value: str) -> Any:
        visitor = current()
        before = _tree_counts(visitor)[1]
        clicked = click and ctx.triggered_id == "compare-tree"
        visitor.choices["compare cut"] = int(click["points"][0]["customdata"] if clicked else value)
        if (k := _tree_counts(visitor)[1]) == before:
            return no_update
        dendrogram, cells = _tree_figures(visitor.study, k)
        return dendrogram, ui.graph(cells), str(k), None

    @app.callback(Input("compare-tree-use", "n_clicks"), prevent_initial_call=True)
    def use(clicks: int | None) -> None:
        if clicks:
            visitor = current()
            visitor.choices["compare view"] = "agreement"
            picker.add_method(visitor, "som_ward", _tree_counts(visitor)[1], side=0)
