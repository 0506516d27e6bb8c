"""Columns that identify rows or people, and so say nothing of what they are like."""

import re

import polars as pl

from somlab.table.levels import FEATURE_LEVELS
from somlab.table.names import name_words
from somlab.table.reading.cells import as_text
from somlab.table.reading.numbers import is_whole

_CONTACT = {"zip", "zipcode", "postcode", "postal", "postalcode", "plz", "pincode", "ssn", "iban"}
_PHONE = {"phone", "telephone", "tel", "mobile", "fax"}
_PEOPLE = (
    "customer|client|user|member|person|patient|contact|employee|manager|owner|agent|rep|salesperson|advis[eo]r"
    "|guardian|parent|father|mother|spouse|referrer|sponsor|consultant|doctor|teacher|driver|cashier|seller"
)
_PERSONAL_NAME = re.compile(
    rf"(?:.*(?:{_PEOPLE})s?)?(?:first|middle|last|given|family|full|maiden|nick|sur|fore|vor|nach)(?:name|initial)s?"
    rf"|.*(?:{_PEOPLE})s?name|фамилия|имя|отчество|фио"
)
_POINTS_AT_PEOPLE = re.compile(rf"(?:.* )?(?:{_PEOPLE}|(?<!paid )by|assigned to)(?: id)?|name")
_FULL_NAME = r"^\p{Lu}[\p{L}'’-]+,? (?:\p{Lu}\. )?\p{Lu}[\p{L}'’-]+$"
# Mrs Berg, A. Berg, Anna B. and Anna K. Berg. But N. America and S. Korea are places.
_MARKED_NAME = (
    r"^(?:(?:Mrs?|Ms|Miss|Dr|Herr|Frau)\.? \p{Lu}|[\p{Lu}--NSEW]\. ?\p{Lu}"
    r"|\p{Lu}\p{Ll}+ \p{Lu}\.(?: \p{Lu}|$))"
)
_POSITION = re.compile(r"row\w*|index|idx|unnamed0|s?no|nr")
_LEVELS_COMPARED = 200  # enough to tell what most of a column's values are like


def is_running_number(known: pl.Series) -> bool:
    """Whether whole numbers repeat far less than measurements in their range would by chance."""
    if not known.dtype.is_numeric() or len(known) < 10 or not is_whole(known):
        return False
    head = known.head(5_000)
    if head.n_unique() < 0.98 * len(head):  # a few rows may be there twice
        return False
    distinct = known.cast(pl.Float64).unique().sort()
    n, span = len(distinct), distinct[-1] - distinct[0] + 1
    chance_repeats = n * (n - 1) / (2 * span)
    if n >= max(0.8 * span, 0.98 * len(known)):
        return bool((distinct[0] % 1000 in (0, 1) and n == span) or chance_repeats >= 20)
    # Rows were left out of the count, so it takes more proof.
    return bool(n == len(known) and chance_repeats >= 200 and (distinct.diff() == 1).any())


def best_id(columns: list[pl.Series]) -> str:
    """The column that tells most rows apart. Of equals, one that means more than a row's position."""

    def rank(column: pl.Series) -> tuple[float, bool, bool]:
        joined = "".join(name_words(column.name))
        share = round(column.drop_nulls().n_unique() / len(column), 2)
        return share, not _POSITION.fullmatch(joined), bool(re.match(_PEOPLE, joined))

    return max(columns, key=rank).name


def personal_reason(known: pl.Series, kind: str) -> str | None:
    """Why a column seems to name people or say how to reach them, if it does."""
    words = name_words(known.name)
    if _is_postcode(words, known) or _is_phone(words, known):
        return "a postcode or a phone number, by its name"
    if kind != "category":
        return None
    levels = known.unique()
    if levels.str.contains(r"^\S+@\S+\.\w+$").all():
        return "e-mail addresses"
    # Under any heading: plans and jobs may have two capitals too, but there are fewer of them.
    if len(levels) > FEATURE_LEVELS and levels.str.contains(_FULL_NAME).sum() >= 0.9 * len(levels):
        return "names, by their look"
    if len(levels) > 2 and levels.str.contains(_MARKED_NAME).sum() > len(levels) / 2:
        return "names, by their titles or initials"
    is_named = _POINTS_AT_PEOPLE.fullmatch(" ".join(words)) and (
        words[-1] == "id"
        or levels.str.contains(r"^\p{Lu}\S*(?: \S+)? \p{Lu}\S*$|^\S*\d{3}\S*$").sum() >= 0.8 * len(levels)
    )
    return (
        "people's names or ids" if len(levels) > 2 and (is_named or _PERSONAL_NAME.fullmatch("".join(words))) else None
    )


def _is_postcode(words: list[str], known: pl.Series) -> bool:
    is_named = _CONTACT & set(words[-1:]) or (_CONTACT & set(words) and "code" in words)
    return bool(is_named) and _mostly(known, r"\d.|.\d")  # "Opted in, postal" is a yes or a no


def _is_phone(words: list[str], known: pl.Series) -> bool:
    is_phone = _PHONE & set(words) and set(words) <= _PHONE | {"number", "no", "home", "work", "cell"}
    return bool(is_phone) and _mostly(known, r"^(?:\D*\d){7}") and (known.dtype == pl.String or is_whole(known))


def _mostly(known: pl.Series, pattern: str) -> bool:
    some = as_text(known.head(_LEVELS_COMPARED))
    return 2 * some.str.contains(pattern).sum() > len(some)


def repeats_of(keys: pl.Series, columns: list[pl.Series]) -> list[str]:
    """The columns whose values are among `keys`, which name the rows, as those of "Referred by" are."""
    serials = keys.head(10_000).cast(pl.Float64, strict=False).drop_nulls().sort()
    # Any count lies among the ids 1 to 1,000, but hardly among ids that leave most numbers out.
    is_sparse = len(serials) > 1 and serials[0] >= 1000 and serials[-1] - serials[0] > 10 * len(keys)
    levels = {}
    for column in columns:
        name, known = column.name, column.drop_nulls().head(10_000)
        is_worded = known.dtype == pl.String and not known.str.contains(r"^\d+$").all()
        if is_worded or ((is_sparse or _POINTS_AT_PEOPLE.fullmatch(" ".join(name_words(name)))) and is_whole(known)):
            levels[name] = set(as_text(known.unique(maintain_order=True).head(_LEVELS_COMPARED)))
    if not levels:
        return []
    text = as_text(keys)
    found = set(text.filter(text.is_in(list(set().union(*levels.values())))))
    return [name for name, own in levels.items() if len(own) > 2 and len(own & found) > 0.8 * len(own)]
