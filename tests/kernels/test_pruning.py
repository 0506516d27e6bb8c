from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from somlab.kernels import pruning
from somlab.kernels.block import Block
from somlab.kernels.compile import frozen
from somlab.kernels.packed import PackedRows
from somlab.kernels.rows import MemoryRows
from somlab.som import SOM
from tests.threads import limit_threads


def grouped(seed, n_features, n_rows=2000):
    """Rows in groups, and prototypes that are means of a few of them."""
    rng = np.random.default_rng(seed)
    groups = np.sort(rng.integers(6, size=n_rows))
    X = rng.normal(size=(6, n_features))[groups] * [0.5, 3, 1e5, 1e9][seed % 4] + rng.normal(size=(n_rows, n_features))
    match seed % 7:
        case 1:  # exact ties, among copies of a few rows
            X = X.round()[np.arange(n_rows) // 50 * 50]
        case 2:  # no residual at all
            X = X[:, :3] @ rng.normal(size=(3, n_features))
        case 3:
            X += 1e9
        case 4:
            X[::50] *= 10.0 ** rng.uniform(1, 12, (len(X[::50]), 1))
        case 5:
            X *= 10.0 ** rng.integers(-130, 120)
    prototypes = np.array([X[start : start + rng.integers(1, 30)].mean(axis=0) for start in range(0, n_rows, 20)])
    if seed % 7 == 6:
        X[rng.random(X.shape) < 0.3 / n_features] = np.nan
    return frozen(rng.permutation(X)), frozen(prototypes)


@pytest.mark.parametrize("n_features", [3, 16, 41, 300])
def test_pruning_changes_no_label_as_prototypes_drift_and_jump(n_features, monkeypatch):
    monkeypatch.setattr(pruning, "_MOST_SPREAD", np.inf)
    monkeypatch.setattr(pruning, "_LEAST_GAIN", -1)
    for seed in range(28):
        rng, (X, prototypes) = np.random.default_rng(seed), grouped(seed, n_features, 1000)
        block, buckets = Block(X), pruning.sort_into_buckets(X, seed % 7 == 6, len(prototypes))
        uneven = rng.uniform(size=prototypes.shape) * np.median(prototypes.var(axis=0))
        for penalties, ranks in (0 * uneven[:, 0], 1), (uneven[:, 0], 1), (uneven, 1), (0 * uneven[:, 0], 2):
            search, moved = partial(buckets.search, ranks=ranks), prototypes
            for share in 0, 0, 1e-3, 0.03, 0.03, 0.3, 1:
                shares = share * (rng.random((len(moved), 1)) < 0.2)
                moved = frozen(moved + shares * (rng.permutation(moved) - moved))
                penalties = frozen(penalties * rng.uniform(1 - share, 1 + share, penalties.shape))
                expected = block.search(moved, "euclidean", ranks, penalties)
                np.testing.assert_array_equal(block.without_blanks(search(moved, penalties)), expected, f"seed {seed}")


def test_a_prototype_that_creeps_up_while_the_winner_leaves_is_seen_in_time():
    X = frozen(np.linspace(-0.01, 0.01, 500)[:, None])
    search = pruning.sort_into_buckets(X, False, 4).search
    for step in np.arange(0, 8, 0.03):
        prototypes = frozen([[-1 - step], [10 - step], [50], [60]])
        np.testing.assert_array_equal(search(prototypes, frozen(np.zeros(4)))[0], cdist(X, prototypes).argmin(axis=1))


@pytest.mark.parametrize(("n_rows", "n_features", "apart"), [(40_000, 8, 10), (20_000, 24, 1.5), (5_000, 120, 1)])
def test_pruning_skips_the_prototypes_of_other_groups(n_rows, n_features, apart, monkeypatch):
    rng = np.random.default_rng(0)
    X = apart * rng.normal(size=(8, n_features))[rng.integers(8, size=n_rows)] + rng.normal(size=(n_rows, n_features))
    prototypes = SOM((20, 20), epochs=3).fit(X).prototypes_
    needs, search = [], PackedRows.search

    def spy(self, prototypes, penalties, ranks=1, shortlist=None, *margins):
        if len(prototypes) == 400:
            needs.extend(shortlist.needed)
        return search(self, prototypes, penalties, ranks, shortlist, *margins)

    monkeypatch.setattr(PackedRows, "search", spy)
    tally = MemoryRows(X).tally()
    if apart == 1.5:  # too close for the planes, so it takes the margins of an earlier search
        tally(prototypes + 0.02)
        needs.clear()
    weights = tally(prototypes)[1]
    np.testing.assert_array_equal(weights, np.bincount(cdist(X, prototypes).argmin(axis=1), minlength=400))
    assert np.mean(needs) < 400 / 4


@pytest.mark.parametrize("seed", [0, 20], ids=["complete", "gaps"])
def test_a_wide_map_is_the_same_without_pruning_and_on_any_thread_count(seed, monkeypatch, always_threaded):
    X = grouped(seed, 200, 3000)[0]

    def train(threads):
        with limit_threads(threads):
            som = SOM((14, 15), epochs=5, missing="skip").fit(X)
            return som.prototypes_, *som.locate(X)

    monkeypatch.setattr(pruning, "_WORK_WORTH_ONE_PASS", 0)
    monkeypatch.setattr("somlab.kernels.rows._WORK_WORTH_PRUNING", 0)
    runs = [train(1), train(3)]
    monkeypatch.setattr(pruning, "_WORK_WORTH_ONE_PASS", np.inf)
    monkeypatch.setattr("somlab.kernels.rows._WORK_WORTH_PRUNING", np.inf)
    for results in zip(*runs, train(1), strict=True):
        np.testing.assert_array_equal(results[0], results[1])
        np.testing.assert_array_equal(results[0], results[2])


@pytest.mark.parametrize("n_features", [24, 200])
def test_noise_is_not_sorted_but_groups_with_outliers_are(n_features):
    X = np.random.default_rng(0).normal(size=(3000, n_features))
    assert pruning.sort_into_buckets(frozen(X), False, 400) is None
    X += 3 * X[np.arange(3000) % 6]
    X[::100] *= 3
    assert pruning.sort_into_buckets(frozen(X), False, 400) is not None
