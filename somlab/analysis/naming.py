"""Readable names for segments, from the features that set them apart."""

from collections.abc import Mapping, Sequence

from somlab.analysis.contrast import Difference

NOTABLE_EFFECT = 0.3
"""A smaller difference, in standard deviations, does not earn a place in a name."""
_LONGEST_COLUMN = 24


def suggest_names(segments: Sequence[Sequence[Difference]], given: Mapping[int, str] | None = None) -> list[str]:
    """A distinct name for each segment, from its differences from everyone. Some may have a `given` name."""
    names = dict(given or {})
    effects: dict[str, list[float]] = {}
    for own in segments:
        for difference in own:
            effects.setdefault(difference.label, []).append(difference.effect)
    for ranked in effects.values():
        ranked.sort()
    for number, own in enumerate(segments):
        if number not in names:
            traits = _traits(own, effects)
            # A third trait only where two do not tell the segments apart.
            choices = [_join(traits[:2]), _join(traits[:3]), f"{_join(traits[:2])} ({number})"]
            names[number] = next((name for name in choices if name not in names.values()), choices[-1])
    return [names[number] for number in range(len(segments))]


def describe(difference: Difference) -> str:
    """A difference in a few words: `high spend`, `Region: North`."""
    column = difference.column.replace("_", " ").strip()
    if len(column) > _LONGEST_COLUMN:
        column = column[: _LONGEST_COLUMN - 1].rstrip() + "…"
    above = difference.effect > 0
    if difference.kind == "category":
        return f"{column}: {'' if above else 'not '}{difference.level}"
    if difference.kind == "binary":
        return f"{column}: {'yes' if above else 'no'}"
    if difference.kind == "date":
        return f"{'late' if above else 'early'} {column}"
    return f"{'high' if above else 'low'} {column}"


def _traits(own: Sequence[Difference], effects: Mapping[str, list[float]]) -> list[str]:
    def merit(difference: Difference) -> float:
        """The effect, plus the lead over the strongest rival: a name should fit this segment and no other."""
        size, above = abs(difference.effect), difference.effect > 0
        ranked = effects[difference.label]
        leaders = [*ranked[:-3:-1], 0] if above else [*(-effect for effect in ranked[:2]), 0]
        lead = size - leaders[leaders[0] == size]
        return (size + 0.5 * lead) * (1 if above else 0.5 if difference.kind == "category" else 0.9)

    best_of_column: dict[str, Difference] = {}
    for difference in sorted(filter(_is_telling, own), key=merit, reverse=True):
        best_of_column.setdefault(difference.column, difference)
    return [describe(difference) for difference in best_of_column.values()]


def _is_telling(difference: Difference) -> bool:
    if not difference.trained or abs(difference.effect) < NOTABLE_EFFECT:
        return False
    if difference.kind in ("category", "binary"):
        # "Region: North" must hold for most of the segment, not just for more of it than usual.
        return difference.mean > 0.6 if difference.effect > 0 else difference.mean < 0.2
    return True


def _join(traits: Sequence[str]) -> str:
    name = ", ".join(traits) or "near the average"
    return name[0].upper() + name[1:] if name.startswith(("high ", "low ", "late ", "early ", "near ")) else name
