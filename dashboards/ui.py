"""The controls and boxes that pages are made of. A control's `do` is a command, from `Action.given`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go
from dash import dcc, html

from somlab.notes import Importance, Note
from somlab.plots import theme

from .actions import action
from .base import icon
from .choices import Choice, choose

if TYPE_CHECKING:
    from .visitor import Visitor

CARD_PADDING = 34  # pixels, of both sides with their borders, as in base.css
Options = Mapping[Any, Any]
"""Each value's label, or each group's options by its title."""


def attributes(**values: Any) -> dict[str, Any]:
    """HTML attributes with hyphens: `attributes(aria_label="Undo")`."""
    named = {re.sub(r"^(aria|data)_", r"\1-", name): value for name, value in values.items()}
    return {name: value for name, value in named.items() if value is not None}


def button(label: Any, do: str | None, look: str = "plain", **props: Any) -> html.Button:
    """`look` is "plain", "filled", "quiet" or "link"."""
    return html.Button(label, className=look, **attributes(data_do=do, **props))


@action()
def go_to(visitor: Visitor, path: str) -> None:
    visitor.path = path


def link(label: Any, path: str, look: str = "link") -> html.A:
    """To another page. The address is relative, so that it holds behind a proxy."""
    return html.A(label, href=f"./{path}", className=look, **attributes(data_do=go_to.given(path=path)))


def save_button(label: str, do: str, look: str = "plain", **props: Any) -> html.Button:
    return button([icon("download"), label], do, look, **props)


def upload_button(label: str = "Open your file", do: str = "", look: str = "plain", **props: Any) -> html.Button:
    """The file that is picked is the command's value. With no command, it is opened."""
    return button([icon("upload"), label], None, look, data_upload=do, **props)


def field(value: Any, do: str, label: str, type: str = "text", /, **props: Any) -> Any:
    """An input. Its value is sent on Enter, on leaving it, before any other command, or after `data_pause` ms."""
    given = attributes(data_do=do, data_value=_shown(value), aria_label=label, type=type, autoComplete="off", **props)
    return {"type": "Input", "props": given}


def text_area(value: str, do: str, label: str, **props: Any) -> html.Textarea:
    """A field that wraps. With `data_line`, Enter sends it, and begins no new line."""
    return html.Textarea(**attributes(data_do=do, data_value=_shown(value), aria_label=label, **props))


def tick(checked: bool, do: str, label: str, **props: Any) -> html.Label:
    return html.Label([field(checked, do, label, "checkbox", **props), html.Span(label)], className="tick")


def select(value: Any, options: Options, do: str, label: str, off: Iterable[Any] = (), **props: Any) -> html.Select:
    """The values in `off` are shown, but cannot be picked. The command's value is text."""

    def listed(some: Options) -> list[Any]:
        return [
            html.Option(words, value=str(key), disabled=key in off)
            if isinstance(words, str)
            else html.Optgroup(listed(words), label=key)
            for key, words in some.items()
            if words != {}
        ]

    return html.Select(listed(options), **attributes(data_do=do, data_value=_shown(value), aria_label=label, **props))


def choice_select(visitor: Visitor, choice: Choice[Any], options: Options, label: str, **props: Any) -> html.Select:
    return select(choice.among(visitor, values(options)), options, choose.given(name=choice.name), label, **props)


def values(options: Options) -> list[Any]:
    return [value for key, one in options.items() for value in ([key] if isinstance(one, str) else values(one))]


def pager(visitor: Visitor, choice: Choice[int], n_pages: int) -> html.Div | None:
    """Buttons for the pages from 0 on, if there are several."""
    here = choice.among(visitor, range(n_pages))
    buttons = [
        button(page + 1, choose.given(name=choice.name, value=page), aria_pressed=page == here)
        for page in range(n_pages)
    ]
    return html.Div(buttons, className="toolbar pager") if n_pages > 1 else None


def menu(label: Any, *content: Any, id: str, width: int) -> html.Details:
    """A button that unfolds a box. A click outside it folds it again, as does one on anything of class "closes"."""
    box = html.Div(list(content), className="menu-box", style={"width": width})
    return html.Details([html.Summary(label, className="plain"), box], id=id, className="menu")


def menu_item(title: str, words: str, do: str, small_print: str | None = None) -> html.Button:
    lines = [html.B(title), html.Div(words, className="small"), html.Div(small_print, className="muted credit")]
    return button(lines, do, "menu-item closes")


