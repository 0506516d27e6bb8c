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


class Stages:
    """Reports a job of several stages to one callback, and raises `Stopped` when that asks for it."""

    def __init__(self, callback: ProgressCallback | None = None) -> None:
        self._callback = callback

    def begin(self, stage: str) -> ProgressCallback:
        """Announce a stage, and give the callback for its steps."""

        def step(progress: Progress) -> None:
            if self._callback and self._callback(progress._replace(stage=stage)):
                raise Stopped(f"Stopped while at: {stage}.")

        step(Progress(stage, 0, 1))
        return step
