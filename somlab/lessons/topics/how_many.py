"""Lesson 9: three kinds of evidence on k, and data for which the answer is none."""

from collections.abc import Callable
from functools import cache

import numpy as np

from somlab import datasets
from somlab.arrays import Floats
from somlab.evidence.choice import compare_k
from somlab.evidence.curves import KEvidence
from somlab.lessons import Choice, Choose, Frame, Lesson, Plot, Scene, Slider, challenge, draw, part, shown
from somlab.phrases import percent

MAX_K = 8
CLOUDS: dict[str, Callable[[], Floats]] = {
    "A": lambda: datasets.make_blobs(500, 4, separation=8, random_state=2)[0],
    "B": lambda: datasets.make_blobs(500, 6, separation=6.5, random_state=5)[0],
    "C": lambda: datasets.make_blobs(900, 3, separation=4, random_state=1)[0],
    "D": lambda: datasets.make_no_structure(500)[0],
    "E": lambda: datasets.make_blobs(500, 1)[0] @ [[2.6, 1.4], [-0.4, 0.7]],
    "F": lambda: datasets.make_blobs(500, 5, 10, separation=8, random_state=4)[0],
}


@cache
def _evidence(cloud: str) -> tuple[Floats, KEvidence]:
    X = CLOUDS[cloud]()
    return X, compare_k(X, max_k=MAX_K)


@part(
    "How many clusters?",
    """
    k-means makes as many clusters as you ask for. Three curves help you choose.

    - The SSE always falls as k grows. Look for an **elbow**, after which it falls slowly.
    - The **silhouette** is near 1 when rows are much closer to their own cluster than to the next.
    - **Stability** asks whether the same clusters come back when the rows are resampled.

    Each curve has a best k even when there are no groups. So also ask whether there are **gaps**.

    In A to E you can check by eye. In F, as in real life, you cannot.
    """,
    cloud=Choice("Data", list(CLOUDS)),
    k=Slider("Clusters, k", 1, MAX_K, 2, keeps_answers=True),
)
def choosing(cloud: str, k: int) -> Scene:
    X, evidence = _evidence(cloud)
    structure, silhouette, stability = evidence.structure, evidence.silhouette, evidence.stability

    def curve(title: str, values: Floats, low: float) -> Plot:
        traces = [draw.curve(evidence.ks, values), draw.rings([k, values[k - 1]], size=16)]
        return draw.chart(title, traces, draw.axis("", (0.6, MAX_K + 0.4), dtick=1), draw.axis(limits=(low, 1.12)))

    title = f"k-means with k = {k}" + f", on {X.shape[1]} features of which you see 2" * (X.shape[1] > 2)
    panels = [
        draw.space(title, [draw.dots(X[evidence.rows, :2], evidence.labels[k - 1])], draw.box_around(X[:, :2])),
        curve("SSE, as a share of that at k = 1", evidence.unexplained, -0.08),
        curve("Silhouette", silhouette, 0),
        curve("Stability", stability, 0.4),
    ]
    caption = "One cluster leaves **all** of the SSE, and has no silhouette or stability."
    if k > 1:
        caption = (
            f"These {k} clusters leave **{percent(evidence.unexplained[k - 1])}** of the SSE. Their silhouette is "
            f"**{silhouette[k - 1]:.2f}**, and their stability **{stability[k - 1]:.2f}**."
        )
    counts, best = ["None", *map(str, range(2, 8))], int(np.nanargmax(silhouette))
    questions = [
        Choose(
            f"How many natural groups does {cloud} have?",
            counts,
            "None" if structure.verdict == "none" else str(structure.n_groups),
            f"The silhouette peaks at {best + 1} ({silhouette[best]:.2f}). {structure.sentence}",
        ),
        challenge(
            "Find clusters with a stability over 0.85 in data that has no groups.",
            structure.verdict == "none" and shown.decimals(stability[k - 1]) > 0.85,
            "The cloud's outline makes k-means cut in the same place each time. Stable does not mean natural.",
            "Two of the data sets have no gaps.",
        ),
    ]
    return Scene([Frame(panels, caption)], questions, "aaabb aaacc aaadd")


LESSON = Lesson(9, "How many clusters", "Elbow, silhouette and stability, and when the answer is none.", [choosing])
