"""The options that several commands share: how to read a file, and how to prepare its columns."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from somlab.errors import InputError


def _reading(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Reading (guessed by default)", **more)


def _preparing(*names: str, help: str, metavar: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Columns (guessed by default)")


Encoding = Annotated[str | None, _reading("Such as utf-8, utf-16 or cp1252.")]
Separator = Annotated[str | None, _reading("One character, or comma, semicolon, tab, pipe or space.")]
Decimal = Annotated[str | None, _reading("The decimal mark: point or comma.")]
HeaderRow = Annotated[int | None, _reading("The row with the names, from 1; 0 if there is none.")]
Sheet = Annotated[str | None, _reading("A sheet of a workbook, by name or number.")]
DateOrder = Annotated[str | None, _reading("dmy, mdy or ymd.")]

Features = Annotated[list[str] | None, _preparing("--features", help="Train on these alone.", metavar="A,B")]
Describe = Annotated[list[str] | None, _preparing("--describe", help="Show these, but never train.", metavar="A,B")]
Id = Annotated[str | None, _preparing("--id", help="The column that names the rows.", metavar="A")]
Ignore = Annotated[list[str] | None, _preparing("--ignore", help="Leave these out.", metavar="A,B")]
Weights = Annotated[list[str] | None, _preparing("--weight", help="Give a feature more or less say.", metavar="A=2")]
Scaling = Annotated[
    list[str] | None, _preparing("--scaling", help="auto, standard, log, range or none.", metavar="[A=]log")
]
Kinds = Annotated[
    list[str] | None, _preparing("--kind", help="number, category, date, id or text.", metavar="A=category")
]


def reading_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `read_table`, from a command's `locals()`."""
    names = ("encoding", "separator", "decimal", "header_row", "sheet", "date_order")
    options = {name: given.get(name) for name in names} | {"kinds": _pairs(given.get("kinds"), "--kind") or None}
    return {name: value for name, value in options.items() if value is not None}


def preparation_options(given: Mapping[str, Any], columns: list[str]) -> dict[str, Any]:
    """The arguments of `Preparation.fit` and `analyze`, from a command's `locals()` and the table's columns."""
    options: dict[str, Any] = {role: _names(given[role], columns) for role in ("features", "describe", "ignore")}
    scalings = given["scaling"] or []
    for_all = [choice for choice in scalings if "=" not in choice]
    by_column = _pairs([choice for choice in scalings if "=" in choice], "--scaling")
    options["scaling"] = by_column
    if for_all:
        options["scaling"] = dict.fromkeys(columns, for_all[-1]) | by_column if by_column else for_all[-1]
    try:
        options["weights"] = {name: float(weight) for name, weight in _pairs(given["weights"], "--weight").items()}
    except ValueError:
        raise InputError("--weight takes a column and a number, as in --weight income=2.") from None
    options |= {"id": given["id"], "kinds": _pairs(given["kinds"], "--kind")}
    return {name: value for name, value in options.items() if value}


def _names(lists: list[str] | None, columns: list[str]) -> list[str]:
    """Lists may be repeated, or joined by commas. A column's own comma does not split it."""
    return [name.strip() for text in lists or [] for name in ([text] if text in columns else text.split(",")) if name]


def _pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    for text in texts or []:
        if "=" not in text:
            raise InputError(f"{option} takes COLUMN=VALUE, not {text!r}.")
    return {name.strip(): value.strip() for name, _, value in (text.rpartition("=") for text in texts or [])}
