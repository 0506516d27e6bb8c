"""One column's row on the page: its histogram, its controls, and what follows from them."""

import json
from typing import Any
from urllib.parse import quote

import dash_mantine_components as dmc
from dash import html

from somlab import phrases
from somlab.table import KINDS
from somlab.table.summary import ColumnSummary

from ... import ui
from .draft import Draft
from .menus import menu

HEADINGS = ("Column", "Values", "Role", "Kind", "Scaling", "Weight", "Say", "What is done, and why")
_CHOICES = {
    "role": {"feature": "Feature", "describe": "Describe only", "id": "Id", "ignored": "Ignored"},
    "kind": {kind: kind.title() for kind in KINDS},
    "scaling": {"auto": "Auto", "standard": "Z-score", "log": "Log", "range": "0 to 1", "none": "None"},
}


def row(place: int, summary: ColumnSummary, draft: Draft, is_changed: bool, is_locked: bool, most: float) -> html.Tr:
    """`place` is the column's position in the table, and `most` the largest say of any feature."""
    choices = draft.choices(summary.name)
    controls: list[Any] = []
    for field, value in choices.items():
        common: dict[str, Any] = {
            "id": {"data-choice": field, "column": place},
            "value": value,
            "size": "xs",
            "disabled": is_locked or not applies(field, choices),
            **ui.attributes(aria_label=f"{field.title()} of {summary.name}"),
        }
        if field == "weight":
            controls.append(dmc.NumberInput(hideControls=True, allowNegative=False, debounce=True, **common))
        else:
            controls.append(menu(_CHOICES[field], **common))
    gaps = [html.Div(phrases.count(summary.gaps, "gap"), className="warn small")] if summary.gaps else []
    values, say, why = (
        html.Td(content, id={"data-shown": part, "column": place}) for part, content in shown(summary, most).items()
    )
    cells = [html.Th([summary.name, *gaps], scope="row"), values, *map(html.Td, controls), say, why]
    return html.Tr(cells, id={"data-row": place}, className=row_class(summary, is_changed))


def applies(field: str, choices: dict[str, Any]) -> bool:
    if field == "scaling":
        return choices["role"] in ("feature", "describe") and choices["kind"] in ("number", "date")
    return field != "weight" or choices["role"] == "feature"


def row_class(summary: ColumnSummary, is_changed: bool) -> str:
    return f"data-{summary.role}" + (" data-changed" if is_changed else "")


def shown(summary: ColumnSummary, most: float) -> dict[str, Any]:
    """The parts of a row that follow from the choices."""
    say: list[Any] = []
    if summary.influence is not None:
        share = {"--share": f"{summary.influence / (most or 1):.0%}"}
        say = [html.Div(phrases.percent(summary.influence), className="data-say", style=share)]
    return {
        "values": html.Div([_histogram(summary.bars), html.Span(summary.values)], className="data-values"),
        "say": say,
        "why": summary.verdict[:1].upper() + summary.verdict[1:],
    }


def _histogram(bars: list[tuple[str, int]]) -> html.Div:
    if not bars:
        return html.Div(className="data-bars")
    tallest = max(size for _, size in bars) or 1
    slots = max(len(bars), 6)
    path = "".join(
        f"M{place} 30v-{max(30 * size / tallest, 1.5):.1f}h.84V30z" for place, (_, size) in enumerate(bars) if size
    )
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {slots} 30' preserveAspectRatio='none'>"
    svg += f"<path d={path!r}/></svg>"
    # As a mask, so that the style sheet colours it by role and theme.
    mask = {"maskImage": f"url(data:image/svg+xml,{quote(svg)})"}
    tips = [f"{label}: {phrases.count(size, 'row')}" for label, size in bars] + [""] * (slots - len(bars))
    return html.Div(html.Div(style=mask), className="data-bars", **ui.attributes(data_tips=json.dumps(tips)))
