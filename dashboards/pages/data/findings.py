"""Duplicates, near-copies and absurd values."""

from typing import Any

from dash import html

from somlab.table.checks import check_table

from ... import ui
from ...visitor import Visitor
from .. import draft

_MOST = 50


def card(visitor: Visitor) -> html.Section:
    table, preparation = visitor.table, draft.settled(visitor).preparation

    def listing() -> Any:
        findings = check_table(table, preparation)
        if not findings:
            return html.P("No duplicates, near-copies or absurd values.", className="good small")
        items = [
            html.Li([html.B(found.topic), html.Div([found.message, " ", html.Span(found.examples, className="muted")])])
            for found in findings[:_MOST]
        ]
        more = f"And {len(findings) - _MOST:,} more: somlab inspect lists them all."
        return html.Ul([*items, html.Li(more) if findings[_MOST:] else None], className="data-findings", tabIndex=0)

    return ui.card(
        visitor.parts.later("findings", listing, waiting="Checking the table…", height=60),
        title="Worth a look",
        reading="These are only reported: no row is ever dropped.",
    )
