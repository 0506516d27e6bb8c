"""Duplicates, near-copies and absurd values."""

from typing import Any

from dash import html

from somlab.table.checks import check_table

from ... import ui
from ...later import later
from ...visitor import Visitor
from .draft import settled

_MOST = 50


def card(visitor: Visitor) -> html.Section:
    table, preparation, kept = visitor.table, settled(visitor).preparation, visitor.offers

    def listing() -> Any:
        if "data:findings" not in kept:
            kept["data:findings"] = check_table(table, preparation)
        findings = kept["data:findings"]
        if not findings:
            return html.P("No duplicates, near-copies or absurd values.", className="good small")
        items = [
            html.Li([html.B(found.topic), html.Div([found.message, " ", html.Span(found.examples, className="muted")])])
            for found in findings[:_MOST]
        ]
        more = (
            [html.Li(f"And {len(findings) - _MOST:,} more: somlab inspect lists them all.")] if findings[_MOST:] else []
        )
        return html.Ul([*items, *more], className="data-findings", tabIndex=0)

    return ui.card(
        later("findings", listing, "Checking the table…", height=60),
        title="Worth a look",
        reading="These are only reported: no row is ever dropped.",
    )
