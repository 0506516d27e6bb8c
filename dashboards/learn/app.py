"""The app: a page for an address, a scene for a student's settings, and the worksheets."""

import gzip
import hashlib
import threading
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import flask
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.exceptions import PreventUpdate

from somlab.lessons import Choice
from somlab.plots import theme

from ..base import new_app
from . import pages, quiz
from .places import find_place, places, read_seed
from .teacher import is_teacher, recognize_teacher
from .widgets import themed

MAX_REQUEST_BYTES = 64_000  # the largest honest request, 80 points with answers, is under 4 kB
_PLOTLY = "/plotly.min.js"


def create_app() -> Dash:
    app = new_app("Learn · somlab", Path(__file__).parent / "assets", external_scripts=[_PLOTLY])
    stores = [dcc.Store(id=name) for name in ("visit", "opened", "request", "reply")]
    app.layout = themed(
        dcc.Location(id="address"),
        dcc.Store(id="theme", data=_plot_theme()),
        *stores,
        html.Div(id="page"),
        html.Div(id="ghost"),
        html.Div(id="notice", role="status"),
    )
    hooks = "{callback_resolved: (_, result) => result.error && dash_clientside.learn.fail()}"
    app.renderer = f"new DashRenderer({hooks});"

    def in_browser(name: str, *dependencies: Any, **options: Any) -> None:
        app.clientside_callback(ClientsideFunction("learn", name), *dependencies, **options)

    in_browser("leave", Output("visit", "data"), Input("address", "pathname"), Input("address", "search"))
    in_browser("open", Input("opened", "data"), State("theme", "data"), prevent_initial_call=True)
    in_browser(
        "adjust", Input({"control": ALL}, "value"), Input({"control": ALL}, "checked"), prevent_initial_call=True
    )
    in_browser("receive", Input("reply", "data"), prevent_initial_call=True)
    app.callback(Output("page", "children"), Output("opened", "data"), Input("visit", "data"))(pages.page)
    answered = Output("reply", "data"), Output("quiz", "children")
    app.callback(*answered, Input("request", "data"), prevent_initial_call=True)(reply)

    server = app.server
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    recognize_teacher(server)
    server.add_url_rule(_PLOTLY, "plotly", _plotly)
    server.add_url_rule("/practice/<any(worksheet, key):sheet>", "worksheet", _worksheet)
    server.after_request(_compress)
    return app


def warm_up() -> None:
    """Compute each part's first scene, then one for each option, in the background before a class asks for them."""

    def compute() -> None:
        for place in places().values():
            place.part.scene()
        for place in places().values():
            for name, control in place.part.controls.items():
                for option in control.options if isinstance(control, Choice) else []:
                    place.part.scene({name: option})

    threading.Thread(target=compute, daemon=True).start()


def reply(request: Any) -> tuple[dict[str, Any], list[Any]]:
    """The scene for a student's settings, unless they already have it, and their answers marked against it."""
    place = find_place(request.get("path")) if isinstance(request, dict) else None
    if place is None:
        raise PreventUpdate
    scene = place.part.scene(request.get("values"))
    marks = quiz.Marks(scene.questions, request.get("answers"), request.get("solved"))
    drawing = (scene.revealed if marks.all_answered else scene).json
    key = hashlib.blake2s(drawing.encode(), digest_size=8).hexdigest()
    answer = {
        "number": request.get("number"),
        "key": key,
        "scene": None if request.get("drawn") == key else drawing,
        "solved": marks.solved,
        "finished": bool(marks.solved) and all(marks.solved),
    }
    return answer, quiz.card(marks, request.get("question"), place)


def _plot_theme() -> dict[str, Any]:
    """The theme, with text large enough for the back row, and figures that a stray drag cannot zoom."""
    layout = theme.template()["layout"]
    muted = {"size": 13, "color": theme.LIGHT.muted}
    axis = layout["xaxis"] | {"fixedrange": True, "tickfont": muted, "title": {"font": muted, "standoff": 6}}
    layout |= {"xaxis": axis, "yaxis": axis, "showlegend": False, "margin": dict.fromkeys("lrtb", 4), "dragmode": False}
    config = theme.CONFIG | {"responsive": False, "doubleClick": False, "showTips": False}
    return {"template": {"layout": layout}, "config": config}


def _plotly() -> flask.Response:
    return flask.send_file(str(files("plotly") / "package_data" / "plotly.min.js"), max_age=3600)


def _worksheet(sheet: str) -> flask.Response:
    from somlab.lessons.worksheet import worksheet

    if sheet == "key" and not is_teacher():
        refusal = "Answer keys open only from the teacher's own link, which somlab printed when it started.\n"
        return flask.Response(refusal, 403, mimetype="text/plain")
    seed = read_seed(flask.request.args.get("seed"))
    if seed is None:
        return flask.Response("The link needs a map's number, such as ?seed=7.\n", 400, mimetype="text/plain")
    return flask.Response(worksheet(seed, key=sheet == "key"))


def _compress(response: flask.Response) -> flask.Response:
    """A class shares one Wi-Fi, and scripts and scenes shrink to about a quarter."""
    is_script = response.mimetype.endswith("javascript") if response.mimetype else False
    if response.status_code == 200 and (is_script or response.is_json) and "gzip" in flask.request.accept_encodings:
        response.direct_passthrough = False
        body = response.get_data()
        response.set_data(_packed_script(body) if is_script else gzip.compress(body, 1))
        response.content_encoding = "gzip"
        response.vary.add("Accept-Encoding")
    return response


@lru_cache(64)
def _packed_script(script: bytes) -> bytes:
    return gzip.compress(script, 4)
