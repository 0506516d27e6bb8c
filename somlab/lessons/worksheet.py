"""A practice map on paper: one page that needs no server or script."""

from functools import cache
from pathlib import Path

from jinja2 import Template

from somlab.errors import InputError
from somlab.lessons.controls import MAX_SEED
from somlab.lessons.puzzle import GRID, make_puzzle
from somlab.plots import theme
from somlab.plots.sheet import Sheet
from somlab.plots.vector import sheet_elements

_PAGE_PIXELS = 688  # 182 mm, the width of the text


def worksheet(seed: int, key: bool = False) -> str:
    """The HTML of the worksheet for map number `seed`, or of its answer `key`."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"A map's number is a whole number from 0 to {MAX_SEED}, not {seed}.")
    puzzle = make_puzzle(seed)
    panels = [panel.replace(caption="") for panel in puzzle.panels(revealed=key)]
    sheet = Sheet(GRID, panels, 3, _PAGE_PIXELS, dark=False)
    questions = puzzle.questions(puzzle.middles[-1] if key else None)
    return _template().render(
        seed=seed, key=key, sheet=sheet, figures=sheet_elements(sheet), questions=questions, font=theme.FONT
    )


@cache
def _template() -> Template:
    return Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
