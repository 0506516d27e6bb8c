"""Which column is the outcome, what counts as its event, and each row's value of it."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from somlab import phrases, privacy
from somlab.arrays import Floats
from somlab.errors import InputError
from somlab.model import Recipe
from somlab.model.outcome import Target
from somlab.table import Table
from somlab.table.encodings import as_numbers
from somlab.table.levels import NO, YES, level_counts
from somlab.table.names import require_columns
from somlab.table.preparation import Preparation
from somlab.table.reading.cells import as_text
from somlab.table.reading.levels import level_keys
from somlab.table.roles import is_outcome

MIN_EVENTS = 3 * privacy.MIN_ROWS
"""A third of the rows are held out, and a figure should rest on five."""
_YES_AND_NO = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")
_LARGEST = 1e100  # squares of larger numbers, added up, would overflow


def named_target(table: Table, recipe: Recipe) -> Target | None:
    """The user's choice, checked. By default the event is the rarer of two levels."""
    if recipe.value is not None:
        require_columns([recipe.value], table.frame.columns, "the value")
        if table.kinds[recipe.value] != "number":
            raise InputError(f"{recipe.value!r} is not a column of numbers, so it cannot say what a row is worth.")
    if recipe.outcome is None:
        return None
    require_columns([recipe.outcome], table.frame.columns, "the outcome")
    return Target(recipe.outcome, *_levels(table, recipe.outcome, recipe.event), recipe.value)


def guessed_target(table: Table, preparation: Preparation, recipe: Recipe, weights: Floats | None) -> Target | None:
    """The last describe-only column that is named like an outcome, and can serve as one."""
    for name in reversed(preparation.described):
        if name != recipe.value and is_outcome(table.frame[name], table.frame.columns):
            with suppress(InputError):
                target = Target(name, *_levels(table, name, recipe.event), recipe.value, named=False)
                check_enough(target, outcome_values(target, table.frame, weights))
                return target
    if recipe.event is not None:
        raise InputError(f"The event {recipe.event!r} needs an outcome: name the column that holds it.")
    return None


def as_described(target: Target, options: dict[str, Any]) -> dict[str, Any]:
    """The options of `Preparation.fit` with the outcome describe-only, whatever role they gave it."""
    roles = {
        role: options[role] and [name for name in options[role] if name != target.name]
        for role in ("features", "ignore")
    }
    return options | roles | {"describe": [*(options["describe"] or []), target.name]}


def check_enough(target: Target, outcome: Floats) -> None:
    """Refuse an outcome whose rows are too few, or too much alike, to learn from and to measure on."""
    known = outcome[~np.isnan(outcome)]
    if target.event is not None:
        n_events = int(known.sum())
        if min(n_events, len(known) - n_events) < MIN_EVENTS:
            raise InputError(
                f"{target.name!r} is {target.event!r} in {n_events:,} of {phrases.count(len(known), 'row')}. That is "
                f"too few to learn from: an outcome needs at least {MIN_EVENTS} events, and as many other rows."
            )
    elif np.abs(known).max(initial=0) > _LARGEST:
        raise InputError(f"{target.name!r} has values beyond {_LARGEST:g}, which are too large for an outcome.")
    elif len(known) < 2 * MIN_EVENTS or (known != np.median(known)).sum() < MIN_EVENTS:
        raise InputError(
            f"{target.name!r} has too few values to learn from: an outcome needs {2 * MIN_EVENTS} rows, "
            f"of which at least {MIN_EVENTS} differ from the usual value."
        )


def outcome_values(target: Target, frame: pl.DataFrame, weights: Floats | None) -> Floats:
    """Each row's outcome: 1 for the event and 0 for its absence, or the number.

    It is NaN where it is unknown, and for a row of no weight.
    """
    if target.name not in frame.columns:
        return np.full(len(frame), np.nan)
    column = frame[target.name]
    if target.event is not None:
        text = as_text(column)
        levels = text.drop_nulls().unique().to_list()
        others = levels if target.other is None else spellings(levels, target.other)
        values = dict.fromkeys(others, 0.0) | dict.fromkeys(spellings(levels, target.event), 1.0)
        column = text.replace_strict(values, default=None, return_dtype=pl.Float64)
    return as_numbers(column) if weights is None else np.where(weights > 0, as_numbers(column), np.nan)


def _levels(table: Table, name: str, given: object) -> tuple[str | None, str | None]:
    """See `Target.event` and `Target.other`."""
    column = table.frame[name].drop_nulls()
    if (n_levels := column.n_unique()) < 2:
        found = "has one value only" if n_levels else "is empty"
        raise InputError(f"{name!r} {found}, so it cannot be the outcome: some rows must differ from others.")
    if given is None and n_levels > 2:
        if table.kinds[name] == "number":
            return None, None
        raise InputError(
            f"{name!r} has {n_levels:,} levels, and an outcome is a yes or no, or a number. "
            "Name the level that counts as the event, or choose another column."
        )
    levels = list(level_counts(column))
    # The rarest comes last, and of equals the later in the alphabet, such as "yes" or 1.
    if not (events := levels[-1:] if given is None else spellings(levels, str(given))):
        raise InputError(f"{name!r} is never {given!r}. Its commonest values are {phrases.listing(levels)}.")
    return events[0], levels[1 - levels.index(events[0])] if n_levels == 2 else None


def spellings(levels: list[str], event: str) -> list[str]:
    """Those of `levels` that mean the same as `event`."""
    wanted, *keys = (_YES_AND_NO.get(key, key) for key in level_keys([event, *levels]))
    return [level for level, key in zip(levels, keys, strict=True) if key == wanted]
