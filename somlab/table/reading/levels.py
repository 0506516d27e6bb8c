"""Tidying the text of categories and ids."""

from collections.abc import Iterable

import polars as pl

from somlab.notes import Note
from somlab.table.reading.cells import PROGRAM_GAPS, column_note, excerpt, sample


def trim_spaces(text: pl.Series) -> pl.Series:
    """Text in one Unicode form, without outer spaces or the apostrophe that guards an export, and null if blank."""
    trimmed = text.str.strip_chars()
    if trimmed.str.len_bytes().sum() != trimmed.str.len_chars().sum():
        trimmed = trimmed.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
    if trimmed.str.starts_with("'").any():
        trimmed = trimmed.str.replace(r"^'([=+\-@])", "$1")
    if trimmed.str.starts_with('="').any():  # how programs keep Excel from dropping leading zeros
        trimmed = trimmed.str.replace(r'^="([^"]*)"$', "$1")
    is_blank = trimmed.is_in(PROGRAM_GAPS)
    return trimmed.set(is_blank.fill_null(False), None) if is_blank.any() else trimmed


def plain_codes(text: pl.Series, is_id: bool) -> pl.Series:
    """Codes that a program took for amounts, and saved as 17850.0 or 17,850, as 17850."""
    some = sample(text).str.strip_chars()
    if some.str.contains(r"^\d+[.,]0$").all():
        return text.str.replace(r"^\s*(\d+)[.,]0\s*$", "$1")
    grouped = r"^\s*[1-9]\d{0,2}(?:[.,\xa0\u202f]\d{3})+\s*$"
    if is_id and some.str.contains(grouped).any() and some.str.contains(rf"{grouped}|^\d{{1,3}}$").all():
        return text.str.replace_all(r"\D", "").zip_with(text.str.contains(grouped), text)
    return text


def level_key(text: pl.Expr) -> pl.Expr:
    """What two spellings of one level share.

    They may differ in case, spacing, typography or a closing full stop. And since programs save 01, 1.0 and true
    again as 1, those are one level too.
    """
    spaced = text.str.normalize("NFKC").str.replace_all(r"[\s\x00\u200b\ufeff]+", " ").str.strip_chars()
    straight = spaced.str.replace_many(list("–—−‘’“”"), list("---''\"\""))
    words = straight.str.to_lowercase().str.replace(r"(\w)\.$", "$1")
    return words.str.replace(r"^0*(\d+)(?:\.0)?$", "$1").replace({"true": "1", "false": "0"})


def level_keys(levels: Iterable[str]) -> list[str]:
    """`level_key` for a few levels."""
    return pl.select(level_key(pl.lit(pl.Series(list(levels), dtype=pl.String)))).to_series().to_list()


def merge_levels(text: pl.Series) -> tuple[pl.Series, Note | None]:
    """Give each level its commonest spelling. Returns the same column if nothing changes, and a note on merges."""
    typed = text.drop_nulls().unique()
    levels = pl.DataFrame({"typed": typed, "level": trim_spaces(typed)})
    levels = levels.with_columns(key=level_key(pl.col("level")))
    if (lower := levels["level"].str.to_lowercase()).is_in(["true", "false"]).all():
        levels = levels.with_columns(level=lower)
    note = None
    if levels["key"].drop_nulls().is_duplicated().any():
        is_title = pl.col("level") == pl.col("level").str.to_titlecase()
        levels = levels.join(text.alias("typed").value_counts(), on="typed")
        levels = levels.sort(
            "count", -pl.col("level").str.len_bytes().cast(pl.Int64), is_title, "typed", descending=True
        )
        levels = levels.with_columns(pl.col("level").first().over("key"))
        merged = levels.drop_nulls().filter(pl.col("key").is_duplicated(), pl.col("typed") != pl.col("level"))
        pairs = [f"{excerpt(old)} as {excerpt(new)}" for old, new in merged.select("typed", "level").iter_rows()]
        note = column_note(text.name, "spellings", "spellings of one level were merged: {cells}.", cells=pairs)
    changed = levels.filter(pl.col("typed").ne_missing(pl.col("level")))
    return (text.replace(changed["typed"], changed["level"]) if len(changed) else text), note
