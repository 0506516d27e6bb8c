"""What the report and the slides say, for a reader who knows no statistics."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from somlab import phrases

if TYPE_CHECKING:
    from somlab.core.contrast import Difference
    from somlab.outcomes.results import SegmentOutcome
    from somlab.study import Card, Study

    Rates = Sequence[SegmentOutcome | None]

STRUCTURES = {
    "distinct": ("Distinct groups", "The {noun} form natural groups"),
    "overlapping": ("Overlapping groups", "The {noun} form natural groups that overlap"),
    "none": ("One cloud", "The {noun} shade into each other, so the borders are practical lines and not natural gaps"),
    "untested": ("Not tested", "Whether the {noun} form natural groups could not be tested"),
}
"""For each verdict on the structure: its title, and what it means."""
STABILITY_TONES = {"very stable": "good", "stable": "good", "doubtful": "warn", "not to be trusted": "bad"}
MOSTLY_KNOWN = 0.985
"""Gaps in one value of a hundred change no figure that a card shows, and are not worth a remark."""
_LONG_WORD = 14


class Measure(NamedTuple):
    """A figure for each segment, and how much of its bar that fills."""

    title: str
    texts: list[str]
    bars: Sequence[float | None]


def outcome_rates(study: Study, key: str | None, min_rows: int) -> Rates:
    partition = study.partition(key)
    return study.outcome.segments(partition, min_rows) if study.outcome else [None] * partition.n_segments


def title(study: Study) -> str:
    return study.title or f"Segments of {PurePath(study.table.name).stem}"


def headline(study: Study, cards: list[Card], rates: Rates) -> str:
    """How many segments there are, the one that is worth most, and the one where the outcome is highest."""
    noun, filled = study.noun, [card for card in cards if card.size]
    found = [f"{phrases.rows(study.n_rows, noun)} in {phrases.count(len(filled), 'segment')}."]
    if len(filled) < 2:
        return found[0]
    if valued := [card for card in filled if card.total_share is not None]:
        top = max(valued, key=lambda card: card.total_share or 0)
        shares = f"{phrases.percent(top.share)} of the {noun} and {phrases.percent(top.total_share)}"
        found.append(f"“{top.name}” has {shares} of {top.total_label}.")
    else:
        largest = max(filled, key=lambda card: card.share)
        found.append(f"The largest, “{largest.name}”, holds {phrases.percent(largest.share)} of them.")
    rated = [
        (one.rate, one.headline, card.name)
        for card, one in zip(cards, rates, strict=True)
        if one and one.rate is not None
    ]
    if study.outcome and rated:
        _, highest, name = max(rated)
        found.append(f"“{name}” stands out with {highest}, against {study.outcome.format(study.outcome.rate)} overall.")
    return " ".join(found)


def measures(study: Study, cards: list[Card], rates: Rates) -> list[Measure]:
    """The columns of an overview: each segment's share, its share of the total, and its rate of the outcome."""
    found = []
    for what, shares in (
        (study.noun, [card.share for card in cards]),
        (cards and cards[0].total_label, [card.total_share for card in cards]),
    ):
        if what:
            found.append(Measure(f"Share of {what}", list(map(phrases.percent, shares)), shares))
    if outcome := study.outcome:
        own = [one.rate if one else None for one in rates]
        most = max((abs(rate) for rate in own if rate), default=1)
        title = ("Mean " if outcome.event is None else "Rate of ") + outcome.label
        found.append(
            Measure(
                title if outcome.observed else f"{title} (expected)",
                list(map(outcome.format, own)),
                [rate and rate / most for rate in own],
            )
        )
    return found


def trust_sentence(study: Study, key: str | None = None) -> str:
    """One plain sentence on how far to trust a partition's segments.

    Parameters
    ----------
    study : Study
    key : str, optional
        The partition. By default it is the lead.

    Examples
    --------
    >>> sentence = somlab.report.trust_sentence(study)
    """
    structure, stability = STRUCTURES[study.structure][1].format(noun=study.noun), study.stability(key)
    n_groups, n_segments = study.structure_evidence.n_groups, study.partition(key).n_segments
    if study.structure in ("distinct", "overlapping") and n_segments > n_groups:
        structure += f", but only {n_groups} were found, so some of these borders are practical lines"
    judged = zip(study.partition(key).names, stability.verdicts, strict=True) if stability else ()
    tones = {name: STABILITY_TONES[verdict] for name, verdict in judged if verdict in STABILITY_TONES}
    if not tones:
        return f"{structure}; whether these segments would be found again could not be measured."
    shaky, again = [f"“{name}”" for name, tone in tones.items() if tone != "good"], "when the analysis is repeated"
    if not shaky:
        return f"{structure}; every segment comes back {again} on resampled {study.noun}."
    many = f"all {len(tones)} segments" if len(shaky) == len(tones) else f"{len(shaky)} of the {len(tones)} segments"
    which = phrases.listing(shaky) if len(shaky) < 3 else many
    verb, them = ("changes", "it") if len(shaky) == 1 else ("change", "them")
    return f"{structure}; {which} {verb} markedly {again} on resampled {study.noun}, so treat {them} with care."


def how_many(study: Study, key: str) -> str:
    """Why the partition `key` has its number of segments, or else that the suggestion is not about it."""
    partition, suggestion = study.partition(key), study.suggestion
    if key == study.lead and partition.method in ("kmeans", "classes") and partition.n_segments == suggestion.k:
        return suggestion.reason
    shown = f"This report shows {phrases.count(partition.n_segments, 'segment')} by {partition.title}."
    return f"{shown} For the table, apart from these, the suggested number is {suggestion.k}. {suggestion.reason}"


def statistic(one: Difference) -> str:
    """What a difference's figures are, such as "median, 88% known". A percentage needs no word."""
    return ", ".join(
        [one.statistic] * (one.statistic != "share") + [phrases.known(one.known)] * (one.known < MOSTLY_KNOWN)
    )


def pieces(label: str) -> list[str]:
    """A label in the parts between which a line may end. A browser would not break `CASH_ADVANCE_FREQUENCY`."""
    return re.split(r"(?<=_)(?=[^_])", label) if max(map(len, label.split()), default=0) > _LONG_WORD else [label]


def rule_score(card: Card) -> str:
    assert card.rule
    recall, precision = phrases.percent(card.rule.recall), phrases.percent(card.rule.precision)
    return f"Catches {recall} of the segment, and is right {precision} of the time."
