"""Lesson 1: there is more than one distance, and the units decide which feature counts."""

import numpy as np

from somlab.arrays import Floats
from somlab.cluster import KMeans, distance
from somlab.core.matching import match_labels
from somlab.lessons import (
    Box,
    Calculate,
    Cell,
    Choice,
    Choose,
    Frame,
    Lesson,
    Point,
    Points,
    Scene,
    Table,
    challenge,
    draw,
    part,
    shown,
)
from somlab.phrases import number, percent

PAPER = Box(-6, 10, -5, 11)
POWERS = {"1": 1.0, "1.5": 1.5, "2": 2.0, "3": 3.0, "6": 6.0, "∞": np.inf}
NAMED = {"1": "Manhattan", "2": "Euclidean", "∞": "Chebyshev"}


def unit_ball(p: float) -> Floats:
    turn = np.linspace(0, 2 * np.pi, 121)
    directions = np.column_stack([np.cos(turn), np.sin(turn)])
    return directions / np.linalg.norm(directions, p, axis=1, keepdims=True)


@part(
    "How far apart?",
    """
    Clustering puts rows together when they are close, so first we must agree on what *close* means.

    Take the gap in each feature. Add the gaps, and you have the **Manhattan** distance, a taxi's route. Square them,
    add, and take the root for the **Euclidean** distance, a straight line. Keep only the largest for **Chebyshev**.

    All three are **Minkowski** distances: raise each gap to a power *p*, add, and take the *p*-th root.

    **Drag A and B**, and change *p*.
    """,
    power=Choice("Power p", list(POWERS), keeps_answers=True),
    ends=Points([(2, 3), (5, 7)], Box(-5, 9, -4, 10), step=1),
)
def two_points(power: str, ends: tuple[Point, Point]) -> Scene:
    a, b = np.array(ends, dtype=float)
    across, up = np.abs(b - a)
    lengths = {name: float(distance(a, b, "minkowski", p)) for name, p in POWERS.items()}
    inks = dict(zip(NAMED, map(draw.color, (1, 2, 5)), strict=True))
    ink, ball = inks.get(power, draw.ACCENT), unit_ball(POWERS[power])
    plane = [
        draw.area(a + lengths[power] * ball, ink, width=2.5),
        draw.line([a, (b[0], a[1]), b], draw.MUTED, dash="dot"),
        draw.line([a, b]),
        draw.words([(a[0] + b[0]) / 2, a[1]], [number(across)], "bottom center"),
        draw.words([b[0], (a[1] + b[1]) / 2], [f" {number(up)}"], "middle right"),
        draw.named_dots([a, b], "AB"),
    ]
    balls = [*(draw.line(unit_ball(POWERS[name]), inks[name], 1.5) for name in NAMED), draw.area(ball, ink, width=3)]
    rows = [[name, NAMED.get(name, ""), number(length)] for name, length in lengths.items()]
    marked = [[Cell(text, ink) if row[0] == power else text for text in row] for row in rows]
    panels = [
        draw.space("Every point as far from A as B is", plane, PAPER, ticks=1, drag=["ends"]),
        draw.space("Unit balls: all points at distance 1", balls, Box(-1.2, 1.2, -1.2, 1.2), ticks=1),
        Table("From A to B", ["p", "Name", "Distance"], marked),
    ]
    caption = (
        f"The gaps are {number(across)} and {number(up)}. With p = {power} the distance is "
        f"**{number(lengths[power])}**. The whole coloured line is that far from A."
    )
    in_line = min(across, up) == 0
    questions = [
        Calculate(
            "If both gaps grew by 2, what would the Manhattan distance be?",
            lengths["1"] + 4,
            f"The gaps would be {number(across + 2)} and {number(up + 2)}, and Manhattan simply adds them.",
        ),
        Choose(
            "As p grows, what does the distance from A to B do?",
            ["It grows", "It shrinks", "It stays the same"],
            "It stays the same" if in_line else "It shrinks",
            f"It is {number(lengths['1'])} for every p, since at most one feature has a gap."
            if in_line
            else f"It goes from {number(lengths['1'])} to {number(lengths['∞'])}. A high power lets the largest "
            "gap outweigh the other, until it alone counts.",
        ),
        challenge(
            "Keep A and B apart, but make all the distances agree.",
            in_line and lengths["1"] > 0,
            "Distances differ only in how they combine gaps. With one gap, there is nothing to combine.",
            "Look at where the unit balls touch one another.",
        ),
    ]
    return Scene([Frame(panels, caption)], questions, "aaabb aaacc")


