"""What every somlab web app starts from: the look, light and dark, and linked cells."""

import mimetypes
from importlib.resources import files
from pathlib import Path
from typing import Any

import flask
from dash import Dash, html

_COMMON = Path(__file__).parent / "common"
# Windows' registry may call these text/plain, and a browser that is told not to sniff then refuses them.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def new_app(title: str, assets: Path, extra_html: str = "", **options: Any) -> Dash:
    """A Dash app with the common style sheet and scripts, and the files in its own `assets` folder."""
    for suffix, file_type in _FILE_TYPES.items():
        mimetypes.add_type(file_type, suffix)
    app = Dash(
        __name__,
        title=title,
        update_title=None,
        assets_folder=str(assets),
        suppress_callback_exceptions=True,
        enable_mcp=False,
        **options,
    )
    index = (_COMMON / "index.html").read_text(encoding="utf-8")
    app.index_string = index.replace("{%common%}", app.get_relative_path("/common")).replace("{%extra%}", extra_html)
    app.server.add_url_rule("/common/<name>", "common", lambda name: flask.send_from_directory(_COMMON, name))
    app.server.add_url_rule(
        "/common/cells.js", "cells", lambda: flask.send_file(str(files("somlab.plots") / "cells.js"))
    )
    return app


def icon(name: str) -> html.Span:
    """One of the icons in base.css."""
    return html.Span(className=f"icon icon-{name}")


def brand() -> html.Div:
    return html.Div("somlab", className="brand")
