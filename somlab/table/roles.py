"""Guessing what each column is for, from its name and its values."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from somlab import phrases
from somlab.table.levels import DESCRIBED_LEVELS, FEATURE_LEVELS, RARE_SHARE, level_counts
from somlab.table.limits import MAX_LEVELS
from somlab.table.names import name_words

_ALWAYS_OUTCOME = {"churn", "churned", "attrition", "отток"}
_YES_NO_OUTCOME = {
    *("response", "responded", "default", "defaulted", "target", "outcome", "label", "exited", "fraud"),
    *("converted", "survived", "дефолт", "отклик"),
}
_KNOWN_GROUP = {"class", "label", "labels", "species", "cluster", "segment", "класс"}
_FILLERS = {"is", "has", "true", "known", "actual", "customer", "flag", "name", "id", "value", "variable"}
_CONTACT = {"zip", "zipcode", "postcode", "postal", "postalcode", "plz", "pincode", "ssn", "iban"}
_PHONE = {"phone", "telephone", "tel", "mobile", "fax"}
_CODE = {
    *("code", "id", "type", "category", "group", "region", "channel", "branch", "store", "country", "state"),
    *("city", "zone", "district", "status", "gender", "sex", "marital", "marriage", "occupation", "job", "department"),
}
_QUANTITY = {"n", "num", "number", "count", "total", "per", "in", "at", "by", "on", "to", "of", "days", "years"}


class Guess(NamedTuple):
    role: str
    kind: str
    reason: str


def guess_role(column: pl.Series, kind: str, siblings: Collection[str], kind_is_given: bool = False) -> Guess:
    """The role of a column, and the kind to treat it as. `siblings` are the names of all the table's columns."""
    known = column.drop_nulls()
    if known.is_empty():
        return Guess("ignored", kind, "it is empty")
    words = name_words(column.name)
    if not kind_is_given and _is_contact(words, known):
        return Guess("ignored", kind, "a postcode or a phone number, by its name")
    if kind == "id":
        if known.n_unique() <= len(known) / 2:
            return Guess("ignored", kind, "a code that many rows share")
        return Guess("id", kind, "it names the rows")
    if kind == "text":
        return Guess("ignored", kind, "free text")
    if known.min() == known.max():
        return Guess("ignored", kind, "it has one value throughout")

    coded = kind == "number" and not kind_is_given and _is_code(words, known)
    kind = "category" if coded else kind
    sizes = list(level_counts(known).values()) if kind == "category" else []
    if len(sizes) > MAX_LEVELS:
        return Guess("ignored", kind, f"{len(sizes):,} levels, and the limit is {MAX_LEVELS:,}")
    if reason := _outcome_reason(column.name, known, siblings):
        names_groups = _KNOWN_GROUP & set(words) and not kind_is_given and _is_whole(known)
        return Guess("describe", "category" if names_groups and known.n_unique() <= DESCRIBED_LEVELS else kind, reason)
    if len(known) < len(column) / 2:
        return Guess("describe", kind, f"{phrases.percent(column.null_count() / len(column))} of it is gaps")
    if kind == "date":
        return Guess("describe", kind, "a date: later files would fall off the map")
    if kind in ("number", "ordered"):
        return Guess("feature", kind, "a number" if kind == "number" else "answers in an order")
    if sizes[0] == 1 and len(sizes) > 3:
        return Guess("ignored", kind, "no two rows share a level")
    common = [n for n in sizes[: FEATURE_LEVELS - 1] if n >= RARE_SHARE * len(known)]
    if sum(common) < len(known) / 2:
        return Guess("describe", kind, f"{len(sizes):,} levels, most of them too rare to train on")
    return Guess("feature", kind, "whole numbers that are codes, by its name" if coded else "a category")


def _outcome_reason(name: str, known: pl.Series, siblings: Collection[str]) -> str | None:
    words = set(name_words(name))
    core = words - _FILLERS
    is_own_output = name.startswith(("segment_", "membership_", "outlier")) or name in ("cell", "distance")
    if (core and core <= _KNOWN_GROUP) or (is_own_output and any(other.startswith("segment_") for other in siblings)):
        return "a known grouping, by its name"
    is_outcome = (
        words & _ALWAYS_OUTCOME
        or (core and core <= _YES_NO_OUTCOME)
        or (words & _YES_NO_OUTCOME and known.n_unique() == 2)
        or (name in ("y", "Y") and (not {"x", "X"} & set(siblings) or known.n_unique() == 2))
    )
    return "an outcome, by its name" if is_outcome else None


def _is_contact(words: list[str], known: pl.Series) -> bool:
    if _CONTACT & set(words[-1:]) or (_CONTACT & set(words) and "code" in words):
        return True
    is_phone = _PHONE & set(words) and set(words) <= _PHONE | {"number", "no", "home", "work", "cell"}
    return bool(is_phone) and known.n_unique() > 0.9 * len(known) and (_is_whole(known) or known.dtype == pl.String)


def _is_code(words: list[str], known: pl.Series) -> bool:
    if not words or words[-1] not in _CODE or _QUANTITY & set(words) or not _is_whole(known):
        return False
    return words[-1] in ("code", "id") or known.n_unique() <= min(DESCRIBED_LEVELS, len(known) / 3)


def _is_whole(known: pl.Series) -> bool:
    return known.dtype.is_integer() or (known.dtype.is_float() and bool((known == known.floor()).all()))
