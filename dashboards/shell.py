"""The frame round every page: navigation, the choice of table, undo, and what shows while there is no study."""

from typing import Any

import dash_mantine_components as dmc
import flask
from dash import ALL, Dash, Input, Output, ctx, dcc, html, remount

from somlab import datasets, phrases, plots
from somlab.plots.theme import CONFIG

from . import base, ui
from .jobs import explain
from .pages import Page
from .visitor import Visitor, current


def layout() -> dmc.MantineProvider:
    history = [
        dmc.ActionIcon(
            base.icon(step),
            id=f"shell-{step}",
            variant="subtle",
            color="gray",
            disabled=True,
            **ui.attributes(aria_label=step.title()),
        )
        for step in ("undo", "redo")
    ]
    bar = [
        base.brand(),
        html.Nav(id="shell-nav", **ui.attributes(aria_label="Pages")),
        _table_menu(),
        _upload_button(variant="default", size="xs"),
        *(html.Span(button, id=f"{button.id}-tip", className="history") for button in history),
        base.theme_switch(),
    ]
    return base.themed(
        dcc.Location(id="shell-address"),
        dcc.Store(id="shell-revision"),
        html.Header(bar, className="topbar"),
        html.Main(id="shell-page"),
    )


def register(app: Dash, pages: list[Page]) -> None:
    @app.callback(
        Output("shell-page", "children"),
        Output("shell-nav", "children"),
        Output("shell-table-name", "children"),
        Output("shell-undo", "disabled"),
        Output("shell-redo", "disabled"),
        Output("shell-undo-tip", "title"),
        Output("shell-redo-tip", "title"),
        Input("shell-address", "pathname"),
        Input("shell-revision", "data"),
        Input(base.THEME, "data"),
    )
    def draw(path: str | None, *_: Any) -> tuple[Any, ...]:
        visitor = current()
        here = next((page for page in pages if page.path == (path or "").rstrip("/")), pages[0])
        links = [dcc.Link(page.title, page.path, className="here" if page is here else "") for page in pages]
        revision = flask.g.drawn = visitor.revision
        # Mounted afresh, so that nothing from an earlier study lingers in a control or a figure.
        content = remount(
            html.Div(_content(here, visitor), id="page", **ui.attributes(data_revision=revision, data_path=here.path))
        )
        undo = f"Undo: {visitor.state.label}" if visitor.past else "Nothing to undo"
        redo = f"Redo: {visitor.future[-1].label}" if visitor.future else "Nothing to redo"
        return content, links, _table_name(visitor), not visitor.past, not visitor.future, undo, redo

    @app.callback(Input("shell-undo", "n_clicks"), Input("shell-redo", "n_clicks"), prevent_initial_call=True)
    def travel(*_: Any) -> None:
        current().undo() if ctx.triggered_id == "shell-undo" else current().redo()

    @app.callback(Input({"shell-sample": ALL}, "n_clicks"), prevent_initial_call=True)
    def open_sample(_: Any) -> None:
        name = ctx.triggered_id and ctx.triggered_id["shell-sample"]
        if name in datasets.SAMPLES:
            sample = datasets.SAMPLES[name]
            current().open(datasets.path(name), sample.title, **sample.options)

    @app.callback(Input("shell-back", "n_clicks"), prevent_initial_call=True)
    def go_back(clicks: int | None) -> None:
        if clicks:
            current().undo()

    @app.callback(Input("shell-train", "n_clicks"), prevent_initial_call=True)
    def train(clicks: int | None) -> None:
        visitor = current()
        if clicks and visitor.state.table is None:
            visitor.open(visitor.state.source, visitor.state.reading.get("name", "the file"), visitor.state.reading)
        elif clicks:
            visitor.retrain()


def _content(page: Page, visitor: Visitor) -> Any:
    state = visitor.state
    ready = state.study is not None or (not page.needs_study and (state.table is not None or state.source is not None))
    try:
        return page.layout(visitor) if ready else _without_study(visitor)
    except Exception as error:
        return ui.card(ui.message("This page could not be drawn", explain(error)))


def _without_study(visitor: Visitor) -> Any:
    state = visitor.state
    if visitor.job:
        # The job's own box takes the stage. An unseen graph makes the browser load plotly.js in the meantime.
        return html.Div(dcc.Graph(config=CONFIG), className="first-job", hidden=True)
    if state.problem:
        return ui.card(_failure(visitor))
    if state.model is not None:
        return _model_alone(state.model)
    if state.table is None:
        invitation = "Drop a CSV, Excel or Parquet file here. It never leaves this computer."
        return ui.card(ui.message("Open a table to see its map", invitation, _upload_button()))
    again = dmc.Button("Train the map", id="shell-train")
    return ui.card(ui.message("Training was stopped", f"{state.table.name} is open, but has no map yet.", again))


def _failure(visitor: Visitor) -> html.Div:
    state = visitor.state
    mend: Any = dcc.Link("Look at the columns", "/data", className="plain")
    title = "No map could be made"
    if state.model is not None:
        mend = dmc.Button("Make a new map of it", id="shell-train", variant="default", size="xs")
        title = "That file does not fit the model"
    elif state.table is None:
        mend = dcc.Link("Change how it is read", "/data", className="plain") if state.source is not None else None
        title = "That file did not open"
    back = dmc.Button("Go back", id="shell-back", variant="default", size="xs") if visitor.past else None
    return ui.message(title, state.problem, mend, back, _upload_button(size="xs"))


def _model_alone(model: Any) -> html.Div:
    figure = plots.model_overview(model, width=base.page_width() - 34, dark=base.is_dark())
    reading = "A model holds no rows, so this is its map alone. Open a file to place that file's rows on it."
    card = ui.figure(
        figure.update_layout(hovermode=False), "The model's map", reading, controls=_upload_button(size="xs")
    )
    return ui.linked(card, id="model-cells")


def _table_name(visitor: Visitor) -> Any:
    table = visitor.state.table
    if table is None:
        return "Choose a table"
    return [html.B(table.name), html.Span(phrases.count(len(table), "row"), className="muted")]


def _table_menu() -> dmc.Menu:
    name = html.Span(id="shell-table-name")
    button = dmc.Button(
        name,
        id="shell-table",
        leftSection=base.icon("table"),
        rightSection=base.icon("down"),
        variant="default",
        size="xs",
    )
    samples = [
        dmc.MenuItem(
            [
                html.B(sample.title),
                html.Div(sample.description, className="small"),
                html.Div(f"{sample.credit}. {sample.licence}.", className="muted credit"),
            ],
            id={"shell-sample": key},
        )
        for key, sample in datasets.SAMPLES.items()
    ]
    choices = dmc.MenuDropdown([dmc.MenuLabel("Sample tables"), *samples])
    return dmc.Menu([dmc.MenuTarget(button), choices], width=460, position="bottom-end", shadow="md")


def _upload_button(**look: Any) -> dmc.Button:
    return dmc.Button("Open your file", leftSection=base.icon("upload"), **ui.attributes(data_upload=""), **look)
