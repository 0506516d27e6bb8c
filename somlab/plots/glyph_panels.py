"""Glyph maps: a small chart in each cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from somlab import phrases
from somlab.arrays import Ints
from somlab.errors import InputError
from somlab.plots import theme
from somlab.plots.glyph_layers import Bars, Petals, Pies, Sizes
from somlab.plots.layers import Blank
from somlab.plots.panel import Panel
from somlab.plots.row_labels import RowLabels
from somlab.plots.shown_map import ShownMap

GLYPHS = {
    "petals": "Prototypes as petals",
    "bars": "Prototypes as bars",
    "pies": "Pies",
    "hit_sizes": "Hits as size",
    "labels": "Labels",
}
"""The kinds of glyph map, and their titles."""

_FULL_FROM = 0.98  # the quantile of hits that fills a cell: beside a few crowded cells, all others would be specks


def glyph_panel(shown: ShownMap, kind: str, columns: Sequence[str | int] | None, key: str | None) -> Panel:
    if kind not in GLYPHS:
        raise InputError(f"There is no glyph {kind!r}. The glyphs are {phrases.listing(GLYPHS)}.")
    if kind in ("petals", "bars"):
        panel = _prototypes(shown, kind, columns, key)
    else:
        shown.require_rows(f"The glyph {kind!r}")
        panel = _labels(shown) if kind == "labels" else (_pies if kind == "pies" else _hit_sizes)(shown, key)
    return shown.hiding_thin_cells(panel.replace(layers=[Blank(), *shown.borders(key), *panel.layers]))


def _prototypes(shown: ShownMap, kind: str, columns: Sequence[str | int] | None, key: str | None) -> Panel:
    features, remark = shown.study.preparation.features, ""
    if columns is None:
        telling = [name for name in shown.columns(key=key) if name in features][: len(theme.LEVEL_COLORS)]
        columns = [name for name in features if name in telling]
        which = "most telling" if shown.has_rows and shown.study.partitions else "first"
        if len(columns) < len(features):
            remark = f" These are the {which} {len(columns)} of {len(features):,} features."
    planes = [shown.number_plane(name, "auto") for name in ([columns] if isinstance(columns, str) else columns)]
    if not planes:
        raise InputError("Give at least one column.")
    chart, size = (Petals, "A petal's area, clockwise from the top,") if kind == "petals" else (Bars, "A bar's height")
    caption = f"{size} is the prototype's value, from the lowest on the map to the highest.{remark}"
    lines = [[theme.escape(f"{plane.title[:40]}: {text}") for text in plane.texts] for plane in planes]
    return Panel(
        GLYPHS[kind],
        chart(np.column_stack([plane.shades for plane in planes]), [plane.title for plane in planes]),
        caption=caption,
        values=_hit_texts(shown) if shown.has_rows else None,
        hover=["<br>".join(cell) for cell in zip(*lines, strict=True)],
    )


def _hit_sizes(shown: ShownMap, key: str | None) -> Panel:
    (sizes, caption), colors = _sizes(shown, "shape"), []
    if shown.study.partitions:
        palette = theme.segment_colors([*shown.study.partition(key).colors, -1])
        colors = [palette[label] for label in shown.areas(key)]
        caption += " Its colour is the segment that prevails there."
    return Panel(GLYPHS["hit_sizes"], Sizes(sizes, colors), caption=caption, values=_hit_texts(shown))


def _pies(shown: ShownMap, key: str | None) -> Panel:
    if labels := shown.row_labels:
        title, values, pies = labels.title, labels.values(), Pies(labels.counts(), labels.levels)
    elif shown.study.partitions:
        partition = shown.study.partition(key)
        title, values = partition.title, shown.segment_texts(key)
        pies = Pies(shown.segment_weights(key), partition.names, theme.segment_colors([*partition.colors, -1]))
    else:
        raise InputError("Pies need labels: each row's class, or the column that holds it.")
    (sizes, caption), totals = _sizes(shown, "pie"), pies.values.sum(axis=1)
    sized = pies.values * (sizes / np.where(totals > 0, totals, 1))[:, None]
    return Panel(title, replace(pies, values=sized), caption=caption, values=values)


def _labels(shown: ShownMap) -> Panel:
    name = shown.study.preparation.id
    if not shown.row_labels and (name not in shown.study.table.frame.columns or shown.min_rows > 1):
        raise InputError("Give labels: each row's class or name, or the column that holds it.")
    labels, (sizes, caption) = shown.row_labels or RowLabels(shown.study, name), _sizes(shown, "shape")
    written = "Each cell's commonest label" if labels.are_classes else f"The {shown.noun} in each cell"
    layers = Sizes(sizes, theme.LEVEL_COLORS[:1] * len(sizes)), labels.layer()
    return Panel(
        labels.title, *layers, caption=f"{written}, as far as there is room. {caption}", values=labels.values()
    )


def _sizes(shown: ShownMap, shape: str) -> tuple[Ints, str]:
    """Each cell's hits as they are drawn, and how to read them."""
    full = int(np.quantile(shown.hits[shown.hits > 0], _FULL_FROM, method="higher"))
    more = " or more" * bool(shown.hits.max() > full)
    caption = f"A {shape}'s area is its number of {shown.noun}: the largest is {full:,}{more}."
    return np.minimum(shown.hits, full), caption


def _hit_texts(shown: ShownMap) -> list[str]:
    return [phrases.rows(hits, shown.noun) for hits in shown.hits.tolist()]
