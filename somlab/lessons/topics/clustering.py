"""Lesson 2: clusters are not classes, methods come in families, and trying everything is hopeless."""

from functools import cache
from string import ascii_uppercase

import numpy as np
from scipy import ndimage
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.mixture import GaussianMixture

from somlab import datasets
from somlab.arrays import Floats, Ints
from somlab.cluster import KMeans, count_partitions, exact_optimum
from somlab.core.matching import crosstab, match_labels
from somlab.lessons import (
    Box,
    Choice,
    Choose,
    Frame,
    Lesson,
    Plot,
    Point,
    Points,
    Scene,
    Shuffle,
    Slider,
    challenge,
    draw,
    part,
    shown,
    yes_or_no,
)
from somlab.phrases import count, listing, number

CLASSES = ["Species", "Sex", "Island"]
# Density and grid methods need no k, but must be told how near is near.
REACH = {"Rings": 0.8, "Blobs": 1.0, "Background noise": 0.35, "Overlapping densities": 0.35}
LEAST_PATCH = 15  # rows; stray ones fill a square or two by chance
NEAR_BEST = 0.1  # in ARI; a smaller difference is hard to see in the pictures


@part(
    "Clusters are not classes",
    """
    A **class** is a label that somebody gave: a species, a diagnosis, a customer who left. A **cluster** is a group
    of rows that lie close together. Clustering never sees the labels.

    Here k-means has only the bill length and bill depth of some real penguins. Its clusters may match one set of
    labels, and have nothing to do with another. That does not make them wrong.

    The **adjusted Rand index** (ARI) scores the match: 1 for the same groups, and about 0 for chance.
    """,
    classes=Choice("Classes", CLASSES, keeps_answers=True),
    k=Slider("Clusters, k", 2, 6, 3),
)
def clusters_and_classes(classes: str, k: int) -> Scene:
    penguins = datasets.load("penguins").drop_nulls()
    features = ["Bill length (mm)", "Bill depth (mm)"]
    bills = penguins.select(features).to_numpy()
    labels, halves = (KMeans(n_clusters=n).fit(bills / bills.std(axis=0)).labels_ for n in (k, 2))
    known = {name: np.unique(penguins[name].to_list(), return_inverse=True) for name in CLASSES}
    scores = {name: shown.ari(labels, codes) for name, (_, codes) in known.items()}
    sexes_at_two = shown.ari(halves, known["Sex"][1])
    levels, codes = known[classes]
    inks = np.array(["#c05060", "#c890f8", "#a8a078"])[codes].tolist()
    names = draw.words([np.median(bills[codes == code], axis=0) for code in range(len(levels))], levels, size=17)
    panels = [
        draw.chart("Clusters, found without labels", [draw.dots(bills, labels, 8)], *features),
        draw.chart(f"Classes: {classes.lower()}", [draw.dots(bills, inks, 8), names], *features),
        draw.counts_table("Penguins in each", crosstab(labels, codes), levels.tolist()),
    ]
    caption = f"Against {classes.lower()}, these {k} clusters have an ARI of **{scores[classes]:.2f}**."
    questions = [
        Choose(
            f"Which classes do these {k} clusters match best?",
            CLASSES,
            [name for name, score in scores.items() if score == max(scores.values())],
            f"The ARI is {listing(f'{score:.2f} for {name.lower()}' for name, score in scores.items())}. "
            "Clusters follow the largest gaps in the features, whatever causes them.",
        ),
        yes_or_no(
            "There are two sexes. Does k = 2 find them?",
            sexes_at_two > 0.5,
            f"The ARI is {sexes_at_two:.2f}. Asking for as many clusters as there are classes does not aim k-means at "
            "them. To predict a label, train a classifier on it.",
        ),
    ]
    return Scene([Frame(panels, caption)], questions, "ab ab cc")


