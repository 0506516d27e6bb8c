"""One browser tab's work: its states, its running job and its choices."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import flask

from somlab.errors import InputError
from somlab.progress import ProgressCallback

from .jobs import Job
from .states import State, Work, opening, scoring, training

if TYPE_CHECKING:
    from somlab.study import Study
    from somlab.table import Table

MOST_UNDO_STEPS = 30
# From the clock, so that a page left open through a restart sees that it is out of date.
_revisions = itertools.count(time.time_ns() // 10**6)


def current() -> Visitor:
    """The visitor who made this request."""
    return flask.g.visitor


class Visitor:
    """Whenever the state changes, the shell draws the page again by itself. A callback needs no output for that."""

    def __init__(self, state: State, job: Job[State] | None = None) -> None:
        self.state = state
        self.job = job and job.watch()
        self.past: list[State] = []
        self.future: list[State] = []
        self.revision = next(_revisions)
        self.choices: dict[str, Any] = {}
        """For pages to remember their controls across redraws and reloads. Emptied when the table changes."""
        self.offers: dict[str, Any] = {}
        """What the page on show may ask for later: rows, files and slow parts. Emptied when the state changes."""
        self.notice: dict[str, str] | None = None
        self.lock = threading.RLock()

    @property
    def table(self) -> Table:
        if self.state.table is None:
            raise InputError("Open a table first.")
        return self.state.table

    @property
    def study(self) -> Study:
        if self.state.study is None:
            raise InputError("There is no map yet.")
        return self.state.study

    def commit(self, study: Study, label: str) -> None:
        """Show an edited study, as a step that can be undone. `label` is a few words, such as "rename"."""
        with self.lock:
            if self.job:
                raise InputError("Wait for the work in progress to finish, or stop it, and then try again.")
            self._step(replace(self.state.showing(study), label=label))

    def start(self, title: str, work: Callable[[ProgressCallback], Study]) -> None:
        """Make a study in the background, with a progress bar and a stop button, and then show it."""
        state = self.state
        self._begin(title, lambda progress: state.showing(work(progress)))

    def retrain(self, **changes: Any) -> None:
        """Analyse the table again with some options of `analyze` changed. None puts one back to its default."""
        options = {name: value for name, value in {**self.state.options, **changes}.items() if value is not None}
        self._begin("Training a new map", training(replace(self.state, table=self.table, options=options)))

    def open(self, source: Any, name: str, reading: Mapping[str, Any] | None = None, **options: Any) -> None:
        """Read and analyse another table. `reading` goes to `read_table`, and `options` to `analyze`."""
        self._begin(f"Opening {name}", opening(source, {**(reading or {}), "name": name}, options))

    def upload(self, content: bytes, name: str) -> None:
        if self.state.model is None:
            self.open(content, name)
        else:
            self._begin(f"Placing {name} on the model's map", scoring(self.state.model, content, {"name": name}))

    def stop(self) -> None:
        with self.lock:
            if self.job:
                self.job.leave()
                self.job = None
                self.redraw()  # so that the controls show what is true again

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def say(self, message: str, kind: str = "note") -> None:
        """Show a passing message. `kind` is "note" or "error"."""
        self.notice = {"message": message, "kind": kind}

    def redraw(self) -> None:
        """Have the page drawn again, as after a choice that changes all of it."""
        self.revision = next(_revisions)

    def settle(self) -> None:
        """Take in the job's result, if it has ended."""
        with self.lock:
            job = self.job
            if job is None or not job.finished.is_set():
                return
            self.job = None
            if job.result is not None:
                return self._step(replace(job.result, label=job.title[:1].lower() + job.title[1:]))
            if self.state.study is None and job.problem:
                self.state = replace(self.state, problem=job.problem)
            elif job.problem:
                self.say(job.problem, "error")
            self.redraw()

    def fork(self) -> Visitor:
        """Another tab that starts where this one is, and goes its own way from there."""
        with self.lock:
            twin = Visitor(self.state, self.job)
            twin.past, twin.choices = list(self.past), dict(self.choices)
            return twin

    def sizes(self) -> dict[int, int]:
        return {key: size for state in [*self.past, self.state, *self.future] for key, size in state.sizes().items()}

    def _begin(self, title: str, work: Work) -> None:
        with self.lock:
            if self.job:
                self.job.leave()
            self.job = Job(title, work).watch()
            if self.state.study is None:
                self.redraw()

    def _step(self, state: State) -> None:
        if self.state.problem is None and (self.state.study or self.state.model) is not None:
            self.past = [*self.past, self.state][-MOST_UNDO_STEPS:]
        self.future = []
        self._show(state)

    def _travel(self, source: list[State], target: list[State]) -> None:
        with self.lock:
            if source:
                self.stop()
                target.append(self.state)
                self._show(source.pop())

    def _show(self, state: State) -> None:
        if getattr(state.table, "frame", None) is not getattr(self.state.table, "frame", None):
            self.choices = {}
        self.state, self.offers = state, {}
        self.redraw()
