"""Lesson 3: Lloyd's iteration, half a step at a time."""

from dataclasses import replace
from string import ascii_uppercase

import numpy as np
from scipy.spatial.distance import cdist

from somlab import datasets
from somlab.arrays import Floats
from somlab.cluster import KMeans
from somlab.cluster.trace import Step
from somlab.lessons import (
    Box,
    Calculate,
    Cell,
    Choice,
    Choose,
    Frame,
    Lesson,
    Plot,
    Point,
    Points,
    Presets,
    Question,
    Scene,
    Table,
    challenge,
    draw,
    lloyd,
    part,
    shown,
)
from somlab.lessons.scene import Trace
from somlab.phrases import count, listing, number

PAPER = Box(0, 9, 0, 8)
INSIDE = Box(0.2, 8.8, 0.2, 7.8)
SIX = {"rows": [(1, 2), (2, 2), (2, 4), (7, 4), (8, 5), (7, 6)], "starts": [(1, 2), (2, 2)]}
EIGHT = {"rows": [(1, 3), (3, 3), (4, 3), (5, 3), (1, 2), (4, 2), (1, 1), (2, 1)], "starts": [(1, 1), (2, 1)]}
_blobs = datasets.make_blobs(60, separation=5.5)[0]
_placed = (_blobs - _blobs.min(axis=0)) / np.ptp(_blobs, axis=0) * (8, 7) + 0.5
SIXTY = {"rows": _placed.round(1).tolist(), "starts": [(2, 1), (5, 4), (8, 1)]}


@part(
    "k-means by hand",
    """
    k-means starts from k **centres** (the diamonds), and repeats two steps.

    **Assign:** each row joins its nearest centre.

    **Move:** each centre goes to the mean of its rows.

    Neither step can raise the **SSE**, the sum of squared distances from the rows to their centres. When no row changes
    sides, it is over.

    Press **Step**, and try to foresee each result. Then **click** to add rows or centres, **drag** them, or
    double-click to remove one.
    """,
    Presets("Examples", {"Six points": SIX, "Eight points": EIGHT, "Sixty points": SIXTY}),
    tool=Choice("A click adds", ["A row", "A centre"], keeps_answers=True),
    rows=Points(SIX["rows"], INSIDE, count=(2, 80)),
    starts=Points(SIX["starts"], INSIDE, count=(1, 6)),
)
def by_hand(tool: str, rows: tuple[Point, ...], starts: tuple[Point, ...]) -> Scene:
    X, start = np.array(rows, dtype=float), np.array(starts, dtype=float)
    names = list(ascii_uppercase[: len(X)]) if len(X) <= 26 else [str(row + 1) for row in range(len(X))]
    click = "rows" if tool == "A row" else "starts"

    def paper(traces: list[Trace], centers: Floats) -> Plot:
        plot = draw.space("", traces, PAPER, ticks=1, drag=["starts", "rows"], click=click)
        return replace(plot, moved={"starts": centers})

    if min(len(set(rows)), len(set(starts))) < len(starts):
        waiting = paper([draw.centers(start, size=26), draw.dots(X, size=12)], start)
        return Scene([Frame([waiting], "Each centre needs a place and a row of its own. Add rows, or move a centre.")])
    steps = KMeans(n_clusters=len(start), init=start, tol=0, trace=True).fit(X).trace_
    frames = [
        Frame(
            [
                paper(lloyd.picture(X, steps, index, PAPER, names if len(X) <= 26 else None), step.centers),
                _distances(X, names, step),
                lloyd.sse_curve(steps, index),
            ],
            lloyd.caption(steps, index, names),
        )
        for index, step in enumerate(steps)
    ]
    return Scene(frames, _questions(X, names, steps), "aaaaabbb aaaaabbb aaaaabbb aaaaaccc aaaaaccc")


def _distances(X: Floats, names: list[str], step: Step) -> Table:
    squares = cdist(X, step.centers, "sqeuclidean")
    labels = np.full(len(X), -1) if step.labels is None else step.labels
    header = [Cell(f"({x:.3g}, {y:.3g})", draw.color(label)) for label, (x, y) in enumerate(step.centers.round(2))]
    rows = [
        [name, *(Cell(f"{d:.2f}", draw.color(own)) if label == own else f"{d:.2f}" for label, d in enumerate(row))]
        for name, own, row in zip(names, labels, squares.tolist(), strict=True)
    ]
    return Table("Squared distance to each centre", ["Row", *header], rows)


def _questions(X: Floats, names: list[str], steps: list[Step]) -> list[Question]:
    first, move = steps[1], steps[:3][-1]  # centres that start at their rows' means make no move
    costs = cdist(X, first.centers, "sqeuclidean").min(axis=1)
    sizes = np.bincount(np.asarray(first.labels), minlength=len(first.centers))
    members = X[first.labels == (largest := sizes.argmax())]
    reached, best = float(steps[-1].objective or 0), KMeans(n_clusters=len(sizes)).fit(X).inertia_
    return [
        Calculate(
            "What is the SSE after the first Assign?",
            float(costs.sum()),
            "Add each row's smallest squared distance"
            + (f": {' + '.join(map(number, costs))}." if len(X) <= 10 else " in the table."),
            tolerance=max(0.051, 0.005 * costs.sum()),
        ),
        Calculate(
            f"The centre at ({', '.join(map(number, first.centers[largest]))}) gets {count(len(members), 'row')}. "
            "What is its first coordinate after the first Move?",
            float(move.centers[largest, 0]),
            f"It goes to the mean of its rows: their first coordinates add up to {number(members[:, 0].sum())}, "
            f"divided by {len(members)}.",
        )
        if sizes.all()
        else Calculate(
            "How many centres get no row in the first Assign?",
            int((sizes == 0).sum()),
            "Such a centre has no mean to move to, so it takes over the row that is furthest from its own centre.",
        ),
        _who_changes_sides(X, names, move),
        challenge(
            "Place the starting centres so that k-means ends with a higher SSE than it could.",
            shown.number(reached) > shown.number(best) and not np.isclose(reached, best),
            f"It stops at {number(reached)}, though {number(best)} is possible. So the start matters.",
            "Add a third centre, and try it in different places.",
        ),
    ]


def _who_changes_sides(X: Floats, names: list[str], move: Step) -> Choose:
    """A row that the table shows as near to another centre as to its own may be counted either way."""
    squares = np.vectorize(shown.decimals)(cdist(X, move.centers, "sqeuclidean"))
    is_own = np.arange(len(move.centers)) == np.asarray(move.labels)[:, None]
    own, other = squares[is_own], np.where(is_own, np.inf, squares).min(axis=1)
    leaving, tied = (np.array(names)[rows].tolist() for rows in (other < own, other == own))
    options = ["None", "One", "Two", "More"]
    return Choose(
        "How many rows change sides in the second Assign?",
        options,
        {options[min(len(leaving) + extra, 3)] for extra in range(len(tied) + 1)},
        f"With the centres at their rows' means, another one is nearer for {listing(leaving) or 'no row'}."
        + f" It is a tie for {listing(tied)}." * bool(tied),
    )


LESSON = Lesson(3, "k-means by hand", "Assign and move, one step at a time, with every number on show.", [by_hand])
