"""How a group of rows differs from the others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from somlab.plots import charts, theme
from somlab.plots.figure import Figure
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.study import Study

_LEAST_REACH = 0.5  # standard deviations: on a shorter axis, mere chance would look like a large difference


@needs_study
def differences(
    study: Study, rows: ArrayLike, against: ArrayLike | None = None, *, most: int = 12, dark: bool = False
) -> Figure:
    """The largest differences between some rows and the rest. Each bar shows the statistic that its label names.

    Parameters
    ----------
    study : Study
    rows : array of bool or int
        A mask, such as one from `study.select`, or row numbers.
    against : array of bool or int, optional
        The rows to compare with. By default, all others.
    most : int, default 12
        How many columns and levels to show.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> differences(study, study.select(segment=0))
    """
    return difference_bars(study.contrast(rows, against).head(most).to_dicts(), "{text} against {reference_text}", dark)


def difference_bars(found: Sequence[Mapping[str, Any]], wording: str, dark: bool) -> Figure:
    """A bar for each line of a contrast, with `wording` filled from the line. Its `customdata` is the column."""
    found = sorted(found, key=lambda line: -abs(line["shift"] or 0))
    places, shifts, scale = list(range(len(found))), [line["shift"] or 0 for line in found], theme.diverging_scale(dark)
    texts = [theme.escape(wording.format(**line)) for line in found]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shifts,
        "y": places,
        "marker": {"color": [scale[-1 if shift > 0 else 0] for shift in shifts], "line": {"width": 0}},
        "customdata": [line["column"] for line in found],
        "hovertext": texts,
        "hovertemplate": "%{hovertext}<br>%{x:+.2f} standard deviations<extra></extra>",
    }
    reach = 1.05 * max([_LEAST_REACH, *map(abs, shifts)])
    labels = [charts.with_statistic(line["label"], line["statistic"], dark) for line in found]
    axis = {"range": [-reach, reach], "title": {"text": "Lower or higher, in standard deviations"}, "fixedrange": True}
    return charts.labeled_rows([bars], labels, texts, dark, xaxis=axis, bargap=0.35)
