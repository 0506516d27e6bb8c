"""One browser tab's work: its states, its commands, its running job and its choices."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from somlab.errors import InputError
from somlab.progress import ProgressCallback

from .actions import Action, Command, File
from .choices import CHOICES
from .jobs import Job, explain
from .parts import Parts
from .saved import Saver
from .states import State

if TYPE_CHECKING:
    from somlab.study import Study
    from somlab.table import Table

MOST_UNDO_STEPS = 30  # each may hold a map and its rows
_TOO_LATE = "The segments changed before that could be done. Please do it again."
_WIDTH_STEP = 40  # pixels. Figures of cells stretch a little, so a small resize need not draw them again.


class _Beginning(NamedTuple):
    """How the running job came about."""

    state: State
    command: Command | None
    then: Callable[[], None] | None


def _is_ahead(command: Command, state: State) -> bool:
    """Whether it was given on a study that is still being opened, as on a page left open through a restart."""
    return state.study is None and command.edition not in (None, state.edition)


class Visitor:
    """Commands change it, and pages show it. Both hold its `lock`."""

    def __init__(self, state: State, job: Job[State] | None = None) -> None:
        self.state = state
        self.past: list[State] = []
        self.future: list[State] = []
        self.job = job and job.watch()
        self.waiting: list[Command] = []
        """The commands that take their turn after the job."""
        self.heard: dict[str, int] = {}
        """The number of the last command from each loading of the page."""
        self.chosen: dict[tuple[str, str], tuple[str, Any]] = {}
        """Belongs to `Choice`."""
        self.notices: list[dict[str, str]] = []
        self.files: list[File] = []
        self.parts = Parts(state)
        self.saver = Saver(secrets.token_hex(4))
        self.path, self.dark, self.width = "", False, 1240
        self.lock = threading.RLock()
        self._command: Command | None = None
        self._job_began = _Beginning(state, None, None)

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

    def take(self, command: Command) -> None:
        action = command.action
        if self.job and (action.waits or _is_ahead(command, self.state)):
            return self.waiting.append(command)
        self._command = command
        try:
            if action.pinned and command.edition != self.state.edition:
                raise InputError(_TOO_LATE)
            if file := action.run(self, **command.arguments):
                self.files.append(file)
        except Exception as error:
            self.say(explain(error), "error")

    def pending(self, action: Action) -> Any:
        """The value of the last such command that is under way or waits, for its field to go on showing."""
        commands = [self._job_began.command if self.job else None, *self.waiting]
        return next((one.arguments["value"] for one in reversed(commands) if one and one.action is action), None)

    def say(self, message: str, kind: str = "note") -> None:
        """Show a message until the next command. `kind` is "note", which also fades, or "error"."""
        self.notices.append({"message": message, "kind": kind})

    def begin_drawing(self, dark: bool, window_width: int) -> None:
        self.dark, self.width = dark, min(max(window_width, 1000), 1920) // _WIDTH_STEP * _WIDTH_STEP - 40
        self.parts.begin(self.dark, self.width)

    # Steps

    def commit(self, study: Study, label: str) -> None:
        """Show an edited study, as a step that can be undone. `label` is a few words, such as "rename"."""
        self._step(self._next(self.state.showing(study)), label)

    def reword(self, edit: Callable[[Study], Study], label: str) -> None:
        """Commit what was typed on a segment. If the segments have changed since, it follows that segment's rows."""
        edition = self._command.edition if self._command else self.state.edition
        shown = next((one.study for one in [self.state, *self.past[::-1]] if one.edition == edition), None)
        if shown is None:
            raise InputError(_TOO_LATE)
        self.commit(edit(shown) if shown is self.study else self.study.with_names_of(edit(shown)), label)

    def commit_later(
        self, title: str, work: Callable[[ProgressCallback], Study], then: Callable[[], None] | None = None
    ) -> None:
        """`commit` a study that is made in the background, with a progress bar and a stop button."""
        state = self.state
        self.begin(title, lambda progress: state.showing(work(progress)), then)

    def begin(
        self, title: str, work: Callable[[ProgressCallback], State], then: Callable[[], None] | None = None
    ) -> None:
        """Make any state in the background. `then` runs once that is on show with a study."""
        self.stop()
        self._job_began = _Beginning(self.state, self._command, then)
        self.job = Job(title, work, then=self.settle).watch()

    def stop(self) -> None:
        if self.job:
            self.job.leave()
            self.job, self.waiting = None, []

    def undo(self) -> None:
        """Take back the last thing that was asked for, whether it is done, under way or waiting."""
        if self.waiting:
            self.waiting.pop()
        elif self.job and self.state is self._job_began.state:
            self.stop()
        elif self.past:
            self.future.append(self.state)
            self._show(self.past.pop())

    def redo(self) -> None:
        if self.future and not self.job:
            self.past.append(self.state)
            self._show(self.future.pop())

    def settle(self) -> None:
        """Take in the job's result, if it has ended, and go on with the commands that wait."""
        with self.lock:
            job = self.job
            if job is None or not job.finished.is_set():
                return
            waiting, self.job, self.waiting = self.waiting, None, []
            if job.result is not None:
                self._take_result(job.result, job.title[:1].lower() + job.title[1:])
            elif job.problem and self.state.study is None and self.state.model is None:
                self._show(replace(self.state, problem=job.problem))
            elif job.problem:
                self.say(job.problem, "error")
            for command in waiting:
                self.take(command)

    def save(self) -> None:
        if self.state.study is not None and self.state.source is not None:
            self.saver.save(self.state, {name: one.of(self) for name, one in CHOICES.items() if one.saved})

    def fork(self) -> Visitor:
        """Another tab that starts where this one is, and goes its own way from there."""
        with self.lock:
            twin = Visitor(self.state, self.job)
            twin.past, twin.chosen = list(self.past), dict(self.chosen)
            return twin

    def sizes(self) -> dict[int, int]:
        return {key: size for state in [*self.past, self.state, *self.future] for key, size in state.sizes().items()}

    def _take_result(self, state: State, label: str) -> None:
        began, shown = self._job_began, self.state
        if state.work == shown.work and (shown.study or shown.earlier or shown.problem):
            if state.study and shown.study and shown is not began.state:  # a name was typed in the meantime
                state = state.showing(state.study.with_names_of(shown.study))
            state = self._next(state)
        self._step(state, label)
        if began.then and state.study is not None:
            began.then()

    @staticmethod
    def _next(state: State) -> State:
        return replace(state, edited=True, remark=None)

    def _step(self, state: State, label: str) -> None:
        if self.state.problem is None and (self.state.study or self.state.model) is not None:
            self.past = [*self.past, self.state][-MOST_UNDO_STEPS:]
        self.future = []
        self._show(replace(state, label=label))
        works = {one.work for one in (*self.past, self.state)}
        self.chosen = {key: value for key, value in self.chosen.items() if key[0] in works}

    def _show(self, state: State) -> None:
        self.state = state
        self.parts.move_to(state)
        if state.edited or state.work in self.saver.written:
            self.save()
