"""Lesson 4: local minima, the ways round them, and centres that outliers cannot drag."""

from functools import cache

import numpy as np

from somlab import datasets
from somlab.arrays import Floats
from somlab.cluster import FarthestFirst, KMeans, KMedians, KMedoids
from somlab.core.matching import best_jaccard
from somlab.lessons import (
    Box,
    Choice,
    Choose,
    Frame,
    Lesson,
    Point,
    Points,
    Scene,
    Shuffle,
    Slider,
    Switch,
    challenge,
    draw,
    lloyd,
    part,
    yes_or_no,
)
from somlab.phrases import count, listing, number, percent

K, N_STARTS = 6, 30
BLOBS, TRUTH = datasets.make_blobs(240, n_groups=K, separation=8, random_state=1)
_box = draw.box_around(BLOBS, 0.42)
WITH_OUTLIERS = np.vstack([BLOBS, [(_box.left, _box.top), (_box.right, _box.top), (_box.right, _box.bottom)]])
FILTER = FarthestFirst(q=5, delta=0.03)
SEEDINGS = {"Random rows": "random", "k-means++": "k-means++", "Farthest": "farthest", "Filtered farthest": FILTER}
WHY_ON_OUTLIERS = {
    "Random rows": "That was bad luck: any row is as likely as another.",
    "k-means++": "This seeding favours far rows, and outliers are the farthest.",
    "Farthest": "Outliers are the farthest rows, so this seeding goes straight for them.",
}
"""The filter sets all three outliers aside, so it never starts on one."""


def _run(X: Floats, seeding: str, seed: int, trace: bool = False) -> KMeans:
    model = KMeans(n_clusters=K, init=SEEDINGS[seeding], n_init=1, effort=0, tol=0, trace=trace, random_state=seed)
    return model.fit(X)


def _groups_found(model: KMeans) -> int:
    """The groups that are one cluster each, give or take a few rows on a border."""
    return int((best_jaccard(TRUTH, model.labels_[: len(TRUTH)]) > 0.8).sum())


@part(
    "Bad starts",
    """
    k-means only ever goes downhill, so it can stop in a **local minimum**: two centres share one group, while another
    covers two. Much depends on the **seeding**.

    - **Random rows** often puts two centres in one group.
    - **k-means++** favours rows far from the centres so far.
    - **Farthest** always takes the farthest row, even an outlier.
    - **Filtered farthest** first sets aside the rows with the most distant neighbours.
    """,
    seeding=Choice("Seeding", list(SEEDINGS)),
    outliers=Switch("Outliers"),
    start=Shuffle("New start", 1),
)
def local_minima(seeding: str, outliers: bool, start: int) -> Scene:
    X = WITH_OUTLIERS if outliers else BLOBS
    box, model = draw.box_around(X), _run(X, seeding, start, trace=True)
    steps, found = model.trace_, _groups_found(model)
    aside = X[FILTER.set_aside(X)] if SEEDINGS[seeding] is FILTER else X[:0]
    crosses = draw.dots(aside, draw.INK, 13, symbol="x-thin", line={"color": draw.INK, "width": 2})
    endings = {0: f" The filter set aside {count(len(aside), 'row')} (×)." if len(aside) else ""}
    endings[len(steps) - 1] = f" It found **{found} of the {K}** groups."
    frames = [
        Frame(
            [draw.space("", [*lloyd.picture(X, steps, index, box), crosses], box), lloyd.sse_curve(steps, index)],
            lloyd.caption(steps, index) + endings.get(index, ""),
        )
        for index in range(len(steps))
    ]
    stuck = " A centre that has settled cannot cross a gap to where it is needed more." * (found < K)
    began = int(sum((X[len(BLOBS) :] == center).all(axis=1).any() for center in steps[0].centers))
    wasted = K - len(set(model.labels_[: len(BLOBS)]))
    beginning = f"{count(began, 'centre') if began else 'No centre'} started on an outlier."
    questions = [
        yes_or_no(
            f"Does this start end with one centre in each of the {K} groups?",
            found == K,
            f"It finds {found} of the {K}.{stuck}",
        ),
        challenge(
            "Make k-means waste a centre on an outlier.",
            wasted,
            f"It ends with {count(wasted, 'centre')} for outliers alone. {beginning} "
            + (WHY_ON_OUTLIERS[seeding] if began else "But far rows pull hard, and can drag a centre out to them."),
            "Add the outliers. Which seeding would like them best?",
        ),
        challenge(
            f"Keep the outliers, and find all {K} groups.",
            outliers and found == K,
            f"{beginning} The outliers still join clusters, but get none to themselves.",
            "One seeding was made for this.",
        ),
    ]
    return Scene(frames, questions, "aab aab", frame_ms=650)


@cache
def _many_runs(seeding: str) -> list[KMeans]:
    return [_run(BLOBS, seeding, seed) for seed in range(N_STARTS)]


