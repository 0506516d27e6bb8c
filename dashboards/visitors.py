"""Keeps visitors apart, in bounded memory."""

import threading
from collections import OrderedDict
from weakref import WeakKeyDictionary

from .jobs import Job
from .states import State
from .visitor import Visitor

MOST_VISITORS = 50  # a closed tab never says so, and must not be held for ever
MOST_BYTES = 2 * 1024**3  # leaves a laptop room for a training
_STARTED_AGAIN = "somlab was restarted, or needed the memory. All that was saved is in the menu, under recent work."

Key = tuple[str, str]  # a browser, and one of its tabs


class Visitors:
    """Each tab is a visitor. A browser's first tab starts from `first`, and its later ones from its latest."""

    def __init__(self, first: State, job: Job[State] | None = None) -> None:
        self._first, self._job = first, job
        self._by_last_visit: OrderedDict[Key, Visitor] = OrderedDict()
        self._measured: WeakKeyDictionary[Visitor, int] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def get(self, browser: str, tab: str, returning: bool = False) -> Visitor:
        """`returning` tells that the tab has been here before."""
        with self._lock:
            visitor = self._by_last_visit.get((browser, tab))
            if visitor is None:
                siblings = [other for (owner, _), other in self._by_last_visit.items() if owner == browser]
                visitor = siblings[-1].fork() if siblings and not returning else Visitor(self._first, self._job)
                if returning:
                    visitor.say(_STARTED_AGAIN, "error")
                self._by_last_visit[browser, tab] = visitor
            self._by_last_visit.move_to_end((browser, tab))
            if self._measured.get(visitor) != id(visitor.state):
                self._measured[visitor] = id(visitor.state)
                self._make_room()
            return visitor

    def __len__(self) -> int:
        return len(self._by_last_visit)

    def _make_room(self) -> None:
        """Give up old steps of undo first, and then the tabs that were idle longest, but never the newest."""
        while len(self) > MOST_VISITORS:
            self._drop_idlest()
        while self._bytes() > MOST_BYTES:
            with_history = [visitor for visitor in self._by_last_visit.values() if visitor.past or visitor.future]
            if with_history:
                (with_history[0].past or with_history[0].future).pop(0)
            elif len({id(visitor.state.table) for visitor in self._by_last_visit.values()}) > 1:
                self._drop_idlest()
            else:
                break

    def _drop_idlest(self) -> None:
        self._by_last_visit.popitem(last=False)[1].stop()

    def _bytes(self) -> int:
        """Beyond what the server was started with, which stays whatever is dropped."""
        sizes = {key: size for visitor in self._by_last_visit.values() for key, size in visitor.sizes().items()}
        kept = ((self._job and self._job.result) or self._first).sizes()
        return sum(size for key, size in sizes.items() if key not in kept)
