"""The outcome's arithmetic, against scipy and scikit-learn."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import r2_score, roc_auc_score

from somlab.outcomes import measures


@pytest.mark.parametrize(("events", "rows"), [(0, 20), (3, 20), (81, 100), (20, 20)])
def test_the_interval_of_a_rate_is_wilsons(events, rows):
    found = measures.rate_of(1.0 * (np.arange(rows) < events), np.full(rows, 7.0), yes_no=True)
    wanted = stats.binomtest(events, rows).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(wanted), abs=1e-4)


def test_the_interval_of_a_mean_is_two_standard_errors():
    values = np.random.default_rng(0).normal(5, 2, 300)
    found = measures.rate_of(values, np.ones(300), yes_no=False)
    assert found.high - found.rate == pytest.approx(1.96 * stats.sem(values))


@pytest.mark.parametrize("seed", range(5))
def test_skill_is_the_weighted_auc_or_r_squared_also_with_ties(seed):
    rng = np.random.default_rng(seed)
    scores, weights = rng.normal(size=200).round(1), rng.uniform(0.1, 3, 200)
    amounts = scores + rng.normal(size=200)
    for outcome, yes_no, reference in [(1.0 * (amounts > 0.5), True, roc_auc_score), (amounts, False, r2_score)]:
        wanted = reference(outcome, scores, sample_weight=weights)
        assert measures.skill(scores, outcome, weights, yes_no) == pytest.approx(wanted)


def test_perfect_scores_catch_all_at_once_and_equal_scores_follow_the_diagonal():
    events, weights = 1.0 * (np.arange(1000) < 200), np.ones(1000)
    perfect, equal = (measures.evidence_of(scores, events, weights, True) for scores in (-np.arange(1000.0), weights))
    assert perfect.gains == pytest.approx(np.minimum(np.linspace(0, 1, 101), 0.2))
    assert equal.gains == pytest.approx(np.linspace(0, 0.2, 101))
    assert (perfect.beats_chance, equal.beats_chance) == (True, False)


def test_the_gains_of_a_few_rows_do_not_tell_which_had_the_event():
    gains = [
        measures.evidence_of(-np.arange(40.0), 1.0 * (np.arange(40) % 20 == row), np.ones(40), True).gains
        for row in range(1, 6)
    ]
    assert all(other == gains[0] for other in gains)