@part(
    "Many starts",
    """
    One start may be unlucky, but a bad ending gives itself away: its SSE is higher.

    So run k-means several times, and keep the run with the lowest SSE. This is **multistart**. It needs no knowledge of
    the true groups, and it costs only time.

    If one start in three ends well, ten starts all fail less than 2% of the time. With many groups, good starts get
    rare, and a good seeding matters more.

    Press **Play** to add one start after another.
    """,
    seeding=Choice("Seeding", ["Random rows", "k-means++"]),
    starts=Slider("Starts", 1, N_STARTS, 12),
)
def multistart(seeding: str, starts: int) -> Scene:
    runs, box = _many_runs(seeding)[:starts], draw.box_around(BLOBS)
    sse = np.array([run.inertia_ for run in runs])
    pictures = [[*draw.regions(run.cluster_centers_, box), draw.dots(BLOBS, run.labels_, 5)] for run in runs]
    frames = []
    for index, run in enumerate(runs):
        best = int(sse[: index + 1].round(6).argmin())
        inks = [draw.color(2) if place == best else draw.GRAY for place in range(index + 1)]
        bars = {"type": "bar", "x": np.arange(index + 1) + 1, "y": sse[: index + 1], "marker": {"color": inks}}
        axes = draw.axis("Start", (0.4, starts + 0.6), dtick=1 + starts // 16), draw.axis("SSE", (0, 1.05 * sse.max()))
        panels = [
            draw.space(f"Start {index + 1}", [*pictures[index], draw.centers(run.cluster_centers_, size=12)], box),
            draw.space(f"Best so far: start {best + 1}", pictures[best], box),
            draw.chart("", [bars], *axes),
        ]
        caption = (
            f"Start {index + 1} ends at an SSE of {number(sse[index])}. The best so far is **{number(sse[best])}**."
        )
        frames.append(Frame(panels, caption))
    n_good = sum(_groups_found(run) == K for run in runs)
    good = {
        name: sum(_groups_found(run) == K for run in _many_runs(name)) / N_STARTS
        for name in ("Random rows", "k-means++")
    }
    questions = [
        yes_or_no(
            f"Does the best of {count(starts, 'start')} find all {K} groups?",
            _groups_found(runs[sse.argmin()]) == K,
            f"{count(n_good, 'start')} did. One is enough: the SSE picks it out."
            if n_good
            else "No start did, and the best of bad endings is still bad. It takes more starts.",
        ),
        Choose(
            "Which seeding needs fewer starts here?",
            list(good),
            max(good, key=good.__getitem__),
            f"Of {N_STARTS} starts, all groups are found by "
            f"{listing(f'{percent(share)} with {name}' for name, share in good.items())}.",
        ),
    ]
    return Scene(frames, questions, "ab ab ab ab ab cc cc", frame_ms=700)


FIELD, HOME = Box(0, 20, 0, 9.5), (5.8, 4)
GROUP = np.array([(1.2, 3.6), (1.8, 6), (2.4, 2.6), (2.8, 6.4), (3.7, 4.7), (4.5, 3.4)])


@part(
    "Mean, median and medoid",
    """
    There are three common ways to place a group's centre.

    - The **mean** (k-means) is the average. Every row pulls on it, and far rows pull hardest.
    - The **median** (k-medians) is the middle value of each feature. It asks only which side a row is on.
    - The **medoid** (k-medoids) is the real row with the least total distance to the others.

    **Drag the black row** far away, as a typing error might.
    """,
    stray=Points([(13, 4)], Box(0.5, 19.5, 0.5, 9)),
)
def robust_centers(stray: tuple[Point]) -> Scene:
    methods = {"Mean": KMeans, "Median": KMedians, "Medoid": KMedoids}

    def centers(point: Point) -> Floats:
        X = np.vstack([GROUP, point])
        return np.array([method(n_clusters=1).fit(X).cluster_centers_[0] for method in methods.values()])

    now, before = centers(stray[0]), centers(HOME)
    shifts = np.linalg.norm(now - before, axis=1)
    tags = now + np.array([(1.0, -2.6), (-1.6, -2.8), (0.8, 2.8)])
    traces = [
        draw.links(now, tags, draw.GRAY, 1),
        draw.words(tags, methods, "middle center", size=16),
        draw.links([HOME], stray, draw.MUTED, dash="dot"),
        draw.rings(HOME, draw.GRAY, 14),
        draw.centers(now, size=np.array([17, 17, 26])),
        draw.dots(GROUP, size=15),
        draw.dots(stray, draw.INK, 20),
    ]
    inks, amounts = [draw.color(label) for label in range(3)], [f"{shift:.2f}" for shift in shifts]
    panels = [
        draw.space("", traces, FIELD, drag=["stray"], click="stray"),
        draw.bars("How far the black row has pulled each centre", list(methods), shifts, inks, amounts, 2.2),
    ]
    outside = now[0, 0] > GROUP[:, 0].max()
    rows = np.vstack([GROUP, stray]).tolist()
    on_rows = [name for name, center in zip(methods, now.round(6).tolist(), strict=True) if center in rows]
    by_chance = listing(f"the {name.lower()}" for name in on_rows if name != "Medoid")
    away = float(np.linalg.norm(np.subtract(stray[0], HOME)))
    questions = [
        challenge(
            "With this one row, drag the mean right out of the grey group.",
            outside,
            "The mean now describes nobody, while the median and the medoid are still among the grey rows.",
            "There are seven rows, so the mean moves a seventh as far as you do.",
        ),
        Choose(
            "Which centre lies exactly on a row?",
            list(methods),
            on_rows,
            (f"Here {by_chance} does so by chance. Only a" if by_chance else "The other two are made-up rows. A")
            + " medoid always does, so it is a real example of its group.",
        ),
    ]
    caption = (
        f"The black row is {away:.1f} from its old place (the ring), and the mean has followed by **{shifts[0]:.2f}**."
    )
    return Scene([Frame(panels, caption)], questions, "a a a b")


LESSON = Lesson(
    4,
    "Bad starts and outliers",
    "How k-means gets stuck, and what to do about it.",
    [local_minima, multistart, robust_centers],
)
