"""What a student can set. The values come from a browser, so each control bounds its own."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeGuard

Point = tuple[float, float]
MAX_SEED = 999_999


class Box(NamedTuple):
    """The part of the plane that a figure shows."""

    left: float
    right: float
    bottom: float
    top: float


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15


def _snap(value: float, low: float, high: float, step: float) -> float:
    """The nearest multiple of `step` from `low` to `high`."""
    steps = min(max(round(value / step), math.ceil(low / step - 1e-9)), math.floor(high / step + 1e-9))
    return round(steps * step, 6)


@dataclass(frozen=True, kw_only=True)
class Control(ABC):
    keeps_answers: bool = False
    """Whether answers stand when it changes, as they should if it only changes how the same thing is looked at."""

    @abstractmethod
    def clean(self, value: object) -> Any:
        """`value` within the control's bounds, or the default if it is of no use."""


@dataclass(frozen=True)
class Slider(Control):
    """A number. With a whole `step` it is an int."""

    label: str
    low: float
    high: float
    default: float
    step: float = 1

    def clean(self, value: object) -> float:
        return _snap(value, self.low, self.high, self.step) if is_number(value) else self.default


@dataclass(frozen=True)
class Choice(Control):
    """One of a few words. The first is the default."""

    label: str
    options: Sequence[str]

    def clean(self, value: object) -> str:
        return value if isinstance(value, str) and value in self.options else self.options[0]


@dataclass(frozen=True)
class Switch(Control):
    """On or off."""

    label: str
    default: bool = False

    def clean(self, value: object) -> bool:
        return value if isinstance(value, bool) else self.default


@dataclass(frozen=True)
class Shuffle(Control):
    """A button that counts its clicks, for use as a random seed."""

    label: str
    default: int = 0

    def clean(self, value: object) -> int:
        return int(_snap(value, 0, MAX_SEED, 1)) if is_number(value) else self.default


class Seed(Shuffle):
    """A seed that lives in the page's address, so that a class can share it."""


@dataclass(frozen=True)
class Points(Control):
    """Points that are dragged or clicked into place on a plot. Their number is fixed, unless `count` gives a range."""

    default: Sequence[Point]
    box: Box
    step: float = 0.1
    count: tuple[int, int] | None = None
    question: int | None = None
    """The number of the question that they answer, if they should move only while it is being asked."""

    @property
    def limits(self) -> tuple[int, int]:
        return self.count or (len(self.default), len(self.default))

    def clean(self, value: object) -> tuple[Point, ...]:
        least, most = self.limits
        if not (isinstance(value, list | tuple) and least <= len(value) <= most and all(map(_is_point, value))):
            value = self.default
        left, right, bottom, top = self.box
        return tuple((_snap(x, left, right, self.step), _snap(y, bottom, top, self.step)) for x, y in value)


def _is_point(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(is_number, value))


@dataclass(frozen=True)
class Presets:
    """Buttons that each set several controls at once: {button: {control: value}}."""

    label: str = ""
    buttons: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
