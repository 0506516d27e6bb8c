"""The views beside the comparison of two partitions: all methods, the tree, fuzzy planes and cell shapes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from dash import html

from somlab import phrases, plots

from ... import ui
from ...actions import action
from ...choices import Choice, choose
from ...parts import placeholder
from ...visitor import Visitor
from . import picker

if TYPE_CHECKING:
    from somlab.study import Study

VIEW, _CUT = Choice("compare: view", ""), Choice("compare: cut", 0)
_HEADINGS = {
    "Method": None,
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


@action()
def cut_at(visitor: Visitor, value: dict[str, Any]) -> None:
    _CUT.set(visitor, int(value["customdata"]))


@action(waits=True)
def compare_cut(visitor: Visitor) -> None:
    VIEW.reset(visitor)
    picker.add_method.run(visitor, "som_ward", _cut(visitor), side=0)


def methods(visitor: Visitor) -> list[Any]:
    study, dark, (missing, refused) = visitor.study, visitor.dark, picker.missing_methods(visitor.study)
    add = ui.select("", {"": "Add a method…", **missing}, picker.add_method.given(), "Add a method", ["", *refused])
    blades = visitor.parts.later("blades", lambda: ui.graph(plots.silhouettes(study, dark=dark)), height=360)
    return [
        ui.card(
            *_method_table(visitor),
            title="All methods, by the same measures",
            reading="Arrows point to the better end. SSE, silhouette and Davies-Bouldin all favour round segments, "
            "so they mark down a method that rightly follows a ring or a ribbon.",
            controls=add,
        ),
        ui.figure(
            blades,
            "Silhouettes",
            "A blade for each segment, with its rows from best to worst. Rows left of 0 fit another better. "
            "A large table is sampled, with some rows from every segment.",
        ),
    ]


def _method_table(visitor: Visitor) -> list[Any]:
    study, lines = visitor.study, []
    job = visitor.parts.slow("methods", lambda: study.method_table(stability=False))
    if job is None or job.result is None:
        return [html.P(job.problem) if job else placeholder("Measuring each partition…", 120)]
    for row in job.result.iter_rows(named=True):
        key, partition = row["key"], study.partition(row["key"])
        chips = [
            html.Span([ui.swatch(slot), count], title=name)
            for slot, name, count in zip(partition.colors, partition.names, row["pieces"], strict=True)
        ]
        values = [
            row["segments"],
            *(phrases.number(row[name]) for name in ("smallest_segment", "noise", "sse")),
            *(
                phrases.NO_VALUE if row[name] is None else f"{row[name]:z.3f}"
                for name in ("silhouette", "davies_bouldin")
            ),
            html.Div(
                chips if len(chips) <= picker.MOST_K else f"{sum(row['pieces'])} in all", className="compare-pieces"
            ),
            _duration(row["seconds"]),
            visitor.parts.later(
                f"stability of {key}", partial(_stability, study, key), waiting="Refitting…", height=20
            ),
        ]
        lines.append([row["title"], *values])
    return [_table("compare-method-table", _HEADINGS, lines)]


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return phrases.NO_VALUE
    return f"{phrases.number(seconds)} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def _stability(study: Study, key: str) -> Any:
    row = study.method_table(keys=[key]).row(0, named=True)
    if row["stability"] is None:
        return phrases.NO_VALUE
    weakest = html.Span(f" weakest {row['least_stability']:.2f}", className="muted small")
    return html.Span([f"{row['stability']:.2f}", weakest], title=getattr(study.stability(key), "note", None))


def _table(id: str, headings: dict[str, str | None], lines: Sequence[Sequence[Any]]) -> html.Table:
    head = [html.Th(html.Abbr(name, title=meaning) if meaning else name) for name, meaning in headings.items()]
    body = [html.Tr([html.Th(first, scope="row"), *map(html.Td, rest)]) for first, *rest in lines]
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(body)], id=id, className="compare-numbers")


def tree(visitor: Visitor) -> list[Any]:
    study, k, dark, width = visitor.study, _cut(visitor), visitor.dark, round(visitor.width * 0.42) - 40
    counts = {count: phrases.count(count, "segment") for count in range(1, study.tree.most + 1)}
    how_many = ui.select(k, counts, choose.given(name=_CUT.name), "Segments of the cut", id="compare-tree-k")

    def dendrogram() -> Any:
        return ui.graph(plots.dendrogram(study, k, dark=dark), "compare-tree", cut_at.given())

    def cut() -> Any:
        return ui.graph(plots.tree_cut(study, k, width=width, dark=dark), "compare-tree-cut")

    reading = "Touching regions merge from the bottom up. A long stem is a natural place to cut. Click at any height."
    cards = [
        ui.figure(visitor.parts.part("tree", dendrogram, k), "How the regions merge", reading, controls=how_many),
        ui.figure(
            visitor.parts.part("cut", cut, k),
            "The map, cut there",
            "Each segment is one connected region, marked with its share of the rows.",
            controls=ui.button("Compare this cut", compare_cut.given(), "filled", id="compare-tree-use"),
        ),
    ]
    return [ui.linked(*cards, id="compare-tree-cells", className="compare-tree")]


def _cut(visitor: Visitor) -> int:
    return max(min(_CUT.of(visitor) or visitor.study.k, visitor.study.tree.most), 1)


def fuzzy(visitor: Visitor) -> list[Any]:
    study, (missing, refused) = visitor.study, picker.missing_methods(visitor.study)
    buttons = [
        ui.button(f"Fit {missing[name]}", picker.add_method.given(value=name), disabled=name in refused)
        for name in _FUZZY_METHODS
        if name in missing
    ]
    cards = [
        visitor.parts.later(f"fuzzy {key}", partial(_fuzzy_card, study, key, visitor.width, visitor.dark), height=500)
        for key, one in reversed(study.partitions.items())
        if one.is_fuzzy
    ]
    if not cards:
        text = "A fuzzy method gives each row a share in every segment, which shows where the borders are in doubt."
        return [ui.card(ui.message("No fuzzy partition yet", text, *buttons))]
    return [ui.linked(*cards, id="compare-fuzzy-cells"), html.Div(buttons, className="toolbar")]


def _fuzzy_card(study: Study, key: str, width: int, dark: bool) -> Any:
    reading = (
        f"{phrases.percent(study.fuzziness(key).torn)} of the rows are torn: their second largest membership is over "
        "half their largest. Each small plane is one segment's mean membership among a cell's rows."
    )
    figure = plots.memberships(study, key, width=width - ui.CARD_PADDING, dark=dark)
    return ui.figure(ui.graph(figure), f"Memberships: {study.titles[key]}", reading)


def cell_shapes(visitor: Visitor) -> list[Any]:
    cards = partial(_shape_cards, visitor.study, visitor.width, visitor.dark)
    return [visitor.parts.later("shapes", cards, waiting="Training a map with the other cells…", height=500)]


def _shape_cards(study: Study, width: int, dark: bool) -> list[Any]:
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
        for shape, fit, order, both, kept, empty in study.cell_shape_table().iter_rows()
    ]
    reading = (
        "The same rows, size and training. A rectangle counts 8 neighbours and a hexagon 6, "
        "so the topographic error is kinder to rectangles."
    )
    figure = plots.cell_shapes(study, width=width - ui.CARD_PADDING, dark=dark)
    return [
        ui.card(_table("compare-shape-table", headings, lines), title="The errors of both maps", reading=reading),
        ui.figure(ui.graph(figure), "Both maps", "Each map's U-matrix, and under it the same partition of the rows."),
    ]
