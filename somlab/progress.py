"""The one callback for progress and stopping."""

from collections.abc import Callable
from typing import Any, NamedTuple

from somlab.errors import Stopped


class Progress(NamedTuple):
    """How far a stage of the work has come."""

    stage: str
    done: int
    total: int
    som: Any = None
    """While a map trains: the `SOM`, with `grid_` and its current `prototypes_`."""


ProgressCallback = Callable[[Progress], bool | None]
"""Called after each step. Returning True stops the work."""


class Reporter:
    """Tells a callback how far one stage has come, and remembers a request to stop."""

    def __init__(self, stage: str, callback: ProgressCallback | None = None) -> None:
        self._stage, self._callback = stage, callback
        self.stopped = False

    def __call__(self, done: int, total: int, part: str = "", som: Any = None) -> bool:
        """For work that keeps what it has when it is stopped. True means stop."""
        if self._callback is not None and not self.stopped:
            self.stopped = bool(self._callback(Progress(self._stage + part, done, total, som)))
        return self.stopped

    def step(self, done: int, total: int, som: Any = None) -> None:
        """For work that has no result until it ends. A request to stop raises `Stopped`."""
        if self(done, total, som=som):
            raise Stopped(f"Stopped while at: {self._stage}.")


class Stages:
    """Reports a job of several stages to one callback, and raises `Stopped` when that asks for it."""

    def __init__(self, callback: ProgressCallback | None = None) -> None:
        self._callback = callback

    def begin(self, stage: str) -> ProgressCallback:
        """Announce a stage, and give the callback for its steps."""
        report = Reporter(stage, self._callback)
        report.step(0, 1)
        return lambda progress: report.step(progress.done, progress.total, progress.som)
