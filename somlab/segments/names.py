"""Names for segments, from the features that set them apart: whole, short, and true of one segment alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from somlab.core.contrast import Difference
from somlab.segments import wording
from somlab.table.rfm import is_rfm

NOTABLE_EFFECT = 0.3
"""A smaller difference, in standard deviations, does not earn a place in a name."""
_MOST_TRAITS = 3
"""A name of more is no longer said in one breath."""
_SHORT, _LONGEST = 40, 60
"""In characters. A name grows past the first only to tell its segment from another."""
_LARGE_MINORITY = 0.25
"""A name that left out a level of this share would misdescribe too many of its rows."""
_RFM = ("recency", "frequency", "money", "tenure")


Lines = Mapping[tuple[str, str | None], Mapping[int, Difference]]
"""By column and level, each segment's difference."""


class _Trait(NamedTuple):
    words: str
    column: str
    noun: str
    above: bool
    """Whether the segment has more of it than everyone."""
    fits: frozenset[int]
    """The segments of which these words would be true."""
    weight: float
    """How much it matters: the trait that weighs most begins the name."""
    merit: float
    """How much it is this segment's own."""
    graded: str = ""
    """The words with their degree, such as "very high spend", where another segment has the trait too."""
    share: float | None = None
    """For a level, its share of the segment. Two levels with the same share are nearly always the same rows."""


def suggest_names(segments: Sequence[Sequence[Difference]], given: Mapping[int, str] | None = None) -> list[str]:
    """A distinct name for each segment, from its differences from everyone. Some may have a `given` name."""
    lines: dict[tuple[str, str | None], dict[int, Difference]] = defaultdict(dict)
    for number, own in enumerate(segments):
        for one in own:
            if one.trained:
                lines[one.column, one.level][number] = one
    nouns = _nouns({one.column: one.title for own in segments for one in own})
    traits: list[list[_Trait]] = [[] for _ in segments]
    for (column, level), line in _with_pairs(lines).items():
        find = _level_traits if level is not None or next(iter(line.values())).kind == "binary" else _amount_traits
        for number, trait in find(line, nouns[column]):
            traits[number].append(trait)
    for number, trait in _rfm_traits(lines):
        traits[number].append(trait)

    names = dict(given or {})
    said = {_gist(name) for name in names.values()}
    for number, own_traits in enumerate(traits):
        if number not in names:
            name = next((name for name in _choices(number, own_traits) if _gist(name) not in said), None)
            names[number] = name or f"Segment {number}"
            while names[number] in (other for key, other in names.items() if key != number):
                names[number] += "′"
            said.add(_gist(names[number]))
    return [names[number] for number in range(len(segments))]


def _nouns(titles: Mapping[str, str]) -> dict[str, str]:
    """Each column's plain words, or its whole title where another column would have the same."""
    nouns = {column: wording.plain_words(title) for column, title in titles.items()}
    uses = Counter(nouns.values())
    return {column: noun if uses[noun] == 1 else titles[column] for column, noun in nouns.items()}


def _with_pairs(lines: Lines) -> Lines:
    """Where two levels together mark a segment, it gets "a or b", and neither of them alone, which would mislead."""
    marks = defaultdict(list)
    for (column, level), line in lines.items():
        for number, one in line.items():
            if level is not None and one.effect >= NOTABLE_EFFECT and one.mean >= _LARGE_MINORITY:
                marks[column, number].append(level)
    paired = {key: dict(line) for key, line in lines.items()}
    for (column, number), levels in marks.items():
        if len(levels) == 2:
            first, second = (lines[column, level] for level in levels)
            either = " or ".join(sorted(levels))
            paired[column, either] = {
                segment: replace(one, level=either, mean=one.mean + other.mean, effect=min(one.effect, other.effect))
                for (segment, one), other in zip(first.items(), second.values(), strict=True)
            }
            for level in levels:
                paired[column, level][number] = replace(lines[column, level][number], effect=0.0)
    return paired


def _amount_traits(line: Mapping[int, Difference], noun: str) -> Iterator[tuple[int, _Trait]]:
    effects = np.array([one.effect for one in line.values()])
    sides = np.sign(effects) * (np.abs(effects) >= NOTABLE_EFFECT)
    fits = {side: frozenset(np.flatnonzero(sides == side).tolist()) for side in (-1, 0, 1)}
    for (number, one), side in zip(line.items(), sides, strict=True):
        if not side:
            if fits[-1] and fits[1] and np.isfinite(one.mean):
                weight = 0.01 * float(np.ptp(effects))  # a last resort
                yield number, _Trait(wording.middling_words(noun), one.column, noun, True, fits[0], weight, weight)
            continue
        words, size = wording.amount_words(noun, one.effect > 0, one.kind), abs(one.effect)
        rivals = np.delete(effects * side, number)
        alike = rivals[rivals >= NOTABLE_EFFECT]
        is_outermost = len(alike) and not alike.min() <= size <= alike.max()
        graded = wording.graded(words, size > alike.max()) if is_outermost else ""
        merit = (size + 0.5 * (size - rivals.max(initial=0))) * (1 if side > 0 else 0.9)
        yield number, _Trait(words, one.column, noun, side > 0, fits[side], size * np.ptp(effects), merit, graded)