def _touching_full_squares(X: Floats, side: float, least: int) -> Ints:
    """The simplest grid method. Rows outside the larger patches of full squares are noise."""
    squares = tuple(((X - X.min(axis=0)) // side).astype(int).T)
    counts = np.zeros([axis.max() + 1 for axis in squares])
    np.add.at(counts, squares, 1)
    pieces = ndimage.label(counts >= least, np.ones((3, 3)))[0][squares]
    is_large = (pieces > 0) & (np.bincount(pieces)[pieces] >= LEAST_PATCH)
    return np.where(is_large, np.searchsorted(np.unique(pieces[is_large]), pieces), -1)


@cache
def _five_ways(shape: str) -> tuple[Floats, Ints, dict[str, tuple[str, Ints]]]:
    X, truth = datasets.SHAPES[shape.lower()]()
    reach = REACH[shape]
    k = int(truth.max()) + 1
    found = {
        "Partitioning": ("k-means", KMeans(n_clusters=k).fit(X).labels_),
        "Hierarchical": ("single link", AgglomerativeClustering(k, linkage="single").fit_predict(X)),
        "Density": ("DBSCAN", DBSCAN(eps=reach, min_samples=8).fit_predict(X)),
        "Grid": ("full squares", _touching_full_squares(X, reach, 2)),
        "Model": ("Gaussians", GaussianMixture(k, init_params="k-means++", n_init=3, random_state=0).fit_predict(X)),
    }
    return X, truth, found


@part(
    "Five families",
    """
    Each family of methods has its own idea of a cluster.

    - **Partitioning** methods share the rows among k centres.
    - **Hierarchical** methods merge the closest groups, again and again.
    - **Density** methods follow crowded areas, and leave stragglers out (grey).
    - **Grid** methods count rows in squares, and join the full ones.
    - **Model** methods fit a formula, such as a mix of bell curves.

    One method stands for each. It is told the number of groups, or how near is near.
    """,
    shape=Choice("Data", list(REACH)),
)
def families(shape: str) -> Scene:
    X, truth, found = _five_ways(shape)
    box = draw.box_around(X)
    scores = {family: shown.ari(truth, labels) for family, (_, labels) in found.items()}
    panels = [draw.space("The true groups", [draw.dots(X, truth, 5)], box)]
    for family, (method, labels) in found.items():
        colors = np.where(labels < 0, -1, match_labels(truth, labels)[labels])
        panels.append(draw.space(f"{family}: {method}", [draw.dots(X, colors, 5)], box))
    results = listing(f"{family.lower()} {score:.2f}" for family, score in scores.items())
    questions = [
        Choose(
            "Pick a family that does best on these data.",
            list(scores),
            [family for family, score in scores.items() if shown.decimals(max(scores.values()) - score) <= NEAR_BEST],
            f"Against the true groups, with grey as one more, the ARI is: {results}. Any within {NEAR_BEST} of the "
            "best counts.",
        ),
        challenge(
            "Single link is perfect on the rings. Find data on which it does worst of all.",
            scores["Hierarchical"] == min(scores.values()) < 0.5,
            "Any chain of rows joins two groups, so it cuts off a few stragglers instead. No family wins everywhere.",
            "It needs empty space between the groups.",
        ),
    ]
    caption = "The same rows, clustered five ways. A method works when **its idea of a cluster** fits the data."
    return Scene([Frame(panels, caption)], questions, "abc def")


PAPER = Box(0, 10, 0, 10)
TINY = [(1, 1), (1, 3), (2.5, 2), (4, 2.5), (2.5, 8), (4, 9), (7.5, 6), (9, 4.5), (9, 7)]
_PER_SECOND, _SECONDS_A_YEAR = 1e9, 3.156e7


@part(
    "Why not try everything?",
    """
    A **partition** puts each row in one of k groups. We can score it by the **SSE**: the sum of squared distances from
    the rows to their group's mean. Lower is tighter.

    With a handful of rows, a computer can try every partition and keep the best. But each new row multiplies their
    number by about k.

    So k-means makes a guess and improves it. That is quick, and comes with no promise.

    **Click to add a row**, drag one, or double-click to remove it.
    """,
    k=Slider("Clusters, k", 2, 4, 3),
    start=Shuffle("New start for k-means"),
    rows=Points(TINY, Box(0.5, 9.5, 0.5, 9.5), step=0.5, count=(5, 10)),
)
def every_partition(k: int, start: int, rows: tuple[Point, ...]) -> Scene:
    X, n = np.array(rows, dtype=float), len(rows)
    if len(set(rows)) < k:
        paper = draw.space("", [draw.named_dots(X, ascii_uppercase[:n])], PAPER, drag=["rows"], click="rows")
        return Scene([Frame([paper], f"{k} groups need rows in {k} different places. Drag some apart.")])
    best = exact_optimum(X, k)
    guess = KMeans(n_clusters=k, init="random", n_init=1, effort=0, tol=0, random_state=start).fit(X)
    slots = match_labels(best.labels, guess.labels_, k)

    def plot(title: str, labels: Ints, centers: Floats, colors: Ints) -> Plot:
        traces = [draw.links(X, centers[labels]), draw.centers(centers, colors, 11)]
        traces.append(draw.named_dots(X, ascii_uppercase[:n], colors[labels], 22))
        return draw.space(title, traces, PAPER, drag=["rows"], click="rows")

    sizes = np.arange(k, 51)
    counts = np.array([float(count_partitions(int(size), k)) for size in sizes])
    here = [n, counts[n - k]]
    growth = [draw.line(np.column_stack([sizes, counts]), draw.ACCENT, 2.5), draw.dots(here, draw.INK, 11)]
    panels = [
        plot(f"The best of all: SSE {number(best.sse)}", best.labels, best.centers, np.arange(k)),
        plot(f"k-means: SSE {number(guess.inertia_)}", guess.labels_, guess.cluster_centers_, slots),
        draw.chart("", growth, "Rows", draw.axis("Partitions", type="log", exponentformat="power", nticks=5)),
    ]
    stuck = shown.number(guess.inertia_) > shown.number(best.sse) and not np.isclose(guess.inertia_, best.sse)
    caption = (
        f"There are **{best.n_partitions:,} partitions** of {n} rows into {k} groups. "
        f"In {count(guess.n_iter_, 'pass', 'passes')}, k-means **{'missed' if stuck else 'reached'}** the lowest SSE."
    )
    years = counts[-1] / _PER_SECOND / _SECONDS_A_YEAR
    spans = {
        "Under a minute": 60 / _SECONDS_A_YEAR,
        "Some days": 1,
        "Some decades": 1e3,
        "Over a million years": np.inf,
    }
    questions = [
        Choose(
            f"At a billion partitions a second, how long would 50 rows take, with k = {k}?",
            list(spans),
            next(span for span, limit in spans.items() if years < limit),
            f"Their number of partitions has {len(str(int(counts[-1])))} digits. Trying them would take "
            + (f"{float(f'{years:.2g}'):,.0f} years." if years >= 1 else f"{years * 365:.0f} days."),
        ),
        challenge(
            "Find a start from which k-means misses the best partition.",
            stuck,
            f"Its SSE is {number(guess.inertia_)} against {number(best.sse)}, yet none of its steps can improve it.",
            "Raise k, and press New start a few times.",
        ),
    ]
    return Scene([Frame(panels, caption)], questions, "ab ab cc")


LESSON = Lesson(
    2,
    "What clustering is",
    "Clusters and classes, five families of methods, and why nobody tries everything.",
    [clusters_and_classes, families, every_partition],
)
