"""The table of columns. An edit shows its effect on the preparation at once, and on the map after retraining."""

from dataclasses import replace
from typing import Any

from dash import html

from somlab import phrases
from somlab.table import KINDS, Preparation, choices, parse_number
from somlab.table.summary import ColumnSummary, summarize_columns

from ... import steps, ui
from ...actions import action
from ...choices import Choice, choose
from ...jobs import Job
from ...visitor import Visitor
from .. import draft
from ..draft import Draft

_PER_PAGE, _MOST_NOTES = 60, 20
_SOUGHT, _PAGE = Choice("data: sought", ""), Choice("data: page", 0)
_HEADINGS = ("Column", "Values", "Role", "Kind", "Scaling", "Weight", "Say", "What is done, and why")
_MENUS = {
    "role": {"feature": "Feature", "describe": "Describe only", "id": "Id", "ignored": "Ignored"},
    "kind": {kind: kind.title() for kind in KINDS},
    "scaling": {"auto": "Auto", "standard": "Z-score", "log": "Log", "range": "0 to 1", "none": "None"},
}
_READING = (
    "Features build the map, and describe-only columns are just shown. Say is a feature's share of the distances "
    "between rows: type a weight to overrule it. Histograms are on the prepared scale."
)


@action()
def set_column(visitor: Visitor, column: str, name: str, value: Any) -> None:
    """`name` is "role", "kind", "scaling" or "weight"."""
    if name == "weight":
        value = parse_number(value) if value.strip() else None
    edited = draft.edited(visitor)
    if value == "ordered" and edited.table.kinds[column] == "category":  # on no known scale, so the user sorts them
        value = edited.table.frame[column].drop_nulls().unique().sort().to_list()
    draft.change_columns(visitor, choices.choose(edited.options, edited.preparation, column, **{name: value}))


@action()
def move_answer(visitor: Visitor, column: str, answer: str) -> None:
    """One step down its scale."""
    order = list(draft.edited(visitor).table.orders[column])
    order.insert(max(order.index(answer) - 1, 0), order.pop(order.index(answer)))
    set_column.run(visitor, column, "kind", order)


@action()
def guess_again(visitor: Visitor) -> None:
    table, state, kinds = visitor.table, visitor.state, {}
    if table.overrides.get("kinds"):
        found = steps.read(replace(state, reading={**state.reading, "kinds": None}))
        kinds = {name: kind for name, kind in found.kinds.items() if kind != table.kinds[name]}
    draft.change_columns(visitor, {"kinds": kinds} if kinds else {})


