"""Lesson 8: where the nearest centre is the wrong question."""

from typing import NamedTuple

from somlab import datasets
from somlab.cluster import KMeans
from somlab.core.matching import match_labels
from somlab.lessons import Choice, Choose, Frame, Lesson, Scene, Shuffle, challenge, draw, maps, part, shown
from somlab.plots import Panel, u_matrix_panel
from somlab.som import SOM, SOMClustering


class Shape(NamedTuple):
    name: str
    description: str
    usual_verdict: str
    moral: str
    """Why the usual verdict comes about. It is left unsaid for rows that go otherwise."""


GOOD = 0.8  # an ARI at which only a few rows look wrong
SHAPES = {
    "Ribbons": Shape(
        "ribbons",
        "The groups are long and thin, and lie side by side.",
        "Only the map",
        "The two ends of a ribbon are further apart than two ribbons are.",
    ),
    "Rings": Shape(
        "rings",
        "One group lies inside the other.",
        "Only the map",
        "Both rings have the same mean, so no two centres can part them.",
    ),
    "Bridges": Shape(
        "bridges",
        "Thin lines of rows join the groups.",
        "Only the map",
        "A thin bridge has few links, so it is a cheap place to cut.",
    ),
    "Noise": Shape(
        "background noise",
        "Stray rows lie all round the groups.",
        "Only the map",
        "Stray rows lure centres away, and neither method can say “no group”.",
    ),
    "Overlap": Shape(
        "overlapping densities",
        "A dense group lies inside a thin, wide one.",
        "Neither",
        "With no gap to cut along, this takes a model of the densities.",
    ),
    "Unequal": Shape(
        "unequal sizes",
        "One group is far larger than the others.",
        "Only the map",
        "Splitting the big group saves more SSE than keeping the small ones apart.",
    ),
    "Even": Shape(
        "no structure",
        "The rows fill a square evenly.",
        "Neither",
        "Asked for three groups, both methods deliver three, and neither warns you.",
    ),
    "Blobs": Shape("blobs", "The groups are round, and of like size.", "Both", "That is what k-means was made for."),
}
VERDICTS = {
    (True, True): "Both",
    (True, False): "Only k-means",
    (False, True): "Only the map",
    (False, False): "Neither",
}


@part(
    "Shapes that fool k-means",
    """
    k-means gives each row to the nearest centre, so its borders are always straight. It expects round groups of
    similar size.

    A map has many small cells, which can follow any shape. Its **connectivity cut** links two cells when their rows are
    near neighbours, and cuts where the links are fewest.

    That helps when groups have gaps between them. It cannot help when they have none.

    Both methods are told how many groups to make. Go through **each shape**, and judge by eye first.
    """,
    shape=Choice("Shape", list(SHAPES)),
    seed=Shuffle("New rows"),
)
def fooled(shape: str, seed: int) -> Scene:
    name, description, usual_verdict, moral = SHAPES[shape]
    X, truth = datasets.SHAPES[name](random_state=seed)
    k = int(truth.max()) + 1 if truth.any() else 3
    kmeans, som = KMeans(n_clusters=k).fit(X), SOM((16, 16)).fit(X)
    cut = SOMClustering(n_clusters=k, som=som, method="connectivity").fit(X)
    by_kmeans = match_labels(truth, kmeans.labels_, k)
    by_map = match_labels(truth, cut.labels_, k)
    grouped, box, grid, empty = truth >= 0, draw.box_around(X), som.grid_, som.hits(X) == 0
    scores = [shown.ari(truth[grouped], fit.labels_[grouped]) for fit in (kmeans, cut)]
    straight = [*draw.regions(kmeans.cluster_centers_, box, by_kmeans), draw.dots(X, by_kmeans[kmeans.labels_], 5)]
    panels = [
        draw.space("The true groups", [draw.dots(X, truth, 5)], box),
        draw.space("k-means", [*straight, draw.centers(kmeans.cluster_centers_, by_kmeans, 12)], box),
        draw.space("The map's connectivity cut", [draw.dots(X, by_map[cut.labels_], 5)], box),
        draw.space("The map's net", [draw.dots(X, "#8fb4ea", 4), maps.net(grid, som.prototypes_, width=0.7)], box),
        maps.cells(grid, u_matrix_panel(som.u_matrix())),
        maps.cells(grid, Panel("The cut, on the cells", segments=by_map[cut.cell_labels_], empty=empty)),
    ]
    verdict = VERDICTS[scores[0] > GOOD, scores[1] > GOOD]
    left_out = "" if grouped.all() else ", leaving out the grey rows, which have no group"
    questions = [
        Choose(
            "Which method finds the true groups?",
            list(VERDICTS.values()),
            verdict,
            f"The ARI is {scores[0]:.2f} for k-means and {scores[1]:.2f} for the map{left_out}. Over {GOOD} counts. "
            + (moral if verdict == usual_verdict else f"With most new rows, the answer is “{usual_verdict}”."),
        ),
        challenge(
            "Find a shape that has real groups, and defeats both.",
            verdict == "Neither" and truth.any(),
            "No method suits every shape. Look at your data in more than one way.",
            "What if there is no gap?",
        ),
    ]
    return Scene([Frame(panels, f"**{name.capitalize()}.** {description}")], questions, "abc def")


LESSON = Lesson(8, "Shapes that fool k-means", "Ribbons, rings and noise, with k-means beside the map.", [fooled])
