"""Making a table like another, or like the user wants it: its columns' names and kinds."""

from collections import Counter
from dataclasses import replace
from typing import Any

import polars as pl

from somlab.notes import Note
from somlab.table.names import require_columns
from somlab.table.reading.columns import type_columns
from somlab.table.reading.layout import name_key
from somlab.table.reading.options import Options, Raw
from somlab.table.table import Table

_BY_COLUMN = ("kinds", "as_typed", "date_orders", "orders", "units", "placeholders")


def known_names(columns: list[str], options: Options) -> dict[str, str]:
    """For columns that `like` spells in another way, that spelling."""
    missing = {name_key(known): known for known in options.known_kinds if known not in columns}
    keys = {column: name_key(column) for column in columns if missing and column not in options.known_kinds}
    counts = Counter(keys.values())
    return {column: missing[key] for column, key in keys.items() if key in missing and counts[key] == 1}


def renaming_note(renamed: dict[str, str]) -> list[Note]:
    pairs = [f"{old} for {new}" for old, new in renamed.items()]
    wording = "Columns were matched in spite of their spelling: {pairs}."
    return [Note("names", wording, details={"pairs": pairs})] if pairs else []


def _rename(table: Table, renamed: dict[str, str]) -> Table:
    fields: dict[str, Any] = {
        field: {renamed.get(name, name): value for name, value in getattr(table, field).items()}
        for field in (*_BY_COLUMN, "declared_roles")
    }
    fields["as_typed"] = {name: column.alias(name) for name, column in fields["as_typed"].items()}
    fields["years"] = [renamed.get(name, name) for name in table.years]
    return replace(table, frame=table.frame.rename(renamed), remarks=table.remarks + renaming_note(renamed), **fields)


def retype(table: Table, options: Options) -> Table:
    """The table as the options would have read it. Only the columns that change are read again, as they were typed."""
    if renamed := known_names(table.frame.columns, options):
        table = _rename(table, renamed)
    require_columns(options.kinds, table.frame.columns, "a column with a kind")
    wanted = {**options.known_kinds, **options.kinds}
    changed = {name: wanted[name] for name in table.kinds if name in wanted and _differs(table, name, options)}
    if not changed:
        return table
    raw = Raw(pl.DataFrame([table.original[name] for name in changed]), table.reading, has_types=True)
    own: dict[str, Any] = table.conventions() | {"placeholders": {}}
    if options.known_kinds:
        own["years"] = []
    if options.is_for_version_1:
        del own["units"]
    like = {**own, **{key: value for key, value in options.like.items() if value}, "kinds": changed}
    kinds = {name: kind for name, kind in options.kinds.items() if name in changed}
    given = {name: options.orders.get(name, kind) for name, kind in kinds.items()}
    decided: dict[str, Any] = {
        key: getattr(options, key) or table.overrides.get(key) for key in ("decimal", "date_order")
    }
    part = type_columns(raw, replace(options, kinds=kinds, like=like, **decided))
    by_column: dict[str, Any] = {
        field: {n: value for n, value in getattr(table, field).items() if n not in changed} | getattr(part, field)
        for field in _BY_COLUMN
    }
    by_column["kinds"] = table.kinds | changed  # in the order of the columns
    return replace(
        table,
        **by_column,
        years=[name for name in table.years if name not in changed] + part.years,
        frame=table.frame.with_columns(part.frame.get_columns()),
        remarks=[note for note in table.remarks if note.column not in changed] + part.remarks,
        overrides=table.overrides | ({"kinds": {**table.overrides.get("kinds", {}), **given}} if given else {}),
    )


def _differs(table: Table, name: str, options: Options) -> bool:
    """Whether a column is wanted with another kind, order, unit of time, placeholders or years than it has."""
    kind = options.kinds.get(name) or options.known_kinds[name]
    if kind != table.kinds[name]:
        return True
    if kind == "ordered":
        return list(options.order_of(name) or table.orders[name]) != table.orders[name]
    if name in options.kinds:
        return name in table.placeholders
    is_unwanted_year = name in table.years and name not in options.like.get("years", ())
    if kind == "number" and name in table.as_typed and (is_unwanted_year or options.is_for_version_1):
        return True
    unit, placeholders = (options.like.get(key, {}).get(name) for key in ("units", "placeholders"))
    return placeholders != table.placeholders.get(name) or (
        name in table.units and unit not in (None, table.units[name])
    )
