"""How a segment's card looks. The report and the dashboard each bring their own way to make a tag."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from somlab import phrases
from somlab.plots import theme
from somlab.report import words

if TYPE_CHECKING:
    from somlab.core.contrast import Difference
    from somlab.study import Card

Tag = Callable[..., Any]
"""`tag(name, css_class, *children, **attributes)`. Children that are strings are text."""

FULL_BAR = 2.0
"""The difference that fills a bar, in standard deviations. Few segments lie farther from everyone."""


def card_view(
    tag: Tag,
    card: Card,
    heading: Any,
    stability: Any,
    typical: Any,
    *actions: Any,
    note: Any = None,
    outcome: Any = None,
) -> Any:
    """`note` stands in for the card's own, such as a field to type it in. `outcome` is its `SegmentOutcome`."""
    note = tag("p", "note", card.note) if note is None and card.note else note
    parts = [tag("header", "", tag("span", "swatch"), heading), note, _size(tag, card)]
    if outcome is not None and outcome.rate is not None:
        parts.append(tag("div", "outcome", tag("b", "", outcome.headline), tag("div", "muted", outcome.detail)))
    lines = []
    for titles, differences in ((("Sets it apart", "", "Here", "All"), card.traits), (("Not trained on",), card.lifts)):
        if differences:
            lines.append(tag("div", "trait head", *(tag("span", "", title) for title in titles)))
            lines += [_trait(tag, one) for one in differences]
    facts = {"Rule": _rule(tag, card), "Typical": typical, "Known": _known(card), "Stability": stability}
    listed = [
        tag(*part)
        for title, fact in facts.items()
        if fact is not None
        for part in (("dt", "", title), ("dd", "", fact))
    ]
    parts += [tag("div", "traits", *lines), tag("dl", "", *listed), tag("footer", "", *actions) if actions else None]
    shown = (part for part in parts if part is not None)
    return tag("article", "segment", *shown, style={"--segment": theme.segment_color(card.color)})


def stability_view(tag: Tag, score: float | None, verdict: str | None) -> Any:
    if score is None or verdict is None or math.isnan(score):
        return tag("span", "muted", "Cannot be measured")
    judgment = tag("b", words.STABILITY_TONES.get(verdict, ""), verdict.capitalize())
    tip = "How well the segment comes back when the rows are resampled, from 0 to 1"
    return tag("span", "", judgment, tag("span", "muted", f" {score:.2f}"), title=tip)


def track(tag: Tag, share: float) -> Any:
    return tag("div", "track", tag("i", "", style={"width": f"{min(max(share, 0), 1):.1%}"}))


def breakable(tag: Tag, label: str) -> Any:
    pieces = words.pieces(label)
    return tag("span", "", *(tag("span", "piece", piece) for piece in pieces)) if pieces[1:] else label


def _size(tag: Tag, card: Card) -> Any:
    shares = [(card.share, f"of {card.noun} ({card.size:,})")]
    if card.total_share is not None:
        shares.append((card.total_share, f"of {card.total_label}"))
    views = [
        tag("div", "", tag("div", "share", tag("b", "", phrases.percent(share)), f" {what}"), track(tag, share))
        for share, what in shares
    ]
    return tag("div", "shares", *views)


def _trait(tag: Tag, one: Difference) -> Any:
    own, everyones = one.figures
    # A lift is a ratio of means, so it would contradict the figures if those were medians.
    if one.trained or one.statistic == "median" or not math.isfinite(one.lift):
        length = f"{min(abs(one.shift) / FULL_BAR, 1) / 2:.1%}"
        middle = tag("span", "bar", tag("i", "above" if one.shift > 0 else "below", style={"width": length}))
    else:
        middle = tag("span", "lift", f"{one.lift:.2f}×", title="Lift: the segment's figure over everyone's")
    label = tag("span", "label", breakable(tag, one.label), " ", tag("span", "muted", words.statistic(one)))
    return tag("div", "trait", label, middle, tag("b", "", own), tag("span", "muted", everyones))


def _rule(tag: Tag, card: Card) -> Any:
    if not (card.rule and card.rule.conditions):
        return None
    *first, last = (condition.text for condition in card.rule.conditions)
    conditions = [tag("span", "", text) for text in (*(f"{text} and" for text in first), last)]
    return tag("div", "", tag("div", "rule", *conditions), tag("div", "muted", words.rule_score(card)))


def _known(card: Card) -> str | None:
    if card.known >= words.MOSTLY_KNOWN or not card.has_figures:
        return None
    return f"{phrases.percent(card.known)} of its values. Figures and shares leave out gaps."
