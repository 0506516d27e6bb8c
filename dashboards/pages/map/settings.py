"""The controls that change the study: k, and the folded settings of the map."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from somlab import phrases
from somlab.errors import InputError

from ... import ui
from ...base import icon
from ...visitor import Visitor, current

if TYPE_CHECKING:
    from somlab.study import Study

MOST_SEGMENTS = 50
MOST_CELLS = 10_000
_CUTS = {
    "kmeans": "k-means on the prototypes",
    "ward": "SOM-Ward: connected regions",
    "connectivity": "Connectivity: any shape",
}
_FIELDS = ("features", "cells", "rows", "columns", "cut", "seed")


def controls(visitor: Visitor) -> list[Any]:
    study = visitor.study
    visitor.choices["map-k"] = _k(study)
    k = dmc.NumberInput(
        id="map-k",
        value=_k(study),
        min=1,
        max=max(MOST_SEGMENTS, _k(study)),
        allowDecimal=False,
        debounce=450,
        size="xs",
        w=58,
    )
    button = dmc.Button("Map settings", leftSection=icon("sliders"), variant="default", size="xs")
    folded = dmc.Popover(
        [dmc.PopoverTarget(button), dmc.PopoverDropdown(_form(study))],
        width=500,
        position="bottom-end",
        shadow="md",
        trapFocus=True,
        returnFocus=True,
    )
    return [ui.labeled("Segments", k, study.k_reason or None), folded]


def register(app: Dash) -> None:
    @app.callback(Input("map-k", "value"), prevent_initial_call=True)
    def set_k(k: Any) -> None:
        visitor = current()
        study = visitor.study
        if isinstance(k, int) and k != visitor.choices.get("map-k"):
            visitor.choices["map-k"] = k
            visitor.start(f"Finding {phrases.count(k, 'segment')}", lambda progress: study.with_k(k, progress))

    @app.callback(
        Output("map-set-features", "value"),
        Input("map-set-all", "n_clicks"),
        Input("map-set-none", "n_clicks"),
        State("map-set-features", "options"),
        prevent_initial_call=True,
    )
    def tick(all_clicks: int | None, none_clicks: int | None, usable: list[str]) -> Any:
        return no_update if not (all_clicks or none_clicks) else usable if ctx.triggered_id == "map-set-all" else []

    @app.callback(
        Input("map-train", "n_clicks"),
        State("map-set-torus", "checked"),
        *(State(f"map-set-{name}", "value") for name in _FIELDS),
        prevent_initial_call=True,
    )
    def train(
        clicks: int | None, torus: bool, features: list[str], cells: str, rows: Any, columns: Any, cut: str, seed: Any
    ) -> None:
        if not clicks:
            return
        current().retrain(
            **_roles(current().study, features),
            shape=_shape(rows, columns),
            cell_shape=None if cells == "hexagonal" else cells,
            toroidal=torus or None,
            cut=None if cut == "kmeans" else cut,
            random_state=seed or None,
        )


def _k(study: Study) -> int:
    return study.k if study.partitions else 1


def _form(study: Study) -> html.Div:
    grid, options, preparation = study.grid, study.options, study.preparation
    inside: Any = {"size": "xs", "comboboxProps": {"withinPortal": False}}  # or picking would close the popover
    kinds = {**study.table.kinds, **preparation.kinds}
    usable = [name for name in study.table.frame.columns if kinds[name] not in ("id", "text")]
    ticks = [html.Button(word, id=f"map-set-{word.lower()}", className="link") for word in ("All", "None")]
    features = dmc.InputWrapper(
        dcc.Checklist(usable, preparation.features, id="map-set-features"),
        label="Features",
        description=["The columns that shape the map. The others are still shown. ", ticks[0], " · ", ticks[1]],
        size="xs",
    )
    shapes: Any = [{"value": "hexagonal", "label": "Hexagons"}, {"value": "rectangular", "label": "Squares"}]
    cells = dmc.SegmentedControl(id="map-set-cells", data=shapes, value=grid.cell_shape, size="xs", fullWidth=True)
    sides = [
        dmc.NumberInput(
            id=f"map-set-{name}",
            label=label,
            value=side if "shape" in options else "",
            placeholder=f"Auto ({side})",
            min=1,
            allowDecimal=False,
            size="xs",
        )
        for name, label, side in zip(("rows", "columns"), ("Cells down", "Cells across"), grid.shape, strict=True)
    ]
    cuts: Any = [{"value": value, "label": label} for value, label in _CUTS.items()]
    advanced = [
        dmc.Select(
            id="map-set-cut",
            label="Cut the map by",
            data=cuts,
            value=options.get("cut", "kmeans"),
            allowDeselect=False,
            **inside,
        ),
        dmc.NumberInput(
            id="map-set-seed",
            label="Random seed",
            value=options.get("random_state", 0),
            min=0,
            max=2**31,
            allowDecimal=False,
            size="xs",
        ),
        dmc.Switch(id="map-set-torus", label="Join opposite edges (a torus)", checked=grid.toroidal, size="xs"),
    ]
    return html.Div(
        [
            features,
            html.Div([dmc.InputWrapper(cells, label="Cell shape", size="xs"), *sides], className="map-shape"),
            html.Details([html.Summary("Advanced"), html.Div(advanced, className="stack")]),
            dmc.Button("Train a new map", id="map-train", size="xs"),
        ],
        className="stack map-settings",
    )


def _roles(study: Study, features: list[str]) -> dict[str, Any]:
    """The options of `analyze` that make `features` the features, and keep the other columns on show."""
    preparation, options = study.preparation, study.options
    if not features:
        raise InputError("Choose at least one feature.")
    if set(features) == set(preparation.features) and not study.scored:
        return {}
    shown = [name for name in preparation.encodings if name in study.table.frame.columns]
    return {
        "features": features,
        "describe": [name for name in shown if name not in features] or None,
        "ignore": [name for name in options.get("ignore", ()) if name not in features] or None,
        "weights": {name: weight for name, weight in options.get("weights", {}).items() if name in features} or None,
    }


def _shape(rows: Any, columns: Any) -> tuple[int, int] | None:
    if not rows and not columns:
        return None
    if not rows or not columns:
        raise InputError("Give the cells both down and across, or leave both empty.")
    if rows * columns > MOST_CELLS:
        raise InputError(f"The dashboard trains maps of up to {MOST_CELLS:,} cells, and {rows} × {columns} is more.")
    return rows, columns
