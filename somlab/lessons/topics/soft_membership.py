"""Lesson 5: a row may belong to several clusters, in part."""

from collections.abc import Callable

import numpy as np
from plotly.colors import hex_to_rgb
from scipy.spatial.distance import pdist

from somlab.arrays import Floats
from somlab.cluster import FuzzyCMeans, SoftKMeans
from somlab.lessons import Box, Choose, Frame, Lesson, Point, Points, Scene, Slider, challenge, draw, part, shown
from somlab.phrases import listing, number, percent
from somlab.plots import theme

FIELD = Box(-5.5, 5.5, -5, 5.5)
NAMES = ["Blue", "Orange", "Green"]
PALETTE = np.array([hex_to_rgb(draw.color(label)) for label in range(3)])
START = np.array([(-2.0, -1.0), (2.0, -1.0), (0.0, 2.0)])
_middles = np.repeat([(-2.2, -1.2), (2.4, -1.4), (0.4, 2.2)], (150, 70, 40), axis=0)
X = _middles + np.random.default_rng(2).normal(0, 0.95, _middles.shape)
PROBE = Points([(0.1, -1.6)], Box(-5.3, 5.3, -4.8, 5.3), keeps_answers=True)
_PIXELS = np.stack(np.meshgrid(np.linspace(*FIELD[:2], 96), np.linspace(FIELD.top, FIELD.bottom, 80)), axis=-1)


def _frame(centers: Floats, memberships: Callable[[Floats], Floats], probe: tuple[Point], note: str) -> Frame:
    """Rows and background in their clusters' colours, mixed by membership."""
    own, shares = memberships(X), memberships(np.array(probe, dtype=float))[0]
    field = memberships(_PIXELS.reshape(-1, 2))
    wash = 255 - 0.45 * field.max(axis=1, keepdims=True) ** 2 * (255 - field @ PALETTE)  # pale where it is unsure
    traces = [draw.dots(X, theme.hex_colors(own @ PALETTE), 8), draw.centers(centers), draw.dots(probe, draw.INK, 18)]
    background = [draw.image(draw.encode(wash.reshape(*_PIXELS.shape[:2], 3)), FIELD)]
    bins = np.histogram(own.max(axis=1), np.linspace(0.3, 1.0001, 15))[0]
    certainty = {"type": "bar", "x": np.linspace(0.325, 0.975, 14), "y": bins, "marker": {"color": draw.MUTED}}
    panels = [
        draw.space("", traces, FIELD, images=background, drag=["probe"], click="probe"),
        draw.bars("The black point belongs to", NAMES, shares, theme.hex_colors(PALETTE), map(percent, shares), 1),
        draw.chart("Each row's largest membership", [certainty], draw.axis(limits=(0.3, 1), tickformat=".0%"), "Rows"),
    ]
    usual = float(own.max(axis=1).mean())
    return Frame(panels, f"{note} On average a row belongs **{percent(usual)}** to its own cluster.")


@part(
    "Fuzzy c-means",
    """
    k-means puts a row on a border wholly on one side. **Fuzzy c-means** gives it a **membership** of every cluster
    instead. The memberships add up to 100%, and a nearer centre gets more.

    Each centre is then a mean of *all* the rows, weighted by their memberships.

    The **fuzzifier m** sets how much is shared. Near 1 the borders are sharp, as in k-means. As m grows, everything
    belongs a little to everything.

    **Move the slider**, and **drag the black point**.
    """,
    m=Slider("Fuzzifier m", 1.1, 5, 2, step=0.1),
    probe=PROBE,
)
def fuzzy(m: float, probe: tuple[Point]) -> Scene:
    model = FuzzyCMeans(n_clusters=3, m=m, init=START).fit(X)
    shares = model.predict_proba(np.array(probe, dtype=float))[0]
    gaps = np.linalg.norm(model.cluster_centers_ - probe[0], axis=1)
    questions = [
        Choose(
            "As m grows and grows, what does a point's largest membership head for?",
            ["100%", "50%", "33%", "0%"],
            percent(FuzzyCMeans.from_centers(model.cluster_centers_, m=1e6).predict_proba(X).max(axis=1).mean()),
            f"For the black point it is {percent(shares.max())} at m = {m:g}. A large m evens out the distances, "
            "so the three clusters tend to equal shares.",
        ),
        challenge(
            "Find a place that belongs at least 30% to every cluster.",
            shown.percent(shares.min()) >= 30,
            f"The centres are {listing(map(number, gaps))} away. Only the ratios of these count, so a far outlier "
            "gets even shares too.",
            "Membership depends on how the three distances compare.",
        ),
        challenge(
            "Make fuzzy c-means behave like k-means: 98% membership on average.",
            shown.percent(model.predict_proba(X).max(axis=1).mean()) >= 98,
            "As m nears 1, the nearest centre takes all.",
            "Watch the lower chart as you move the slider.",
        ),
    ]
    return Scene(
        [_frame(model.cluster_centers_, model.predict_proba, probe, "The ground is pale where membership is shared.")],
        questions,
        "aaabb aaacc",
    )


@part(
    "Soft k-means",
    """
    **Soft k-means**, or soft c-means, shares rows in another way. Each centre has a bell curve of width **s**, and a
    row's memberships follow the heights of the bells where it stands.

    Each cluster also has a **weight**, its share of the rows. A larger cluster has a taller bell, so it claims more of
    the border.

    Narrow bells fall away fast. So, unlike in fuzzy c-means, a far point belongs almost wholly to one cluster.

    **Move the slider**, and **drag the black point**.
    """,
    s=Slider("Width s", 0.3, 3, 1, step=0.1),
    probe=PROBE,
)
def soft(s: float, probe: tuple[Point]) -> Scene:
    model = SoftKMeans(n_clusters=3, scale=s, init=START).fit(X)
    centers = model.cluster_centers_
    halfway = model.predict_proba(centers[:2].mean(axis=0, keepdims=True))[0]
    weights = listing(f"{name.lower()} {percent(weight)}" for name, weight in zip(NAMES, model.weights_, strict=True))
    questions = [
        Choose(
            "A point lies halfway between the blue and the orange centre. Which gets more of it?",
            ["Blue", "Orange", "Neither"],
            "Neither" if percent(halfway[0]) == percent(halfway[1]) else NAMES[halfway[:2].argmax()],
            f"Blue gets {percent(halfway[0])} and orange {percent(halfway[1])}. At equal distances the weights decide.",
        ),
        challenge(
            "Make two centres merge into one.",
            pdist(centers).min() < 0.3,  # their diamonds then overlap
            "Bells wider than the gaps cannot tell the groups apart, so their centres drift to the same mean.",
            "Try wide bells.",
        ),
    ]
    return Scene([_frame(centers, model.predict_proba, probe, f"The weights are {weights}.")], questions, "aaabb aaacc")


LESSON = Lesson(5, "Soft membership", "Rows that belong to several clusters at once.", [fuzzy, soft])