def card(visitor: Visitor) -> html.Section:
    names, changes, paging = shown_columns(visitor), draft.CHANGES.of(visitor), []
    if visitor.table.frame.width > _PER_PAGE:
        look = {"id": "data-find", "placeholder": "Find a column", "data_pause": 250}
        find = ui.field(_SOUGHT.of(visitor), choose.given(name=_SOUGHT.name), "Find a column", **look)
        paging = [find, ui.pager(visitor, _PAGE, -(-len(_found(visitor)) // _PER_PAGE))]
    learning = _learning(visitor)
    body = visitor.parts.part("columns", lambda: _body(visitor, names, learning), names, changes, learning)
    return ui.card(body, title="Columns", reading=_READING, controls=paging)


def shown_columns(visitor: Visitor) -> list[str]:
    names = _found(visitor)
    start = _PAGE.among(visitor, range(-(-len(names) // _PER_PAGE))) * _PER_PAGE
    return names[start : start + _PER_PAGE]


def _found(visitor: Visitor) -> list[str]:
    known, sought = draft.edited(visitor).preparation.roles, _SOUGHT.of(visitor).casefold()
    return [name for name in visitor.table.frame.columns if name in known and sought in name.casefold()]


def _learning(visitor: Visitor) -> Job[Preparation] | None:
    """The says that the pending options would give. They take a moment, and until then the plain ones stand in."""
    if visitor.state.model is not None or not draft.changed(visitor):
        return None
    from somlab.study import prepare

    table, options = draft.edited(visitor).table, draft.options(visitor)
    return visitor.parts.slow("says", lambda: prepare(table, **options), draft.CHANGES.of(visitor))


def _body(visitor: Visitor, names: list[str], learning: Job[Preparation] | None) -> list[Any]:
    before, after, locked = draft.settled(visitor), draft.edited(visitor), visitor.state.model is not None
    if learning and not after.problem:
        after = after._replace(preparation=learning.result or after.preparation, problem=learning.problem)
    changed = [name for name in after.preparation.roles if after.choices(name) != before.choices(name)]
    most = max(after.preparation.influence.values(), default=0) or 1
    summaries = summarize_columns(replace(after.table, frame=after.table.frame[:, names]), after.preparation)
    rows = [_row(summary, after, most, summary.name in changed, locked) for summary in summaries]
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in _HEADINGS]))
    buttons = [
        ui.button("Back to the guesses", guess_again.given(), "link small"),
        ui.button("Discard", draft.discard.given(), hidden=not draft.changed(visitor)),
        ui.button("Retrain", draft.train.given(), "filled", id="data-train"),
    ]
    status = html.Div(_status(visitor, after, changed), id="data-status", role="status")
    return [
        html.Table([head, html.Tbody(rows)], className="data-columns"),
        html.Ul(_notes(after), className="data-notes"),
        html.Div([status, *([] if locked else buttons)], className="toolbar data-actions"),
    ]


def _row(summary: ColumnSummary, edited: Draft, most_influence: float, is_changed: bool, locked: bool) -> html.Tr:
    name, chosen = summary.name, edited.choices(summary.name)

    def control(field: str) -> Any:
        given = set_column.given(column=name, name=field), f"{field.title()} of {name}"
        if field in _MENUS:
            return ui.select(chosen[field], _MENUS[field], *given, disabled=locked, name=field)
        return ui.field(
            None if chosen[field] is None else f"{chosen[field]:g}", *given, disabled=locked, placeholder="Auto"
        )

    is_scaled = summary.role in ("feature", "describe") and summary.kind in ("number", "date")
    say = None
    if summary.influence is not None:
        length = {"--share": f"{summary.influence / most_influence:.0%}"}
        say = html.Div(phrases.percent(summary.influence), className="data-say", style=length)
    why = [html.Div(summary.verdict), html.Div(edited.preparation.weight_reasons.get(name))]
    gaps = html.Div(phrases.count(summary.gaps, "gap") if summary.gaps else None, className="warn small")
    cells: list[Any] = [
        html.Div([_bars(summary), html.Span(summary.values)], className="data-values"),
        control("role"),
        control("kind"),
        control("scaling") if is_scaled else None,
        control("weight") if summary.role == "feature" else None,
        say,
        [*why, _scale(name, chosen["order"]) if summary.kind == "ordered" and not locked else None],
    ]
    look = f"data-{summary.role}{' data-changed' * is_changed}"
    return html.Tr([html.Th([name, gaps], scope="row"), *map(html.Td, cells)], className=look, key=name)


def _bars(summary: ColumnSummary) -> html.Div:
    tallest = max((size for _, size in summary.bars), default=0) or 1
    bars = [
        html.I(
            style={"--height": f"{size and max(size / tallest, 0.05):.0%}"},
            **ui.attributes(data_tip=f"{label}: {phrases.count(size, 'row')}"),
        )
        for label, size in summary.bars
    ]
    return html.Div(bars, className="data-bars")


def _scale(column: str, order: Any) -> html.Details:
    answers = [
        ui.button(answer, move_answer.given(column=column, answer=answer), disabled=not place, key=answer)
        for place, answer in enumerate(order or ())
    ]
    listed: list[Any] = ["From low to high. Click an answer to move it down.", html.Div(answers, className="toolbar")]
    return html.Details([html.Summary("Change the order"), *listed], className="data-scale")


def _notes(edited: Draft) -> list[html.Li]:
    remarks = edited.preparation.remarks_on(edited.table.frame)
    more = [f"And {len(remarks) - _MOST_NOTES:,} more of that kind."] if remarks[_MOST_NOTES:] else []
    return [html.Li(str(note)) for note in (*edited.preparation.decisions, *remarks[:_MOST_NOTES], *more)]


def _status(visitor: Visitor, edited: Draft, changed: list[str]) -> list[Any]:
    roles = list(edited.preparation.roles.values())
    tally = f"{phrases.count(roles.count('feature'), 'feature')}, {roles.count('describe')} describe-only, "
    tally += f"{roles.count('ignored')} ignored. "
    if visitor.state.model is not None:
        return [tally, "The saved model settles how each column is prepared."]
    if edited.problem:
        return [tally, html.B(edited.problem, className="bad")]
    others = [name.replace("_", " ") for name in draft.changed(visitor) if name not in choices.COLUMN_OPTIONS]
    if not changed + others:
        return [tally]
    pending = html.B(
        f"Changed, and not yet on the map: {phrases.listing(changed + others, 4)}.", className="data-pending"
    )
    return [tally, pending]
