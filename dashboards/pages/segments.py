"""The Segments page: a card for each segment, the heat map, the outliers, and all that can be handed over."""

from __future__ import annotations

from functools import partial
from importlib.resources import files
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
import flask
from dash import ALL, MATCH, Dash, Input, Output, State, ctx, dcc, html, no_update

from somlab import phrases
from somlab.plots.segments import heat_map
from somlab.report.cards import card_view, stability_view

from .. import ui
from ..base import is_dark, page_width
from ..later import later
from ..rows import export_buttons, rows_grid
from ..visitor import Visitor, current
from . import Page

if TYPE_CHECKING:
    from somlab.study import Card, Study

_MOST_CARDS = 48


def layout(visitor: Visitor) -> html.Div:
    study = visitor.study
    key, total = _chosen(visitor)
    partitions = [{"value": name, "label": f"{one.title} ({one.n_segments})"} for name, one in study.partitions.items()]
    numbers = [name for name, column in study.placement.columns.items() if column.kind == "number"]
    select = partial(dmc.Select, size="xs", w=170, allowDeselect=False)
    controls = [
        ui.labeled("Partition", select(id="segments-key", data=partitions, value=key)),
        ui.labeled(
            "Share of", select(id="segments-total", data=numbers, value=total, placeholder="a column", searchable=True)
        ),
        dmc.Button("Merge ticked", id="segments-merge", size="xs", variant="light", disabled=True),
    ]
    hint = html.Span("Click a name to change it. “Here” and “All” are medians, or shares.", className="muted small")
    heat = ui.card(
        later("heat", lambda: ui.graph(heat_map(study, key, width=page_width(), dark=is_dark())), height=300),
        title="Side by side",
        reading="Red is above everyone and blue below. Columns marked * were not used to make the segments.",
        controls=ui.image_buttons("heat map"),
        className="figure",
    )
    parts = [
        html.Div(
            [
                ui.card(html.Div(controls, className="toolbar"), title="The segments", controls=hint),
                _hand_over(visitor),
            ],
            className="segments-top",
        ),
        later("cards", lambda: _cards(study, key, total), "Describing each segment…", height=380),
        heat,
        later("outliers", lambda: _outliers(study), "Looking for outliers…"),
    ]
    return html.Div(parts, className="stack")


def _chosen(visitor: Visitor) -> tuple[str, str | None]:
    study, key, total = visitor.study, visitor.choices.get("segments-key"), visitor.choices.get("segments-total")
    is_number = total in study.placement.columns and study.placement.column(total).kind == "number"
    return study.partition(key if key in study.partitions else None).key, total if is_number else study.total


def _cards(study: Study, key: str, total: str | None) -> list[Any]:
    cards = study.cards(key, total, stability=False)
    if not cards:
        return [ui.message("No segments", "This partition calls every row noise.")]
    grid = html.Div([_card(study, key, card) for card in cards[:_MOST_CARDS]], className="segments")
    more = f"These are the first {_MOST_CARDS} of {len(cards)} segments." if len(cards) > _MOST_CARDS else None
    # Stability takes refits. One request brings every card's, after the cards are on show.
    return [grid, *([html.P(more, className="muted")] if more else []), dcc.Store(id={"segments-stabilities": key})]


def _card(study: Study, key: str, card: Card) -> Any:
    name = dcc.Input(
        id={"segment-name": card.segment}, value=card.name, debounce=True, maxLength=120, className="segment-name"
    )
    heading = html.Label([html.Span(f"Name of segment {card.segment}", className="unseen"), name])
    stability = html.Span("Testing…", id={"segment-stability": card.segment}, className="muted")
    typical = None
    if card.typical_row is not None:
        values = study.table.frame.row(card.typical_row, named=True)
        shown = [f"{one.column} {_value(values[one.column])}" for one in card.traits[:3]]
        typical = [
            html.B(card.typical_name),
            html.Span(": " + " · ".join(shown), className="muted"),
        ]
    stem = PurePath(study.table.name).stem
    actions = [
        dmc.Checkbox(id={"segment-tick": card.segment}, radius="sm", label="Merge", size="xs", checked=False),
        ui.download("Rows", f"{stem}-segment-{card.segment}.csv", partial(_rows, study, key, card.segment), ml="auto"),
    ]
    return card_view(_tag, card, heading, stability, typical and html.Span(typical), *actions)


def _value(value: Any) -> str:
    return phrases.number(value) if value is None or isinstance(value, int | float) else str(value)


def _rows(study: Study, key: str, segment: int) -> bytes:
    from somlab.table.export import table_bytes

    return table_bytes(study.assignments(rows=study.labels(key) == segment), "csv")


def _tag(name: str, css_class: str, *children: Any, **attributes: Any) -> Any:
    return getattr(html, name.capitalize())(list(children), className=css_class, **attributes)


