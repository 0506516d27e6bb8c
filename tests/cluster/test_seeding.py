import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from somlab.cluster import FarthestFirst, KMeansPlusPlus, RandomRows
from somlab.errors import InputError


@pytest.mark.parametrize("delta", [0, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_farthest_first_follows_the_definition(delta, seed):
    X = np.random.default_rng(seed).standard_t(2, size=(600, 3))
    D, seeding = cdist(X, X), FarthestFirst(q=4, delta=delta)
    kept = np.sort(np.argsort(np.sort(D, axis=1)[:, 1:5].mean(axis=1))[: round(600 * (1 - delta))])
    assert_array_equal(np.flatnonzero(~seeding.set_aside(X)), kept)
    D = D[np.ix_(kept, kept)]
    picks = list(np.unravel_index(D.argmax(), D.shape))
    while len(picks) < 6:
        picks.append(D[picks].min(axis=0).argmax())
    assert_array_equal(seeding.pick(X, 6), kept[picks])


def test_the_filter_sees_every_row_of_a_large_table():
    X = np.random.default_rng(0).normal(size=(7000, 2))
    X[:10] = 100 * np.arange(1, 11)[:, None]
    assert np.abs(X[FarthestFirst(delta=0.005).pick(X, 3)]).max() < 5


@pytest.mark.parametrize(
    ("seeding", "share"), [(RandomRows(), 3 / 4), (KMeansPlusPlus(trials=1), 3 * 1**2 / (3 * 1**2 + 3**2))]
)
def test_rows_are_drawn_with_the_stated_odds(seeding, share):
    X, weights, rng = np.array([[0.0], [1], [3], [9]]), [1e9, 3, 1, 0], np.random.default_rng(0)
    seconds = np.array([seeding.pick(X, 2, rng, weights)[1] for _ in range(500)])
    assert set(seconds) == {1, 2}
    assert (seconds == 1).mean() == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("option", [{"q": 0}, {"delta": 1}, {"delta": -0.1}])
def test_a_bad_filter_is_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        FarthestFirst(**option)
