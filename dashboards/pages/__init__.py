"""The pages. Each module or package here that has a `PAGE` appears in the navigation."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from ..states import State
from ..visitor import Visitor


class Page(NamedTuple):
    """`layout(visitor)` runs after every command, so what is costly goes into `visitor.parts`."""

    path: str
    title: str
    order: int
    layout: Callable[[Visitor], Any]
    needs_study: bool = True
    """If False, a file is enough."""
    listed: Callable[[State], bool] = lambda _: True


def find_pages() -> list[Page]:
    modules = [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    return sorted((module.PAGE for module in modules if hasattr(module, "PAGE")), key=lambda page: page.order)