def _outliers(study: Study) -> Any:
    found = study.outliers()
    if found.is_empty():
        return ui.card(title="Outliers", reading="None: every row fits a cell of the map.")
    name = study.preparation.id if study.preparation.id in found.columns else found.columns[0]
    reason, *own = found.columns[5:]
    shown = found[list(dict.fromkeys([str(name), reason, *own]))]
    return ui.card(
        rows_grid("outliers", shown),
        title=f"Outliers: {phrases.count(len(found), 'row')}",
        reading="These rows fit no cell well, the worst first. They may be errors in the data, or one of a kind.",
        controls=export_buttons("outliers", found),
        className="segments-outliers",
    )


def _hand_over(visitor: Visitor) -> Any:
    study, stem = visitor.study, PurePath(visitor.table.name).stem

    def report() -> str:
        from somlab.report.page import report_html

        return report_html(study, *_chosen(visitor), bool(visitor.choices.get("segments-rows")))

    def table(format: str) -> bytes:
        from somlab.table.export import table_bytes

        return table_bytes(study.assignments(), format)

    formats = {"CSV": "csv", "Excel": "xlsx", "Parquet": "parquet"}
    unsaved = study.model.unsaved()
    model_tip = "For scoring another table. " + "".join(f"It leaves out {key}: {why}. " for key, why in unsaved.items())
    buttons = [
        ui.download("Report", f"{stem}-report.html", report, variant="filled"),
        *(ui.download(label, f"{stem}-segments.{kind}", partial(table, kind)) for label, kind in formats.items()),
        html.Span(ui.download("Model", f"{stem}.somlab", study.model.to_bytes), title=model_tip),
        ui.download("Python", f"{stem}.py", study.to_python),
    ]
    rows = dmc.Checkbox(
        id="segments-rows",
        radius="sm",
        label="Put ids and rows in the report",
        size="xs",
        checked=bool(visitor.choices.get("segments-rows")),
    )
    left_out = [html.P(f"The model leaves out {phrases.listing(unsaved)}.", className="small warn")] if unsaved else []
    return ui.card(html.Div(buttons, className="toolbar"), *left_out, title="Hand it over", controls=rows)


def register(app: Dash) -> None:
    style_sheet = str(files("somlab.report") / "cards.css")
    app.server.add_url_rule("/common/cards.css", "cards", lambda: flask.send_file(style_sheet))
    app.config.external_stylesheets.append("/common/cards.css")

    @app.callback(Input("segments-key", "value"), Input("segments-total", "value"), prevent_initial_call=True)
    def choose(key: str, total: str | None) -> None:
        visitor = current()
        if (key, total) != _chosen(visitor):
            visitor.choices |= {"segments-key": key, "segments-total": total}
            visitor.redraw()

    @app.callback(Input("segments-rows", "checked"), prevent_initial_call=True)
    def allow_rows(allowed: bool) -> None:
        current().choices["segments-rows"] = allowed

    @app.callback(
        Input({"segment-name": MATCH}, "value"), State({"segment-name": MATCH}, "id"), prevent_initial_call=True
    )
    def rename(name: str | None, field: dict[str, int]) -> None:
        visitor, segment = current(), field["segment-name"]
        partition = visitor.study.partition(_chosen(visitor)[0])
        if name != partition.names[partition.number(segment)]:
            visitor.redraw()  # so that a name that is refused gives way to the old one
            visitor.commit(visitor.study.rename(partition.key, segment, (name or "").strip() or None), "rename")

    app.clientside_callback(
        "ticks => ticks.filter(Boolean).length < 2",
        Output("segments-merge", "disabled"),
        Input({"segment-tick": ALL}, "checked"),
    )

    @app.callback(
        Input("segments-merge", "n_clicks"), State({"segment-tick": ALL}, "checked"), prevent_initial_call=True
    )
    def merge(clicks: int | None, ticks: list[bool]) -> None:
        if clicks:
            visitor, segments = current(), [segment for segment, ticked in enumerate(ticks) if ticked]
            visitor.commit(visitor.study.merge(_chosen(visitor)[0], segments), "merge")

    @app.callback(
        Output({"segment-stability": ALL}, "children"),
        Output({"segment-stability": ALL}, "className"),
        Input({"segments-stabilities": ALL}, "id"),
    )
    def fill_in_stability(stores: list[dict[str, str]]) -> Any:
        if not stores:
            return no_update
        found, n_cards = current().study.stability(stores[0]["segments-stabilities"]), len(ctx.outputs_list[0])
        pairs = list(zip(found.scores.tolist(), found.verdicts, strict=True)) if found else [(None, None)] * n_cards
        return [stability_view(_tag, *pair) for pair in pairs[:n_cards]], [""] * n_cards


PAGE = Page("/segments", "Segments", 20, layout, register)
