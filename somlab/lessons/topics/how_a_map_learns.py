"""Lesson 6: Kohonen's rule, from one row's pull to a whole net."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from somlab import datasets
from somlab.arrays import Floats, Mask
from somlab.cluster.trace import Step
from somlab.lessons import (
    Box,
    Calculate,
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
    maps,
    part,
    shown,
    yes_or_no,
)
from somlab.phrases import count, number, percent
from somlab.plots import Panel, Shades, hits_panel, theme, u_matrix_panel
from somlab.som import SOM, Grid

PULL_SCALE = ("#eef0f4", "#f2c078", "#d1502a")
SMALL = Grid((7, 7))
FIELD = Box(-1.8, 8.4, 7.6, -2.6)
WIDE_START = 5  # half the width of the net; narrower starts often end with a fold


def _pull(grid: Grid, winner: int, sigma: float) -> Floats:
    return grid.spread(1.0 * (np.arange(grid.n_cells) == winner), sigma)


@part(
    "One row's pull",
    """
    A **self-organising map** is a grid of **cells**. Each holds a **prototype**: a made-up row. Among the real rows,
    the prototypes form a net.

    To learn, the map takes one row and finds the **winner**, the cell with the nearest prototype. The winner moves part
    of the way to the row: that part is the **learning rate**.

    Its neighbours *on the grid* move too, by less. The width of this **neighbourhood** is called sigma.

    **Drag the black row**, and try the sliders.
    """,
    sigma=Slider("Neighbourhood, sigma", 0.2, 4, 1.2, step=0.1),
    rate=Slider("Learning rate", 0.1, 1, 0.6, step=0.1),
    row=Points([(4.4, -2)], Box(-1.5, 8.1, -2.3, 7.3)),
)
def one_pull(sigma: float, rate: float, row: tuple[Point]) -> Scene:
    before, X = SMALL.positions, np.array(row, dtype=float)
    winner = int(SOM.from_prototypes(before, SMALL).predict(X)[0])
    rule: dict[str, Any] = {"sigma": sigma, "learning_rate": rate, "decay": "constant"}
    after = SOM(SMALL.shape, training="online", epochs=1, init=before, **rule).fit(X).prototypes_
    pull, gap = _pull(SMALL, winner, sigma), float(np.linalg.norm(X - before[winner]))
    heat = Panel("The pull on each cell", Shades(pull, PULL_SCALE, [(0, "none"), (1, "full")]))

    def frame(prototypes: Floats, caption: str) -> Frame:
        traces = [
            maps.net(SMALL, before, draw.RULE),
            draw.gliding(maps.net(SMALL, prototypes, draw.MUTED)),
            draw.gliding(draw.links(X, prototypes[[winner]], draw.INK, dash="dot")),
            draw.gliding(
                draw.dots(prototypes, theme.sample(PULL_SCALE, pull), 11, line={"color": draw.INK, "width": 1})
            ),
            draw.dots(X, draw.INK, 18),
        ]
        among = draw.space("The prototypes, and one row", traces, FIELD, drag=["row"], click="row")
        return Frame([among, maps.cells(SMALL, heat, [maps.gridlines(SMALL)], linked=False)], caption)

    frames = [
        frame(before, f"**Before.** The winner is **{gap:.2f}** from the row. Press Step to pull."),
        frame(after, f"**After.** From {gap:.2f} away, the winner has moved {percent(rate)} of the way to the row."),
    ]
    dragged = int((pull >= 0.01).sum())  # a weaker pull moves no prototype visibly
    questions = [
        Calculate(
            f"The winner starts {gap:.2f} from the row. How far from it does it end?",
            float(np.linalg.norm(X - after[winner])),
            f"It covers {percent(rate)} of the gap, which leaves {1 - rate:.1f} × {gap:.2f}.",
        ),
        challenge(
            "Make the winner move alone.",
            dragged == 1,
            "With no neighbourhood, a map is just k-means: nothing keeps neighbouring cells alike.",
            f"Now the row pulls on {count(dragged, 'cell')}.",
        ),
    ]
    return Scene(frames, questions, "aaabb", first_frame=-1)


def _saddle() -> Floats:
    flat = datasets.make_no_structure(400)[0]
    return np.column_stack([flat, (flat[:, 0] ** 2 - flat[:, 1] ** 2) / 7])


def _ring() -> Floats:
    X, labels = datasets.make_rings(600)
    return X[labels == 0]


CLOUDS: dict[str, Callable[[], Floats]] = {
    "Three groups": lambda: datasets.make_blobs(400, separation=8)[0],
    "Square": lambda: datasets.make_no_structure(400)[0],
    "Ring": _ring,
    "3-D saddle": _saddle,
    "3-D groups": lambda: datasets.make_blobs(400, 4, 3, separation=8)[0],
}


def _train(X: Floats, grid: Grid, sigma: float, seed: int = 0) -> list[Step]:
    schedule: dict[str, Any] = {"epochs": 24, "sigma": (sigma, 0.6), "learning_rate": (0.15, 0.02)}
    som = SOM(grid.shape, cell_shape=grid.cell_shape, training="online", init="random", trace=True, **schedule)
    return som.set_params(random_state=seed).fit(X).trace_


def _nets(X: Floats, grid: Grid, steps: list[Step]) -> Iterator[Plot]:
    rows, box = draw.dots(X, "#5f93e0", 6 if X.shape[1] == 2 else 3), draw.box_around(X[:, :2])
    for step in steps:
        traces = [rows, draw.gliding(maps.net(grid, step.centers, width=1.3 if X.shape[1] == 2 else 3))]
        yield (
            draw.space("The net among the rows", traces, box)
            if X.shape[1] == 2
            else draw.space_3d("Drag to turn", traces, X)
        )


def _progress(epoch: int, step: Step) -> str:
    sigma, error = step.details["sigma"], step.objective
    return f"**Epoch {epoch}.** Sigma is {sigma:.1f}, and the average row is {error:.2f} from its winner."


@part(
    "The net unfolds",
    """
    Training repeats that pull for every row. One pass over the rows is an **epoch**.

    The prototypes start in a tangle. At first the neighbourhood is wide, so the whole net moves as one and falls into
    order. Then it **shrinks**, and each prototype settles among its own rows.

    The **U-matrix** shows on the grid how far each prototype is from its neighbours. It is dark where the net is
    stretched. We can draw it even when the rows have fifty features. **Hits** counts the rows that each cell wins.

    Press **Play**.
    """,
    cloud=Choice("Data", list(CLOUDS)),
)
def unfolding(cloud: str) -> Scene:
    X, grid = CLOUDS[cloud](), Grid((11, 11))
    steps = _train(X, grid, WIDE_START)
    frames = []
    for epoch, (step, net) in enumerate(zip(steps, _nets(X, grid, steps), strict=True)):
        reach = Panel("The neighbourhood", Shades(_pull(grid, grid.n_cells // 2, step.details["sigma"]), PULL_SCALE))
        som = SOM.from_prototypes(step.centers, grid)
        heights, hits = som.u_matrix().ravel(), som.hits(X)
        cells = [reach, u_matrix_panel(heights), hits_panel(hits)]
        start = f"**Start.** Each prototype is a random row. The average row is {step.objective:.2f} from its winner."
        panels = [net, *(maps.cells(grid, panel, linked=panel is not reach) for panel in cells)]
        frames.append(Frame(panels, _progress(epoch, step) if epoch else start))
    is_dark = heights > np.quantile(heights, 0.8)
    dark, rest = (shown.decimals(hits[cells].mean(), 1) for cells in (is_dark, ~is_dark))
    before, after, last = (shown.decimals(steps[index].objective or 0) for index in (0, 1, -1))
    questions = [
        Choose(
            "What does the first epoch do to the distance from a row to its winner?",
            ["It rises", "It falls"],
            "It rises" if after > before else "It falls",
            f"It goes from {before:.2f} to {after:.2f}, and ends at {last:.2f}. The tangle fits the rows "
            "well, but has no order. The map gives up some fit to gain order.",
        ),
        Choose(
            "At the end, how many rows do the darkest cells of the U-matrix win, compared with the rest?",
            ["Under half as many", "About as many", "Over twice as many"],
            "Under half as many" if 2 * dark < rest else "Over twice as many" if dark > 2 * rest else "About as many",
            f"The darkest fifth win {dark:.1f} rows each, and the rest {rest:.1f}. "
            "Dark cells are nearly empty only where the net spans a real gap.",
        ),
    ]
    return Scene(frames, questions, "aaaabbcc aaaa.dd.", frame_ms=420)


def _flipped(grid: Grid, prototypes: Floats) -> Mask:
    """The meshes of a rectangular net that lie the other way up from most."""
    sheet = (prototypes @ [1, 1j]).reshape(grid.shape)
    rising, falling = sheet[1:, 1:] - sheet[:-1, :-1], sheet[1:, :-1] - sheet[:-1, 1:]
    face_up = (rising.conj() * falling).imag > 0
    return face_up != (face_up.mean() > 0.5)


@part(
    "A twisted map",
    """
    If the neighbourhood starts too narrow, each part of the net puts itself in order with no regard for the others.
    Where they meet, the net **twists** or folds, and further training will not undo it.

    Similar rows then land in distant cells, and the U-matrix shows ridges that are not in the data.

    The **topographic error** catches this. It is the share of rows whose two nearest prototypes are not neighbours on
    the grid.

    These rows fill a square evenly.
    """,
    sigma=Slider("Sigma at the start", 0.6, 6, 2, step=0.2),
    start=Shuffle("New start", 4),
)
def twisted(sigma: float, start: int) -> Scene:
    X, grid = CLOUDS["Square"](), Grid((10, 10), "rectangular")
    steps = _train(X, grid, sigma, start)
    nets, flipped = list(_nets(X, grid, steps)), _flipped(grid, steps[-1].centers)
    sheet = steps[-1].centers.reshape(*grid.shape, 2)
    meshes = np.stack([sheet[:-1, :-1], sheet[:-1, 1:], sheet[1:, 1:], sheet[1:, :-1]], axis=2)[flipped]
    tinted = [draw.area(mesh, PULL_SCALE[-1], 0.45) for mesh in meshes]
    nets[-1] = replace(nets[-1], title="The final net, red where it is upside down", traces=[*tinted, *nets[-1].traces])
    frames = []
    for epoch, (step, net) in enumerate(zip(steps, nets, strict=True)):
        som = SOM.from_prototypes(step.centers, grid)
        error = som.topographic_error(X)
        heights = maps.cells(grid, u_matrix_panel(som.u_matrix()), linked=False)
        frames.append(Frame([net, heights], f"{_progress(epoch, step)} The topographic error is **{percent(error)}**."))
    questions = [
        yes_or_no(
            "Does this map end up twisted or folded?",
            flipped.any(),
            f"The net has {count(int(flipped.sum()), 'mesh', 'meshes')} upside down, out of {flipped.size}. "
            f"The topographic error ends at {percent(error)}.",
        ),
        challenge(
            "Train a map with no fold at all.",
            not flipped.any(),
            (
                "A wide start orders the whole net at once."
                if sigma >= WIDE_START
                else "With this sigma it takes some luck."
            )
            + " By default somlab starts wide, and from a flat sheet.",
            "Let the far corners feel each other at first.",
        ),
    ]
    return Scene(frames, questions, "aaabb", frame_ms=300, first_frame=-1)


GRIDS = {"hexagons": Grid((11, 7)), "squares": Grid((9, 7), "rectangular")}


@part(
    "Hexagons or squares",
    """
    The grid decides who is whose neighbour.

    A **hexagon** has six neighbours, all at the same distance. A **square** has eight, but the four at its corners are
    further off than the four at its sides.

    So on squares, patterns tend to line up with the rows and columns. Hexagons favour no direction so strongly, which
    is why most maps use them.

    **Click a cell** on either grid.
    """,
    hexagons=maps.cell_picker(GRIDS["hexagons"], 38, keeps_answers=False),
    squares=maps.cell_picker(GRIDS["squares"], 31, keeps_answers=False),
)
def neighbors(**clicks: tuple[Point]) -> Scene:
    panels, distances = [], {}
    for name, grid in GRIDS.items():
        cell = maps.cell_at(grid, clicks[name])
        around = grid.neighbors[cell][grid.neighbors[cell] >= 0]
        distances[name] = grid.distances(cell)[around]
        shades = np.where(np.isin(np.arange(grid.n_cells), [cell, *around]), _pull(grid, cell, 1), 0)
        marks = [
            maps.gridlines(grid),
            draw.words(grid.positions[around], map(number, distances[name]), "middle center"),
        ]
        panel = Panel(name.capitalize(), Shades(shades, PULL_SCALE))
        panels.append(maps.cells(grid, panel, marks, click=name, linked=False))
    questions = [
        Calculate(
            "How many of your square's neighbours are further from it than 1?",
            int((distances["squares"] > 1.01).sum()),
            "Those at its corners are √2, or 1.41, away. On hexagons every neighbour is at 1.",
        ),
        challenge(
            "Find a hexagon with only two neighbours.",
            len(distances["hexagons"]) == 2,
            "Cells on the rim are pulled from one side only. The next lesson shows what that does to a map.",
            "Not all corners are alike.",
        ),
    ]
    on_hexagons, on_squares = map(len, distances.values())
    caption = f"Your hexagon has **{on_hexagons}** neighbours, and your square **{on_squares}**."
    return Scene([Frame(panels, f"{caption} The numbers are their distances on the grid.")], questions, "ab")


LESSON = Lesson(
    6,
    "How a map learns",
    "A net of prototypes unfolds over the rows, and sometimes twists.",
    [one_pull, unfolding, twisted, neighbors],
)
