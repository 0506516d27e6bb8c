"""The dashboard's Dash app."""

from pathlib import Path
from string import Template

from dash import Dash

from . import base, later, routes, rows, shell
from .jobs import Job, explain
from .pages import find_pages
from .states import State
from .visitor import current
from .visitors import Visitors

_HERE = Path(__file__).parent


def create_app(first: State, job: Job[State] | None = None) -> Dash:
    """Each visitor starts from `first`, and moves on to the result of `job` if there is one."""
    boxes = Template((_HERE / "shell.html").read_text(encoding="utf-8"))
    extra = boxes.substitute(most_bytes=routes.MOST_UPLOAD_BYTES, too_large=routes.TOO_LARGE)
    app = base.new_app("somlab", _HERE / "assets", extra, on_error=lambda error: current().say(explain(error), "error"))
    pages = find_pages()
    app.layout = shell.layout()
    routes.add_routes(app.server, Visitors(first, job))
    shell.register(app, pages)
    for register in [later.register, rows.register, *(page.register for page in pages if page.register)]:
        register(app)
    return app