UNITS = {"Dollars": 1.0, "Thousands": 1e3, "Millions": 1e6, "Scaled": None}
_rng = np.random.default_rng(1)
OLDER = np.arange(240) % 2
CUSTOMERS = np.column_stack([_rng.normal(28 + 34 * OLDER, 3.6), _rng.uniform(18e3, 142e3, len(OLDER))])


@part(
    "Income drowns age",
    """
    These made-up customers are either young or old, with any income. You can see two groups. Can k-means?

    A gap of 35 years is a lifetime, and a gap of $35 is nothing, but the distance only sees the number 35. Incomes
    differ by tens of thousands, so **income drowns age**.

    The usual cure is to **scale** each feature: subtract its mean, and divide by its standard deviation. Then the units
    no longer matter.

    **Change the unit**, and **drag the large dot** to see who is a neighbour.
    """,
    unit=Choice("Income is measured in", list(UNITS)),
    someone=Points([(28, 108e3)], Box(15, 75, 15e3, 145e3), step=1, keeps_answers=True),
)
def income_and_age(unit: str, someone: tuple[Point]) -> Scene:
    divisors = np.array([1, UNITS[unit]]) if UNITS[unit] else CUSTOMERS.std(axis=0)
    X = CUSTOMERS / divisors
    labels = KMeans(n_clusters=2).fit(X).labels_
    shares = X.var(axis=0) / X.var(axis=0).sum()
    nearest = np.argsort(np.linalg.norm(X - someone[0] / divisors, axis=1))[:10]
    traces = [
        draw.links(someone[0], CUSTOMERS[nearest], draw.MUTED),
        draw.dots(CUSTOMERS, match_labels(OLDER, labels)[labels], 9),
        draw.dots(someone, draw.INK, 18),
    ]
    axes = draw.axis("Age in years", (12, 78)), draw.axis("Income", (10e3, 150e3), tickprefix="&#36;")
    panels = [
        draw.chart("Two k-means clusters, and one customer's ten nearest", traces, *axes, drag=["someone"]),
        draw.bars("Share of the squared distance", ["Age", "Income"], shares, draw.ACCENT, map(percent, shares), 1),
    ]
    found = shown.ari(OLDER, labels) > 0.9
    ages = CUSTOMERS[nearest, 0]
    caption = (
        f"k-means parts **{'the young from the old' if found else 'the rich from the poor'}**. "
        f"The large dot is aged {someone[0][0]:.0f}, with neighbours aged {ages.min():.0f} to {ages.max():.0f}."
    )
    questions = [
        Choose(
            "In these units, which feature drives the distance?",
            ["Age", "Income", "Both alike"],
            "Both alike" if np.ptp(shares) < 0.1 else ["Age", "Income"][shares.argmax()],
            f"Between two typical customers, age makes {percent(shares[0])} of the squared distance and income "
            f"{percent(shares[1])}. The customers never change: only the unit does.",
        ),
        challenge(
            "Get k-means to find the two age groups, without drowning income in turn.",
            found and shares.min() > 0.25,
            "Scaled features have an equal say, so the real gap in age wins over the even spread of incomes.",
            "Millions find the groups, but only by luck: look at income's share.",
        ),
    ]
    return Scene([Frame(panels, caption)], questions, "a a a a b")


LESSON = Lesson(1, "Distance and scale", "What close means, and why units matter.", [two_points, income_and_age])
