"""The side panel's standing cards: the ways to select, and how far to trust the map."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
import numpy as np
from dash import Dash, Input, Output, html, no_update

from somlab import phrases
from somlab.table.blocks import SAMPLE_NOTE

from ... import ui
from ...base import icon
from ...later import later
from ...visitor import Visitor, current
from .figures import FOLDS, chosen_partition
from .group import Selection
from .profile import action

if TYPE_CHECKING:
    from somlab.study import Study

_TONES = {"good": "good", "fair": "warn", "poor": "bad"}


def banner(study: Study) -> list[html.P]:
    """What changes the meaning of the whole page: the rows are a sample, or the map is not of their making."""
    words = [note for note in study.table.notes if note.startswith(SAMPLE_NOTE)]
    words += ["These rows are placed on a saved model's map, as is any file that you open."] * study.scored
    return [html.P(" ".join(words), className="map-hint")] if words else []


def select_card(visitor: Visitor, selection: Selection) -> html.Section:
    study, key = visitor.study, chosen_partition(visitor)
    titles: Any = [{"value": name, "label": one.title} for name, one in study.partitions.items()]
    labeled = ui.attributes(aria_label="Partition")
    partition = dmc.Select(id="map-partition", data=titles, value=key, allowDeselect=False, size="xs", w=150, **labeled)
    column, wanted = selection.group.filter or (None, None)
    filter_by = dmc.Select(
        id="map-filter-column",
        data=list(study.placement.columns),
        value=column,
        placeholder="Filter",
        comboboxProps={"width": 240, "position": "bottom-start"},
        leftSection=icon("filter"),
        searchable=True,
        clearable=True,
        size="xs",
        **ui.attributes(aria_label="Filter by a column"),
    )
    has_ids = study.preparation.id in study.table.frame.columns
    prompt = f"Find {study.preparation.id}" if has_ids else "Find row number"
    find = dmc.TextInput(
        id="map-find", placeholder=prompt, leftSection=icon("search"), size="xs", **ui.attributes(aria_label=prompt)
    )
    return ui.card(
        html.Div(_segments(study, key), id="map-segments"),
        html.Div([filter_by, html.Div(find, **ui.attributes(data_field="find"))], className="columns map-ways"),
        html.Div(_filter_fields(study, column, wanted), id="map-filter-fields", className="columns map-ways"),
        title="Segments",
        controls=partition,
    )


def trust_card(visitor: Visitor) -> html.Section:
    study = visitor.study

    def structure() -> Any:
        return html.P(_with_bold_start(study.structure_evidence.sentence))

    def notes() -> Any:
        items = html.Ul([html.Li(note) for note in study.notes])
        summary = html.Summary(f"{phrases.count(len(study.notes), 'note')} on the data")
        return html.Details([summary, items]) if study.notes else None

    def quality() -> Any:
        found = study.quality
        errors = (
            f"{study.grid.shape[0]} × {study.grid.shape[1]} cells. "
            f"Quantization error {phrases.number(found.quantization_error)}, "
            f"topographic error {phrases.percent(found.topographic_error)}, "
            f"Kaski-Lagus error {phrases.number(found.kaski_lagus_error)}."
        )
        folds = action("Show the folds", "color", FOLDS, className="link") if len(found.folds) else None
        return [
            html.P([*_with_bold_start(found.sentence, _TONES[found.verdict]), " ", folds]),
            html.Details([html.Summary("The figures"), html.P(errors, className="muted")]),
        ]

    parts = [
        later("map-quality", quality, "Judging the map…", 50),
        later("map-structure", structure, "Looking for natural groups…", 50),
        later("map-notes", notes, "", 20),
    ]
    return ui.card(*parts, title="How far to trust it", className="map-trust")


def register(app: Dash) -> None:
    @app.callback(Output("map-segments", "children"), Input("map-partition", "value"), prevent_initial_call=True)
    def list_segments(key: str | None) -> Any:
        return _segments(current().study, key) if key else no_update

    @app.callback(
        Output("map-filter-fields", "children"), Input("map-filter-column", "value"), prevent_initial_call=True
    )
    def show_fields(column: str | None) -> Any:
        return _filter_fields(current().study, column)


def _with_bold_start(verdict: str, tone: str = "") -> list[Any]:
    start, *rest = re.split(r"(?<=[.:])(?= )", verdict, maxsplit=1)
    return [html.B(start, className=tone), *rest]


def _segments(study: Study, key: str | None) -> list[Any]:
    if key is None:
        return []
    partition = study.partition(key)
    return [
        action(
            [ui.swatch(slot), html.Span(name), html.Span(phrases.percent(size / len(study.cells)), className="muted")],
            "segment",
            number,
            className="map-segment",
            title=f"{name}: {phrases.count(size, 'row')}",
        )
        for number, (name, slot, size) in enumerate(
            zip(partition.names, partition.colors, partition.sizes, strict=True)
        )
    ]


def _filter_fields(study: Study, name: str | None, wanted: Any = None) -> list[Any]:
    if name is None:
        return []
    column: Any = study.placement.column(name)
    if column.kind == "category":
        levels = dmc.MultiSelect(
            id={"map-filter": f"levels {name}"},
            data=list(column.levels),
            value=wanted or [],
            placeholder="Levels",
            searchable=True,
            size="xs",
        )
        return [levels]
    known = column.values[~np.isnan(column.values)]
    ends = [column.format(end) for end in (known.min(), known.max())] if known.size else ["", ""]
    field: Any = dmc.DateInput if column.kind == "date" else dmc.NumberInput
    look = {"valueFormat": "YYYY-MM-DD", "clearable": True} if column.kind == "date" else {"hideControls": True}
    return [
        field(
            id={"map-filter": f"{word} {name}"},
            value=value,
            placeholder=f"{word} {end}",
            debounce=400,
            size="xs",
            **look,
            **ui.attributes(aria_label=f"{name} {word.lower()}"),
        )
        for word, end, value in zip(("From", "To"), ends, wanted or (None, None), strict=True)
    ]
