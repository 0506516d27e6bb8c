"""Lesson 7: ridges, planes and their traps, first on colours and then on a grocer's customers."""

from functools import cache

import numpy as np
import polars as pl

from somlab import datasets
from somlab.arrays import Ints
from somlab.lessons import Box, Choice, Choose, Frame, Lesson, Point, Scene, Slider, challenge, draw, maps, part, shown
from somlab.phrases import count, listing, number, percent
from somlab.plots import Outline, Panel, hits_panel, plane_panel, theme, u_matrix_panel, values_panel
from somlab.som import SOM, Grid
from somlab.study import Study, analyze

GRID, WIDE_GRID = Grid((15, 14)), Grid((12, 19))
CHANNELS = ["Red", "Green", "Blue"]
PAINTS = {
    "red": (215, 45, 40),
    "orange": (225, 130, 40),
    "yellow": (225, 215, 45),
    "green": (40, 165, 70),
    "blue": (40, 75, 215),
    "white": (225, 225, 225),
}


@cache
def _paint_map() -> tuple[SOM, Ints]:
    X = np.repeat(list(PAINTS.values()), 100, axis=0) + np.random.default_rng(0).normal(0, 9, (100 * len(PAINTS), 3))
    som = SOM(GRID.shape).fit(X)
    return som, som.hits(X)


@part(
    "A map of colours",
    """
    This map learned 600 dabs of paint. Each is a row with three features, red, green and blue, so we can *see* every
    prototype. With real data we have only the other pictures.

    In the **U-matrix**, pale valleys are groups, and dark **ridges** part them. **Hits** counts each cell's rows:
    **empty cells** (hollow) span the gaps.

    A **plane** colours the same cells by one feature. Read one place across all the planes to learn who lives there.

    **Point at a cell**, and **click** it.
    """,
    spot=maps.cell_picker(GRID),
)
def colors(spot: tuple[Point, ...]) -> Scene:
    som, hits = _paint_map()
    heights, chosen = som.u_matrix().ravel(), [maps.cell_at(GRID, spot)] if spot else []
    panels = [
        Panel("The prototypes", fills=theme.hex_colors(som.prototypes_)),
        u_matrix_panel(heights),
        hits_panel(hits),
        *(values_panel(f"{name} plane", som.prototypes_[:, i]) for i, name in enumerate(CHANNELS)),
    ]
    caption, on_ridge, level = "All six pictures show **the same cells**, in the same places.", False, np.zeros(3)
    if chosen:
        level = som.prototypes_[chosen[0]].round()
        on_ridge = hits[chosen[0]] == 0 and heights[chosen[0]] > np.median(heights)
        mix = listing(f"{name.lower()} {value:.0f}" for name, value in zip(CHANNELS, level, strict=True))
        caption = f"This cell's prototype is **{mix}**. It holds **{count(hits[chosen[0]], 'row')}**."
    homes = dict(zip(PAINTS, som.prototypes_[som.predict(np.array(list(PAINTS.values())))], strict=True))
    gaps = np.abs(homes["yellow"] - homes["white"])
    questions = [
        Choose(
            "Find the yellow and the white area. Which plane tells them apart?",
            CHANNELS,
            CHANNELS[gaps.argmax()],
            f"They differ by {gaps[0]:.0f} in red, {gaps[1]:.0f} in green and {gaps[2]:.0f} in blue. "
            "The U-matrix says where a border is, and the planes say why.",
        ),
        challenge(
            "Click an empty cell on a ridge.",
            on_ridge,
            "No dab has this colour. The prototype is a blend, pulled from both sides of the gap.",
            "Look for a cell that is dark in the U-matrix and hollow in Hits.",
        ),
        challenge(
            "Using only the planes, click a cell that is high in green, and low in red and blue.",
            level[1] > 140 and level[[0, 2]].max() < 90,
            "That is the green paint. You would find “many visits, small baskets” in just this way.",
            "On a plane, yellow is high and dark purple is low.",
        ),
    ]
    plots = [maps.cells(GRID, panel.adding(Outline(chosen)), click="spot") for panel in panels]
    return Scene([Frame(plots, caption)], questions, "abc def")


HABITS = ["Spend", "Visits", "Days since last visit", "Basket value", "Fuel %", "Discount %", "Own brand %"]
LOTTERY = "Lottery number"
SOURCES = {"Prototypes": "auto", "Each cell's own rows": "rows"}


@cache
def _households() -> Study:
    frame = datasets.load("households").select(HABITS)
    lottery = pl.Series(LOTTERY, np.random.default_rng(0).uniform(0, 100, len(frame)))
    return analyze(frame.with_columns(lottery), k=4, describe=[LOTTERY], shape=WIDE_GRID.shape, methods=["som"])


