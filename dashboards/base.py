"""What every somlab web app starts from: the look, light and dark, and linked cells."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
import flask
from dash import Dash, dcc, html

from somlab.plots.theme import FONT

THEME = "shell-theme"
"""The id of a store that changes when the reader switches between light and dark, or resizes the window."""

_COMMON = Path(__file__).parent / "common"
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
    app = Dash(
        __name__,
        title=title,
        update_title=None,
        assets_folder=str(assets),
        index_string=(_COMMON / "index.html").read_text(encoding="utf-8").replace("{%extra%}", extra_html),
        suppress_callback_exceptions=True,
        enable_mcp=False,
        **options,
    )
    app.server.add_url_rule("/common/<name>", "common", lambda name: flask.send_from_directory(_COMMON, name))
    app.server.add_url_rule(
        "/common/cells.js", "cells", lambda: flask.send_file(str(files("somlab.plots") / "cells.js"))
    )
    return app


def themed(*children: Any) -> dmc.MantineProvider:
    """The root of an app's layout."""
    return dmc.MantineProvider([dcc.Store(id=THEME), *children], theme=_MANTINE, defaultColorScheme="auto")


def is_dark() -> bool:
    """Whether the page that made this request is dark."""
    return flask.request.headers.get("X-Somlab-Theme") == "dark"


def page_width() -> int:
    """The pixels between the margins of the page that made this request, for figures of cells to be made to fit."""
    return min(max(flask.request.headers.get("X-Somlab-Width", 1280, type=int), 1000), 1920) - 40


def theme_switch() -> dmc.ColorSchemeToggle:
    labels: Any = {"aria-label": "Switch between light and dark"}
    return dmc.ColorSchemeToggle(
        id="shell-theme-switch", lightIcon=icon("sun"), darkIcon=icon("moon"), variant="subtle", color="gray", **labels
    )


def icon(name: str) -> html.Span:
    """One of the icons in base.css."""
    return html.Span(className=f"icon icon-{name}")


def brand() -> html.Div:
    return html.Div([html.Img(src="/common/logo.svg", alt=""), "somlab"], className="brand")
