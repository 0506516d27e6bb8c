"""A model as one SELECT, so that the database assigns the segments itself."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import sqlglot

from somlab import phrases
from somlab.errors import InputError
from somlab.sql.features import prepared
from somlab.sql.partitions import segment_of
from somlab.sql.text import WRITTEN_IN, case, name, string
from somlab.table.names import require_columns
from somlab.table.reading.layout import unique_names

if TYPE_CHECKING:
    from somlab.model import Model

DIALECTS = {"duckdb": "DuckDB", "postgres": "PostgreSQL", "sqlite": "SQLite"}
"""The engines on which the SQL is tested, by sqlglot's names for them."""

_HEADER = """-- Written by somlab. It gives each row of the table its segment, or -1 where no feature is known.
-- Dates must be of a date type, or text such as 2024-12-31.
"""


def to_sql(
    model: "Model",
    table: str,
    dialect: str = "duckdb",
    key: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> str:
    """Write one SELECT that gives a table's own columns, then `segment` and `segment_name`.

    It does to the raw columns what `somlab.score` does: gaps, new levels, merged segments and picked cells included.

    Parameters
    ----------
    model : Model
    table : str
        The table or view, such as "customers" or "sales.customers". Put a name that holds a dot in double quotes.
    dialect : str, default "duckdb"
        "duckdb", "postgres" or "sqlite". Any other that sqlglot knows is translated too, but not tested.
    key : str, optional
        The partition. The default is the lead.
    columns : dict of str to str, optional
        The database's names for features that it calls something else, such as {"Basket value": "basket_value"}.

    Returns
    -------
    str

    Raises
    ------
    InputError
        If SQL cannot express the partition. The message names it, and the ones to try.

    Examples
    --------
    >>> import somlab
    >>> model = somlab.analyze(somlab.datasets.load("iris"), k=3).model
    >>> view = "CREATE VIEW segmented AS " + model.to_sql("flowers", dialect="sqlite")
    """
    dialect = dialect.lower().replace("postgresql", "postgres")
    if not (dialect and sqlglot.Dialect.get(dialect)):
        raise InputError(f"There is no dialect {dialect!r}. Choose {' or '.join(DIALECTS)}, or another of sqlglot's.")
    if model.preparation is None or not model.partitions:
        raise InputError("This map has no segments yet. Score a table with it, and take that study's model.")
    if (key := key or model.lead) not in model.partitions:
        raise InputError(f"The model has no partition {key!r}. It has {phrases.listing(map(repr, model.partitions))}.")
    require_columns(columns or {}, model.preparation.features, "a feature to rename")

    partition = model.partitions[key]
    segment, tables = segment_of(
        prepared(model.preparation, model.conventions, columns or {}, dialect), model, partition
    )
    number, title = map(
        name, unique_names([*map(str.casefold, model.preparation.roles), "segment", "segment_name"])[-2:]
    )
    join = f"LEFT JOIN LATERAL ({segment}) AS s ON TRUE"
    if dialect == "sqlite":  # it has no lateral joins
        numbers = ", ".join(f"({at})" for at in range(len(partition.names)))
        tables.append(f"somlab_segments (segment) AS (VALUES {numbers})")
        join = f"LEFT JOIN somlab_segments AS s ON s.segment = ({segment})"
    names = case({f"s.segment = {at}": string(words) for at, words in enumerate(partition.names)})
    select = f"""
        WITH {", ".join(tables)}
        SELECT t.*, COALESCE(s.segment, -1) AS {number}, {names} AS {title}
        FROM {_table_name(table)} AS t {join}
    """
    return _HEADER + sqlglot.transpile(select, read=WRITTEN_IN, write=dialect, pretty=True, max_text_width=120)[0]


def _table_name(table: str) -> str:
    parts = [quoted or plain for quoted, plain in re.findall(r'"([^"]+)"(?=\.|$)|([^.]+)', table)]
    if not parts:
        raise InputError("The table needs a name, such as customers.")
    return ".".join(map(name, parts))
