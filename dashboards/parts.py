"""A page is drawn again after every command. This keeps that cheap, and lets slow parts fill in behind the rest."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from dash import html

from .jobs import Job

if TYPE_CHECKING:
    from .states import State

T = TypeVar("T")
_AT_ONCE = 0.02  # seconds. What is ready by then never shows a placeholder.


class _Slow(NamedTuple):
    state: State
    on: tuple[Any, ...]
    job: Job[Any]
    ended: Job[Any] | None
    """The last job to end for the same cells and segments. It stands in for `job`, so that a rename blanks nothing."""


class Parts:
    """One visitor's. Each thing has a name, and is made again when the state changes, or any of the values `on`."""

    def __init__(self, state: State) -> None:
        self.look = (False, 0)
        self.drawn: dict[str, Any] = {}
        """The content of each part in the latest drawing, by its version."""
        self.unfinished = False
        self._state = state
        self._kept: dict[str, tuple[tuple[Any, ...], Any]] = {}
        self._slow: dict[str, _Slow] = {}

    def move_to(self, state: State) -> None:
        self._state, self._kept = state, {}
        self._slow = {name: one for name, one in self._slow.items() if one.state.edition == state.edition}

    def begin(self, dark: bool, width: int) -> None:
        self.look, self.drawn, self.unfinished = (dark, width), {}, False

    def keep(self, name: str, make: Callable[[], T], *on: Any) -> T:
        if name not in self._kept or self._kept[name][0] != on:
            self._kept[name] = on, make()
        return self._kept[name][1]

    def part(self, name: str, make: Callable[[], Any], *on: Any) -> Any:
        """Components that are made, sent and drawn only when they change. A part holds no other part."""
        version, content = self.keep(f"part {name}", lambda: (secrets.token_hex(6), make()), self.look, *on)
        self.drawn[version] = content
        return {"part": version}

    def slow(self, name: str, make: Callable[[], T], *on: Any) -> Job[T] | None:
        """Run `make` in the background, and give its job once that has ended."""
        last = self._slow.get(name)
        if last is None or last.on != on:
            last = self._start(name, make, on, None)
        elif last.state is not self._state and last.job.finished.is_set():  # in turn, so as to find its results cached
            last = self._start(name, make, on, last.job)
        if last.state is self._state and last.job.finished.is_set():
            return last.job
        self.unfinished = True
        return last.ended

    def later(self, name: str, make: Callable[[], Any], *on: Any, waiting: str = "Working…", height: int = 120) -> Any:
        """A part that is made in the background. Until then, a placeholder of `height` pixels stands for it."""
        if (job := self.slow(name, make, self.look, *on)) is None:
            return placeholder(waiting, height)
        return self.part(name, lambda: html.P(job.problem, className="muted small") if job.problem else job.result, job)

    def _start(self, name: str, make: Callable[[], Any], on: tuple[Any, ...], ended: Job[Any] | None) -> _Slow:
        job = Job(name, lambda _: make())
        job.finished.wait(_AT_ONCE)
        self._slow[name] = _Slow(self._state, on, job, ended)
        return self._slow[name]


def placeholder(words: str, height: int) -> html.Div:
    return html.Div(words, className="waiting", role="status", style={"minHeight": height})
