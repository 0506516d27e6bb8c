"""What the report and the slides say, for a reader who knows no statistics."""

from __future__ import annotations

from pathlib import PurePath
from typing import TYPE_CHECKING

from somlab import phrases

if TYPE_CHECKING:
    from somlab.core.contrast import Difference
    from somlab.study import Card, Study

STRUCTURES = {
    "distinct": ("Distinct groups", "The {noun} form natural groups"),
    "overlapping": ("Overlapping groups", "The {noun} form natural groups that overlap"),
    "none": ("One cloud", "The {noun} shade into each other, so the borders are practical lines and not natural gaps"),
    "untested": ("Not tested", "Whether the {noun} form natural groups could not be tested"),
}
"""For each verdict on the structure: its title, and what it means."""
STABILITY_TONES = {"very stable": "good", "stable": "good", "doubtful": "warn", "not to be trusted": "bad"}
MOSTLY_KNOWN = 0.995
"""A larger share would be rounded to 100%, and is not worth a remark."""


def title(study: Study) -> str:
    return study.title or f"Segments of {PurePath(study.table.name).stem}"


def headline(study: Study, cards: list[Card]) -> str:
    """How many segments there are, and the one that matters most."""
    noun, filled = study.noun, [card for card in cards if card.size]
    found = f"{phrases.rows(study.n_rows, noun)} in {phrases.count(len(filled), 'segment')}."
    if len(filled) < 2:
        return found
    if valued := [card for card in filled if card.total_share is not None]:
        top = max(valued, key=lambda card: card.total_share or 0)
        shares = f"{phrases.percent(top.share)} of the {noun} and {phrases.percent(top.total_share)}"
        return f"{found} “{top.name}” has {shares} of {top.total_label}."
    largest = max(filled, key=lambda card: card.share)
    return f"{found} The largest, “{largest.name}”, holds {phrases.percent(largest.share)} of them."


def trust_sentence(study: Study, key: str | None = None) -> str:
    """One plain sentence on how far to trust the segments of the partition `key`, by default the lead."""
    structure, stability = STRUCTURES[study.structure][1].format(noun=study.noun), study.stability(key)
    judged = zip(study.partition(key).names, stability.verdicts, strict=True) if stability else ()
    tones = {name: STABILITY_TONES[verdict] for name, verdict in judged if verdict in STABILITY_TONES}
    if not tones:
        return f"{structure}; whether these segments would be found again could not be measured."
    shaky, again = [f"“{name}”" for name, tone in tones.items() if tone != "good"], "when the analysis is repeated"
    if not shaky:
        return f"{structure}; every segment comes back {again} on resampled {study.noun}."
    which = phrases.listing(shaky) if len(shaky) < 3 else f"{len(shaky)} of the {len(tones)} segments"
    verb, them = ("changes", "it") if len(shaky) == 1 else ("change", "them")
    return f"{structure}; {which} {verb} markedly {again} on resampled {study.noun}, so treat {them} with care."


def portrait(card: Card) -> str:
    """Who a segment is, in a line: the user's note, or else its strongest traits."""
    return card.note or " · ".join(f"{one.label} {one.text}" for one in card.traits[:3])


def figures(one: Difference) -> tuple[str, str, str]:
    """What a difference's figures are, such as "median, 88% known", and then the two of them bare."""
    remarks = [one.statistic] * (one.statistic != "share") + [phrases.known(one.known)] * (one.known < MOSTLY_KNOWN)
    own, everyones = (text.removeprefix(f"{one.statistic} ") for text in (one.text, one.reference_text))
    return ", ".join(remarks), own, everyones


def rule_score(card: Card) -> str:
    assert card.rule
    recall, precision = phrases.percent(card.rule.recall), phrases.percent(card.rule.precision)
    return f"Catches {recall} of the segment, and is right {precision} of the time."
