"""Laying the roles that the user gave over the guessed ones."""

from collections.abc import Iterable

import polars as pl

from somlab.errors import InputError
from somlab.table.limits import MAX_LEVELS
from somlab.table.names import require_columns
from somlab.table.roles import Guess

Names = str | Iterable[str] | None

_SCALED_KINDS = ("number", "ordered", "date")


def given_roles(columns: list[str], **names_by_role: Names) -> dict[str, str]:
    given: dict[str, str] = {}
    for role, names in names_by_role.items():
        listed = [names] if isinstance(names, str) else [] if names is None else list(names)
        require_columns(listed, columns, role)
        for name in listed:
            if given.setdefault(name, role) != role:
                raise InputError(f"{name!r} is given two roles, {given[name]} and {role}. Choose one.")
    return given


def settle_roles(
    sample: dict[str, pl.Series], guesses: dict[str, Guess], given: dict[str, str], only_given_features: bool
) -> dict[str, Guess]:
    """Lay the user's choices over the guesses, and keep one id."""
    ids = [name for name, role in given.items() if role == "id"]
    choices = {}
    for name, guess in guesses.items():
        role = given.get(name, guess.role)
        if role != guess.role:
            guess = Guess(role, _usable_kind(sample[name], guess.kind, role), "your choice")
        elif role == "id" and ids and name != ids[0]:
            guess = Guess("ignored", guess.kind, f"an id, and {ids[0]} already names the rows")
        elif role == "feature" and only_given_features and name not in given:
            guess = Guess("describe", guess.kind, "not among the features you chose")
        choices[name] = guess
    return choices


def _usable_kind(column: pl.Series, kind: str, role: str) -> str:
    if role in ("id", "ignored"):
        return kind
    if column.null_count() == len(column) and role == "feature":
        raise InputError(f"{column.name!r} is empty, so it cannot be a feature.")
    if kind == "id" or (kind == "text" and role == "feature"):
        raise InputError(
            f"{column.name!r} was read as {'an id' if kind == 'id' else 'free text'}, "
            f"so it cannot be {'a feature' if role == 'feature' else 'described'}. "
            "If that is wrong, set its kind to number or category."
        )
    if kind not in _SCALED_KINDS and (n_levels := column.drop_nulls().n_unique()) > MAX_LEVELS:
        raise InputError(
            f"{column.name!r} has {n_levels:,} levels, and the limit is {MAX_LEVELS:,}. Ignore it, or group them."
        )
    return kind if kind in _SCALED_KINDS else "category"