@part(
    "A grocer's customers",
    """
    Here are 2,469 households. Their U-matrix has few ridges: customers seldom fall into separate groups.
    The planes still tell a lot.

    **Related features** have planes that look alike, or like negatives of each other.

    Where like colours form **connected** areas, a feature separates the customers. Where they are **scattered**, it
    does not. Judge this on each cell's own rows, since prototypes are always smooth.

    We made up one column, the lottery number, and did not train on it.
    """,
    source=Choice("Colour the planes by", list(SOURCES), keeps_answers=True),
    spot=maps.cell_picker(WIDE_GRID),
)
def customers(source: str, spot: tuple[Point, ...]) -> Scene:
    study, chosen = _households(), [maps.cell_at(WIDE_GRID, spot)] if spot else []
    planes = [study.plane(name, SOURCES[source]) for name in [*HABITS, LOTTERY]]
    panels = [u_matrix_panel(study.som.u_matrix()), *map(plane_panel, planes)]
    shades = {name: study.plane(name).shades for name in HABITS}
    likeness = {name: np.corrcoef(shades["Visits"], shades[name])[0, 1] for name in HABITS if name != "Visits"}
    readings = dict(study.plane_readings().select("column", "morans_i").rows())
    suspects = ["Basket value", "Fuel %", "Discount %", LOTTERY]
    twin, opposite = max(likeness, key=likeness.__getitem__), min(likeness, key=likeness.__getitem__)
    caption, lapsed = "Yellow is high, and dark purple is low. **Click a cell** to meet its households.", False
    if chosen and not study.hits[chosen[0]]:
        caption = "No household lands in this cell."
    elif chosen:
        spend, visits, days = (study.plane(name, "rows").values[chosen[0]] for name in HABITS[:3])
        lapsed = shown.number(days) > 60
        caption = (
            f"The **{count(study.hits[chosen[0]], 'household')}** here spent ${number(spend)} in {number(visits)} "
            f"visits on average, and last came {number(days)} days ago."
        )
    questions = [
        Choose(
            "Which plane looks most like that of Visits?",
            ["Basket value", "Spend", "Fuel %", "Discount %"],
            twin,
            f"Over the cells they correlate at {likeness[twin]:.2f}. "
            f"{opposite} is its negative, at {likeness[opposite]:.2f}.",
        ),
        Choose(
            "On the cells' own rows, which plane is scattered?",
            suspects,
            min(suspects, key=readings.__getitem__),
            f"Moran's I measures how alike neighbouring cells are: {readings[LOTTERY]:.2f} for the lottery number, and "
            f"{readings['Fuel %']:.2f} for fuel. Smoothed, even pure chance seems to have hills.",
        ),
        challenge(
            "Click on households that the shop may have lost.",
            lapsed,
            "They have stayed away for over two months on average.",
            "Look for a long time since the last visit.",
        ),
    ]
    plots = [maps.cells(WIDE_GRID, panel.adding(Outline(chosen)), click="spot") for panel in panels]
    return Scene([Frame(plots, caption)], questions, "abc def ghi")


SAME_HITS = 3  # cells differ by this many rows by chance alone


@part(
    "Edge effects",
    """
    These rows fill a square evenly, so any pattern in the hits is the map's own doing.

    A cell on the rim has neighbours on one side only, and they pull it inwards. So the net stops short of the data's
    edge, and the rim must take in all the rows beyond it.

    Two things follow. A crowded rim or corner is **not a cluster**. And prototypes **understate extremes**: the
    rows of a corner cell go further than its prototype says.
    """,
    sigma=Slider("Sigma at the end", 0.3, 3, 1.5, step=0.1),
)
def edges(sigma: float) -> Scene:
    X, grid = datasets.make_no_structure(1500)[0], Grid((10, 9))
    som = SOM(grid.shape, sigma=(4, sigma)).fit(X)
    hits, on_rim = som.hits(X), grid.neighbors.min(axis=1) < 0
    rim, inner = round(hits[on_rim].mean()), round(hits[~on_rim].mean())
    reach = np.ptp(som.prototypes_[:, 0]) / np.ptp(X[:, 0])
    traces = [draw.dots(X, on_rim[som.predict(X)].astype(int), 4), maps.net(grid, som.prototypes_)]
    panels = [
        draw.space("Orange rows belong to cells on the rim", traces, Box(-5.3, 5.3, -5.3, 5.3)),
        maps.cells(grid, values_panel("Hits", hits, span=(0, hits.max()))),
    ]
    questions = [
        Choose(
            "Which cells hold more rows?",
            ["On the rim", "Inside", "About the same"],
            "About the same" if abs(rim - inner) <= SAME_HITS else "On the rim" if rim > inner else "Inside",
            f"A cell on the rim holds {rim} rows on average, and one inside {inner}. "
            f"Within {SAME_HITS} rows counts as the same.",
        ),
        challenge(
            "Let the net span 90% of the square's width.",
            shown.percent(reach) >= 90,
            "A narrow neighbourhood pulls less. The price is a less tidy net, and rougher planes.",
            "It is the neighbours that hold the rim back.",
        ),
    ]
    return Scene([Frame(panels, f"The net spans **{percent(reach)}** of the square's width.")], questions, "ab")


LESSON = Lesson(
    7,
    "Reading a map",
    "Ridges, planes and their traps, on colours and on a grocer's customers.",
    [colors, customers, edges],
)
