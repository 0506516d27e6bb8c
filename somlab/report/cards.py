"""How a segment's card looks. The report and the dashboard each bring their own way to make a tag."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from somlab import phrases
from somlab.plots import theme

if TYPE_CHECKING:
    from somlab.core.contrast import Difference
    from somlab.study import Card

Tag = Callable[..., Any]
"""`tag(name, css_class, *children, **attributes)`. Children that are strings are text."""

_FULL_BAR = 2.0  # standard deviations
_TONES = {"very stable": "good", "stable": "good", "doubtful": "warn", "not to be trusted": "bad"}


def card_view(tag: Tag, card: Card, heading: Any, stability: Any, typical: Any, *actions: Any) -> Any:
    lines = []
    for titles, differences in ((("Sets it apart", "", "Here", "All"), card.traits), (("Not trained on",), card.lifts)):
        if differences:
            lines.append(tag("div", "trait head", *(tag("span", "", title) for title in titles)))
            lines += [_trait(tag, one) for one in differences]
    parts = [tag("header", "", tag("span", "swatch"), heading), _size(tag, card), tag("div", "traits", *lines)]
    facts = [("Typical", typical), ("Stability", stability)]
    if card.rule and card.rule.conditions:
        found, right = phrases.percent(card.rule.recall), phrases.percent(card.rule.precision)
        texts = [condition.text for condition in card.rule.conditions]
        conditions = [tag("span", "", text) for text in (*(f"{text} and" for text in texts[:-1]), texts[-1])]
        score = tag(
            "div", "muted", f"Catches {found} of the segment (recall), and is right {right} of the time (precision)."
        )
        facts.insert(0, ("Rule", tag("div", "", tag("div", "rule", *conditions), score)))
    listed = [part for title, fact in facts if fact is not None for part in (tag("dt", "", title), tag("dd", "", fact))]
    parts += [tag("dl", "", *listed), *([tag("footer", "", *actions)] if actions else [])]
    return tag("article", "segment", *parts, style={"--segment": theme.segment_color(card.color)})


def stability_view(tag: Tag, score: float | None, verdict: str | None) -> Any:
    if score is None or verdict is None or math.isnan(score):
        return tag("span", "muted", "Cannot be measured")
    words = tag("b", _TONES.get(verdict, ""), verdict.capitalize())
    tip = "How well the segment comes back when the rows are resampled, from 0 to 1"
    return tag("span", "", words, tag("span", "muted", f" {score:.2f}"), title=tip)


def _size(tag: Tag, card: Card) -> Any:
    shares = [(card.share, f"of rows ({card.size:,})")]
    if card.total_share is not None:
        shares.append((card.total_share, f"of {card.total}"))
    return tag(
        "div",
        "shares",
        *(
            tag(
                "div",
                "",
                tag("div", "share", tag("b", "", phrases.percent(share)), f" {what}", title=what),
                tag("div", "track", tag("i", "", style={"width": f"{min(max(share, 0), 1):.1%}"})),
            )
            for share, what in shares
        ),
    )


def _trait(tag: Tag, one: Difference) -> Any:
    if one.trained or not math.isfinite(one.lift):
        length = f"{min(abs(one.effect) / _FULL_BAR, 1) / 2:.1%}"
        middle = tag("span", "bar", tag("i", "above" if one.effect > 0 else "below", style={"width": length}))
    else:
        middle = tag("span", "lift", f"{one.lift:.2f}×", title="Lift: the segment's mean over everyone's")
    label = tag("span", "label", one.label, title=one.label)
    return tag("div", "trait", label, middle, tag("b", "", one.text), tag("span", "muted", one.reference_text))
