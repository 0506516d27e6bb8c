"""A reader who has only the pictures and the wording must reach the key's answer, and no other."""

import re
from html import unescape
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from somlab.errors import InputError
from somlab.lessons.puzzle import GRID, make_puzzle
from somlab.lessons.worksheet import worksheet

TOUCHING = cdist(GRID.positions, GRID.positions) < 1.01


def valleys(u_matrix, level):
    pale = np.flatnonzero(u_matrix.bar.shades < level)
    return connected_components(TOUCHING[np.ix_(pale, pale)])[0]


@pytest.mark.parametrize("seed", range(100))
def test_each_question_has_one_answer_that_the_pictures_show(seed):
    puzzle = make_puzzle(seed)
    u_matrix, *planes = puzzle.panels()
    shades = {plane.title: plane.bar.shades for plane in planes}
    groups, separator, pair, landing = puzzle.questions()

    assert {valleys(u_matrix, level) for level in (0.17, 0.25, 0.29)} == {int(groups.right)}

    a, b = (u_matrix.layers[-1].texts.index(mark) for mark in "AB")
    contrast = {name: abs(shade[a] - shade[b]) for name, shade in shades.items()}
    assert contrast.pop(separator.right) > 0.7
    assert max(contrast.values()) < 0.2

    likeness = {f"{x} and {y}": np.corrcoef(shades[x], shades[y])[0, 1] for x, y in combinations(shades, 2)}
    assert likeness.pop(pair.right) > 0.9
    assert max(abs(likeness[option]) for option in pair.options if option != pair.right) < 0.6

    spending = {name: float(dollars) for dollars, name in re.findall(r"\$(\d+) on (\w+)", landing.prompt)}
    misfit = np.max([abs(np.array(plane.values, dtype=float) - spending[plane.title]) for plane in planes], axis=0)
    right = puzzle.groups == puzzle.groups[misfit.argmin()]
    assert puzzle.questions(misfit.argmin())[-1].done
    assert not puzzle.questions(a)[-1].done
    assert right[misfit < 15].all() and (misfit < 15).sum() >= 12
    assert connected_components(TOUCHING[np.ix_(right, right)])[0] == 1


def test_a_seed_always_gives_the_same_map_and_seeds_differ():
    assert (make_puzzle.__wrapped__(7).som.prototypes_ == make_puzzle(7).som.prototypes_).all()
    answers = [
        [question.options.index(question.right) for question in make_puzzle(seed).questions()[:3]]
        for seed in range(40, 100)
    ]
    assert all(len(set(places)) >= 3 for places in zip(*answers, strict=True))


def test_the_key_has_the_answers_and_the_worksheet_does_not():
    sheet, key, puzzle = unescape(worksheet(7)), unescape(worksheet(7, key=True)), make_puzzle(7)
    for question in puzzle.questions(puzzle.middles[-1]):
        assert question.prompt in sheet and question.prompt in key
        assert f"Answer: {question.solution}." in key and question.why in key
        assert question.why not in sheet
    assert "★" in key and "★" not in sheet
    assert "<script" not in sheet and "http" not in sheet


def test_a_worksheet_needs_a_seed_in_range():
    with pytest.raises(InputError, match="from 0 to"):
        worksheet(-1)
