"""What changed between two tables under one model. Each figure takes the result of `study.drift`."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

from somlab import phrases
from somlab.errors import InputError
from somlab.plots import charts, theme
from somlab.plots.bands import PALE, STRONG, Band, End, band_figure
from somlab.plots.cells import draw_cells
from somlab.plots.figure import Figure
from somlab.plots.group import difference_bars
from somlab.plots.map_panels import MapPanels
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.study import Drift, Study


@needs_study
def drift(study: Study, change: Drift, *, width: int = 520, dark: bool = False) -> Figure:
    """Where the map filled or emptied. Cells that changed by more than chance are outlined.

    Parameters
    ----------
    study : Study
    change : Drift
        The result of `study.drift`.
    width, dark : int and bool, default 520 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> drift(study, study.drift("april.csv"))
    """
    return draw_cells(study.grid, [MapPanels(study).drift(change, dark)], width=width, dark=dark)


@needs_study
def share_changes(study: Study, change: Drift, *, dark: bool = False) -> Figure:
    """Each segment's share before, in a pale bar, and after. A bar's `customdata` is its segment.

    Parameters
    ----------
    study : Study
    change : Drift
        The result of `study.drift`.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> share_changes(study, study.drift("april.csv"))
    """
    shares, colors = change.shares, theme.segment_colors(change.colors)
    segments, names = shares["segment"].to_list(), [theme.wrapped(name, 200, 2) for name in shares["name"]]
    bars = [
        {
            **{"type": "bar", "orientation": "h", "name": when, "y": segments, "customdata": segments},
            "x": shares[f"share_{when}"].to_list(),
            "marker": {"color": [theme.translucent(color, opacity) for color in colors], "line": {"width": 0}},
            "hovertext": [theme.escape(phrases.rows(n, study.noun)) for n in shares[f"rows_{when}"]],
            "hovertemplate": when.title() + ": %{hovertext}, %{x:.1%}<extra></extra>",
        }
        for when, opacity in (("before", 0.35), ("after", 1))
    ]
    texts = [
        f"{before:.1%} → {after:.1%}  <b>{100 * (after - before):+z.1f}</b> points".replace("-", "−")
        for before, after in shares["share_before", "share_after"].iter_rows()
    ]
    title = f"Share of {theme.escape(study.noun)}: before (pale) and after"
    axis = {"tickformat": ".0%", "title": {"text": title}, "fixedrange": True}
    return charts.labeled_rows(bars, names, texts, dark, row_pixels=42, xaxis=axis, bargap=0.3)


@needs_study
def column_changes(study: Study, change: Drift, *, most: int = 10, dark: bool = False) -> Figure:
    """The columns that moved most, from the earlier table to the later. A bar's `customdata` is its column.

    Parameters
    ----------
    study : Study
        It is taken so that all figures of change are called alike.
    change : Drift
        The result of `study.drift`, from two tables.
    most : int, default 10
        How many columns and levels to show.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> column_changes(study, study.drift("april.csv"))
    """
    if change.differences is None:
        raise InputError("The columns that moved can be told only from both tables, not from the model alone.")
    if not change.moved:
        return charts.message("No column moved by more than chance.", dark)
    return difference_bars([asdict(one) for one in change.moved[:most]], "{reference_text} → {text}", dark)


@needs_study
def moves(study: Study, change: Drift, *, dark: bool = False) -> Figure:
    """Who went from which segment to which, with those who joined and those who left. Those who stayed are pale.

    A band's `customdata` is its two labels, such as "2,0", and a segment's "2," or ",0". `change.ABSENT` stands for
    joining and leaving.

    Parameters
    ----------
    study : Study
    change : Drift
        The result of `study.drift`, from two tables with ids.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> moves(study, study.drift("april.csv"))
    """
    if change.moves is None:
        raise InputError(change.why_no_moves)
    labels = [*range(len(change.names)), -1, change.ABSENT]
    colors = [*theme.segment_colors([*change.colors, -1]), theme.colors(dark).muted]
    naming = change.source_name, change.target_name
    sides = [[End(label, name(label), color) for label, color in zip(labels, colors, strict=True)] for name in naming]
    totals = {label: sum(move.rows for move in change.moves if move.source == label) for label in labels}
    bands = [
        Band(
            source,
            target,
            rows,
            PALE if source == target else STRONG,
            f"<b>{theme.escape(phrases.rows(rows, study.noun))}</b>, {phrases.percent(rows / totals[source])} of "
            f"{theme.escape(change.source_name(source), 60)}<br>to {theme.escape(change.target_name(target), 60)}",
        )
        for source, target, rows in change.moves
    ]
    return band_figure(sides, bands, ["Before", "After"], study.noun, max(360, 170 + 30 * len(labels)), dark)
