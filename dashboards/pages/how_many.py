"""The "How many?" page: whether there are groups at all, the suggested k, and the evidence on every k."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from dash import html

from somlab import phrases, plots
from somlab.errors import InputError

from .. import ui
from ..actions import action
from ..visitor import Visitor
from . import Page, partitions

if TYPE_CHECKING:
    from somlab.study import Study

_HEADLINES = {
    "distinct": ("Yes, distinct ones", "good"),
    "overlapping": ("Yes, but they overlap", "warn"),
    "none": ("None found: one cloud", ""),
    "untested": ("This could not be tested", ""),
}


@action(waits=True)
def use_point(visitor: Visitor, value: dict[str, Any]) -> None:
    if round(value["x"]) == 1:
        raise InputError("One segment would be the whole table. Pick 2 or more.")
    partitions.set_k.run(visitor, round(value["x"]))


def layout(visitor: Visitor) -> Any:
    study, later, key, dark = visitor.study, visitor.parts.later, partitions.shown(visitor), visitor.dark
    if key is None:
        return partitions.none_card()
    suggestion = later("suggestion", lambda: _suggestion(study, key), key, waiting="Trying each number…", height=160)
    stability = later("in use", lambda: _stability(study, key), key, waiting="Checking these segments…", height=56)
    verdict = later("verdict", lambda: _verdict(study, dark), waiting="Looking for gaps between the rows…", height=230)
    evidence = later("curves", lambda: _evidence(study, key, dark), key, waiting="Refitting each k…", height=500)
    top = [
        ui.card(
            suggestion,
            html.Div(stability, className="many-stability"),
            title="How many segments?",
            controls=partitions.shown_select(visitor, "many-partition"),
            className="many-suggestion",
        ),
        ui.figure(verdict, "Are there natural groups?", None),
    ]
    reading = "The curves often disagree: look for a stable number that several favour. Click one to use it."
    curves = ui.figure(evidence, "The evidence on each number", reading, className="many-curves")
    side_by_side = partial(_stable, study, key, visitor.width, dark)
    stable, by_outcome = later("stable", side_by_side, key, waiting="Looking for stable numbers…", height=60), None
    if study.outcome is not None:
        drawn = later(
            "by outcome", partial(_by_outcome, study, key, dark), key, waiting="Measuring each k…", height=300
        )
        reading = "Measured on held-out rows. Where the line levels off, more segments tell no more. Click to use one."
        by_outcome = ui.figure(drawn, f"How well each number separates {study.outcome.label}", reading)
    return html.Div([html.Div(top, className="many-top"), stable, by_outcome, curves], className="stack")


def _by_outcome(study: Study, key: str, dark: bool) -> Any:
    return ui.graph(plots.outcome_by_k(study, key, dark=dark), "many-outcome", use_point.given())


def _evidence_on(study: Study, key: str) -> Any:
    """The study's own suggestion is at hand, and is about the partition that the evidence made the lead."""
    is_own = key == study.lead and study.recipe.lead is None and study.partition(key).method in ("kmeans", "classes")
    return study.suggestion if is_own else study.choose_k(key)


def _stable(study: Study, key: str, width: int, dark: bool) -> Any:
    if not (stable := _evidence_on(study, key).stable):
        return None
    in_use = study.partition(key).n_segments
    buttons = [ui.button(f"Use {k}", partitions.set_k.given(value=k), disabled=k == in_use) for k in stable]
    figure = plots.stable_cuts(study, key, stable if stable[1:] else None, width=width - ui.CARD_PADDING, dark=dark)
    reading = "With no natural groups, each stable number is as true as another. Take the one that you can act on."
    drawn = ui.linked(ui.cells_graph(figure), id="many-stable")
    return ui.figure(drawn, "The stable numbers, side by side", reading, controls=buttons)


def _suggestion(study: Study, key: str) -> list[Any]:
    partition, most = study.partition(key), study.suggestion.most
    in_use, suggestion = partition.n_segments, _evidence_on(study, key)
    use: Any = html.Span("In use", className="badge")
    if suggestion.k != in_use:
        use = ui.button(f"Use {suggestion.k} instead of {in_use}", partitions.set_k.given(value=suggestion.k), "filled")
    headline = html.B(f"{phrases.count(suggestion.k, 'segment')} suggested", id="many-k")
    numbers = [
        ui.button(
            k,
            partitions.set_k.given(value=k),
            "suggested" if k == suggestion.k else "",
            aria_pressed=k == in_use,
            aria_label=f"Use {k} segments",
        )
        for k in range(2, most + 1)
    ]
    hint = "Pick any number. The map stays, names follow the segments that live on, and Undo goes back."
    picker = [html.Div(numbers, className="many-numbers"), html.Div(hint, className="muted small")]
    return [
        html.Div([headline, use], className="many-headline"),
        html.P(suggestion.reason, id="many-reason"),
        html.Div(picker if numbers else [], className="many-picker"),
    ]


def _stability(study: Study, key: str) -> list[Any]:
    partition, stability = study.partition(key), study.stability(key)
    if stability is None:
        return []
    scores = [
        html.Span([ui.swatch(slot), phrases.percent(score)], title=f"{name}: {verdict}")
        for name, slot, score, verdict in zip(
            partition.names, partition.colors, stability.scores, stability.verdicts, strict=True
        )
    ]
    return [
        html.P([html.B(f"{partition.title}. "), stability.sentence], className="small"),
        html.Div(scores, className="many-scores small muted", title=stability.note),
    ]


def _verdict(study: Study, dark: bool) -> list[Any]:
    found = study.structure_evidence
    headline, tone = _HEADLINES[found.verdict]
    words = [
        html.Div(html.B(headline, className=tone, id="many-verdict"), className="many-headline"),
        html.P(found.sentence),
    ]
    if not found.valleys:
        return words
    reading = "Rows along the line between two segments' centres. Natural groups show as two hills with a valley."
    picture = ui.graph(plots.structure(study, dark=dark), "many-valleys")
    return [*words, picture, html.P(f"{reading} {found.note}", className="muted small")]


def _evidence(study: Study, key: str, dark: bool) -> list[Any]:
    evidence = study.choose_k(key)
    if len(evidence.ks) < 2:
        return [html.P(evidence.reason, className="muted")]
    rows = "all rows" if len(evidence.rows) == evidence.n_rows else f"a sample of {len(evidence.rows):,} rows"
    figure = ui.graph(plots.choice_of_k(study, key, dark=dark), "many-curves", use_point.given())
    return [figure, html.P(f"{study.titles[key]} for each number, measured on {rows}.", className="muted small")]


PAGE = Page("how-many", "How many?", 30, layout)
