"""A practice map on paper: one page that needs no server or script."""

from functools import cache
from pathlib import Path

from jinja2 import Template

from somlab.errors import InputError
from somlab.lessons.controls import MAX_SEED
from somlab.lessons.puzzle import GRID, make_puzzle
from somlab.plots import theme
from somlab.plots.panel import bar_drawing, bounds


def worksheet(seed: int, key: bool = False) -> str:
    """The HTML of the worksheet for map number `seed`, or of its answer `key`."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"A map's number is a whole number from 0 to {MAX_SEED}, not {seed}.")
    puzzle, (corner, size) = make_puzzle(seed), bounds(GRID)
    figures = [
        {
            "title": panel.title,
            "cells": panel.drawing(GRID).data_uri(),
            "bar": bar_drawing(panel.bar.scale).data_uri(),
            "ends": [text for _, text in panel.bar.ticks],
            "marks": [
                (mark.lines[0], *(100 * (mark.position - corner) / size).round(1)) for mark in panel.lettering(GRID)
            ],
        }
        for panel in puzzle.panels(revealed=key)
        if panel.bar
    ]
    questions = puzzle.questions(puzzle.middles[-1] if key else None)
    look = {"font": theme.FONT, "aspect": size[0] / size[1]}
    return _template().render(seed=seed, key=key, figures=figures, questions=questions, **look)


@cache
def _template() -> Template:
    return Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