def notes_list(notes: Iterable[Note]) -> html.Ul:
    """Guesses and alarms stand out."""
    items = [html.Li(str(note), className="warn" if note.importance >= Importance.GUESS else "") for note in notes]
    return html.Ul(items, className="data-notes", tabIndex=0)


def label_pair(code: str) -> tuple[int | None, int | None]:
    """From the customdata of a flow or a cross-table: "2,0", or "2," for a whole segment."""
    first, second = (int(label) if label else None for label in code.split(","))
    return first, second


def labeled(label: str, control: Any, tip: str | None = None) -> html.Label:
    """A small control with its label on the left, for a card's head."""
    return html.Label([label, control], className="labeled", title=tip)


def titled(title: str, control: Any, tip: str | None = None) -> html.Label:
    """A control of a form, with its title above."""
    return html.Label([title, control], className="titled", title=tip)


def card(*children: Any, title: Any = None, reading: Any = None, controls: Any = (), **props: Any) -> html.Section:
    """A box with a title, a line on how to read it, and small controls at its top right."""
    heading = html.H2(title) if title else None
    head = html.Div([heading, *_listed(controls)], className="card-head") if title or controls else None
    line = html.P(reading, className="reading") if reading else None
    return html.Section([head, line, *children], className=f"card {props.pop('className', '')}".strip(), **props)


def graph(figure: go.Figure, id: str | None = None, click: str | None = None) -> html.Div:
    """A figure as wide as its container. One of cells keeps its proportions; any other keeps its `layout.height`.

    `click` needs an `id`. Its value is the point's {"x", "customdata"}.
    """
    layout = figure.layout
    config: Any = theme.CONFIG
    style: dict[str, Any] = {"height": layout.height or 340}
    if isinstance(layout.meta, dict) and "cells" in layout.meta:
        proportions = {"aspectRatio": f"{layout.width} / {layout.height}", "maxWidth": 1.7 * layout.width}
        style, config = {**proportions, "height": "auto", "margin": "0 auto"}, {**config, "doubleClick": False}
    drawn = dcc.Graph(figure=figure, config=config, responsive=True, style=style, **attributes(id=id))
    return html.Div(drawn, **attributes(data_do=click))


def cells_graph(figure: go.Figure, id: str | None = None) -> html.Div:
    """A figure of cells inside `linked`. It has no tooltips, since the linked hover shows values on all panels."""
    return graph(figure.update_layout(hovermode=False), id)


def _image_buttons(name: str) -> html.Span:
    """Save the graph of the surrounding element of class "figure"."""
    stem = re.sub(r"\W+", "-", name.lower()).strip("-") or "figure"
    buttons = [
        button(kind.upper(), None, "quiet", title=f"Save as {kind.upper()}", data_image=kind, data_name=stem)
        for kind in ("png", "svg")
    ]
    return html.Span([icon("download"), *buttons], className="saving")


def figure(drawn: Any, title: str, reading: Any, *below: Any, controls: Any = (), **props: Any) -> html.Section:
    """A card with a graph, its one line on how to read it, and buttons that save it."""
    controls = [*_listed(controls), _image_buttons(title)]
    look = f"figure {props.pop('className', '')}"
    return card(drawn, *below, title=title, reading=reading, controls=controls, className=look, **props)


def linked(*children: Any, id: str, select: str | None = None, selected: Iterable[int] = (), **props: Any) -> html.Div:
    """Link hover across the figures of cells inside, and with the command `select` also selection.

    Its value is the list of cells. The command in `data_point` gets the cell that the pointer rests on.
    """
    marks = {"data_do": select, "data_value": ",".join(map(str, selected))} if select else {}
    given = attributes(**{"className": "stack", **props}, data_cells="select" if select else "hover", **marks)
    return html.Div(list(children), id=id, **given)


def message(title: str, text: Any = None, *actions: Any) -> html.Div:
    """In place of content: what is missing or wrong, and what to do about it."""
    parts = [html.H2(title), html.P(text), html.Div(list(actions), className="toolbar")]
    return html.Div(parts, className="state")


def hint(*content: Any, tone: str = "", **props: Any) -> html.Div:
    """A line on a tinted ground, above what it is about. `tone` is "guess" or "alarm" for what needs a look."""
    return html.Div(list(content), className=f"hint {tone}".strip(), **props)


def swatch(slot: int) -> html.Span:
    """A small hexagon in a segment's colour."""
    return html.Span(className="swatch", style={"background": theme.segment_color(slot)})


def _shown(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _listed(controls: Any) -> list[Any]:
    return list(controls) if isinstance(controls, list | tuple) else [controls]
