"""The frame round every page: navigation, undo, the running job, and what shows while there is no study."""

from functools import partial
from typing import Any

from dash import dcc, html

from somlab import phrases, plots
from somlab.plots.theme import CONFIG

from . import base, opening, steps, ui
from .actions import action
from .jobs import explain
from .pages import Page
from .visitor import Visitor


@action()
def undo(visitor: Visitor) -> None:
    visitor.undo()


@action()
def redo(visitor: Visitor) -> None:
    visitor.redo()


@action()
def stop(visitor: Visitor) -> None:
    visitor.stop()


@action(waits=True)
def build(visitor: Visitor) -> None:
    visitor.begin("Training the map", partial(steps.build, visitor.state))


def draw(visitor: Visitor, pages: list[Page]) -> list[Any]:
    here = next((page for page in pages if page.path == visitor.path), pages[0])
    visitor.path = here.path
    listed = [page for page in pages if page is here or page.listed(visitor.state)]
    links = [ui.link(page.title, page.path, "here" if page is here else "") for page in listed]
    switch = [base.icon("sun"), base.icon("moon")]
    bar = [
        base.brand(),
        html.Nav(links, id="shell-nav", **ui.attributes(aria_label="Pages")),
        _saving(visitor),
        opening.table_menu(visitor),
        ui.upload_button(title="A table, or a model: a .somlab or .cod file"),
        *_history(visitor),
        ui.button(switch, None, "tool", id="shell-theme-switch", aria_label="Switch between light and dark"),
    ]
    marks = ui.attributes(data_path=here.path, data_edition=visitor.state.edition)
    page = html.Div(_content(here, visitor), id="page", key=here.path, **marks)
    return [html.Header(bar, className="topbar"), html.Main([_remark(visitor), page], className="stack"), _job(visitor)]


def _history(visitor: Visitor) -> list[html.Button]:
    """Never disabled, since the page may not yet know of a step that the server has taken."""
    back = "the work in progress" if visitor.job else visitor.state.label if visitor.past else None
    forth = visitor.future[-1].label if visitor.future and not visitor.job else None
    return [
        ui.button(
            base.icon(word),
            step.given(),
            "tool" if label else "tool idle",
            id=f"shell-{word}",
            title=f"{word.title()}: {label}" if label else f"Nothing to {word}",
            aria_label=word.title(),
        )
        for word, step, label in (("undo", undo, back), ("redo", redo, forth))
    ]


def _saving(visitor: Visitor) -> html.Span:
    saver = visitor.saver
    words = "Saving…" if saver.busy else "" if saver.problem or visitor.state.work not in saver.written else "Saved"
    tip = "The model, names and notes are saved on this computer. The table is not."
    return html.Span(words, id="shell-saved", className="muted small", title=tip)


def _remark(visitor: Visitor) -> Any:
    state = visitor.state
    if problem := visitor.saver.problem:
        advice = "Save the model on the Segments page to keep it."
        return ui.hint(html.B("Your work is not being saved."), f" {problem} {advice}", tone="alarm", role="alert")
    if state.remark is None:
        return None
    afresh = ui.button("Start afresh", opening.start_afresh.given(), "link") if state.instead else None
    return ui.hint(state.remark, " ", afresh, id="shell-remark", role="status")


def _job(visitor: Visitor) -> html.Div | None:
    if (job := visitor.job) is None:
        return None
    stage, done, total, _ = job.progress
    picture = None
    if job.som is not None:
        picture = html.Img(
            src=plots.training_picture(job.som, visitor.dark), alt="The map as it trains", id="job-picture"
        )
    if visitor.waiting:
        stage += f". Then {phrases.count(len(visitor.waiting), 'more step')}."
    words = html.Div([html.B(job.title), html.Span(stage, className="muted small")], role="status")
    compiling = "Compiling the engine for this computer. That happens only once."
    parts = [
        picture,
        html.Div([words, ui.button("Stop", stop.given(), id="job-stop")], className="job-words"),
        html.Progress(id="job-progress", **ui.attributes(value=(done and total and str(done / total)) or None)),
        html.P(compiling, className="muted small") if job.compiling else None,
    ]
    return html.Div(parts, id="job")


def _content(page: Page, visitor: Visitor) -> Any:
    state = visitor.state
    ready = state.study is not None or (not page.needs_study and (state.table is not None or state.problem))
    try:
        return page.layout(visitor) if ready and state.source else _without_study(visitor)
    except Exception as error:
        return ui.card(ui.message("This page could not be drawn", explain(error)))


def _without_study(visitor: Visitor) -> Any:
    state = visitor.state
    if visitor.job:
        # The job's own box takes the stage. An unseen graph makes the browser load plotly.js in the meantime.
        return html.Div(dcc.Graph(config=CONFIG), className="first-job", hidden=True)
    if state.problem:
        return ui.card(_failure(visitor))
    if state.source is not None:
        again = ui.button("Make the map", build.given(), "filled")
        return ui.card(ui.message("The work was stopped", f"{state.source.name} is open, but has no map yet.", again))
    if state.model is not None:
        return visitor.parts.part("model", partial(_model_alone, visitor, state.model))
    invitation = "Drop a CSV, Excel or Parquet file here. It never leaves this computer."
    return ui.card(ui.message("Open a table to see its map", invitation, ui.upload_button(look="filled")))


def _failure(visitor: Visitor) -> html.Div:
    state = visitor.state
    title, mend = "No map could be made", "Look at the columns"
    if state.model is not None or state.table is None:
        title = "That file did not open" if state.model is None else "That file does not fit the model"
        mend = "Change how it is read"
    ways = [
        ui.link(mend, "data", "plain") if state.source else None,
        ui.button("Make a new map of it", opening.leave_model.given()) if state.model and state.source else None,
        ui.button("Go back", undo.given()) if visitor.past else None,
    ]
    return ui.message(title, state.problem, *ways, ui.upload_button(look="filled"))


def _model_alone(visitor: Visitor, model: Any) -> html.Div:
    figure = plots.model_overview(model, width=visitor.width - ui.CARD_PADDING, dark=visitor.dark)
    reading = "A model holds no rows, so this is its map alone. Open a file to place that file's rows on it."
    drawn = ui.cells_graph(figure)
    card = ui.figure(drawn, "The model's map", reading, controls=ui.upload_button(look="filled"))
    return ui.linked(card, id="model-cells")
