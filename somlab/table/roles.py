"""Guessing what each column is for, from its name and its values."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from somlab import phrases, privacy
from somlab.notes import Importance
from somlab.table.identifiers import best_id, is_running_number, personal_reason, repeats_of
from somlab.table.levels import DESCRIBED_LEVELS, FEATURE_LEVELS, RARE_SHARE, level_counts
from somlab.table.limits import MAX_LEVELS
from somlab.table.names import name_words
from somlab.table.reading.numbers import is_whole
from somlab.table.table import Table

_ALWAYS_OUTCOME = {"churn", "churned", "attrition", "отток"}
_YES_NO_OUTCOME = {
    *("response", "responded", "default", "defaulted", "target", "outcome", "label", "exited", "fraud"),
    *("converted", "survived", "дефолт", "отклик"),
}
_KNOWN_GROUP = {"class", "label", "labels", "species", "cluster", "segment", "класс"}
_FILLERS = {"is", "has", "true", "known", "actual", "customer", "flag", "name", "id", "value", "variable"}
_CODE = {
    *("code", "id", "type", "category", "group", "region", "channel", "branch", "store", "country", "state"),
    *("city", "zone", "district", "status", "gender", "sex", "marital", "marriage", "occupation", "job", "department"),
    *("browser", "system", "systems", "os", "platform", "language", "colour", "color", "race", "ethnicity", "religion"),
    *("nationality", "province", "county", "industry", "sector", "method", "source", "brand"),
}
_QUANTITY = {"n", "num", "number", "count", "total", "per", "in", "at", "by", "on", "to", "of", "days", "years"}
_WEIGHT = {"weight", "weights", "wgt", "wght", "wt", "gewicht", "poids", "peso", "waga", "вес"}
_ROW_WEIGHT = re.compile(
    r"(?:.*(?:samp|sample|sampling|survey|design|respondent|raking|stratification)|case|row|pop)w(?:eigh|gh?)?ts?.*"
    r"|weights?(?:sample|sampling|survey|design)|(?:fnl|final|per|hh|psp)w(?:gh?)?t|(?:p|d|an)weight|wtssall"
)
_MASS = {"mg", "g", "grams", "kg", "lb", "lbs", "oz", "net", "gross"}
# The columns that somlab adds to an export. Those of the second kind may as well be the user's.
_OWN = re.compile(r"segment_.+|membership_.+_\d+|forecast_.+|outlier_feature(?:_\d+)?|outcome_score(?:_\d+)?")
_PLAIN_OWN = re.compile(r"(segment|cell|distance|known|outlier|confidence|model)(?:_\d+)?")
_DECLARED = {
    "id": "the file's key",
    "describe": "the file marks it as a class or a remark",
    "ignored": "the file says so",
}


class Guess(NamedTuple):
    role: str
    kind: str
    reason: str


def guess_roles(table: Table, sample: Mapping[str, pl.Series], given_kinds: Collection[str] = ()) -> dict[str, Guess]:
    """Each column's role, and the kind to treat it as. At most one is the id.

    `sample` holds some rows of each column, and `given_kinds` names the columns whose kind the user has set.
    """
    columns = table.frame.columns
    guesses = {name: _guess_alone(sample[name], table.kinds[name], columns, name in given_kinds) for name in columns}

    def overrule(names: Collection[str], role: str, reason: str) -> None:
        guesses.update({name: Guess(role, guesses[name].kind, reason) for name in names})

    def with_role(*roles: str) -> list[str]:
        return [name for name, guess in guesses.items() if guess.role in roles and name not in given_kinds]

    own = _own_columns(columns)
    overrule(own, "ignored", "somlab's own, from an earlier run")
    for name in own:
        if re.fullmatch(r"segment.*_name(?:_\d+)?", name) and table.kinds[name] == "category":
            overrule([name], "describe", "the segments of an earlier run")
    mixed = {note.column for note in table.remarks if note.topic == "units" and note.importance == Importance.ALARM}
    overrule([name for name in with_role("feature") if name in mixed], "describe", "it mixes currencies or units")
    for name, role in table.declared_roles.items():
        if role != "describe" or guesses[name].role == "feature":
            overrule([name], role, _DECLARED[role])
    if table.reading.format not in ("array", "SOM_PAK"):  # which hold nothing but vectors
        counters = [name for name in with_role("feature") if is_running_number(sample[name].drop_nulls())]
        if len(counters) < sum(guess.role == "feature" for guess in guesses.values()):
            overrule(counters, "id", "a running number")

    ids = [name for name, guess in guesses.items() if guess.role == "id"]
    texts = [sample[name].head(2_000) for name in columns if table.kinds[name] == "text"]
    for key in (*ids, *(text.name for text in texts if text.is_unique().sum() > len(text) / 2)):
        others = [
            sample[name] for name in with_role("feature", "describe") if table.kinds[name] in ("number", "category")
        ]
        overrule(repeats_of(table.frame[key], others), "ignored", f"it repeats the values of {key}")
    if ids:
        best = best_id([sample[name] for name in ids])
        overrule([name for name in ids if name != best], "ignored", f"an id, and {best} already names the rows")
    return guesses


def _guess_alone(column: pl.Series, kind: str, siblings: Collection[str], kind_is_given: bool = False) -> Guess:
    """What one column suggests. `siblings` are the names of all the table's columns."""
    known = column.drop_nulls()
    if known.is_empty():
        return Guess("ignored", kind, "it is empty")
    words = name_words(column.name)
    if not kind_is_given and (reason := personal_reason(known, kind)):
        return Guess("ignored", kind, reason)
    if kind == "id":
        if known.n_unique() <= len(known) / 2:
            return Guess("ignored", kind, "a code that many rows share")
        return Guess("id", kind, "it names the rows")
    if kind == "text":
        return Guess("ignored", kind, "free text")
    if known.min() == known.max():
        return Guess("ignored", kind, "it has one value throughout")

    if kind == "number" and not kind_is_given and _is_row_weight(words, known):
        return Guess("ignored", kind, "it seems to weigh the rows: name it as the row weights to use it")

    coded = kind == "number" and not kind_is_given and _is_code(words, known)
    kind = "category" if coded else kind
    sizes = list(level_counts(known).values()) if kind == "category" else []
    if len(sizes) > MAX_LEVELS:
        return Guess("ignored", kind, f"{len(sizes):,} levels, and the limit is {MAX_LEVELS:,}")
    if (core := set(words) - _FILLERS) and core <= _KNOWN_GROUP:
        names_groups = (
            kind == "number" and not kind_is_given and is_whole(known) and known.n_unique() <= DESCRIBED_LEVELS
        )
        return Guess("describe", "category" if names_groups else kind, "a known grouping, by its name")
    if is_outcome(known, siblings):
        return Guess("describe", kind, "an outcome, by its name")
    if len(known) < len(column) / 2:
        if len(sizes) > 2 and sizes[len(sizes) // 2] < privacy.MIN_ROWS:
            return Guess("ignored", kind, "mostly gaps, and the rest are remarks that few rows share")
        return Guess("describe", kind, f"{phrases.percent(column.null_count() / len(column))} of it is gaps")
    if kind == "date":
        return Guess("describe", kind, "a date: later files would fall off the map")
    if kind == "number" and _has_lone_amounts(known):
        return Guess("describe", kind, "all but a few rows have one value")
    if kind in ("number", "ordered"):
        return Guess("feature", kind, "a number" if kind == "number" else "answers in an order")
    if sizes[0] == 1 and len(sizes) > 3:
        return Guess("ignored", kind, "no two rows share a level")
    common = [n for n in sizes[: FEATURE_LEVELS - 1] if n >= RARE_SHARE * len(known)]
    if sum(common) < len(known) / 2:
        return Guess("describe", kind, f"{len(sizes):,} levels, most of them too rare to train on")
    return Guess("feature", kind, "whole numbers that are codes, by its name" if coded else "a category")


def is_outcome(column: pl.Series, siblings: Collection[str]) -> bool:
    """Whether a column's name says that it is what the analyst would like to foresee, such as churn."""
    words = set(name_words(column.name))
    core = words - _FILLERS
    return bool(
        words & _ALWAYS_OUTCOME
        or (core and core <= _YES_NO_OUTCOME - _KNOWN_GROUP)
        or (words & _YES_NO_OUTCOME and column.drop_nulls().n_unique() == 2)
        or (column.name in ("y", "Y") and (not {"x", "X"} & set(siblings) or column.drop_nulls().n_unique() == 2))
    )


def _own_columns(columns: list[str]) -> list[str]:
    """The columns that somlab added, if the table is one of its exports."""
    n_runs = sum(name.startswith("outlier_feature") for name in columns)
    # Each partition has a column of numbers and one of names. Users may have such a pair too, but only as "segment".
    pairs = [name for name in columns if name.startswith("segment") and f"{name}_name" in columns]
    is_export = n_runs or set(pairs) - {"segment"} or (pairs and {"cell", "confidence", "outcome_score"} & set(columns))
    if not is_export:
        return []
    first = next((i for i, name in enumerate(columns) if name in pairs or _OWN.fullmatch(name)), 0)
    added = columns[first - (columns[first - 1] == "cell" and first > 0) :]
    plain: dict[str, list[str]] = {}
    for name in added:
        if found := _PLAIN_OWN.fullmatch(name):
            plain.setdefault(found[1], []).append(name)
    # Beside the user's own "distance", somlab's is "distance_2".
    last = {name for copies in plain.values() for name in copies[-max(n_runs, 1) :]}
    return [name for name in added if name in last or (_OWN.fullmatch(name) and not _PLAIN_OWN.fullmatch(name))]


def _has_lone_amounts(known: pl.Series) -> bool:
    """Whether just a few rows differ from the rest. Their segment's centre, times its size, would be their amounts."""
    least = privacy.least_rows(len(known))
    if known.head(4 * least).n_unique() > least or ((known == 0) | (known == 1)).all():
        return False
    return len(known) > 2 * least and (known != known.median()).sum() < least


def _is_row_weight(words: list[str], known: pl.Series) -> bool:
    """Survey weights say so in their name, or are scaled to a mean of 1."""
    is_named = bool(_ROW_WEIGHT.fullmatch("".join(words)))
    if not (is_named or _WEIGHT & set(words)) or _MASS & set(words) or (known < 0).any():
        return False
    return is_named or abs(float(known.sum()) / len(known) - 1) < 0.05


def _is_code(words: list[str], known: pl.Series) -> bool:
    if not words or words[-1] not in _CODE or _QUANTITY & set(words) or not is_whole(known):
        return False
    return words[-1] in ("code", "id") or known.n_unique() <= min(DESCRIBED_LEVELS, len(known) / 3)
