"""The options that override how a file is read, declared once for every command that reads one."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from somlab.errors import InputError

_PANEL = "How the file is read (each is guessed if not given)"
_OVERRIDES: dict[str, tuple[Any, str, str]] = {
    "encoding": (str | None, "NAME", "Such as utf-8, cp1252 or cp1251."),
    "separator": (str | None, "MARK", "comma, semicolon, tab, pipe, space, or the character itself."),
    "decimal": (str | None, "MARK", "The decimal mark: point or comma."),
    "header_row": (int | None, "ROW", "The row with the columns' names, counted from 1; 0 if there is none."),
    "sheet": (str | None, "NAME", "A workbook's sheet, by name or counted from 1."),
    "date_order": (str | None, "ORDER", "dmy, mdy or ymd, for dates such as 01/02/2024."),
    "kind": (list[str] | None, "COLUMN=KIND", "number, category, date, id or text. Repeat it for more columns."),
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the overrides as options. Its parameter `reading` gets those given, as `read_table` takes them."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: value for name in _OVERRIDES if (value := arguments.pop(name, None)) is not None}
        if pairs := given.pop("kind", None):
            given["kinds"] = dict(map(_split_kind, pairs))
        command(**arguments, reading=given)

    own = [p for p in inspect.signature(command, eval_str=True).parameters.values() if p.name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                dtype, typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, rich_help_panel=_PANEL)
            ],
        )
        for name, (dtype, metavar, text) in _OVERRIDES.items()
    ]
    run.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return run


def _split_kind(pair: str) -> tuple[str, str]:
    column, _, kind = pair.rpartition("=")
    if not column:
        raise InputError(f"--kind takes COLUMN=KIND, such as region=category, not {pair!r}.")
    return column, kind.strip().lower()
