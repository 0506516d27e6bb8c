"""Addresses: /k-means is the first part of a lesson, and /bad-starts/2 a later one."""

from functools import cache
from typing import NamedTuple

from somlab.errors import InputError
from somlab.lessons import Lesson, Part, Seed, lessons
from somlab.lessons.controls import MAX_SEED
from somlab.phrases import listing


class Place(NamedTuple):
    path: str
    lesson: Lesson
    part: Part

    @property
    def seed_name(self) -> str | None:
        """The control that takes its value from the address, if there is one."""
        return next((name for name, control in self.part.controls.items() if isinstance(control, Seed)), None)

    def neighbor(self, step: int) -> "Place | None":
        """The place before or after this one in the course."""
        order = list(places().values())
        index = order.index(self) + step
        return order[index] if 0 <= index < len(order) else None


@cache
def places() -> dict[str, Place]:
    return {
        path: Place(path, lesson, part)
        for name, lesson in lessons().items()
        for index, part in enumerate(lesson.parts)
        for path in [f"/{name}/{index + 1}" if index else f"/{name}"]
    }


def places_of(lesson: Lesson) -> list[Place]:
    return [place for place in places().values() if place.lesson is lesson]


def find_place(path: object) -> Place | None:
    return places().get(path.removesuffix("/").removesuffix("/1")) if isinstance(path, str) else None


def link(lesson: str | None, seed: int | None) -> str:
    """The path of a lesson by name, of a practice map by number, or of the contents."""
    if seed is not None:
        if lesson not in (None, "practice") or read_seed(str(seed)) is None:
            raise InputError(f"--seed is for practice, and takes a whole number from 0 to {MAX_SEED}.")
        return f"/practice?seed={seed}"
    if lesson is not None and find_place(f"/{lesson}") is None:
        raise InputError(f"There is no lesson called {lesson!r}. The lessons are {listing(lessons(), len(lessons()))}.")
    return f"/{lesson or ''}"


def read_seed(text: object) -> int | None:
    return int(text) if isinstance(text, str) and text.isdecimal() and len(text) <= len(str(MAX_SEED)) else None
