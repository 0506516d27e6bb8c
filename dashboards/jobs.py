"""Work that runs behind the page."""

import logging
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from somlab.errors import InputError, Stopped
from somlab.progress import Progress, ProgressCallback

T = TypeVar("T")


def explain(error: Exception) -> str:
    """One line for the page. Anything but a user's mistake also leaves its traceback in the terminal."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for that. Try fewer rows or features, or a smaller map."
    logging.getLogger("somlab").error("Unexpected error", exc_info=error)
    return f"Something went wrong in somlab ({type(error).__name__}). The terminal has the details."


class Job(Generic[T]):
    """Runs `work(progress)` on a thread. It ends with a `result`, with a `problem`, or with neither if stopped."""

    def __init__(
        self,
        title: str,
        work: Callable[[ProgressCallback], T],
        start: bool = True,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        self.title = title
        self.progress = Progress("Starting the engine", 0, 0)
        self.som: Any = None
        """The map in training, once there is one."""
        self.compiling = False
        self.result: T | None = None
        self.problem: str | None = None
        self.finished = threading.Event()
        self._then = then
        self._watchers = 0
        self._stopping = False
        self._lock = threading.Lock()
        self.start = threading.Thread(target=self._run, args=(work,), name="somlab-job", daemon=True).start
        if start:
            self.start()

    def watch(self) -> "Job[T]":
        with self._lock:
            self._watchers += 1
        return self

    def leave(self) -> None:
        """Several tabs can wait for one job, so it stops only when the last has left."""
        with self._lock:
            self._watchers -= 1
            self._stopping |= self._watchers <= 0

    def _report(self, progress: Progress) -> bool:
        self.progress = progress
        if progress.som is not None:
            self.som = progress.som
        return self._stopping

    def _run(self, work: Callable[[ProgressCallback], T]) -> None:
        try:
            from somlab.kernels.compile import on_compile

            with on_compile(lambda: setattr(self, "compiling", True)):
                self.result = work(self._report)
        except Stopped:
            pass
        except Exception as error:
            self.problem = explain(error)
        finally:
            self.finished.set()
        self._then()
