"""Pictures and words for each step in the trace of k-means."""

from collections.abc import Sequence

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.trace import Step
from somlab.lessons import draw
from somlab.lessons.controls import Box
from somlab.lessons.scene import Plot, Trace
from somlab.phrases import count, listing, number

_MOST_LINKS = 80  # more lines from rows to centres would hide the rows


def picture(X: Floats, steps: Sequence[Step], index: int, box: Box, names: Sequence[str] | None = None) -> list[Trace]:
    """The rows and centres after a step, with the regions of the last assignment and the centres' tracks."""
    step = steps[index]
    labels = np.full(len(X), -1) if step.labels is None else step.labels
    assigned = [earlier for earlier in steps[: index + 1] if earlier.kind == "assign"]
    traces = draw.regions(assigned[-1].centers, box) if assigned else []
    if len(X) <= _MOST_LINKS:
        traces.append(draw.gliding(draw.links(X, X if step.labels is None else step.centers[labels])))
    # Every track is padded to the same length, so that it grows as its centre glides.
    tracks = np.array([steps[min(place, index)].centers for place in range(len(steps))]).swapaxes(0, 1)
    traces += [draw.gliding(draw.strokes(tracks, draw.INK, 1.5, "dot")), draw.rings(steps[0].centers, draw.MUTED, 9)]
    if names is None:
        return [*traces, draw.dots(X, labels, 10 if len(X) <= _MOST_LINKS else 6), draw.centers(step.centers)]
    return [*traces, draw.centers(step.centers, size=30), draw.named_dots(X, names, labels, 24)]


def sse_curve(steps: Sequence[Step], index: int) -> Plot:
    """The SSE after each step up to `index`, on axes that hold all steps."""
    sse = np.array([step.objective for step in steps[1:]], dtype=float)
    traces = [draw.curve(np.arange(index) + 1, sse[:index])]
    if index:
        traces.append(draw.words([index, sse[index - 1]], [number(sse[index - 1])]))
    x = draw.axis("Step", (0.5, len(sse) + 0.5), dtick=1 + len(sse) // 10, showgrid=False)
    return draw.chart("SSE", traces, x, draw.axis(limits=(0, 1.22 * sse.max() or 1)))


def caption(steps: Sequence[Step], index: int, names: Sequence[str] | None = None) -> str:
    """What happened in the step at `index`."""
    step, before, title = steps[index], steps[index - 1], f"Pass {(index + 1) // 2}"
    if index == 0:
        return f"**Start.** k-means has {count(len(step.centers), 'centre')}, and no row belongs to one yet."
    sse = f"The SSE is **{number(step.objective)}**."
    if step.kind == "move":
        had_none = len(np.unique(np.asarray(before.labels))) < len(step.centers)
        rescue = " One with no rows first takes over the row that is furthest from its centre." * had_none
        return f"**{title}, move.** Each centre goes to the mean of its rows.{rescue} {sse}"
    if before.labels is None:
        ending = " Each centre is at the mean of its rows already, so k-means has **finished**." * (len(steps) == 2)
        return f"**{title}, assign.** Each row joins the centre whose region it is in.{ending} {sse}"
    moved = np.flatnonzero(step.labels != before.labels)
    if not len(moved):
        return f"**{title}, assign.** No row changes sides, so k-means has **finished**. {sse}"
    who = listing(names[row] for row in moved.tolist()) if names and len(moved) <= 6 else count(len(moved), "row")
    return f"**{title}, assign.** {who} {'changes' if len(moved) == 1 else 'change'} sides. {sse}"
