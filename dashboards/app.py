"""The dashboard's Dash app."""

from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import flask
from dash import Dash, html

from . import base, opening, routes, shell
from .jobs import Job
from .pages import find_pages
from .states import State
from .visitors import Visitors

_HERE = Path(__file__).parent


def create_app(first: State, job: Job[State] | None = None, prefix: str | None = None) -> Dash:
    """Each visitor starts from `first`, and moves on to the result of `job`. A proxy serves the app at `prefix`."""
    boxes = Template((_HERE / "shell.html").read_text(encoding="utf-8")).substitute(
        open=escape(opening.open_upload.given()), most_bytes=routes.MOST_UPLOAD_BYTES, too_large=routes.TOO_LARGE
    )
    app = base.new_app("somlab", _HERE / "assets", boxes, requests_pathname_prefix=prefix)
    cards = str(files("somlab.report") / "cards.css")
    app.server.add_url_rule("/common/cards.css", "cards", lambda: flask.send_file(cards))
    app.config.external_stylesheets.append(app.get_relative_path("/common/cards.css"))
    view: Any = {"namespace": "somlab", "type": "View", "props": {}}  # assets/view.js
    app.layout = html.Div(view)
    pages = find_pages()
    routes.add_routes(app.server, Visitors(first, job), lambda visitor: shell.draw(visitor, pages))
    return app
