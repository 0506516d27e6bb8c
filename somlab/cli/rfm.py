"""`somlab rfm`: from a purchase log to one row a customer."""

from pathlib import Path
from typing import Annotated, Any

import typer

from somlab import phrases
from somlab.cli.options import shared_options


def _column(help: str) -> Any:
    return typer.Option(help=help, metavar="COLUMN", rich_help_panel="Columns (guessed by default)")


@shared_options
def command(
    file: Annotated[Path, typer.Argument(help="A purchase log, with a line per purchase or per item.")],
    out: Annotated[Path, typer.Option(help="The table of customers to write: .csv, .xlsx or .parquet.")],
    category: Annotated[
        str | None, typer.Option(help="Add each customer's shares of money by this column.", metavar="COLUMN")
    ] = None,
    as_of: Annotated[
        str | None,
        typer.Option(help="Count days up to this one. By default, the day after the log ends.", metavar="YYYY-MM-DD"),
    ] = None,
    customer: Annotated[str | None, _column("Who bought.")] = None,
    date: Annotated[str | None, _column("When.")] = None,
    invoice: Annotated[str | None, _column("What the lines of one purchase share; '' for none.")] = None,
    amount: Annotated[str | None, _column("The money of a line.")] = None,
    quantity: Annotated[str | None, _column("The units of a line; negative for a return.")] = None,
    price: Annotated[str | None, _column("The price of a unit, if there is no amount.")] = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Turn a purchase log into one row a customer: recency, frequency, money and tenure."""
    given = dict(locals())
    from somlab.cli.console import show_notes
    from somlab.files import refuse_overwriting
    from somlab.table import read_table
    from somlab.table.export import format_of, write_table
    from somlab.table.purchases import PARTS
    from somlab.table.rfm import rfm

    format_of(out)
    refuse_overwriting(out, [file])
    log = read_table(file, **reading)
    customers = rfm(log, **{part: given[part] for part in PARTS}, category=category, as_of=as_of)
    write_table(customers.frame, out, [file])
    show_notes([*log.notes, *customers.notes])
    print(f"Wrote {phrases.count(len(customers), 'customer')} to {out}.")
