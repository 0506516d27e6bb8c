"""Figures for "how many segments?" and "are there groups at all?"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from somlab import phrases
from somlab.plots import charts, theme
from somlab.plots.figure import Figure
from somlab.plots.k_flows import flow_traces
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.arrays import Ints
    from somlab.evidence.curves import KEvidence
    from somlab.evidence.structure import Structure
    from somlab.evidence.valleys import Valley
    from somlab.study import Study


class _Curve(NamedTuple):
    title: str
    hint: str
    style: str


_CURVES = {
    "unexplained": _Curve("Elbow", "variance left: find a bend", ".0%"),
    "silhouette": _Curve("Silhouette", "higher is better", ".2f"),
    "davies_bouldin": _Curve("Davies-Bouldin", "lower is better", ".2f"),
    "gap": _Curve("Gap statistic", "higher is better", ".2f"),
    "stability": _Curve("Stability", "mean, and the weakest", ".2f"),
}
_FLOW_TOP, _CURVE_BOTTOM = 0.46, 0.63  # shares of the height. Between them stands the flow's heading


@needs_study
def choice_of_k(study: Study, key: str | None = None, *, dark: bool = False) -> Figure:
    """The five curves by which k is judged, over the flow of rows from each k to the next.

    Parameters
    ----------
    study : Study
    key : str, optional
        The partition whose method is tried at each k. By default k-means, as in `study.choose_k`.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> choice_of_k(study).show()
    """
    evidence, partition = study.choose_k(key), study.partition(key)
    labels = partition.labels[evidence.rows]
    return draw_k_evidence(evidence, partition.n_segments, labels, partition.colors, study.noun, dark)


@needs_study
def structure(study: Study, *, dark: bool = False) -> Figure:
    """The density of rows between groups, on which the verdict of `study.structure` rests.

    Parameters
    ----------
    study : Study
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> structure(study).show()
    """
    return draw_structure(study.structure_evidence, dark=dark)


def draw_k_evidence(
    evidence: KEvidence, in_use: int, labels: Ints, slots: Sequence[int], noun: str = "rows", dark: bool = False
) -> Figure:
    """`in_use` is marked beside the suggestion. The flow takes its colours from `labels` of `evidence.rows`."""
    tone, votes, last = theme.colors(dark), evidence.votes, int(evidence.ks[-1])
    layout: dict[str, Any] = {}
    traces, notes, shapes = [], [], []
    for place, (name, curve) in enumerate(_CURVES.items(), start=2):
        left = (place - 2) * 0.206
        ticks = [k for k in (1, 5, 10, 15, 20) if k <= last] if 10 <= last < 25 else None
        layout[f"xaxis{place}"] = _k_axis(last, f"y{place}", domain=[left, left + 0.172], tickvals=ticks)
        layout[f"yaxis{place}"] = {"domain": [_CURVE_BOTTOM, 1], "anchor": f"x{place}", "tickformat": curve.style}
        layout[f"yaxis{place}"] |= {"nticks": 5, "zeroline": False, "fixedrange": True}
        axes = {"xaxis": f"x{place}", "yaxis": f"y{place}"}
        traces += [trace | axes for trace in _curve_traces(evidence, name, votes.get(name), tone)]
        pick = f" picks {votes[name]}" if name in votes else " has no pick"
        notes.append(charts.heading(f"<b>{curve.title}</b>{pick}", curve.hint, left, 1, dark))
        shapes += _marks(evidence.k, in_use, str(place), tone)

    traces += flow_traces(evidence, labels, slots, noun)
    marked = {in_use: "in use", evidence.k: "suggested, in use" if in_use == evidence.k else "suggested"}
    texts = [f"<b>{k}</b>" if k in marked else str(k) for k in evidence.ks]
    layout["xaxis"] = _k_axis(last, "y", tickvals=evidence.ks, ticktext=texts, showline=False)
    layout["yaxis"] = {"domain": [0, _FLOW_TOP], "range": [1.02, -0.02], "visible": False, "fixedrange": True}
    shapes += _marks(evidence.k, in_use, "", tone)
    title = f"<b>Where the {theme.escape(noun)} go</b> from each number of segments to the next"
    hint = theme.escape(
        f"A segment that keeps its {noun} as k grows is solid. Bands that cross mean borders drawn anew."
    )
    notes.append(charts.heading(title, hint, 0, _FLOW_TOP, dark))
    for k, words in marked.items():
        if k <= last:
            crowded = k != evidence.k and abs(k - evidence.k) * 20 < last
            font = {"size": 11, "color": tone.accent}
            spot = {"x": k, "y": 0, "yref": "paper", "yanchor": "top", "yshift": -30 if crowded else -18}
            notes.append({"text": words, "font": font, "showarrow": False, **spot})
    layout |= {"annotations": notes, "shapes": shapes, "margin": {"l": 36, "r": 8, "t": 40, "b": 38}}
    return charts.figure(traces, dark, height=500, showlegend=False, hoverdistance=-1, dragmode=False, **layout)


def _curve_traces(evidence: KEvidence, name: str, vote: int | None, tone: theme.Colors) -> list[dict[str, Any]]:
    ks, values, curve = evidence.ks.tolist(), getattr(evidence, name), _CURVES[name]
    quiet = {"type": "scatter", "x": ks, "mode": "lines", "hoverinfo": "skip"}
    hover, traces = f"<b>k = %{{x}}</b><br>{curve.title}: %{{y:{curve.style}}}", []
    if name in ("gap", "stability"):
        low, high = (values - evidence.gap_error, values + evidence.gap_error)
        if name == "stability":
            low, high, hover = evidence.weakest, values, hover + "<br>Weakest segment: %{text}"
        band = {"fill": "tonexty", "fillcolor": theme.translucent(tone.muted, 0.18)}
        traces = [quiet | {"y": low, "line": {"width": 0}}, quiet | band | {"y": high, "line": {"width": 0}}]
    dots = {"size": [10 if k == vote else 4 for k in ks], "opacity": 1, "line": {"width": 0}}
    dots["color"] = [tone.accent if k == vote else tone.ink for k in ks]
    line = {"type": "scatter", "x": ks, "y": values, "mode": "lines+markers", "marker": dots, "cliponaxis": False}
    line |= {"line": {"color": tone.ink, "width": 1.4}, "hovertemplate": hover + "<extra></extra>"}
    return [*traces, line | {"text": [f"{value:.2f}" for value in evidence.weakest]}]


def _k_axis(last: int, anchor: str, **more: Any) -> dict[str, Any]:
    axis = {"range": [0.5, last + 0.5], "anchor": anchor, "dtick": 1 if last < 10 else 5, "showline": True}
    return charts.PLAIN_AXIS | axis | more


def _marks(suggested: int, in_use: int, place: str, tone: theme.Colors) -> list[dict[str, Any]]:
    """A wash behind the k in use, and a dotted frame round the suggested one."""
    reach = 0.5 if place else 0.3
    looks: list[tuple[int, dict[str, Any]]] = [
        (in_use, {"fillcolor": theme.translucent(tone.accent, 0.2), "line": {"width": 0}}),
        (suggested, {"line": {"width": 1, "color": tone.accent, "dash": "3px,3px"}}),
    ]
    return [_upright(k - reach, k + reach, place) | look for k, look in looks]


def _upright(start: float, end: float, place: str) -> dict[str, Any]:
    """A strip behind the full height of one subplot."""
    axes = {"xref": f"x{place}", "yref": f"y{place} domain"}
    return {"type": "rect", "x0": start, "x1": end, "y0": 0, "y1": 1, "layer": "below", **axes}


def draw_structure(found: Structure, *, dark: bool = False) -> Figure:
    """Rows along up to three lines between centres: the deepest, a typical and the shallowest valley."""
    tone, shown = theme.colors(dark), _telling_valleys(found)
    if not shown:
        return charts.message("Nothing could be measured.", dark)
    layout: dict[str, Any] = {}
    traces, notes, floors = [], [], []
    step = 1 if all(valley.n_rows >= 1000 for valley in shown.values()) else 2  # finer bars would show mostly chance
    for place, (title, valley) in enumerate(shown.items(), start=1):
        middles = (valley.edges[:-1:step] + valley.edges[step::step]) / 2
        bars = {"x": middles, "y": valley.counts.reshape(-1, step).sum(axis=1), "hoverinfo": "skip"}
        suffix, left, width = str(place) if place > 1 else "", (place - 1) * 1.04 / len(shown), 1.04 / len(shown) - 0.04
        traces.append(
            {"type": "bar", "marker": {"color": tone.accent}, "xaxis": f"x{suffix}", "yaxis": f"y{suffix}", **bars}
        )
        layout[f"xaxis{suffix}"] = {"domain": [left, min(left + width, 1)], "anchor": f"y{suffix}", "showline": True}
        layout[f"xaxis{suffix}"] |= {"tickvals": [0, 1], "ticktext": ["centre", "centre"], "ticks": "outside"}
        layout[f"xaxis{suffix}"] |= {"tickcolor": tone.muted, "zeroline": False, "fixedrange": True}
        layout[f"yaxis{suffix}"] = {"anchor": f"x{suffix}", "visible": False, "fixedrange": True}
        hint = "no clear dip" if found.verdict == "none" else f"down to {phrases.percent(valley.level)} of the peak"
        notes.append(charts.heading(title, hint, left, 1, dark))
        if found.verdict != "none":
            look = {"fillcolor": theme.translucent(theme.segment_color(1), 0.25), "line": {"width": 0}}
            floors.append(_upright(*valley.floor, suffix) | look)
    layout |= {"annotations": notes, "shapes": floors, "margin": {"l": 2, "r": 2, "t": 38, "b": 24}, "bargap": 0.12}
    return charts.figure(traces, dark, height=150, showlegend=False, **layout)


def _telling_valleys(found: Structure) -> dict[str, Valley]:
    valleys = found.valleys
    if found.verdict == "none" or not valleys:
        return dict(zip(("Cut in two", "Cut in three"), valleys, strict=False))
    if len(valleys) == 1:
        return {"Between the two groups": valleys[0]}
    typical = {"A typical valley": valleys[len(valleys) // 2]} if len(valleys) > 2 else {}
    return {"The deepest valley": valleys[0], **typical, "The shallowest": valleys[-1]}
