"""Which two partitions are compared. One that the study lacks is fitted in the background."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, ctx, html

from ... import ui
from ...visitor import Visitor, current

if TYPE_CHECKING:
    from somlab.study import Study

MOST_K = 20
MOST_LABELS = 50
_SIDES = ("First", "Second")


def chosen_pair(visitor: Visitor) -> tuple[str, str]:
    """The latest choice whose partitions the study has, so that Stop and Undo go back to the one before."""
    keys = list(visitor.study.partitions)
    wanted = reversed(visitor.choices.get("compare pairs", []))
    return next((pair for pair in wanted if set(pair) <= set(keys)), (keys[0], keys[min(1, len(keys) - 1)]))


def choose(visitor: Visitor, side: int, key: str) -> None:
    """Put a partition on one side. If it is on the other, the two trade places."""
    pair = list(chosen_pair(visitor))
    pair[1 - side], pair[side] = pair[side] if pair[1 - side] == key else pair[1 - side], key
    visitor.choices["compare pairs"] = [*visitor.choices.get("compare pairs", [])[-40:], tuple(pair)]


def add_method(visitor: Visitor, method: str, k: int | None = None, side: int | None = None) -> None:
    """Show `method` for `k` segments, on `side` if one is given. It is fitted unless the study has it."""
    from somlab.study import METHODS

    study = visitor.study
    k = study.k if k is None else k
    same = (one for one in study.partitions.values() if one.segmentation.method == method)
    key = next((one.key for one in same if one.n_segments == k or method == "hdbscan"), None)
    if key is None:
        key = _free_key(study, method if k == study.k and method not in study.partitions else f"{method}{k}")
        visitor.start(f"Fitting {METHODS[method].title}", lambda progress: study.with_method(method, k, key, progress))
    else:
        visitor.redraw()
    if side is not None:
        choose(visitor, side, key)


def method_options(study: Study) -> list[dict[str, Any]]:
    """The methods that the study lacks. One whose size limit the table passes cannot be chosen."""
    from somlab.segments.references import refusal
    from somlab.study import METHODS

    present, options = {one.segmentation.method for one in study.partitions.values()}, []
    for name, method in METHODS.items():
        if name not in present:
            refused = refusal(name, study.matrix.shape) is not None
            label = f"{method.title} (not at this size)" if refused else method.title
            options.append({"value": f"method:{name}", "label": label, "disabled": refused})
    return options


def controls(visitor: Visitor) -> html.Div:
    from somlab.comparing.measures import distinct_titles

    study = visitor.study
    titles = zip(study.partitions, distinct_titles(list(study.partitions.values())), strict=True)
    groups = {
        "In this study": [{"value": f"key:{key}", "label": title} for key, title in titles],
        "Fit another method": method_options(study),
        "A column of known labels": [{"value": f"column:{name}", "label": name} for name in _label_columns(study)],
    }
    options = [{"group": group, "items": items} for group, items in groups.items() if items]
    first, second = (_side(study, side, key, options) for side, key in enumerate(chosen_pair(visitor)))
    return html.Div([first, html.Span("against", className="muted"), second], className="compare-picker")


def _side(study: Study, side: int, key: str, options: Any) -> html.Div:
    partition = study.partition(key)
    counts = sorted({*range(2, min(MOST_K, int((study.hits > 0).sum())) + 1), partition.n_segments})
    look: dict[str, Any] = {"allowDeselect": False, "maxDropdownHeight": 520, "checkIconPosition": "right"}
    which = dmc.Select(
        id={"compare-pick": side},
        data=options,
        value=f"key:{key}",
        **look,
        **ui.attributes(aria_label=f"{_SIDES[side]} partition"),
    )
    how_many = dmc.Select(
        id={"compare-k": side},
        data=[{"value": str(count), "label": f"k = {count}"} for count in counts],
        value=str(partition.n_segments),
        disabled=partition.segmentation.method in (None, "hdbscan"),
        **look,
        **ui.attributes(aria_label=f"Segments in the {_SIDES[side].lower()} partition"),
    )
    return html.Div([which, how_many], className="compare-side")


def _label_columns(study: Study) -> list[str]:
    def find() -> list[str]:
        frame = study.table.frame
        few = [column.name for column in frame if column.head(2_000).n_unique() <= MOST_LABELS]
        most = min(MOST_LABELS, len(frame) // 2)
        return [name for name in few if 1 < frame[name].drop_nulls().n_unique() <= most]

    return [name for name in study.placement.remember("label columns", find) if name not in study.partitions]


def _free_key(study: Study, key: str) -> str:
    from somlab.segments.assignments import free_name

    return free_name(key, study.partitions)


def register(app: Dash) -> None:
    @app.callback(Input({"compare-pick": ALL}, "value"), prevent_initial_call=True)
    def pick(values: list[str]) -> None:
        visitor = current()
        if not ctx.triggered_id or values == [f"key:{key}" for key in chosen_pair(visitor)]:
            return
        study, side = visitor.study, ctx.triggered_id["compare-pick"]
        kind, _, name = values[side].partition(":")
        if kind == "method":
            beside = study.partition(chosen_pair(visitor)[1 - side]).n_segments
            return add_method(visitor, name, beside if 1 < beside <= MOST_K else None, side)
        if kind == "column":
            visitor.start(f"Adding {name}", lambda _: study.with_partition(name, name))
        else:
            visitor.redraw()
        choose(visitor, side, name)

    @app.callback(Input({"compare-k": ALL}, "value"), prevent_initial_call=True)
    def recount(values: list[str]) -> None:
        if ctx.triggered_id:
            visitor, side = current(), ctx.triggered_id["compare-k"]
            partition = visitor.study.partition(chosen_pair(visitor)[side])
            if partition.segmentation.method and int(values[side]) != partition.n_segments:
                add_method(visitor, partition.segmentation.method, int(values[side]), side)
