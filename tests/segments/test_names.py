import numpy as np
import pytest

from somlab.core.columns import CategoryColumn, NumberColumn
from somlab.core.contrast import contrast_segments
from somlab.segments.names import plain_words, suggest_names


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ("MntFishProducts", "fish products"),
        ("Annual Income (k$)", "annual income"),
        ("CASH_ADVANCE", "cash advance"),
        ("Visits to ATM", "visits to ATM"),
        ("(x)", "(x)"),
    ],
)
def test_columns_become_plain_words(column, words):
    assert plain_words(column) == words


def test_names_say_what_sets_each_segment_apart_once():
    labels = np.repeat([0, 1, 2], 100)
    noise = np.random.default_rng(0).normal(0, 0.1, (3, 300))
    columns = [
        NumberColumn("Spend", np.array([1, 0, -1])[labels] + noise[0]),
        NumberColumn("Spend count", np.array([1, 0, -1])[labels] + 5 * noise[1]),
        NumberColumn("Churn", np.array([0, 0, 9])[labels] + noise[2], trained=False),
        CategoryColumn("Plan", np.array([0, 1, 0])[labels], ("Basic", "Plus")),
    ]
    names = suggest_names(contrast_segments(columns, labels, 3))
    assert names == ["High spend, plan: Basic", "Plan: Plus", "Low spend, plan: Basic"]


def test_segments_that_look_alike_still_get_names_of_their_own():
    differences = contrast_segments([NumberColumn("x", np.tile([0.0, 1.0], 6))], np.repeat([0, 1, 2], 4), 3)
    assert suggest_names(differences, {1: "Mine"}) == ["Near the average", "Mine", "Near the average (2)"]
