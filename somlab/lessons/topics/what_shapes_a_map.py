"""Lesson 11: a map shows the distances that it is given, and weights, codes, repeats and gaps all change those."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from somlab.arrays import Floats, Ints
from somlab.cluster import KMeans
from somlab.core.columns import ratio
from somlab.core.matching import crosstab, match_labels
from somlab.evidence.learning import learn
from somlab.lessons import (
    Calculate,
    Choice,
    Frame,
    Lesson,
    Plot,
    Scene,
    Slider,
    Switch,
    challenge,
    draw,
    maps,
    part,
    shown,
    yes_or_no,
)
from somlab.phrases import count, percent
from somlab.plots import Hollow, Panel, Segments, u_matrix_panel, values_panel
from somlab.som import SOM, Grid
from somlab.table import read_table
from somlab.table.preparation import Preparation

GRID, N_ROWS = Grid((12, 11)), 600
FOUND = 0.8  # an ARI at which only a few rows are in the wrong cluster
_rng = np.random.default_rng(0)


class Prepared(NamedTuple):
    matrix: Floats
    say: dict[str, float]


def _by_hand(columns: Mapping[str, Floats]) -> Prepared:
    matrix = np.column_stack(list(columns.values()))
    return Prepared(matrix, dict(zip(columns, matrix.var(axis=0) / matrix.var(axis=0).sum(), strict=True)))


def _by_somlab(columns: Mapping[str, Floats], learned: bool = False) -> Prepared:
    table = read_table(pl.DataFrame(columns))
    preparation = Preparation.fit(table, features=list(columns))
    if learned:
        preparation = learn(preparation, table.frame, True, 0)[0]
    return Prepared(preparation.transform(table.frame), preparation.influence)


def _z_score(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()


def _frame(prepared: Prepared, groups: Ints, telling: Sequence[str]) -> tuple[Frame, float]:
    """The map, the groups and clusters on it, and each column's say; and the clusters' ARI."""
    (matrix, say), k = prepared, int(groups.max()) + 1
    som = SOM(GRID.shape).fit(matrix)
    cells, clusters = som.predict(matrix), KMeans(n_clusters=k).fit(matrix).labels_
    score = shown.ari(groups, clusters)

    def on_cells(title: str, labels: Ints) -> Plot:
        counts = crosstab(cells, labels, (GRID.n_cells, k))
        return maps.cells(GRID, Panel(title, Segments(counts=counts), Hollow(~counts.any(axis=1))))

    inks = [draw.INK if name in telling else draw.GRAY for name in say]
    panels = [
        maps.cells(GRID, u_matrix_panel(som.u_matrix())),
        on_cells("The true groups", groups),
        on_cells("k-means", match_labels(groups, clusters, k)[clusters]),
        draw.bars("Each column's say", list(say), list(say.values()), inks, map(percent, say.values()), 0.5),
    ]
    caption = (
        f"Only the black columns tell the groups apart, with **{percent(sum(say[name] for name in telling))}** of "
        f"the say. k-means **{'finds' if score >= FOUND else 'misses'}** them, with an ARI of {score:.2f}."
    )
    return Frame(panels, caption), score


MOSAIC = "abc abc abc ddd ddd"
KINDS = np.arange(N_ROWS) % 3
_corners = 5.5 * np.array([(0, 0), (1, 0), (0.5, 0.87)])[KINDS] + _rng.normal(size=(N_ROWS, 2))
HABITS = {"Spend": _z_score(_corners[:, 0]), "Visits": _z_score(_corners[:, 1])}
IDLE = {name: _z_score(_rng.normal(size=N_ROWS)) for name in ("Height", "Shoe size", "Door number", "Lucky number")}


@cache
def _learned() -> Prepared:
    return _by_somlab(HABITS | IDLE, learned=True)


@part(
    "Weights",
    """
    These made-up customers are of three kinds, which differ in spend and visits. Four **idle** columns have nothing to
    do with that, but the map cannot know, and spends its cells on them too.

    A **weight** multiplies a column's differences. Distances square those, so a column's **say** grows with the
    square of its weight.

    With real data, nobody tells you which columns are idle. So somlab looks for groups first, and gives more say to the
    columns that tell them apart.
    """,
    weight=Slider("The idle columns' weight", 0.1, 2, 1.5, step=0.1),
    automatic=Switch("Let somlab set the weights instead"),
)
def weights(weight: float, automatic: bool) -> Scene:
    prepared = _learned() if automatic else _by_hand(HABITS | {name: weight * values for name, values in IDLE.items()})
    frame, score = _frame(prepared, KINDS, list(HABITS))
    height, spend = (shown.percent(prepared.say[name]) for name in ("Height", "Spend"))
    questions = [
        Calculate(
            f"With a weight of {weight:g} against 1, how many times the say of Spend does Height get?",
            weight**2,
            f"The say grows with the square of the weight: {weight:g} × {weight:g}.",
            tolerance=0.051 + (0 if automatic else abs(height / spend - weight**2)),  # the bars are rounded
        ),
        challenge(
            "Set the weight by hand, so that k-means finds the three kinds.",
            score >= FOUND and not automatic,
            "Now lower it further, and watch the ridges rise. The customers never changed: only the distance did.",
            "Which columns should count for less?",
        ),
        challenge(
            "Let somlab find the kinds, with no hint of which columns are idle.",
            score >= FOUND and automatic,
            f"It leaves the idle columns {percent(sum(prepared.say[name] for name in IDLE))} of the say in all.",
            "Use the switch.",
        ),
    ]
    return Scene([frame], questions, MOSAIC)


FANS = np.arange(N_ROWS) % 2
ANSWERS = {name: 1.0 * (FANS ^ (_rng.random(N_ROWS) < 0.13)) for name in ("Tasty", "Cheap", "Quick", "Clean", "Fun")}
AGE = _rng.uniform(18, 80, N_ROWS)
CODINGS = ["As 0 or 1", "With a fair say"]


@part(
    "Categories",
    """
    A survey asks five questions about a café, and the guest's age. There are two kinds of guests, fans and critics, at
    every age.

    A **category** must become numbers before it has a distance. The usual way is a 1 for yes and a 0 for no, while
    numbers are scaled to a variance of 1.

    But a column of 0s and 1s has a variance of ¼ at most. So **one number can overrule a survey**, and the segments
    come out as age bands.

    somlab starts every column with a **fair say**, whatever its kind.
    """,
    coding=Choice("The answers count", CODINGS),
)
def categories(coding: str) -> Scene:
    plain = coding == CODINGS[0]
    prepared = _by_hand({"Age": _z_score(AGE)} | ANSWERS) if plain else _by_somlab({"Age": AGE} | ANSWERS)
    frame, score = _frame(prepared, FANS, list(ANSWERS))
    age, tasty = (shown.percent(prepared.say[name]) for name in ("Age", "Tasty"))
    questions = [
        Calculate(
            "Age counts for as much as how many answers like Tasty? Round to a whole number.",
            round(age / tasty),
            f"Age has {age:g}% of the say, and Tasty {tasty:g}%.",
        ),
        challenge(
            "Get k-means to part the fans from the critics.",
            score >= FOUND,
            "Five answers that agree now outweigh one number that has nothing to do with them.",
            "Look at the say of Age.",
        ),
    ]
    return Scene([frame], questions, MOSAIC)


VISITS = _z_score(6.0 * FANS + _rng.normal(size=N_ROWS))
_size = _rng.normal(size=N_ROWS)
SIZES = {
    name: _z_score(_size + _rng.normal(0, 0.1, N_ROWS))
    for name in ("Spend", "Items", "Tax paid", "Points", "Bags", "Kilos")
}


@lru_cache(len(SIZES))
def _shared(copies: int) -> Prepared:
    return _by_somlab({"Visits": VISITS} | dict(list(SIZES.items())[:copies]))


@part(
    "Repeated columns",
    """
    These customers come either often or seldom. How much they buy varies smoothly, with no groups.

    Tables often hold one thing several times: spend, items, tax and loyalty points all measure how much is bought.
    Each has a fair say, so that one thing **counts several times**. Nobody chose that weight, and it is easy to miss.

    somlab measures which columns go together, and lets them **share** their say.

    **Add some columns**, and watch the ridge.
    """,
    copies=Slider("Columns on how much is bought", 1, len(SIZES), 4),
    share=Switch("Related columns share their say"),
)
def repeats(copies: int, share: bool) -> Scene:
    prepared = _shared(copies) if share else _by_hand({"Visits": VISITS} | dict(list(SIZES.items())[:copies]))
    frame, score = _frame(prepared, FANS, ["Visits"])
    questions = [
        Calculate(
            f"Without sharing, what percentage of the say has Visits beside {count(copies, 'other column')}?",
            100 / (copies + 1),
            f"It is one of {copies + 1} equal columns, though the table knows only two things about a customer.",
            tolerance=0.51,
        ),
        challenge(
            f"Keep all {len(SIZES)} columns, and still find the two groups.",
            copies == len(SIZES) and score >= FOUND,
            f"Together the {copies} have {percent(1 - prepared.say['Visits'])} of the say, "
            f"not {percent(copies / (copies + 1))}. All of them can stay in the table, and each keeps its plane.",
            "Use both controls.",
        ),
    ]
    return Scene([frame], questions, MOSAIC)


CLOUD, _luck = _rng.normal(size=(2 * N_ROWS, 8)), _rng.random(2 * N_ROWS)
TREATMENTS = ["Filled with the median", "Left out"]
APART = 20  # percentage points; chance moves the share by a few


@part(
    "Gaps",
    """
    These rows are **one cloud**, with no groups. Some customers skipped a form, so five of their eight columns are
    **gaps**.

    The usual cure fills each gap with the column's median. Then all those customers agree exactly in five columns, as
    no real people do. They crowd together, in a pattern that the filling made.

    A gap means **unknown, not average**. So somlab leaves gaps out: it measures a row's distances on what is known of
    it.
    """,
    gaps=Slider("Rows with gaps, %", 5, 35, 30, step=5),
    treatment=Choice("Gaps are", TREATMENTS),
)
def gaps(gaps: int, treatment: str) -> Scene:
    has_gaps, X = _luck < gaps / 100, CLOUD.copy()
    X[has_gaps, 3:] = np.median(X[~has_gaps, 3:], axis=0) if treatment == TREATMENTS[0] else np.nan
    som = SOM(GRID.shape, missing="skip").fit(X)
    cells, hits = som.predict(X), som.hits(X)
    gapped = np.bincount(cells, has_gaps, GRID.n_cells)
    shares, company = ratio(gapped, hits), shown.percent(gapped @ (gapped - 1) / (gapped @ (hits - 1)))
    crowd = company >= gaps + APART
    panels = [
        u_matrix_panel(som.u_matrix()),
        values_panel("Rows with gaps", shares, span=(0, 1), format=percent),
    ]
    caption = f"{gaps}% of the rows have gaps. Of those that share a cell with such a row, **{company:g}%** do."
    questions = [
        yes_or_no(
            "Do the rows with gaps crowd together on the map?",
            crowd,
            f"Chance would give {gaps}%, and here it is {company:g}%. At least {APART} points more counts as a crowd.",
        ),
        challenge(
            "With gaps in 30% of the rows or more, make the false pattern go away.",
            gaps >= 30 and not crowd,
            "Each row now goes where its three known columns take it. Less is known of it, and nothing is made up.",
            "The gaps are not the trouble. What is put into them is.",
        ),
    ]
    return Scene([Frame([maps.cells(GRID, panel) for panel in panels], caption)], questions, "ab")


LESSON = Lesson(
    11,
    "What shapes a map",
    "How weights, categories, repeated columns and gaps change what it shows.",
    [weights, categories, repeats, gaps],
)
