"""The options that several commands share, declared once."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, cast

import typer

from somlab.errors import InputError


class _Option(NamedTuple):
    flag: str
    metavar: str
    help: str
    type: Any = str
    parse: Callable[[Any], Any] = lambda value: value


def _names(lists: list[str]) -> list[str]:
    """Lists may be repeated, or joined by commas. A comma in a name is written twice."""
    return [name.strip().replace(",,", ",") for text in lists for name in re.findall("(?:,,|[^,])+", text)]


def pairs(texts: list[str]) -> dict[str, str]:
    if unpaired := [text for text in texts if "=" not in text]:
        raise ValueError(unpaired)
    return {name.strip(): value.strip() for name, _, value in (text.rpartition("=") for text in texts)}


def _kinds(texts: list[str]) -> dict[str, str | list[str]]:
    return {name: _names([kind]) if "," in kind else kind.lower() for name, kind in pairs(texts).items()}


def _weights(texts: list[str]) -> dict[str, float]:
    return {name: float(weight) for name, weight in pairs(texts).items()}


def _scaling(texts: list[str]) -> str | dict[str, str]:
    if len(texts) == 1 and "=" not in texts[0]:
        return texts[0]
    return {name: scaling.lower() for name, scaling in pairs(texts).items()}


def _shape(text: str) -> tuple[int, int]:
    rows, columns = re.split("[x×,]", text.lower())
    return int(rows), int(columns)


_KINDS = _Option(
    "--kind",
    "COLUMN=KIND",
    "number, category, ordered, date, id or text; or the answers in order, as low,mid,high. May be repeated.",
    list[str],
    _kinds,
)
_LOG_PANEL = "Purchase log (columns are guessed by default; '' for none)"
_PANELS = {
    "columns": "Columns (guessed by default)",
    "outcome": "Outcome",
    "training": "Training",
    "wording": "Your own words (the model keeps them)",
    "log": _LOG_PANEL,
    "measures": _LOG_PANEL,
    "reading": "Reading (guessed by default)",
}
_GROUPS = {
    "reading": {
        "encoding": _Option("--encoding", "NAME", "Such as utf-8, cp1252 or cp1251."),
        "separator": _Option("--separator", "MARK", "comma, semicolon, tab, pipe, space, or the character itself."),
        "decimal": _Option("--decimal", "MARK", "The decimal mark: point or comma."),
        "header_row": _Option("--header-row", "ROW", "The row with the names, from 1; 0 if there is none.", int),
        "sheet": _Option("--sheet", "NAME", "A workbook's sheet, by name or counted from 1."),
        "date_order": _Option("--date-order", "ORDER", "dmy, mdy or ymd, for dates such as 01/02/2024."),
        "kinds": _KINDS,
    },
    "columns": {
        "features": _Option("--features", "A,B", "Train on these alone.", list[str], _names),
        "describe": _Option("--describe", "A,B", "Show these, but never train on them.", list[str], _names),
        "id": _Option("--id", "COLUMN", "The column that names the rows."),
        "ignore": _Option("--ignore", "A,B", "Leave these out.", list[str], _names),
        "weights": _Option("--weight", "COLUMN=2", "Give a feature more or less say.", list[str], _weights),
        "scaling": _Option(
            "--scaling", "COLUMN=HOW", "auto, standard, log, range or none; alone, for all.", list[str], _scaling
        ),
        "kinds": _KINDS,
    },
    "outcome": {
        "outcome": _Option("--outcome", "COLUMN", "What to aim at, such as churn: yes/no, or a number."),
        "event": _Option("--event", "LEVEL", "The outcome's level that counts. By default the rarer of two."),
        "value": _Option("--value", "COLUMN", "What each row is worth, such as spend."),
    },
    "wording": {
        "title": _Option("--title", "TEXT", "The report's heading."),
        "noun": _Option("--noun", "WORD", "What the rows are, such as customers."),
        "labels": _Option("--label", "COLUMN=TEXT", "What to call a column. May be repeated.", list[str], pairs),
        "units": _Option("--unit", "COLUMN=UNIT", "Such as spend=€. May be repeated.", list[str], pairs),
    },
    "training": {
        "k": _Option("--k", "K", "The number of segments. By default it is suggested from the data.", int),
        "methods": _Option(
            "--methods",
            "A,B",
            "By default som,kmeans. Also classes, kmedians, kmedoids, fcm, soft, som_ward, som_connectivity, "
            "ward, mixture and hdbscan.",
            list[str],
            _names,
        ),
        "lead": _Option("--lead", "METHOD", "The method whose segments are handed over. By default, by evidence."),
        "row_weights": _Option("--row-weights", "COLUMN", "Survey weights or counts: how much each row counts."),
        "learn_weights": _Option(
            "--learn-weights/--no-learn-weights", "", "Give more say to the columns that tell groups apart.", bool
        ),
        "shape": _Option("--shape", "ROWSxCOLUMNS", "The map's size, such as 20x30.", str, _shape),
        "cell_shape": _Option("--cell-shape", "SHAPE", "hexagonal (the default) or rectangular."),
        "cut": _Option("--cut", "HOW", "How the map is cut: kmeans (the default), ward or connectivity."),
        "random_state": _Option("--seed", "N", "Another seed than 0.", int),
    },
    "log": {
        "as_of": _Option("--as-of", "YYYY-MM-DD", "Count days up to this one. By default, the day after the log ends."),
        "window": _Option("--window", "DAYS", "Count only the last so many days for frequency and money.", int),
        "history": _Option("--history", "DAYS", "Look back only so many days, for recency and tenure too.", int),
        "customer": _Option("--customer", "COLUMN", "Who bought."),
        "date": _Option("--date", "COLUMN", "When."),
        "invoice": _Option("--invoice", "COLUMN", "What the lines of one purchase share."),
        "amount": _Option("--amount", "COLUMN", "The money."),
        "amount_per": _Option("--amount-per", "WHAT", "line, or order if the amount is the whole order's."),
        "quantity": _Option("--quantity", "COLUMN", "The units of a line; negative for a return."),
        "price": _Option("--price", "COLUMN", "The price of a unit, if there is no amount."),
        "discount": _Option("--discount", "COLUMN", "Taken off the price: a share, a percentage or money."),
        "discount_as": _Option("--discount-as", "WHAT", "share (0.25), percent (25) or money."),
        "refund": _Option("--refund", "COLUMN", "Money that was paid back."),
        "status": _Option("--status", "COLUMN", "Says which orders were cancelled or refunded."),
        "currency": _Option("--currency", "COLUMN", "Several currencies are never added up."),
    },
    "measures": {
        "category": _Option("--category", "COLUMN", "Add each customer's shares of money by this column."),
        "measures": _Option("--measures", "A,B", "Add order_value, return_rate or days_between.", list[str], _names),
    },
}


Partition = Annotated[str | None, typer.Option(help="Such as kmeans. By default, the lead.", metavar="KEY")]
Top = Annotated[
    float | None,
    typer.Option(help="Also write a contact list: the top so many percent for the outcome.", metavar="PERCENT"),
]
Slim = Annotated[bool, typer.Option("--slim", help="Write just the id, segment, name, confidence and model.")]
Scheduler = Annotated[
    str | None,
    typer.Option(help="Work on Parquet data with this Dask cluster, such as tcp://host:8786.", metavar="ADDRESS"),
]


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's parameters that are named after a group, such as `reading`, into that group's options.

    Each gets a dict of the options that were given, as `read_table`, `analyze` or `rfm` takes them.
    """
    parameters = inspect.signature(command, eval_str=True).parameters
    groups = [group for group in _PANELS if group in parameters]
    options: dict[str, tuple[str, _Option]] = {}
    for group in groups:
        options |= {name: (group, option) for name, option in _GROUPS[group].items() if name not in options}

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        typed = {name: arguments.pop(name, None) for name in options}
        given = {name: _parse(options[name][1], text) for name, text in typed.items() if text is not None}
        command(
            **arguments, **{group: {name: given[name] for name in _GROUPS[group] if name in given} for group in groups}
        )

    shown = [parameter for name, parameter in parameters.items() if name not in groups]
    for name, (group, option) in options.items():
        declared = typer.Option(option.flag, metavar=option.metavar, help=option.help, rich_help_panel=_PANELS[group])
        annotation = cast(Any, Annotated)[option.type | None, declared]
        shown.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return run


def _parse(option: _Option, typed: Any) -> Any:
    try:
        return option.parse(typed)
    except ValueError:
        shown = " ".join(typed) if isinstance(typed, list) else typed
        raise InputError(f"{option.flag} takes {option.metavar}, not {shown!r}.") from None
