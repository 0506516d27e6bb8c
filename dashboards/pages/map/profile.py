"""The card that says how the selected rows differ from the rest, or from a second group."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
from dash import html

from somlab import phrases

from ... import ui
from ...base import icon
from .group import Group, Selection

if TYPE_CHECKING:
    import polars as pl

    from somlab.study import Study

SIMILAR_ROWS = 9
_SHOWN, _FOLDED = 7, 33
_FULL_BAR = 2.0  # standard deviations


def action(label: Any, do: str, text: Any = None, className: str = "plain", **more: Any) -> html.Button:
    """A button whose click reaches `selecting` as a request, with no callback of its own."""
    return html.Button(label, className=className, **ui.attributes(data_do=do, data_text=text, **more))


def card(study: Study, selection: Selection) -> Any:
    group, kept = selection.group, selection.kept
    close = action(icon("close"), "clear", className="quiet", aria_label="Clear the selection")
    if group.found is not None:
        return ui.card(*_found(study, group.found), title=group.found, controls=close)
    if not group and kept:
        reading = f"Pick cells, a segment or a filter to set against the first: {kept.words(study)}."
        return ui.card(title="Now select a second group", reading=reading, controls=close)
    if not group:
        hint = " Pick a segment, click cells (shift adds more), or draw round them on any picture."
        return html.P([html.B("Who is where?"), hint], className="map-hint")
    rows = group.rows(study)
    others = kept.rows(study) if kept else ~rows
    n_rows, n_others = int(rows.sum()), int(others.sum())
    title: list[Any] = [
        phrases.count(n_rows, "row"),
        html.Span(f" {phrases.percent(n_rows / len(rows))}", className="muted"),
    ]
    if group.segment:
        title.insert(0, ui.swatch(study.partition(group.segment[0]).colors[group.segment[1]]))
    against = f"{kept.words(study)}: {phrases.count(n_others, 'row')}" if kept else "all other rows"
    reading = f"{group.words(study)}, against {against}."
    if group.filter and not group.cells and n_rows:
        reading += " The outline shows where they gather."
    if n_rows and n_others:
        body = _differences(study.contrast(rows, others), "First" if kept else "Others")
    else:
        body = [html.P("There are no rows here." if not n_rows else "There are no rows to set these against.")]
    return ui.card(*body, _actions(study, group, bool(kept), n_rows), title=title, reading=reading, controls=close)


def _differences(found: pl.DataFrame, others: str) -> list[Any]:
    lines = [_difference(one) for one in found.head(_SHOWN + _FOLDED).iter_rows(named=True)]
    names = [html.Span("Largest differences"), html.Span("These"), html.Span(others)]
    head = html.Div(names, className="map-line muted", title="Medians, or shares. Bars are in standard deviations.")
    more = [html.Details([html.Summary(f"{len(lines) - _SHOWN} more"), *lines[_SHOWN:]])] if lines[_SHOWN:] else []
    return [head, *lines[:_SHOWN], *more]


def _difference(one: dict[str, Any]) -> html.Div:
    effect = one["effect"] or 0.0
    return html.Div(
        [html.Span(one["label"]), html.B(one["text"]), html.Span(one["reference_text"], className="muted")],
        className=f"map-line map-{'higher' if effect > 0 else 'lower'}",
        style={"--length": f"{min(abs(effect) / _FULL_BAR, 1):.0%}"},
        title=f"{one['label']}: {abs(effect):.1f} standard deviations {'higher' if effect > 0 else 'lower'}",
    )


def _actions(study: Study, group: Group, comparing: bool, n_rows: int) -> html.Div:
    compare = action("Against all others", "drop") if comparing else action("Compare with…", "keep")
    parts: list[Any] = (
        [html.Div([action("See and save the rows", "rows"), compare], className="toolbar")] if n_rows else []
    )
    if study.partitions and (cells := group.cells) and not group.filter:
        prompt = f"Name these {len(cells)} cells" if len(cells) > 1 else "Name this cell"
        name = dmc.TextInput(placeholder=prompt, size="xs", **ui.attributes(aria_label=prompt))
        parts.append(
            html.Div(
                [name, action("Make a segment", "make")], className="map-field", **ui.attributes(data_field="make")
            )
        )
    return html.Div(parts, className="map-actions")


def _found(study: Study, id: str) -> list[Any]:
    found = study.find(id, SIMILAR_ROWS)
    lines: list[Any] = [html.P(f"Lies in cell {found.cell}, which is outlined on the map.", className="reading")]
    for partition in study.partitions.values():
        label = partition.labels[found.row]
        slot, name = (partition.colors[label], partition.names[label]) if label >= 0 else (-1, "Noise")
        lines.append(
            html.Div([ui.swatch(slot), name, html.Span(f" · {partition.title}", className="muted")], className="small")
        )
    similar = [action(name, "find", name, "link") for name in row_names(study, found.similar_rows)]
    return [
        *lines,
        html.H3("Most similar"),
        html.Div(similar, className="map-similar small"),
        html.Div(action("See and save the rows", "rows"), className="map-actions"),
    ]


def row_names(study: Study, rows: Any) -> list[str]:
    """Their ids, or else their numbers from 1."""
    ids = study.table.frame.get_column(study.preparation.id or "", default=None)
    return [str(row + 1 if ids is None else ids[int(row)]) for row in rows]
