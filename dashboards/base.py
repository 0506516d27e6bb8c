"""What every somlab web app starts from: the look, light and dark, and linked cells."""

import mimetypes
from importlib.resources import files
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
import flask
from dash import Dash, html

from somlab.plots.theme import FONT

_COMMON = Path(__file__).parent / "common"
# Windows' registry may call these text/plain, and a browser that is told not to sniff then refuses them.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_BLUES = ["#edf3fe", "#d9e4fa", "#b0c7f3", "#7ea6f6", "#6190e6", "#497ddd", "#2f62c9", "#2856b3", "#3d6fd4", "#1b3d82"]
_DARKS = ["#e8eaef", "#c3c9d5", "#9aa3b4", "#6f7889", "#3b4251", "#323845", "#242934", "#1b1f27", "#14171d", "#0e1015"]
_MANTINE: Any = {
    "fontFamily": FONT,
    "headings": {"fontFamily": FONT},
    "colors": {"blue": _BLUES, "dark": _DARKS},
    "defaultRadius": "md",
    "cursorType": "pointer",
}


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


def themed(*children: Any) -> dmc.MantineProvider:
    """The root of a layout with Mantine's controls."""
    return dmc.MantineProvider(list(children), theme=_MANTINE, defaultColorScheme="auto")


def icon(name: str) -> html.Span:
    """One of the icons in base.css."""
    return html.Span(className=f"icon icon-{name}")


def brand() -> html.Div:
    return html.Div("somlab", className="brand")
