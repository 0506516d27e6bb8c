"""The controls that change the study: k, and the folded settings of the map."""

from typing import Any

from dash import html

from ... import ui
from ...actions import action
from ...base import icon
from ...visitor import Visitor
from .. import draft, partitions

_CELLS = {"hexagonal": "Hexagons", "rectangular": "Squares"}
_CUTS = {
    "kmeans": "k-means on the prototypes",
    "ward": "SOM-Ward: connected regions",
    "connectivity": "Connectivity: any shape",
}


def controls(visitor: Visitor) -> list[Any]:
    from somlab.study import MOST_SEGMENTS

    study, key = visitor.study, partitions.shown(visitor)
    k = visitor.pending(partitions.set_k) or (key and study.partition(key).n_segments)
    look = {"id": "map-k", "min": 1, "max": MOST_SEGMENTS, "data_pause": 600}
    number = ui.field(k, partitions.set_k.given(), "Number of segments", "number", **look)
    form = visitor.parts.part("settings", lambda: _form(visitor), draft.CHANGES.of(visitor))
    label = [icon("sliders"), "Map settings", html.I(className="dot") if draft.changed(visitor) else None]
    return [ui.labeled("Segments", number, study.k_reason or None), ui.menu(label, form, id="map-settings", width=500)]


@action()
def tick_features(visitor: Visitor, value: bool, columns: list[str]) -> None:
    """A column that is no longer a feature stays on show."""
    study, options = visitor.study, draft.options(visitor)
    before = _features(visitor)
    features = [name for name in _usable(visitor) if (value if name in columns else name in before)]
    shown = [*options.get("describe", ()), *study.columns]
    draft.change(
        visitor,
        features=features,
        describe=[name for name in _usable(visitor) if name in shown and name not in features] or None,
        ignore=[name for name in options.get("ignore", ()) if name not in features] or None,
        weights={name: weight for name, weight in options.get("weights", {}).items() if name in features} or None,
    )


@action()
def set_side(visitor: Visitor, side: int, value: str) -> None:
    shape = list(draft.options(visitor).get("shape") or (None, None))
    shape[side] = partitions.whole_number(value, "A number of cells")
    draft.change(visitor, shape=shape if any(shape) else None)


@action()
def set_seed(visitor: Visitor, value: str) -> None:
    draft.change(visitor, random_state=partitions.whole_number(value, "The seed") or None)


def _features(visitor: Visitor) -> list[str]:
    options = draft.options(visitor)
    return options["features"] if "features" in options else draft.edited(visitor).preparation.features


def _usable(visitor: Visitor) -> list[str]:
    kinds = {**visitor.table.kinds, **visitor.study.preparation.kinds}
    return [name for name in visitor.table.frame.columns if kinds[name] not in ("id", "text")]


def _form(visitor: Visitor) -> html.Div:
    options, usable, features = draft.options(visitor), _usable(visitor), set(_features(visitor))
    every = [
        ui.button(word, tick_features.given(value=value, columns=usable), "link")
        for word, value in (("All", True), ("None", False))
    ]
    ticks = [ui.tick(name in features, tick_features.given(columns=[name]), name) for name in usable]

    def side_field(side: int, title: str) -> html.Label:
        typed, auto = options.get("shape", (None, None))[side], f"Auto ({visitor.study.grid.shape[side]})"
        return ui.titled(title, ui.field(typed, set_side.given(side=side), title, "number", min=1, placeholder=auto))

    def select(title: str, name: str, labels: dict[str, str]) -> html.Label:
        default = next(iter(labels))
        do = draft.set_option.given(name=name, default=default)
        return ui.titled(title, ui.select(options.get(name, default), labels, do, title))

    torus = draft.set_option.given(name="toroidal", default=False)
    advanced = [
        select("Cut the map by", "cut", _CUTS),
        ui.titled("Random seed", ui.field(options.get("random_state", 0), set_seed.given(), "Seed", "number", min=0)),
        ui.tick(options.get("toroidal", False), torus, "Join opposite edges (a torus)"),
    ]
    ends = [
        ui.button("Discard", draft.discard.given(), hidden=not draft.changed(visitor)),
        ui.button("Train a new map", draft.train.given(), "filled closes", id="map-train"),
    ]
    shape = [select("Cell shape", "cell_shape", _CELLS), side_field(0, "Cells down"), side_field(1, "Cells across")]
    explanation: list[Any] = [" shape the map. The other columns are still shown. ", every[0], " · ", every[1]]
    return html.Div(
        [
            html.Div([html.B("Features"), html.Span(explanation, className="muted")], className="small"),
            html.Div(ticks, id="map-set-features"),
            html.Div(shape, className="columns"),
            html.Details([html.Summary("Advanced"), html.Div(advanced, className="stack")]),
            html.Div(ends, className="toolbar"),
        ],
        className="stack map-settings",
    )
