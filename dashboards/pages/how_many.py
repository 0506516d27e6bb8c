"""The "How many?" page: whether there are groups at all, the suggested k, and the evidence on every k."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, ctx, html

from somlab import phrases
from somlab.plots.choice import choice_of_k, structure

from .. import ui
from ..base import is_dark
from ..later import later
from ..visitor import Visitor, current
from . import Page

if TYPE_CHECKING:
    from somlab.study import Study

_HEADLINES = {
    "distinct": ("Yes, distinct ones", "good"),
    "overlapping": ("Yes, but they overlap", "warn"),
    "none": ("None found: one cloud", ""),
}


def layout(visitor: Visitor) -> html.Div:
    study = visitor.study
    suggestion = later("suggestion", lambda: _suggestion(study), "Trying each number of segments…", height=160)
    stability = later("in-use", lambda: _stability(study), "Checking the segments in use…", height=56)
    verdict = later("structure", lambda: _verdict(study), "Looking for gaps between the rows…", height=230)
    evidence = later("curves", lambda: _evidence(study), "Refitting each k on resampled rows…", height=500)
    top = [
        ui.card(
            suggestion,
            html.Div(stability, className="many-stability"),
            title="How many segments?",
            className="many-suggestion",
        ),
        ui.card(verdict, title="Are there natural groups?", controls=ui.image_buttons("structure"), className="figure"),
    ]
    curves = ui.card(
        evidence,
        title="The evidence on each number",
        reading="The curves often disagree: look for a stable number that several favour. Click one to use it.",
        controls=ui.image_buttons("choice of k"),
        className="figure many-curves",
    )
    return html.Div([html.Div(top, className="many-top"), curves], className="stack")


def _suggestion(study: Study) -> list[Any]:
    suggestion = study.suggestion
    if suggestion.k == study.k:
        action = html.Span("In use", className="many-in-use")
    else:
        action = dmc.Button(
            f"Use {suggestion.k} instead of {study.k}", id=_button("suggested", suggestion.k), size="xs"
        )
    headline = html.B(f"{phrases.count(suggestion.k, 'segment')} suggested", id="many-k")
    numbers = [
        html.Button(
            k,
            id=_button("number", k),
            className="suggested" if k == suggestion.k else "",
            **ui.attributes(aria_pressed=str(k == study.k).lower(), aria_label=f"Use {k} segments"),
        )
        for k in range(2, suggestion.most + 1)
    ]
    hint = "Pick any number. The map stays, the segments are made anew, and Undo goes back."
    picker = [
        html.Div(numbers, className="many-numbers"),
        html.Div(hint, className="muted small"),
    ]
    return [
        html.Div([headline, action], className="many-headline"),
        html.P(suggestion.reason, id="many-reason"),
        html.Div(picker if numbers else [], className="many-picker"),
    ]


def _stability(study: Study) -> list[Any]:
    partition, stability = study.partition(), study.stability()
    if stability is None:
        return []
    scores = [
        html.Span([ui.swatch(slot), phrases.percent(score)], title=f"{name}: {verdict}")
        for name, slot, score, verdict in zip(
            partition.names, partition.colors, stability.scores, stability.verdicts, strict=True
        )
    ]
    return [
        html.P([html.B(f"{partition.title} in use. "), stability.sentence], className="small"),
        html.Div(scores, className="many-scores small muted", title=stability.note),
    ]


def _button(place: str, k: int) -> dict[str, Any]:
    return {"many-use": place, "k": k}


def _verdict(study: Study) -> list[Any]:
    found = study.structure_evidence
    headline, tone = _HEADLINES[found.verdict] if found.n_rows else ("This cannot be tested", "")
    words = [
        html.Div(html.B(headline, className=tone, id="many-verdict"), className="many-headline"),
        html.P(found.sentence),
    ]
    if not found.valleys:
        return words
    reading = "Rows along the line between two segments' centres. Natural groups show as two hills with a valley."
    picture = ui.graph(structure(study, dark=is_dark()), "many-valleys")
    return [*words, picture, html.P(f"{reading} {found.note}", className="muted small")]


def _evidence(study: Study) -> list[Any]:
    evidence = study.choose_k()
    if len(evidence.ks) < 2:
        return [html.P(evidence.reason, className="muted")]
    rows = "all rows" if len(evidence.rows) == evidence.n_rows else f"a sample of {len(evidence.rows):,} rows"
    note = f"These are k-means partitions, measured on {rows}. The map's own segments can differ from them."
    return [ui.graph(choice_of_k(study, dark=is_dark()), "many-curves"), html.P(note, className="muted small")]


def register(app: Dash) -> None:
    @app.callback(Input({"many-use": ALL, "k": ALL}, "n_clicks"), prevent_initial_call=True)
    def use_button(_: Any) -> None:
        if ctx.triggered_id and ctx.triggered[0]["value"]:
            _adopt(ctx.triggered_id["k"])

    @app.callback(Input("many-curves", "clickData"), prevent_initial_call=True)
    def use_point(click: dict[str, Any] | None) -> None:
        if click:
            _adopt(round(click["points"][0]["x"]))


def _adopt(k: int) -> None:
    visitor = current()
    study = visitor.study
    if k == 1:
        visitor.say("One segment would be the whole table. Pick 2 or more.")
    elif k != study.k:
        visitor.start(f"Making {k} segments", lambda progress: study.with_k(k, progress))


PAGE = Page("/how-many", "How many?", 30, layout, register)
