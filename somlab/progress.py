"""The one callback for progress and stopping."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Progress(NamedTuple):
    """How far a stage of the work has come."""

    stage: str
    done: int
    total: int
    som: Any = None
    """While a map trains: the `SOM`, with `grid_` and its current `prototypes_`."""


ProgressCallback = Callable[[Progress], bool | None]
"""Called after each step. Returning True stops the work."""
