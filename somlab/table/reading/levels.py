"""Tidying the text of categories and ids."""

import polars as pl

from somlab import phrases
from somlab.table.reading.cells import excerpt

# What programs write for a gap. People's words (NA, None, unknown) are levels.
_PROGRAM_GAPS = ("", "NULL", "null", "NaN", "nan", "#N/A", "<NA>", "\\N")


def trim(text: pl.Series) -> pl.Series:
    """Text without outer spaces, without the apostrophe that guards an export against formulas, and null if blank."""
    trimmed = text.str.strip_chars()
    if trimmed.str.starts_with("'").any():
        trimmed = trimmed.str.replace(r"^'([=+\-@])", "$1")
    is_blank = trimmed.is_in(_PROGRAM_GAPS)
    return trimmed.set(is_blank.fill_null(False), None) if is_blank.any() else trimmed


def level_key(text: pl.Expr) -> pl.Expr:
    """What two spellings of one level share: they differ in case, spacing, Unicode form or a closing full stop."""
    spaced = text.str.normalize("NFKC").str.replace_all(r"[\s\x00\u200b\ufeff]+", " ").str.strip_chars()
    return spaced.str.to_lowercase().str.replace(r"(\w)\.$", "$1")


def merge_levels(text: pl.Series) -> tuple[pl.Series, str | None]:
    """Give each level its commonest spelling. Returns the same column if nothing changes, and a note on merges."""
    typed = text.drop_nulls().unique()
    levels = pl.DataFrame({"typed": typed, "level": trim(typed).str.normalize("NFC")})
    levels = levels.with_columns(key=level_key(pl.col("level")))
    if levels["key"].drop_nulls().is_in(["true", "false"]).all():
        levels = levels.with_columns(level="key")
    note = None
    if levels["key"].drop_nulls().is_duplicated().any():
        levels = levels.join(text.alias("typed").value_counts(), on="typed").sort("count", "typed", descending=True)
        levels = levels.with_columns(pl.col("level").first().over("key"))
        merged = levels.drop_nulls().filter(pl.col("key").is_duplicated(), pl.col("typed") != pl.col("level"))
        pairs = [f"{excerpt(old)} as {excerpt(new)}" for old, new in merged.select("typed", "level").iter_rows()]
        note = f"spellings of one level were merged: {phrases.listing(pairs)}."
    changed = levels.filter(pl.col("typed").ne_missing(pl.col("level")))
    return (text.replace(changed["typed"], changed["level"]) if len(changed) else text), note
