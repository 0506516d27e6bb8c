"""Figures of an outcome such as churn: where it is, which segments matter, and what acting on the top would catch."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab import phrases
from somlab.errors import InputError
from somlab.plots import charts, theme
from somlab.plots.cells import draw_cells
from somlab.plots.charts import Trace
from somlab.plots.figure import Figure
from somlab.plots.layers import Canvas, Labels, Layer, Outline
from somlab.plots.map_panels import MapPanels
from somlab.plots.panel import Panel
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.arrays import Ints
    from somlab.outcomes.outcome import Outcome
    from somlab.study import Study

_LARGEST_BUBBLE, _PLAIN_BUBBLE = 54, 18  # pixels across


@dataclass(frozen=True, eq=False)
class _Spotlight(Layer):
    """Fade all but some `cells`."""

    cells: Ints

    def paint(self, canvas: Canvas) -> str:
        colors = np.where(np.isin(np.arange(canvas.grid.n_cells), self.cells), "none", canvas.tone.paper)
        return f'<g opacity="0.6">{canvas.fill(colors.tolist())}</g>'


@needs_study
def outcome_panel(study: Study, key: str | None = None, *, top: float | None = None, min_rows: int = 1) -> Panel:
    """The outcome's plane, to arrange with `draw_cells`.

    Parameters
    ----------
    study, key, top, min_rows
        As for `outcome_map`.

    Returns
    -------
    Panel

    Examples
    --------
    >>> draw_cells(study.grid, [outcome_panel(study), MapPanels(study).layer("hits")])
    """
    outcome = _outcome_of(study)
    panel = MapPanels(study, min_rows=min_rows).plane(outcome.plane, key)
    if top is not None:
        lit = outcome.top(top).cells
        remark = f"Lit: where the top {phrases.percent(top)} are thickest. Overall: {outcome.format(outcome.rate)}."
        return panel.adding(_Spotlight(lit), Outline(lit)).replace(caption=remark) if len(lit) else panel
    names = [""] * study.grid.n_cells
    for spot in outcome.hot_spots:
        places = study.grid.positions[spot.cells]
        names[spot.cells[np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()]] = spot.name
    return panel.adding(*(Outline(spot.cells) for spot in outcome.hot_spots), Labels(names))


@needs_study
def outcome_map(
    study: Study,
    key: str | None = None,
    *,
    top: float | None = None,
    min_rows: int = 1,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """The outcome's plane with its hot spots, beside the segments.

    Parameters
    ----------
    study : Study
        One that has an outcome.
    key : str, optional
        The partition. By default, the lead.
    top : float, optional
        Light the cells of this share of the rows, such as 0.1, in place of the hot spots.
    min_rows : int, default 1
        Cells with fewer rows show no figure of their own. Use 5 for a figure that will be shared.
    width : int, default 960
        The pixels that the figure is laid out for.
    dark : bool, default False
        Whether it is for a dark page.

    Returns
    -------
    Figure

    Examples
    --------
    >>> outcome_map(somlab.analyze("customers.csv", outcome="churn"), top=0.1).show()
    """
    panels = [outcome_panel(study, key, top=top, min_rows=min_rows), MapPanels(study, min_rows=min_rows).partition(key)]
    return draw_cells(study.grid, panels, width=width, dark=dark)


@needs_study
def outcome_segments(study: Study, key: str | None = None, *, min_rows: int = 1, dark: bool = False) -> Figure:
    """Each segment's size against its rate, with the interval. A bubble's area is the value at stake.

    Parameters
    ----------
    study : Study
        One that has an outcome.
    key : str, optional
        The partition. By default, the lead.
    min_rows : int, default 1
        Segments with fewer rows are left out. Use 5 for a figure that will be shared.
    dark : bool, default False
        Whether it is for a dark page.

    Returns
    -------
    Figure

    Examples
    --------
    >>> outcome_segments(study).show()
    """
    outcome, partition, tone = _outcome_of(study), study.partition(key), theme.colors(dark)
    found = outcome.segments(partition, min_rows)
    values = np.array([max((one.value if outcome.event is None else one.at_stake) or 0, 0) for one in found])
    sizes = (
        np.maximum(_LARGEST_BUBBLE * np.sqrt(values / values.max()), 7)
        if values.any()
        else [_PLAIN_BUBBLE] * len(found)
    )
    traces = []
    for one, name, slot, share, size in zip(
        found, partition.names, partition.colors, partition.shares, sizes, strict=True
    ):
        if one.rate is None:
            continue
        lines = [f"<b>{theme.escape(name)}</b>", *map(theme.escape, [one.headline, *one.detail.split(" · ")])]
        trace: Trace = {"type": "scatter", "mode": "markers", "x": [share], "y": [one.rate], "name": theme.escape(name)}
        trace["marker"] = {"size": size, "color": theme.segment_color(slot), "opacity": 0.7}
        if one.low is not None and one.high is not None:
            reach = {"array": [one.high - one.rate], "arrayminus": [one.rate - one.low]}
            trace["error_y"] = reach | {"color": tone.ink, "thickness": 1.2, "width": 4}
        traces.append(trace | {"hovertemplate": "<br>".join(lines) + "<extra></extra>"})
    overall = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": outcome.rate, "y1": outcome.rate}
    words = f"{'In training' if study.scored else 'Overall'} {outcome.format(outcome.rate)}"
    everyone = _note(words, 0, outcome.rate, tone, xref="paper", yanchor="bottom")
    worth = study.model.wording.labels.get(str(outcome.value), outcome.value)
    area = f". Area: {worth}{' at stake' * (outcome.event is not None)}"
    return charts.figure(
        traces,
        dark,
        height=340 + 20 * len(traces),
        xaxis=_share_axis(f"Share of {study.noun}{area * bool(values.any())}", range=[0, 1.2 * max(partition.shares)]),
        yaxis=_axis(outcome.label if outcome.observed else f"Expected {outcome.label}", **_rate_ticks(outcome)),
        shapes=[overall | {"line": {"color": tone.muted, "width": 1, "dash": "dot"}, "layer": "below"}],
        annotations=[everyone],
        showlegend=True,
        legend={"itemsizing": "constant"},
        dragmode=False,
    )


@needs_study
def outcome_gains(study: Study, *, top: float | None = None, dark: bool = False) -> Figure:
    """What the rows with the highest scores catch, measured on held-out rows.

    Parameters
    ----------
    study : Study
        One that has an outcome. If that can be negative, the curve is the top rows' mean instead.
    top : float, optional
        A share of the rows to mark, such as 0.1.
    dark : bool, default False
        Whether it is for a dark page.

    Returns
    -------
    Figure

    Examples
    --------
    >>> outcome_gains(study, top=0.2).show()
    """
    outcome, tone, shares = _outcome_of(study), theme.colors(dark), np.arange(1, 101) / 100
    rates, _, caught = zip(*map(outcome.model.gain, shares), strict=True)
    words: Callable[[float], str]
    if caught[0] is None:
        x, y, by_chance, words = shares, np.array(rates), [rates[-1]] * 2, outcome.format
        y_axis = _axis(f"Their mean {outcome.label}")
    else:
        x, y, by_chance, words = np.append(0, shares), np.append(0, caught), [0, 1], phrases.percent
        y_axis = _share_axis(f"Share of all {outcome.label} caught", range=[0, 1.03])
    texts = [theme.escape(f"Top {share:.0%}: {words(value)}") for share, value in zip(x, y, strict=True)]
    traces = [
        _line([0, 1], by_chance, tone.muted, name="By chance", hoverinfo="skip", dash="dot"),
        _line(x, y, tone.accent, name="By score, on held-out rows", hovertext=texts, hoverinfo="text"),
    ]
    if top is not None:
        at = float(np.interp(top, x, y))
        mark: Trace = {"mode": "markers+text", "text": [theme.escape(f"  {words(at)}")], "marker": {"size": 11}}
        mark |= {"textposition": "bottom right" if top < 0.9 else "bottom left", "showlegend": False}
        traces.append(_line([top], [at], tone.accent, hoverinfo="skip", cliponaxis=False) | mark)
    x_axis = _share_axis(f"Share of {study.noun}, from the highest score down", range=[0, 1])
    return charts.figure(traces, dark, height=360, xaxis=x_axis, yaxis=y_axis, dragmode=False, hovermode="x")


@needs_study
def outcome_by_k(study: Study, key: str | None = None, *, dark: bool = False) -> Figure:
    """How well each number of segments separates the outcome, beside what each row's own score reaches.

    Parameters
    ----------
    study : Study
        One that has an outcome.
    key : str, optional
        The partition whose method is tried at each k, as in `study.choose_k`.
    dark : bool, default False
        Whether it is for a dark page.

    Returns
    -------
    Figure

    Examples
    --------
    >>> outcome_by_k(study).show()
    """
    outcome, tone = _outcome_of(study), theme.colors(dark)
    ks, skills = (column.to_list() for column in outcome.by_k(study.choose_k(key)))
    evidence, ends = outcome.evidence, [1, max(ks, default=2)]
    hover = {"hovertemplate": f"k = %{{x}}: {evidence.measure} %{{y:.2f}}<extra></extra>"}
    marker = {
        "size": [13 if k == study.partition(key).n_segments else 6 for k in ks],
        "color": tone.accent,
        "opacity": 1,
    }
    traces = [
        _line(ks, skills, tone.accent, name="The segments' rates", marker=marker, **hover) | {"mode": "lines+markers"},
        _line(ends, [evidence.skill] * 2, tone.muted, name="Each row's own score", hoverinfo="skip", dash="dot"),
    ]
    by_chance = 0.0 if outcome.event is None else 0.5
    span = [min(by_chance, *skills, evidence.skill) - 0.02, max(by_chance + 0.2, *skills, evidence.skill) + 0.02]
    y_axis = _axis(f"{evidence.measure} for {outcome.label}, held out", range=span)
    x_axis = _axis("Segments, k. The large dot is the k in use", tickvals=ks, showgrid=False)
    return charts.figure(traces, dark, height=300, xaxis=x_axis, yaxis=y_axis, dragmode=False)


def _outcome_of(study: Study) -> Outcome:
    if study.outcome is None:
        raise InputError('This study has no outcome. Name one, as in analyze(table, outcome="churn").')
    return study.outcome


def _axis(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": theme.escape(title)},
        "zeroline": False,
        "fixedrange": True,
        "ticklabelstandoff": 4,
    } | settings


def _share_axis(title: str, **settings: Any) -> dict[str, Any]:
    return _axis(title, tickformat=".0%", **settings)


def _rate_ticks(outcome: Outcome) -> dict[str, Any]:
    return {} if outcome.event is None else {"tickformat": ".2~%", "rangemode": "tozero"}


def _line(x: Any, y: Any, color: str, dash: str = "solid", **more: Any) -> dict[str, Any]:
    line = {"color": color, "dash": dash, "width": 2.5 if dash == "solid" else 1.2}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, **more}


def _note(text: str, x: float, y: float, tone: theme.Colors, **more: Any) -> dict[str, Any]:
    font = {"color": tone.muted}
    return {"text": theme.escape(text), "x": x, "y": y, "xanchor": "left", "showarrow": False, "font": font, **more}
