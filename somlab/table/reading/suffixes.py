"""What follows a number and takes its whole column to tell: the K of 103K, and the word of 586 Tage."""

import re

import polars as pl

from somlab.table.reading import cells, numbers

POWERS = {"k": 3, "K": 3, "M": 6, "m": 6, "B": 9, "bn": 9}
"""The letters for thousands, millions and billions, with their powers of ten."""
_LETTERS = r"\d ?(\p{L}{1,2})\)? ?\p{Sc}?\s*$"
_WORD = r"^[^\p{L}]*\d\s+(\p{L}{2,}\.?)\s*$"
_THROUGHOUT = 0.9  # of the numbers but 0, which often goes without the word. The rest may be slips


def read_with_suffixes(text: pl.Series, decimal: str | None, is_known: bool, unit: str | None) -> numbers.Numbers:
    """`read_numbers`, with sizes and words too. The column may be known to hold numbers, and to have this `unit`."""
    lettered = text.filter(text.str.contains(r"\d\s?\p{L}"))
    if lettered.is_empty():
        return numbers.read_numbers(text, decimal)
    if sizes := _sizes(cells.sample(lettered), is_known):
        for letters in sizes:
            text = text.str.replace(rf"(\d) ?{letters}\b", f"${{1}}e{POWERS[letters]}")
        return numbers.read_numbers(text, decimal)._replace(is_rewritten=True)
    word = unit or _common_word(cells.sample(text))
    if not word or numbers.is_known_unit(word):
        return numbers.read_numbers(text, decimal)
    bare = text.str.replace(rf"(?i)\s+{re.escape(word)}\s*$", "").str.replace(_singular(word), "1")
    return numbers.read_numbers(bare, decimal)._replace(units=[word])


def _sizes(some: pl.Series, is_known: bool) -> set[str]:
    """The letters that stand for thousands, millions and billions, if no others follow the column's numbers."""
    found = set(some.str.extract(_LETTERS).drop_nulls())
    is_money = some.str.contains(r"\p{Sc}").any()
    may_be_measure = some.str.contains(r"\d ?m\b|\d K\b").any()  # metres, minutes or kelvins
    if not found <= POWERS.keys() or (may_be_measure and not is_money):
        return set()
    # Alone, 12M may be months and 12B a seat.
    return found if is_known or is_money or found & {"k", "K"} or some.str.contains(r"\d[.,]\d").any() else set()


def _common_word(some: pl.Series) -> str | None:
    """The word that follows nearly every number, if no other does. After a 1 it may be in the singular."""
    worded = some.filter(some.str.contains(_WORD))
    plurals = worded.filter(~worded.str.contains(r"^\s*1\s+\p{L}")).str.extract(_WORD)
    if len(worded) < _THROUGHOUT * int(some.str.contains("[1-9]").sum()) or plurals.str.to_lowercase().n_unique() != 1:
        return None
    word: str = plurals.mode().sort()[0]
    return word if len(plurals) + worded.str.contains(_singular(word)).sum() == len(worded) else None


def _singular(word: str) -> str:
    """A pattern for "1 Tag" among "Tage". Plurals differ at their ends."""
    return rf"(?i)^\s*1\s+{word[:2]}\p{{L}}*\.?\s*$"
