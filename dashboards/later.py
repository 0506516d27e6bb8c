"""Slow parts of a page, which fill in behind the rest."""

import contextvars
import threading
from collections.abc import Callable
from typing import Any

from dash import MATCH, Dash, Input, Output, dcc, html, no_update, remount, set_props

from .jobs import Job
from .visitor import current

_AT_ONCE, _PATIENCE = 0.03, 0.4  # seconds


def later(key: str, make: Callable[[], Any], waiting: str = "Working…", height: int = 120) -> html.Div:
    """A placeholder of `height` pixels that `make()`, run in the background, replaces with components.

    `key` is unique on the page. `make` runs at each drawing, so it should call something that the study caches.
    """
    offers = current().offers
    turn = offers.setdefault(f"turn:{key}", threading.Lock())
    offers[f"wanted:{key}"] = make
    context = contextvars.copy_context()  # so that `make` can use `current()` and `is_dark()`

    def work(_: object) -> Any:
        # In turn, so that a redraw finds the first drawing's evidence cached instead of computing it beside it.
        with turn:
            return context.run(make) if offers[f"wanted:{key}"] is make else None

    job = offers[f"later:{key}"] = Job(key, work)
    if job.finished.wait(_AT_ONCE):
        return html.Div(_outcome(job), className="stack")
    clock = dcc.Interval(id={"later-clock": key}, interval=50, max_intervals=1)
    placeholder = html.Div(waiting, className="waiting", role="status", style={"minHeight": height})
    return remount(
        html.Div([html.Div(placeholder, id={"later": key}, className="stack"), clock], id={"later-box": key})
    )


def register(app: Dash) -> None:
    @app.callback(
        Output({"later": MATCH}, "children"),
        Input({"later-clock": MATCH}, "n_intervals"),
        Input({"later-clock": MATCH}, "id"),
        prevent_initial_call=True,
    )
    def fill_in(ticks: int | None, clock: dict[str, str]) -> Any:
        job = current().offers.get(f"later:{clock['later-clock']}")
        if job is None:
            return no_update
        if job.finished.wait(_PATIENCE):
            return _outcome(job)
        # One more tick, asked for only now: ticks that overlap would cancel each other's answers.
        set_props(clock, {"max_intervals": (ticks or 0) + 1})
        return no_update


def _outcome(job: Job[Any]) -> Any:
    return html.P(job.problem, className="muted small") if job.problem else job.result
