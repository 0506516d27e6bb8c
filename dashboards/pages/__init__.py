"""The pages. Each module or package here that has a `PAGE` appears in the navigation."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from dash import Dash

from ..visitor import Visitor


class Page(NamedTuple):
    """`layout(visitor)` runs at each visit and after each change of the study. `register(app)` adds callbacks, once."""

    path: str
    title: str
    order: int
    layout: Callable[[Visitor], Any]
    register: Callable[[Dash], None] | None = None
    needs_study: bool = True
    """If False, a table is enough."""


def find_pages() -> list[Page]:
    modules = [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    return sorted((module.PAGE for module in modules if hasattr(module, "PAGE")), key=lambda page: page.order)
