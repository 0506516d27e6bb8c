"""The contents page, and the page round one part of a lesson."""

from typing import Any
from urllib.parse import parse_qs

from dash import dcc, html
from dash.exceptions import PreventUpdate

from somlab.lessons import Choice, Lesson, Points, Slider, Switch, lessons
from somlab.lessons.controls import MAX_SEED

from ..base import brand
from .places import Place, find_place, places_of, read_seed
from .widgets import attributes, controls


def page(visit: Any) -> tuple[Any, dict[str, Any]]:
    """The page at an address, and what the browser needs to know about it."""
    if not isinstance(visit, dict):
        raise PreventUpdate
    place = find_place(visit.get("path"))
    if place is None:
        return _contents("" if visit.get("path") == "/" else "There is no lesson at that address."), {"title": "Learn"}
    part, address = place.part, place.path
    values = part.clean(visit.get("values"))
    if place.seed_name:
        asked = parse_qs(str(visit.get("search")).removeprefix("?")).get("seed")
        seed = read_seed(asked[0]) if asked else part.controls[place.seed_name].clean(visit.get("newSeed"))
        if seed is None:
            return _contents(f"A map's number is a whole number from 0 to {MAX_SEED}."), {"title": "Learn"}
        values[place.seed_name], address = seed, f"{place.path}?seed={seed}"
    opened = {
        "title": f"{place.lesson.title} · somlab",
        "path": place.path,
        "address": address,
        "values": values,
        "defaults": part.clean({}),
        "presets": part.presets.buttons,
        "widgets": [name for name, control in part.controls.items() if isinstance(control, Slider | Choice | Switch)],
        "points": {
            name: {"step": control.step, "box": control.box, "limits": control.limits, "question": control.question}
            for name, control in part.controls.items()
            if isinstance(control, Points)
        },
    }
    return _lesson(place, values, address), opened


def _lesson(place: Place, values: dict[str, Any], address: str) -> html.Div:
    reading = html.Div([html.H1(place.part.title), dcc.Markdown(place.part.text)], className="text")
    playground = [
        html.Div(controls(place.part, values), className="controls"),
        html.Div(id="stage", **attributes(cells="")),
        html.P(id="caption", role="status"),
        html.Div(id="player"),
    ]
    body = [html.Aside([reading, html.Section(id="quiz")]), html.Section(playground, className="card playground")]
    # A new key makes React start afresh, and drop what the stage drew for the last page.
    return html.Div([_header(place), html.Main(body)], className="lesson", key=address)


def _header(place: Place) -> html.Header:
    menu = html.Details(
        [html.Summary(_name(place.lesson)), html.Div([_lesson_link(each, _name(each)) for each in lessons().values()])]
    )
    siblings = places_of(place.lesson)
    tabs = [
        dcc.Link(
            html.Span(other.part.title, **attributes(parts=other.path)),
            href=other.path,
            className="here" if other == place else "",
        )
        for other in (siblings if len(siblings) > 1 else [])
    ]
    turns = [
        dcc.Link(text, href=other.path, className="button", title=other.part.title)
        for text, other in (("←", place.neighbor(-1)), ("Next →", place.neighbor(1)))
        if other
    ]
    return html.Header(
        [dcc.Link(brand(), href="/", title="All lessons"), menu, html.Nav(tabs), *turns], className="topbar"
    )


def _name(lesson: Lesson) -> str:
    return lesson.title if lesson.number is None else f"{lesson.number}. {lesson.title}"


def _lesson_link(lesson: Lesson, content: Any) -> dcc.Link:
    paths = [place.path for place in places_of(lesson)]
    return dcc.Link(html.Div(content, **attributes(parts=" ".join(paths))), href=paths[0])


def _contents(problem: str) -> html.Div:
    cards = [
        _lesson_link(lesson, [html.Span(lesson.number or "?"), html.H2(lesson.title), html.P(lesson.summary)])
        for lesson in lessons().values()
    ]
    welcome = (
        "Short lessons with something to move in each. Every figure is computed as you play, and so is every answer."
    )
    body = [
        html.H1("Learn to read maps and clusters"),
        html.P(problem or welcome, className="bad" if problem else "muted"),
        html.Nav(cards),
    ]
    return html.Div([html.Header(brand(), className="topbar"), html.Main(body)], className="contents", key="contents")
