"""`somlab rfm`: from a purchase log to one row a customer."""

from pathlib import Path
from typing import Annotated, Any

import typer

from somlab import phrases
from somlab.cli.options import shared_options
from somlab.files import require_writable


@shared_options
def command(
    file: Annotated[Path, typer.Argument(help="A purchase log, with a line per purchase or per item.")],
    out: Annotated[Path, typer.Option(help="The table of customers to write: .csv, .xlsx or .parquet.")],
    *,
    reading: dict[str, Any],
    log: dict[str, Any],
    measures: dict[str, Any],
) -> None:
    """Turn a purchase log into one row a customer: recency, frequency, money and tenure."""
    from somlab.cli.console import show_notes, show_written
    from somlab.table import read_table, rfm
    from somlab.table.export import format_of, write_table

    format_of(out)
    require_writable(out, [file])
    customers = rfm(read_table(file, **reading), **log, **measures)
    write_table(customers.frame, out, [file])
    show_notes(customers.remarks)
    show_written(f"{phrases.count(len(customers), 'customer')} to {out}", customers.remarks)
