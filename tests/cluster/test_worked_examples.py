"""Examples from the teaching literature, whose answers are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import stirling2

from somlab.cluster import FuzzyCMeans, KMeans, count_partitions, distance, exact_optimum

SIX = np.array([[1, 2], [2, 2], [2, 4], [7, 4], [8, 5], [7, 6]])
EIGHT = np.array([[1, 3], [3, 3], [4, 3], [5, 3], [1, 2], [4, 2], [1, 1], [2, 1]])


def moves(model):
    return [step.centers for step in model.trace_ if step.kind == "move"]


@pytest.mark.parametrize(
    ("metric", "answer"), [("manhattan", 7), ("euclidean", 5), ("chebyshev", 4), ("minkowski", 4.498)]
)
def test_distances(metric, answer):
    assert distance([2, 3], [5, 7], metric, p=3) == pytest.approx(answer, abs=1e-3)


def test_six_points():
    model = KMeans(2, init=SIX[:2], trace=True).fit(SIX)
    assert [step.kind for step in model.trace_] == ["start", "assign", "move", "assign", "move", "assign"]
    assert_allclose(model.trace_.objectives, [119, 43.6, 24.24, 6, 6])
    assert_allclose(moves(model), [[[1, 2], [5.2, 4.2]], [[5 / 3, 8 / 3], [22 / 3, 5]]])
    assert model.inertia_ == pytest.approx(exact_optimum(SIX, 2).sse)


def test_eight_points():
    model = KMeans(2, init=EIGHT[6:], trace=True).fit(EIGHT)
    assert_allclose(model.trace_.objectives, [36, 10.4, 7.88, 6.25, 6.25])
    assert_allclose(moves(model), [[[1, 2], [3.6, 2.4]], [[1.25, 1.75], [4, 2.75]]])
    assert [step.labels[7] for step in model.trace_ if step.kind == "assign"] == [1, 0, 0]


def test_one_pass():
    X = [[1, 1], [1, 2], [2, 1], [6, 5], [5, 6], [6, 6]]
    model = KMeans(2, init=[[1, 1], [6, 5]], max_iter=1).fit(X)
    assert_allclose(model.cluster_centers_, [[4 / 3, 4 / 3], [17 / 3, 17 / 3]])


@pytest.mark.parametrize(
    ("row", "centers", "answer"),
    [([3, 2], [[1, 1], [5, 5]], [13 / 18, 5 / 18]), ([2, 2], [[0, 0], [4, 5]], [13 / 21, 8 / 21])],
)
def test_memberships(row, centers, answer):
    assert_allclose(FuzzyCMeans.from_centers(centers, m=2).predict_proba([row]), [answer])


def test_counting_partitions():
    assert [count_partitions(*case) for case in [(4, 2), (5, 3), (10, 2), (6,), (3, 5)]] == [7, 25, 511, 203, 0]
    assert count_partitions(50, 10) == stirling2(50, 10, exact=True) == pytest.approx(2.615e43, rel=1e-3)


def test_a_trace_never_rises_and_each_move_is_to_the_means_of_its_labels():
    rng = np.random.default_rng(0)
    starts = [[[4, 4], [3, 7]], [[1, 2], [2, 2], [1, 6]], SIX, *(rng.integers(10, size=(3, 2)) for _ in range(40))]
    for start in starts:
        trace = KMeans(len(start), init=np.array(start), tol=0, trace=True).fit(SIX).trace_
        assert [step.kind for step in trace] == ["start", *["assign", "move"] * (len(trace) // 2 - 1), "assign"]
        assert (np.diff(trace.objectives) <= 1e-12).all()
        assert (trace[-1].labels == trace[-2].labels).all()
        for move in trace[2::2]:
            for label in range(len(start)):
                assert_allclose(move.centers[label], SIX[move.labels == label].mean(axis=0))
