"""Practice: a fresh map with a hidden truth."""

from somlab.lessons import Frame, Lesson, Point, Scene, Seed, maps, part
from somlab.lessons.puzzle import GRID, make_puzzle


@part(
    "Read a new map",
    """
    This map was trained on made-up customers of a grocer. Each feature is what they spend on one kind of goods, in
    dollars a month. The customers come from a few hidden groups.

    Count the valleys of the **U-matrix** to find the groups, and compare the **planes** to tell them apart.

    Answer all four questions, and the truth is revealed. Everyone who opens the same number gets the same map.
    """,
    seed=Seed("Map number"),
    spot=maps.cell_picker(GRID, question=4),
)
def practice(seed: int, spot: tuple[Point, ...]) -> Scene:
    puzzle, cell = make_puzzle(seed), maps.cell_at(GRID, spot) if spot else None

    def frame(revealed: bool, caption: str) -> Frame:
        return Frame([maps.cells(GRID, panel, click="spot") for panel in puzzle.panels(revealed, cell)], caption)

    hidden = frame(False, "Point at a cell to read its value on every plane. **A** and **B** mark two regions.")
    return Scene([hidden], puzzle.questions(cell), "abc def", reveal=frame(True, f"**The truth.** {puzzle.truth}"))


LESSON = Lesson(None, "Practice", "A fresh map with a hidden truth, and a worksheet to print.", [practice])
