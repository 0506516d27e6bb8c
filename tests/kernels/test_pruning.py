import numpy as np
import pytest
from scipy.spatial.distance import cdist

from somlab.kernels import pruning
from somlab.kernels.block import Block
from somlab.kernels.compile import frozen
from somlab.kernels.packed import PackedRows
from somlab.kernels.rows import MemoryRows
from somlab.som import SOM
from somlab.threads import limit_threads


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
def test_pruning_changes_no_label(n_features, monkeypatch):
    monkeypatch.setattr(pruning, "_MOST_SPREAD", np.inf)
    for seed in range(28):
        X, prototypes = grouped(seed, n_features, 1000)
        block, buckets = Block(X), pruning.sort_into_buckets(X, has_gaps=seed % 7 == 6)
        uneven = np.random.default_rng(seed).uniform(size=prototypes.shape) * np.median(prototypes.var(axis=0))
        for penalties, ranks in (0 * uneven[:, 0], 1), (uneven[:, 0], 1), (uneven, 1), (0 * uneven[:, 0], 2):
            labels = block.without_blanks(buckets.search(prototypes, frozen(penalties), ranks))
            np.testing.assert_array_equal(labels, block.search(prototypes, "euclidean", ranks, penalties), f"{seed}")


@pytest.mark.parametrize(("n_rows", "n_features", "apart"), [(40_000, 8, 10), (5_000, 120, 1)])
def test_pruning_skips_the_prototypes_of_other_groups(n_rows, n_features, apart, monkeypatch):
    rng = np.random.default_rng(0)
    X = apart * rng.normal(size=(8, n_features))[rng.integers(8, size=n_rows)] + rng.normal(size=(n_rows, n_features))
    prototypes = SOM((20, 20), epochs=3).fit(X).prototypes_
    needs, search = [], PackedRows.search

    def spy(self, prototypes, penalties, ranks=1, shortlist=None):
        if len(prototypes) == 400:
            needs.extend(shortlist.needed)
        return search(self, prototypes, penalties, ranks, shortlist)

    monkeypatch.setattr(PackedRows, "search", spy)
    weights = MemoryRows(X).tally()(prototypes)[1]
    np.testing.assert_array_equal(weights, np.bincount(cdist(X, prototypes).argmin(axis=1), minlength=400))
    assert np.mean(needs) < 400 / 4


def test_a_wide_map_is_the_same_without_pruning_and_on_any_thread_count(monkeypatch, always_threaded):
    X = grouped(6 + 7 * 2, 200, 3000)[0]

    def train(threads):
        with limit_threads(threads):
            som = SOM((14, 15), epochs=5, missing="skip").fit(X)
            return som.prototypes_, *som.locate(X)

    monkeypatch.setattr(pruning, "_WORK_WORTH_ONE_PASS", 0)
    runs = [train(1), train(3)]
    monkeypatch.setattr(pruning, "_WORK_WORTH_ONE_PASS", np.inf)
    monkeypatch.setattr("somlab.kernels.rows._WORK_WORTH_PRUNING", np.inf)
    for results in zip(*runs, train(1), strict=True):
        np.testing.assert_array_equal(results[0], results[1])
        np.testing.assert_array_equal(results[0], results[2])
