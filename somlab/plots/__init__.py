"""Plotly figures: a Study in, a figure out. Each takes `dark=True` for a dark page."""

from importlib import import_module
from typing import Any

# Names load on first use, so that a page can be served before the engine is imported.
_PUBLIC_NAMES = {
    "cells": ["draw_cells", "linking_script"],
    "choice": ["choice_of_k", "structure"],
    "compare_maps": ["cell_shapes", "comparison", "disagreement", "memberships"],
    "compare_rows": ["scatter", "silhouettes"],
    "compare_segments": ["cross_table", "flow", "pulls"],
    "compare_tree": ["dendrogram", "tree_cut"],
    "group": ["differences"],
    "model_map": ["model_overview"],
    "panel": ["Panel"],
    "segments": ["drift", "heat_map"],
    "study_maps": ["layer", "maps", "overview", "partition", "plane", "planes", "u_matrix"],
}
_HOMES = {name: module for module, names in _PUBLIC_NAMES.items() for name in names}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
