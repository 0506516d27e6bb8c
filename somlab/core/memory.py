"""Slow results, worked out once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memory(dict[Hashable, Any]):
    """A thread that asks for what another is working out waits for it. A copy or a pickle starts empty."""

    def __init__(self) -> None:
        self._turns: dict[Hashable, threading.Lock] = {}

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        with self._turns.setdefault(key, threading.Lock()):
            if key not in self:
                self[key] = compute()
            return self[key]

    def keeping(self, *keys: Hashable) -> "Memory":
        """A new memory that starts with these results."""
        kept = Memory()
        kept.update({key: self[key] for key in keys if key in self})
        return kept

    def __reduce__(self) -> tuple[Any, ...]:
        return Memory, ()
