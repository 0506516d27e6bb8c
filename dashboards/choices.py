"""What a visitor has picked or typed, short of changing the study. It outlasts reloads, refusals and Undo."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .actions import action

if TYPE_CHECKING:
    from .visitor import Visitor

T = TypeVar("T")
CHOICES: dict[str, Choice[Any]] = {}


class Choice(Generic[T]):
    """One such thing. Each visitor has a value of it for each file that they have open.

    pinned: it gives cells or segments by number, so it goes back to `default` when they change.
    saved: it is part of the saved work, so it is made of JSON values, and its name never changes.
    """

    def __init__(self, name: str, default: T, *, pinned: bool = False, saved: bool = False) -> None:
        self.name, self.default, self.pinned, self.saved = name, default, pinned, saved
        CHOICES[name] = self

    def of(self, visitor: Visitor) -> T:
        state = visitor.state
        first = state.saved_choices.get(self.name, self.default)
        edition, value = visitor.chosen.get((state.work, self.name), (state.edition, first))
        return self.default if self.pinned and edition != state.edition else value

    def among(self, visitor: Visitor, options: Iterable[T]) -> T:
        """The value if it is still on offer, and else the first that is."""
        offered = list(options)
        return value if (value := self.of(visitor)) in offered or not offered else offered[0]

    def set(self, visitor: Visitor, value: T) -> None:
        visitor.chosen[visitor.state.work, self.name] = visitor.state.edition, value
        if self.saved:
            visitor.save()

    def reset(self, visitor: Visitor) -> None:
        self.set(visitor, self.default)


@action()
def choose(visitor: Visitor, name: str, value: Any) -> None:
    """For a choice that is text, a whole number or a tick."""
    choice = CHOICES[name]
    choice.set(visitor, type(choice.default)(value))
