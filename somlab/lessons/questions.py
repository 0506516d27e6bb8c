"""Questions. A lesson makes them from the same computation as its figures, so the answers follow the student's play."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from somlab.lessons.controls import is_number
from somlab.phrases import number


@dataclass(frozen=True, kw_only=True)
class _AboutFigure:
    settings: str = ""
    """The settings of the figure that a question is about. Its part fills them in."""


class Question(_AboutFigure, ABC):
    """What every kind of question has."""

    prompt: str
    why: str
    """The explanation, shown after any answer."""

    @abstractmethod
    def check(self, answer: object) -> bool | None:
        """Whether `answer` is right. None if it is no answer to this question."""

    @property
    @abstractmethod
    def solution(self) -> str: ...

    @property
    def fingerprint(self) -> int:
        """Changes with the question and its figure, so that an old answer neither marks nor reveals a new one."""
        return zlib.crc32(f"{self.prompt}|{self.solution}|{self.settings}".encode())


@dataclass(frozen=True)
class Choose(Question):
    """Pick an option. `right` is the right one, or all that count as right."""

    prompt: str
    options: Sequence[str]
    right: str | Collection[str]
    why: str

    def check(self, answer: object) -> bool | None:
        if answer not in self.options:
            return None
        return answer == self.right if isinstance(self.right, str) else answer in self.right

    @property
    def solution(self) -> str:
        return " or ".join(option for option in self.options if self.check(option))


@dataclass(frozen=True)
class Calculate(Question):
    """Type a number."""

    prompt: str
    right: float
    why: str
    tolerance: float = 0.051
    """By default, enough for an answer that is rounded to one decimal."""

    def check(self, answer: object) -> bool | None:
        if not is_number(answer):
            return None
        return bool(abs(answer - self.right) <= self.tolerance) or number(answer) == self.solution

    @property
    def solution(self) -> str:
        return number(self.right)


@dataclass(frozen=True)
class Task(Question):
    """Bring the figure into some state. `done` is None while there is no attempt to judge, and `why` is then a hint."""

    prompt: str
    done: bool | None
    why: str
    how: str = ""
    """The solution in words, for a printed key."""

    def check(self, answer: object = None) -> bool | None:
        return None if self.done is None else bool(self.done)

    @property
    def solution(self) -> str:
        return self.how


def challenge(prompt: str, done: object, why: str, hint: str) -> Task:
    """A task that cannot be failed: it gives a hint until it is done."""
    return Task(prompt, True, why) if done else Task(prompt, None, hint)


def yes_or_no(prompt: str, yes: object, why: str) -> Choose:
    """A choice between "Yes" and "No", of which the first is right if `yes` is true."""
    return Choose(prompt, ["Yes", "No"], "Yes" if yes else "No", why)
