"""A practice map on paper: one page that needs no server or script."""

from functools import cache
from pathlib import Path

from jinja2 import Template

from somlab.errors import InputError
from somlab.lessons.controls import MAX_SEED
from somlab.lessons.puzzle import GRID, make_puzzle
from somlab.plots import theme
from somlab.plots.panel import bounds, color_bar, picture


def worksheet(seed: int, key: bool = False) -> str:
    """The HTML of the worksheet for map number `seed`, or of its answer `key`."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"A map's number is a whole number from 0 to {MAX_SEED}, not {seed}.")
    puzzle, (corner, size) = make_puzzle(seed), bounds(GRID)
    places = (100 * (GRID.positions - corner) / size).round(1)
    figures = [
        {
            "title": panel.title,
            "cells": picture(GRID, panel),
            "bar": color_bar(panel.scale),
            "ends": [text for _, text in panel.ticks],
            "marks": [(text, *places[cell]) for cell, text in enumerate(panel.labels or []) if text],
        }
        for panel in puzzle.panels(revealed=key)
    ]
    questions = puzzle.questions(puzzle.middles[-1] if key else None)
    look = {"font": theme.FONT, "aspect": size[0] / size[1]}
    return _template().render(seed=seed, key=key, figures=figures, questions=questions, **look)


@cache
def _template() -> Template:
    return Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
