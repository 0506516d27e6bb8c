import numpy as np
import pytest
from scipy.spatial.distance import cdist

from somlab.kernels.block import Block
from somlab.kernels.codes import product_error
from somlab.kernels.compile import frozen
from somlab.kernels.nearest import nearest
from somlab.kernels.packed import PackedRows
from somlab.kernels.rows import MemoryRows
from tests.threads import limit_threads

SCIPY_NAMES = {"euclidean": "sqeuclidean", "manhattan": "cityblock"}


def awkward_case(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_features, k = rng.integers(1, 300), rng.choice([1, 2, 3, 16, 70]), rng.choice([3, 4, 7, 33, 300])
    X, prototypes = rng.normal(size=(n_rows, n_features)), rng.normal(size=(k, n_features))
    match seed % 7:
        case 1:  # exact ties
            X, prototypes = X.round(), prototypes.round()
        case 2:  # closer than float32 can tell
            prototypes = prototypes[:1] + 1e-9 * prototypes
        case 3:
            X, prototypes = X + 1e9, prototypes + 1e9
        case 4:
            X[::5] *= 10.0 ** rng.integers(5, 100)
            prototypes[::2] *= 10.0 ** rng.integers(5, 100)
        case 5:
            unit = 10.0 ** rng.integers(-140, 140)
            X, prototypes = X * unit, prototypes * unit
        case 6:  # tight groups, far apart
            X, prototypes = X + 1e5 * np.sign(X), prototypes + 1e5 * np.sign(prototypes)
    return X, prototypes


@pytest.mark.parametrize("metric", SCIPY_NAMES)
def test_ranks_are_those_of_float64(metric):
    for seed in range(140):
        X, prototypes = awkward_case(seed)
        distances = cdist(X, prototypes, SCIPY_NAMES[metric])
        labels, found = nearest(X, prototypes, metric, ranks=3)
        np.testing.assert_allclose(found, np.sort(distances)[:, :3], rtol=1e-14, err_msg=f"seed {seed}")
        if seed % 7 != 4:  # there even float64 cannot tell the prototypes apart
            np.testing.assert_array_equal(labels, np.argsort(distances, kind="stable")[:, :3], err_msg=f"seed {seed}")
        np.testing.assert_array_equal(nearest(X, prototypes, metric)[0], labels[:, 0])


def test_repeated_rows_among_tied_prototypes():
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(2000, 6)).astype(float)  # more distinct rows than are remembered
    prototypes = np.tile(rng.integers(3, size=(20, 6)), (3, 1))
    expected = np.argsort(cdist(X, prototypes), kind="stable")[:, :4]
    np.testing.assert_array_equal(nearest(X, prototypes, ranks=4)[0], expected)


def test_penalties_add_to_squared_distances():
    rng = np.random.default_rng(0)
    X, prototypes, penalties = rng.normal(size=(500, 5)), rng.normal(size=(50, 5)), rng.uniform(0, 4, 50)
    expected = (cdist(X, prototypes, "sqeuclidean") + penalties).argmin(axis=1)
    np.testing.assert_array_equal(Block(X).search(prototypes, penalties=penalties)[0], expected)


def test_no_rows_and_wrong_shapes():
    assert nearest(np.empty((0, 2)), np.eye(2))[0].shape == (0,)
    with pytest.raises(ValueError, match="3 features, but the prototypes have 2"):
        nearest(np.eye(3), np.eye(2))
    with pytest.raises(ValueError, match="3 nearest of 2"):
        nearest(np.eye(2), np.eye(2), ranks=3)


def test_tally_follows_moving_prototypes_on_any_thread_count(always_threaded):
    rng = np.random.default_rng(1)
    X, weights = rng.normal(size=(9000, 4)) + 50, rng.uniform(size=9000) * (rng.uniform(size=9000) > 0.1)
    path = 50 + np.cumsum(rng.normal(scale=0.7, size=(6, 20, 4)), axis=0)
    runs = []
    for threads in (1, 3):
        with limit_threads(threads):
            tally = MemoryRows(X, weights).tally()
            runs.append([tally(prototypes) for prototypes in path])
    for prototypes, (sums, mass, _), (other_sums, *_) in zip(path, *runs, strict=True):
        members = (cdist(X, prototypes).argmin(axis=1) == np.arange(20)[:, None]) * weights
        np.testing.assert_allclose(sums, members @ X, rtol=1e-11)
        np.testing.assert_allclose(mass, members.sum(axis=1), rtol=1e-11)
        np.testing.assert_array_equal(sums, other_sums)


@pytest.mark.parametrize(("far", "weight"), [(1e17, 1.0), (1e90, 1.0), (30.0, 1e18)])
def test_a_huge_row_leaves_no_residue_in_the_sum_that_it_left(far, weight):
    X, weights = np.append(np.linspace(0, 1, 100), far)[:, None], np.append(np.ones(100), weight)
    tally = MemoryRows(X, weights).tally()
    tally(np.array([[0.5], [-2 * far]]))
    sums, mass, _ = tally(np.array([[0.5], [far]]))
    assert (sums[0, 0], mass[0]) == (pytest.approx(50, rel=1e-13), 100)


@pytest.mark.parametrize("n_features", [1, 2, 9, 200])
def test_rows_all_but_halfway_between_two_prototypes(n_features):
    rng = np.random.default_rng(n_features)
    prototypes = rng.normal(size=(20, n_features)) * 10.0 ** rng.uniform(-1, 1, (20, 1))
    a, b = prototypes[rng.integers(20, size=(2, 3000))]
    X = (a + b) / 2 + (a - b) * rng.choice([-1, 1], (3000, 1)) * 10.0 ** rng.uniform(-9, -2, (3000, 1))
    np.testing.assert_array_equal(nearest(X, prototypes)[0], cdist(X, prototypes, "sqeuclidean").argmin(axis=1))


def test_the_bound_holds_where_every_feature_rounds_the_wrong_way():
    signs = np.random.default_rng(0).choice([-1.0, 1.0], 400)
    x_step, w_step = 1 / 64_000, 1 / 32_767
    x = signs * 3_100.49 * x_step
    X = frozen([np.append(x, np.sqrt(1 - x @ x))] * 2)
    w = signs * 1_600.49 * w_step
    prototypes = frozen([np.append(w, np.sqrt(1 - w @ w))])
    packed = PackedRows(X, np.arange(2, dtype=np.int32), frozen(np.zeros(401)), 1.0)
    codes = packed.prepare(prototypes, frozen(np.zeros((1, 1)))).coded[0][0].view(np.int16)
    row = packed.rows[0][0, :, 0].copy().view(np.int16)
    off = abs(row.astype(int) @ codes.astype(int) + X[0] @ prototypes[0] / (x_step * w_step))
    assert 0.85 * product_error(401) < off < product_error(401)
