"""All that a page can ask of the server. A control names an action, and sync.js sends the commands in order."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class File(NamedTuple):
    """What an action returns to have the browser save it. `make` runs later, so that it holds up no other command."""

    name: str
    make: Callable[[], bytes | str]


@dataclass(frozen=True)
class Action:
    name: str
    run: Callable[..., File | None]
    waits: bool
    pinned: bool

    def given(self, **arguments: Any) -> str:
        """The command as a control holds it. A field adds its `value`."""
        return json.dumps([self.name, arguments])


class Command(NamedTuple):
    action: Action
    arguments: Mapping[str, Any]
    edition: str | None = None
    """The `State.edition` that the page showed when the command was given."""


ACTIONS: dict[str, Action] = {}


def action(*, waits: bool = False, pinned: bool = False) -> Callable[[Callable[..., File | None]], Action]:
    """Let controls call `run(visitor, **arguments)`. It reports a mistake by raising `InputError`.

    waits: it takes its turn after the work in progress, such as a training.
    pinned: it gives cells or segments by number, so it is refused if they have changed since the page showed them.
    """

    def register(run: Callable[..., File | None]) -> Action:
        name = f"{run.__module__.rpartition('dashboards.')[2]}.{run.__name__}"
        ACTIONS[name] = Action(name, run, waits, pinned)
        return ACTIONS[name]

    return register