def _level_traits(line: Mapping[int, Difference], noun: str) -> Iterator[tuple[int, _Trait]]:
    effects, shares = np.array([(one.effect, one.mean) for one in line.values()]).T
    fits = {True: frozenset(np.flatnonzero(shares > 0.5).tolist())}
    fits[False] = frozenset(np.flatnonzero(shares < 0.5).tolist())
    for number, one in line.items():
        above, size = one.effect > 0, abs(one.effect)
        # "North region" must hold for most of the segment, not just for more of it than usual.
        if size < NOTABLE_EFFECT or not (one.mean > 0.6 if above else one.mean < 0.2):
            continue
        if one.level is None:
            words, worth = wording.flag_words(noun, above), 1.0
        elif above or wording.can_deny(one.level):
            # What a segment is says more than what it is not.
            words, worth = wording.level_words(noun, one.level, above), 1.0 if above else 0.4
        else:
            continue
        lead = size - np.delete(effects if above else -effects, number).max(initial=0)
        weight, merit = 0.7 * size * np.ptp(effects) * worth, (size + 0.5 * lead) * worth
        yield number, _Trait(words, one.column, noun, above, fits[above], weight, merit, share=one.mean)


def _rfm_traits(lines: Lines) -> Iterator[tuple[int, _Trait]]:
    """Champions, Lapsed and the like, for the columns that `rfm` makes."""
    measures = {column: line for (column, level), line in lines.items() if column in _RFM and not level}
    if not is_rfm(measures):
        return
    effects = [{column: line[number].effect for column, line in measures.items()} for number in measures["recency"]]
    worths = [own["frequency"] + own.get("money", 0) for own in effects]
    words = [wording.rfm_word(own, worth == max(worths)) for own, worth in zip(effects, worths, strict=True)]
    for number, word in enumerate(words):
        if word:
            fits = frozenset(other for other, said in enumerate(words) if said == word)
            yield number, _Trait(word, "", "", True, fits, np.inf, np.inf)


def _choices(number: int, traits: list[_Trait]) -> Iterator[str]:
    """Names for one segment, the best first."""
    if not traits:
        yield "Near the average"
    usable = [trait for trait in traits if len(trait.words) <= _LONGEST]
    if not usable:
        return
    chosen = [max(usable, key=lambda trait: trait.weight)]
    rivals = chosen[0].fits - {number}
    while len(chosen) < _MOST_TRAITS and (trait := _next_trait(chosen, usable, rivals)):
        chosen.append(trait)
        rivals &= trait.fits
    plain = [trait.words for trait in chosen]
    graded = [[*plain[:place], trait.graded, *plain[place + 1 :]] for place, trait in enumerate(chosen) if trait.graded]
    for words in [*graded, plain] if rivals else [plain, *graded]:
        yield _join(words)
    yield f"{_join(plain)} ({number})"


def _next_trait(chosen: list[_Trait], traits: list[_Trait], rivals: frozenset[int]) -> _Trait | None:
    """One that tells the segment from its `rivals`, which the name would fit too. With no rivals, a second one."""
    length = len(_join([trait.words for trait in chosen])) + 2
    fresh = [trait for trait in traits if all(trait.column != earlier.column for earlier in chosen)]
    if rivals:
        telling = [trait for trait in fresh if rivals - trait.fits and length + len(trait.words) <= _LONGEST]
        if telling:
            return max(telling, key=lambda trait: (len(rivals - trait.fits), trait.merit))
    if len(chosen) > 1:
        return None
    short = [trait for trait in fresh if length + len(trait.words) <= _SHORT and not _repeats(trait, chosen[0])]
    return max((trait for trait in short if trait.merit >= NOTABLE_EFFECT), key=lambda one: one.merit, default=None)


def _repeats(trait: _Trait, first: _Trait) -> bool:
    """Whether two traits say the same: the same rows, an RFM word's own measure, or `cash` and `cash count`."""
    if not first.column:
        return trait.column in _RFM
    if trait.share is not None and trait.share == first.share and trait.fits == first.fits:
        return True
    return trait.above == first.above and bool(set(trait.noun.split()) & set(first.noun.split()))


def _join(phrases: Sequence[str]) -> str:
    name = ", ".join(dict.fromkeys(phrases))
    return name[0].upper() + name[1:]


def _gist(name: str) -> frozenset[str]:
    """The same traits in another order are the same name."""
    return frozenset(name.lower().split(", "))
