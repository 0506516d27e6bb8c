"""Slow parts of a page, which fill in behind the rest."""

import contextvars
import threading
from collections.abc import Callable
from typing import Any

import flask
from dash import MATCH, Dash, Input, Output, ctx, html, no_update

from .jobs import Job
from .ui import attributes
from .visitor import current

_AT_ONCE = 0.02  # seconds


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
    # shell.js asks after each placeholder's job, and sets "data-ready" on its box when the job has ended.
    marks = attributes(data_later=key)
    placeholder = html.Div(waiting, className="waiting", role="status", style={"minHeight": height}, **marks)
    return html.Div(placeholder, id={"later": key}, className="stack", **attributes(data_ready=0))


def register(app: Dash) -> None:
    @app.server.post("/api/later")
    def ended() -> list[str]:
        """Which of the keys that were sent are ready."""
        jobs = {key: current().offers.get(f"later:{key}") for key in flask.request.get_json()}
        return [key for key, job in jobs.items() if job and job.finished.is_set()]

    @app.callback(
        Output({"later": MATCH}, "children"), Input({"later": MATCH}, "data-ready"), prevent_initial_call=True
    )
    def fill_in(_: int) -> Any:
        job = ctx.triggered_id and current().offers.get(f"later:{ctx.triggered_id['later']}")
        return _outcome(job) if job and job.finished.is_set() else no_update


def _outcome(job: Job[Any]) -> Any:
    return html.P(job.problem, className="muted small") if job.problem else job.result
