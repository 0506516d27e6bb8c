"""Kohonen maps and clustering: from a customer table to named segments."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `somlab --help` imports nothing heavy.
_PUBLIC_NAMES = {
    "cluster": ["FuzzyCMeans", "KMeans", "KMedians", "KMedoids", "SoftKMeans", "silhouette_score"],
    "dashboards": ["explore"],
    "errors": ["InputError", "Stopped"],
    "model": ["Model", "load_model"],
    "report": ["write_report"],
    "som": ["SOM", "SOMClustering"],
    "study": ["Study", "analyze", "score"],
    "study.blocks": ["analyze_blocks", "score_blocks"],
    "table": ["Preparation", "Table", "read_table", "rfm", "write_table"],
    "table.summary": ["inspect_table"],
}
_HOMES = {name: module for module, names in _PUBLIC_NAMES.items() for name in names}
_SUBPACKAGES = ["analysis", "cluster", "datasets", "plots", "som", "study", "table"]

__all__ = [*_HOMES, *_SUBPACKAGES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"somlab.{_HOMES[name]}"), name)
    if name in _SUBPACKAGES:
        return import_module(f"somlab.{name}")
    raise AttributeError(f"module 'somlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
