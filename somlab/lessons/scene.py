"""What a lesson shows for one setting of its controls: frames of panels, and questions."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.lessons.questions import Question

Trace = dict[str, Any]
"""A plotly trace. Plain dicts, since checking graph objects would take longer than the clustering."""


@dataclass(frozen=True)
class View:
    """One panel of a frame."""

    title: str


@dataclass(frozen=True)
class Plot(View):
    """A plotly figure. The functions in `draw` and `maps` make them."""

    traces: Sequence[Trace]
    layout: Mapping[str, Any]
    drag: Sequence[str] = ()
    """The `Points` controls that can be dragged here. Where two points coincide, the first control's is taken."""
    click: str | None = None
    """The `Points` control that a click adds a point to, or moves if it holds one at most."""
    moved: Mapping[str, Floats] = field(default_factory=dict)
    """Where a control's points have got to in this frame. Dragging one there starts afresh from these places."""


@dataclass(frozen=True)
class Cell:
    """A table cell tinted with a colour."""

    text: str
    color: str


@dataclass(frozen=True)
class Table(View):
    """Rows of text under a header."""

    header: Sequence[str | Cell]
    rows: Sequence[Sequence[str | Cell]]


@dataclass(frozen=True)
class Frame:
    """One step of a scene."""

    panels: Sequence[View]
    caption: str
    """One or two sentences on what the panels show. `**` marks bold."""


@dataclass(frozen=True)
class Scene:
    """All that a part shows for one setting of its controls."""

    frames: Sequence[Frame]
    """Several frames get a player, which runs in the browser."""
    questions: Sequence[Question] = field(default_factory=list)
    mosaic: str = "a"
    """Where the panels go, a letter each: in "aab aac" the first is large, with two more beside it. "." is a gap."""
    frame_ms: int = 900
    first_frame: int = 0
    reveal: Frame | None = None
    """Takes the place of the frames once every question has an answer."""

    @cached_property
    def revealed(self) -> "Scene":
        return Scene([self.reveal], self.questions, self.mosaic) if self.reveal else self

    @cached_property
    def json(self) -> str:
        """All that the browser needs to play the scene. A trace or layout that frames share is sent once."""
        pool: dict[str, int] = {}
        seen: dict[int, int] = {}

        def share(item: Mapping[str, Any]) -> int:
            if id(item) not in seen:
                seen[id(item)] = pool.setdefault(_dumps(item), len(pool))
            return seen[id(item)]

        def pack(panel: View) -> View | dict[str, Any]:
            if not isinstance(panel, Plot):
                return panel
            return vars(panel) | {"traces": [share(trace) for trace in panel.traces], "layout": share(panel.layout)}

        frames = [
            {"caption": frame.caption, "panels": [pack(panel) for panel in frame.panels]} for frame in self.frames
        ]
        playing = {"frameMs": self.frame_ms, "first": self.first_frame % len(frames)}
        rest = _dumps({"frames": frames, "mosaic": self.mosaic, **playing})
        return f'{{"pool":[{",".join(pool)}],{rest[1:]}'


def _dumps(item: object) -> str:
    return json.dumps(item, default=_plain, separators=(",", ":"), allow_nan=False)


def _plain(item: Any) -> Any:
    if isinstance(item, Table | Cell):
        return vars(item)
    if isinstance(item, np.ndarray) and item.dtype.kind == "f":
        return np.where(np.isfinite(item), item.astype(float).round(3), np.array(None)).tolist()
    return item.tolist()
