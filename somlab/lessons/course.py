"""Lessons and their parts. Each module in `topics` defines one `LESSON`, and is found with no list to edit."""

import pkgutil
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib import import_module
from inspect import cleandoc
from typing import Any

from somlab.errors import InputError
from somlab.lessons import topics
from somlab.lessons.controls import Control, Presets
from somlab.lessons.scene import Frame, Scene

CACHED_SCENES = 128  # a class shares its first scenes, while each drag makes a new one


@dataclass(frozen=True, eq=False)
class Part:
    """One screen: a few paragraphs and one thing to play with. It keeps no state, so a whole class can share it."""

    title: str
    text: str
    """Markdown."""
    show: Callable[..., Scene]
    """Takes each control's value by name."""
    controls: Mapping[str, Control]
    presets: Presets = field(default_factory=Presets)
    _turn: threading.Lock = field(default_factory=threading.Lock, repr=False)

    def clean(self, values: object) -> dict[str, Any]:
        """A value in bounds for every control, whatever was sent."""
        sent = values if isinstance(values, dict) else {}
        return {name: control.clean(sent.get(name)) for name, control in self.controls.items()}

    def scene(self, values: object = None) -> Scene:
        # In turn, a class that asks for one scene computes it once, and threads do not fight over the interpreter.
        """What it shows for `values`, a dict by control. Any that are missing take their defaults."""
        with self._turn:
            return _scene(self, tuple(self.clean(values).items()))


@lru_cache(CACHED_SCENES)
def _scene(part: Part, values: tuple[tuple[str, Any], ...]) -> Scene:
    try:
        scene = part.show(**dict(values))
    except InputError as error:  # an estimator refuses what the student has set up, and its message says why
        return Scene([Frame([], str(error))])
    settings = repr([value for name, value in values if not part.controls[name].keeps_answers])
    return replace(scene, questions=[replace(question, settings=settings) for question in scene.questions])


def part(
    title: str, text: str, presets: Presets | None = None, **controls: Control
) -> Callable[[Callable[..., Scene]], Part]:
    """Turn a function from the controls' values to a `Scene` into a part of a lesson."""
    return lambda show: Part(title, cleandoc(text), show, controls, presets or Presets())


@dataclass(frozen=True)
class Lesson:
    """A few parts on one subject. A module in `topics` names its own `LESSON`."""

    number: int | None
    """Its place in the course. Those with none come last."""
    title: str
    summary: str
    parts: Sequence[Part]


@cache
def lessons() -> dict[str, Lesson]:
    """The course in order, by each lesson's name in links: that of its module, with hyphens."""
    found: dict[str, Lesson] = {
        module.name.replace("_", "-"): import_module(f"{topics.__name__}.{module.name}").LESSON
        for module in pkgutil.iter_modules(topics.__path__)
    }
    return dict(sorted(found.items(), key=lambda item: (item[1].number is None, item[1].number)))
