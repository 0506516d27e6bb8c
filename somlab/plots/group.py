"""How a group of rows differs from the others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from somlab.plots import theme

if TYPE_CHECKING:
    from somlab.study import Study


def differences(
    study: Study, rows: ArrayLike, against: ArrayLike | None = None, *, most: int = 12, dark: bool = False
) -> theme.Figure:
    """The `most` largest differences between `rows` and the rest, or the rows `against`."""
    found = study.contrast(rows, against).head(most)
    places = list(range(found.height))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": found["effect"].to_list(),
        "y": places,
        "marker": {"color": [theme.DIVERGING_SCALE[-1 if effect > 0 else 0] for effect in found["effect"]]},
        "text": [theme.escape(f"{own} against {other}") for own, other in found["text", "reference_text"].iter_rows()],
        "textposition": "auto",
        "hoverinfo": "text",
    }
    labels = [theme.escape(label, 40) for label in found["label"]]
    return theme.figure(
        [bars],
        dark,
        height=80 + 28 * len(places),
        xaxis={"title": {"text": "Lower or higher, in standard deviations"}},
        yaxis={"tickvals": places, "ticktext": labels, "autorange": "reversed", "showgrid": False},
    )
