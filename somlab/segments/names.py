"""Readable names for segments, from the features that set them apart."""

import math
import re
from collections.abc import Mapping, Sequence

from somlab.core.contrast import Difference
from somlab.phrases import listing

NOTABLE_EFFECT = 0.3
"""A smaller difference, in standard deviations, does not earn a place in a name."""
_LONGEST_COLUMN = 28
_FILLERS = ("mnt", "amt", "num", "n", "dt")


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


def plain_words(column: str) -> str:
    """A column's name as words in a phrase: `MntFishProducts` gives `fish products`, and `Income (k$)` `income`."""
    bare = re.sub(r"\s*([(\[].*[)\]]|%)$", "", column) or column
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", bare).replace("_", " ").split()
    if len(words) > 1 and words[0].lower() in _FILLERS:
        del words[0]
    is_shouted = bare.isupper() and len(bare) > 4
    phrase = " ".join(word.lower() if is_shouted or word.istitle() else word for word in words) or column
    return phrase if len(phrase) <= _LONGEST_COLUMN else phrase[: _LONGEST_COLUMN - 1].rstrip() + "…"


def _traits(own: Sequence[Difference], effects: Mapping[str, list[float]]) -> list[Difference]:
    def merit(difference: Difference) -> float:
        """The effect, plus the lead over the strongest rival: a name should fit this segment and no other."""
        size, above = abs(difference.effect), difference.effect > 0
        ranked = effects[difference.label]
        leaders = [*ranked[:-3:-1], 0] if above else [*(-effect for effect in ranked[:2]), 0]
        lead = size - leaders[leaders[0] == size]
        return (size + 0.5 * lead) * (1 if above else 0.5 if difference.kind == "category" else 0.9)

    def weight(difference: Difference) -> float:
        """The effect, where the feature also sorts the other segments: the name starts with what matters most."""
        ranked = effects[difference.label]
        return abs(difference.effect) * (ranked[-1] - ranked[0]) * (0.5 if difference.kind == "category" else 1)

    telling = list(filter(_is_telling, own))
    has_a_level = {one.column for one in telling if one.level is not None and one.effect > 0}
    telling = [one for one in telling if one.effect > 0 or one.column not in has_a_level]
    traits = sorted(telling, key=weight)[-1:]
    for difference in sorted(telling, key=merit, reverse=True):
        if len(traits) < 3 and not any(_repeats(difference, earlier) for earlier in traits):
            traits.append(difference)
    return traits


def _is_telling(difference: Difference) -> bool:
    if not difference.trained or abs(difference.effect) < NOTABLE_EFFECT:
        return False
    if difference.kind in ("category", "binary"):
        # "Region: North" must hold for most of the segment, not just for more of it than usual.
        return difference.mean > 0.6 if difference.effect > 0 else difference.mean < 0.2
    return True


def _repeats(one: Difference, other: Difference) -> bool:
    """Whether two traits say the same: one column, the same rows, or names such as `cash` and `cash count`."""
    if one.column == other.column or (one.kind == "category" and math.isclose(one.mean, other.mean)):
        return True
    words, others = (set(plain_words(trait.column).split()) for trait in (one, other))
    return one.effect * other.effect > 0 and (words < others or others < words or len(words & others) > 1)


def _join(traits: Sequence[Difference]) -> str:
    """`High spend and visits, low age`, or `Region: North, low age`."""
    phrases: dict[str, list[str]] = {}
    for trait in traits:
        words, above = plain_words(trait.column), trait.effect > 0
        if trait.kind == "category":
            phrases[f"{words}: {'' if above else 'not '}{trait.level}"] = []
        elif trait.kind == "binary":
            phrases[f"{words}: {'yes' if above else 'no'}"] = []
        else:
            phrases.setdefault((("early", "late") if trait.kind == "date" else ("low", "high"))[above], []).append(
                words
            )
    name = ", ".join(f"{start} {listing(rest)}".strip() for start, rest in phrases.items()) or "near the average"
    return name[0].upper() + name[1:]
