"""`somlab sql`: a model as one SELECT."""

from pathlib import Path
from typing import Annotated

import typer

from somlab.cli.options import Partition, pairs
from somlab.errors import InputError
from somlab.files import require_writable, write_together


def command(
    model: Annotated[Path, typer.Argument(help="A model.somlab.")],
    table: Annotated[
        str, typer.Option(help="The table or view, such as sales.customers.", metavar="NAME")
    ] = "customers",
    dialect: Annotated[str, typer.Option(help="duckdb, postgres or sqlite.", metavar="NAME")] = "duckdb",
    partition: Partition = None,
    column: Annotated[
        list[str] | None,
        typer.Option(help="The database's name for a feature, if it differs. May be repeated.", metavar="FEATURE=NAME"),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write it here, and do not print it.", metavar="FILE")] = None,
) -> None:
    """Print one SELECT that gives each row of a database table its segment."""
    import somlab

    try:
        columns = pairs(column or [])
    except ValueError as error:
        raise InputError(f"--column takes FEATURE=NAME, not {error.args[0][0]!r}.") from None
    if out:
        require_writable(out, [model])
    sql = somlab.load_model(model).to_sql(table, dialect, partition, columns) + ";\n"
    if out:
        write_together({out: lambda draft: draft.write_text(sql, encoding="utf-8")})
        print(f"Wrote the SELECT to {out}.")
    else:
        typer.echo(sql.encode(), nl=False)  # as UTF-8 whatever the console's code page, or a level could be garbled
