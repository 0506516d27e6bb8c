"""Putting a column's answers on their scale."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from somlab import phrases, privacy
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.reading import scales
from somlab.table.reading.cells import column_note, excerpt
from somlab.table.reading.levels import level_keys

_MOST_GUESSED = 30  # more answers than any questionnaire offers
_STRAY_SHARE = 0.01  # a few slips of the pen do not hide a scale


def guess_order(levels: pl.Series) -> list[str] | None:
    """The levels from low to high, if they are three or more answers on a known scale."""
    if (some := levels.head(10_000)).n_unique() > _MOST_GUESSED or (
        len(some) < len(levels) and not _may_be_scale(some)
    ):
        return None
    spellings, counts = _answers(levels)
    places = max(scales.readings(counts), key=len, default={})
    n_strays = sum(n for answer, n in counts.items() if answer not in places)
    if len(places) < 3 or n_strays > _STRAY_SHARE * sum(counts.values()):
        return None
    shared = _shared({answer: counts[answer] for answer in places}, privacy.least_rows(len(levels)))
    return [spellings[answer] for answer in sorted(shared, key=places.__getitem__)] if len(shared) >= 3 else None


def _shared(counts: dict[str, int], least_rows: int) -> list[str]:
    """The answers that hold no word or amount of just a few rows. A model keeps the scale, and others may read it."""
    parts = {answer: scales.own_parts(answer) for answer in counts}
    n_rows: Counter[str] = Counter()
    for answer, n in counts.items():
        n_rows.update(dict.fromkeys(parts[answer], n))
    return [answer for answer in counts if all(n_rows[part] >= least_rows for part in parts[answer])]


def _may_be_scale(some: pl.Series) -> bool:
    """A quick look at the first rows, which spares counting all those of most categories."""
    counts = _answers(some)[1]
    return len(counts) < 3 or any(len(places) >= 3 for places in scales.readings(counts))


def require_order(levels: pl.Series, listed: pl.Series | None) -> list[str]:
    """The order of a column that the user calls ordered."""
    spellings, counts = _answers(levels if listed is None else listed)
    if listed is not None:
        return list(spellings.values())
    for places in (*scales.readings(counts), scales.plain_places(counts)):
        if len(set(places.values())) == len(counts):
            return [spellings[answer] for answer in sorted(places, key=places.__getitem__)]
    if order := guess_order(levels):
        return order
    found = phrases.listing(map(excerpt, spellings.values()))
    raise InputError(
        f"The order of {levels.name} cannot be told from {found}. As its kind, list them from low to high."
    )


def put_in_order(levels: pl.Series, order: Sequence[str], may_grow: bool) -> tuple[pl.Series, list[Note]]:
    """Spell each answer as `order` does. One that it lacks is a gap, or if the scale `may_grow`, the nearest on it."""
    if levels.cast(pl.Enum(order), strict=False).null_count() == levels.null_count():
        return levels, []
    counts = dict(levels.drop_nulls().alias("level").value_counts().sort("level").iter_rows())
    known = dict(zip(level_keys(order), order, strict=True))
    keys = dict(zip(counts, level_keys(counts), strict=True))
    others = [level for level, key in keys.items() if key not in known]
    unanswered = [level for level in others if scales.is_no_answer(keys[level])]
    new = {keys[level] for level in others if level not in unanswered}
    nearest = _nearest(new, list(known)) if may_grow and len(new) <= _MOST_GUESSED else {}
    moved = [level for level in others if keys[level] in nearest]
    strays = [level for level in others if level not in unanswered and level not in moved]
    spelled = {level: known.get(nearest.get(key, key)) for level, key in keys.items()}
    cases = [
        (unanswered, "{count:cell gives|cells give} no answer on the scale, and so a gap: {cells}.", Importance.DETAIL),
        (moved, "{count:cell has|cells have} a new answer, read as the nearest known one: {cells}.", Importance.GUESS),
        (strays, "{count:cell is|cells are} not on its scale, and so a gap: {cells}.", Importance.GUESS),
    ]
    notes = [
        column_note(
            levels.name, "answers", wording, importance, sum(counts[level] for level in some), map(excerpt, some)
        )
        for some, wording, importance in cases
        if some
    ]
    changed = {level: new for level, new in spelled.items() if new != level}
    return levels.replace(changed) if changed else levels, notes


def nearest_answers(order: Sequence[str]) -> dict[str, int]:
    """For the usual answers that `order` lacks, the index of the one that `put_in_order` reads each as."""
    known = level_keys(order)
    nearest = _nearest(scales.usual_answers(known) - set(known), known)
    return {answer: known.index(old) for answer, old in nearest.items()}


def _answers(levels: pl.Series) -> tuple[dict[str, str], dict[str, int]]:
    """Each answer's spelling and number of rows, by its key, without "don't know" and the like."""
    counts = levels.drop_nulls().to_frame("level").group_by("level", maintain_order=True).len()
    found = [row for row in zip(level_keys(counts["level"]), *counts, strict=True) if not scales.is_no_answer(row[0])]
    return {key: level for key, level, _ in found}, {key: n for key, _, n in found}


def _nearest(new: set[str], known: list[str]) -> dict[str, str]:
    """For new answers on the same scale as the known ones, the nearest of those. None depends on another."""
    nearest = {}
    for answer in sorted(new):
        places = max(scales.readings([*known, answer]), key=len, default={})
        if known and places.keys() >= {*known, answer}:
            nearest[answer] = min((abs(places[old] - places[answer]), at, old) for at, old in enumerate(known))[2]
    return nearest
