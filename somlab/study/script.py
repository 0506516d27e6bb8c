"""The lines of Python that reproduce a study."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from somlab import datasets
from somlab.table import Table


def given_options(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a call that differ from their defaults, as plain values."""
    options = {}
    for name, parameter in inspect.signature(function).parameters.items():
        value = plain(arguments[name])
        if name not in ("source", "progress") and value != plain(parameter.default):
            options[name] = tuple(value) if name == "shape" and isinstance(value, list) else value
    return options


def plain(value: Any) -> Any:
    """`value` in Python's own types, whose `repr` is code."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [plain(item) for item in value]
    return value


def call(function: str, *arguments: Any, **options: Any) -> str:
    words = [*map(_code, arguments), *(f"{name}={_code(value)}" for name, value in options.items())]
    line = f"{function}({', '.join(words)})"
    return line if len(line) <= 90 else f"{function}(\n" + "".join(f"    {word},\n" for word in words) + ")"


class Name(str):
    """Code that stands for itself, such as a variable."""

    def __repr__(self) -> str:
        return str(self)


def analyze_call(table: Table, options: Mapping[str, Any]) -> tuple[str, ...]:
    return (*_table_lines(table), "study = " + call("somlab.analyze", Name("table"), **options))


def score_call(table: Table, model_path: Any) -> tuple[str, ...]:
    model = Name(call("somlab.load_model", str(model_path or "model.somlab")))
    return (*_table_lines(table), "study = " + call("somlab.score", model, Name("table")))


def _table_lines(table: Table) -> list[str]:
    if "rfm" in table.overrides:
        log = Name(call("somlab.read_table", str(table.path or table.name), **_overrides(table.overrides["log"])))
        return ["table = " + call("somlab.rfm", log, **table.overrides["rfm"])]
    if samples := [name for name in datasets.SAMPLES if table.path == datasets.path(name)]:
        return ["table = " + call("somlab.datasets.load", samples[0])]
    if table.reading.format == "frame":
        return ["# table = the frame or array that was analysed"]
    return ["table = " + call("somlab.read_table", str(table.path or table.name), **_overrides(table.overrides))]


def _overrides(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name not in ("name", "like")}


def imports(value: Any) -> list[str]:
    """The line that another library's clusterer needs."""
    module = type(value).__module__
    if not hasattr(value, "fit") or module.startswith(("somlab.", "__main__")):
        return []
    return [f"from {module.split('._')[0]} import {type(value).__name__}"]


def _code(value: Any) -> str:
    if not (hasattr(value, "get_params") and type(value).__module__.startswith("somlab.")):
        return repr(value)
    given = given_options(type(value), value.get_params(deep=False))
    return call(f"somlab.{type(value).__name__}", **given)
