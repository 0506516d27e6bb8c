"""The lines of Python that reproduce a study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from somlab import datasets
from somlab.model.recipe import given_arguments, plain
from somlab.table import Table


def call(function: str, *arguments: Any, **options: Any) -> str:
    words = [*map(_code, arguments), *(f"{name}={_code(value)}" for name, value in options.items())]
    line = f"{function}({', '.join(words)})"
    return line if len(line) <= 90 else f"{function}(\n" + "".join(f"    {word},\n" for word in words) + ")"


class Name(str):
    """Code that stands for itself, such as a variable."""

    def __repr__(self) -> str:
        return str(self)


def analyze_call(table: Table, options: Mapping[str, Any]) -> tuple[str, ...]:
    summing = (
        ["table = " + call("somlab.rfm", Name("table"), **table.overrides["rfm"])] if "rfm" in table.overrides else []
    )
    return (_reading_line(table), *summing, "study = " + call("somlab.analyze", Name("table"), **options))


def analyze_blocks_call(source: Table | Path, options: Mapping[str, Any]) -> tuple[str, ...]:
    reading, given = ([_reading_line(source)], Name("table")) if isinstance(source, Table) else ([], portable(source))
    return (*reading, f"study = {call('somlab.analyze_blocks', given, **options)}.sample")


def score_call(table: Table, model_path: Path | None) -> tuple[str, ...]:
    model = Name(call("somlab.load_model", portable(model_path or Path("model.somlab"))))
    summing = table.overrides.get("rfm", {})
    period = {name: summing[name] for name in ("as_of", "window", "history") if name in summing}
    return (_reading_line(table), "study = " + call("somlab.score", model, Name("table"), **period))


def reading_options(table: Table) -> dict[str, Any]:
    """The options that the user gave in reading the table, or the log that it was made from."""
    given = table.overrides["log"] if "rfm" in table.overrides else table.overrides
    return plain({name: value for name, value in given.items() if name not in ("name", "like")})


def portable(path: Path) -> str:
    """A path that tells nothing of this computer: from the working folder if it lies within, and else the name."""
    path = path.absolute()
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.name


def _reading_line(table: Table) -> str:
    """The line that reads the table, or the purchase log that it was made from."""
    name = table.overrides.get("log_name", table.name)
    if samples := [sample for sample in datasets.SAMPLES if table.path == datasets.path(sample)]:
        return "table = " + call("somlab.datasets.load", samples[0])
    is_frame = name == "table" if "rfm" in table.overrides else table.reading.format == "frame"
    if is_frame and table.path is None:
        return "# table = the frame or array that was analysed"
    return "table = " + call(
        "somlab.read_table", portable(table.path) if table.path else name, **reading_options(table)
    )


def imports(value: Any) -> list[str]:
    """The line that another library's clusterer needs."""
    module = type(value).__module__
    if not hasattr(value, "fit") or module.startswith(("somlab.", "__main__")):
        return []
    return [f"from {module.split('._')[0]} import {type(value).__name__}"]


def _code(value: Any) -> str:
    if not (hasattr(value, "get_params") and type(value).__module__.startswith("somlab.")):
        return repr(value)
    given = given_arguments(type(value), value.get_params(deep=False))
    return call(f"somlab.{type(value).__name__}", **given)
