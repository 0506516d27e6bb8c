import dask.array as da
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from somlab.cluster import KMeans
from somlab.kernels.block import Block
from somlab.kernels.nearest import nearest
from somlab.kernels.rows import StreamRows
from somlab.som import SOM, Grid, SOMClustering


def gapped(n_rows=600, share=0.3, seed=0):
    """Four groups, with scattered gaps, three columns that go missing together, and the first two rows blank."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(4, size=n_rows)
    X = 4 * rng.normal(size=(4, 10))[groups] + rng.normal(size=(n_rows, 10)) + 100
    X[:, :6][rng.random((n_rows, 6)) < share] = np.nan
    X[rng.random(n_rows) < share, 6:9] = np.nan
    X[:2] = np.nan
    return X, groups, rng.uniform(0.1, 2, n_rows)


def squares(X, prototypes):
    return np.nansum((X[:, None] - prototypes) ** 2, axis=2)


def known_means(X, pulls):
    return pulls.T @ np.nan_to_num(X) / (pulls.T @ ~np.isnan(X))


@pytest.mark.parametrize("seed", range(12))
def test_the_search_is_that_of_float64_on_known_features(seed):
    rng = np.random.default_rng(seed)
    X = gapped(200, rng.uniform(0, 0.9), seed)[0]
    prototypes = 100 + 4 * rng.normal(size=(70, 10))
    if seed % 3 == 1:
        X, prototypes = (X / 4).round(), (prototypes / 4).round()
    if seed % 3 == 2:  # huge where some rows cannot see it
        prototypes[::2, 0] *= 10.0 ** (4 * seed)
    placed = ~np.isnan(X).all(axis=1)
    manhattan = np.nansum(abs(X[:, None] - prototypes), axis=2)
    for metric, table in {"euclidean": squares(X, prototypes), "manhattan": manhattan}.items():
        labels, found = nearest(X, prototypes, metric, ranks=2)
        np.testing.assert_array_equal(labels[placed], np.argsort(table, kind="stable")[placed, :2])
        np.testing.assert_allclose(found, np.sort(table)[:, :2], rtol=1e-13)
        assert (labels[~placed] == -1).all()
    penalties = rng.uniform(0, 9, prototypes.shape)
    expected = (squares(X, prototypes) + ~np.isnan(X) @ penalties.T).argmin(axis=1)
    np.testing.assert_array_equal(Block(X).search(prototypes, penalties=penalties)[0, placed], expected[placed])


@pytest.mark.parametrize("winner", ["nearest", "smoothed"])
def test_batch_epochs_follow_kohonens_rule(winner):
    X, _, weights = gapped()
    grid = Grid((4, 5))
    prototypes = start = 100 + np.random.default_rng(1).normal(size=(20, 10))
    closeness = np.exp(-(np.array([grid.distances(cell) for cell in range(20)]) ** 2) / 2)
    for _ in range(4):
        table = squares(X, prototypes)
        table = table @ closeness / closeness.sum(axis=0) if winner == "smoothed" else table
        prototypes = known_means(X, closeness[table.argmin(axis=1)] * weights[:, None])
    som = SOM((4, 5), init=start, epochs=4, sigma=1, decay="constant", winner=winner, missing="skip")
    stream = StreamRows(lambda: [(X[:2], weights[:2]), (X[2:], weights[2:])])
    for rows, row_weights in (X, weights), (stream, None), (da.from_array(X, chunks=(250, 10)), weights):
        np.testing.assert_allclose(som.fit(rows, sample_weight=row_weights).prototypes_, prototypes, rtol=1e-11)


def test_online_steps_move_known_features_alone():
    X = gapped(60)[0]
    start = 100 + np.random.default_rng(1).normal(size=(6, 10))
    prototypes, grid = start.copy(), Grid((2, 3))
    for row in X:
        pulls = 0.3 * np.exp(-(grid.distances(squares(row[None], prototypes).argmin()) ** 2) / 2)
        prototypes += pulls[:, None] * np.nan_to_num(row - prototypes)
    settings = {"sigma": 1, "learning_rate": 0.3, "decay": "constant", "shuffle": False, "missing": "skip"}
    som = SOM((2, 3), training="online", init=start, epochs=1, **settings).fit(X)
    np.testing.assert_allclose(som.prototypes_, prototypes, rtol=1e-12)


@pytest.mark.parametrize("n_rows", [600, 12_000])
def test_kmeans_ends_on_the_means_of_known_values(n_rows):
    X, groups, weights = gapped(n_rows)
    kmeans = KMeans(4, missing="skip", tol=0).fit(X, sample_weight=weights)
    centers, labels = kmeans.cluster_centers_, kmeans.labels_
    assert labels[:2].tolist() == [-1, -1]
    assert adjusted_rand_score(groups[2:], labels[2:]) > 0.95
    np.testing.assert_allclose(centers, known_means(X, (labels[:, None] == range(4)) * weights[:, None]))
    assert kmeans.inertia_ == pytest.approx(squares(X, centers).min(axis=1) @ weights)
    np.testing.assert_allclose(kmeans.transform(X)[2:] ** 2, squares(X, centers)[2:])
    np.testing.assert_array_equal(KMeans.from_centers(**kmeans.fitted_state()).predict(X), labels)


def test_an_empty_cluster_is_rescued_by_a_row_with_gaps():
    X = gapped()[0]
    kmeans = KMeans(3, init=np.full((3, 10), 100.0), missing="skip", trace=True).fit(X)
    assert np.isfinite(kmeans.cluster_centers_).all()
    assert set(kmeans.labels_) == {-1, 0, 1, 2}
    assert kmeans.trace_.objectives[-1] == pytest.approx(kmeans.inertia_)


@pytest.mark.parametrize("method", ["kmeans", "ward", "connectivity"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_gaps_make_no_segment(method, metric):
    X, groups, weights = gapped()
    X -= 100
    clustering = SOMClustering(4, SOM(metric=metric), method, missing="skip").fit(X, sample_weight=weights)
    assert adjusted_rand_score(groups[2:], clustering.labels_[2:]) > 0.85
    assert clustering.predict(X[:2]).tolist() == [-1, -1]


def test_blank_rows_have_no_cell_and_count_in_no_error():
    X = gapped()[0]
    som = SOM(missing="skip", init="random").fit(X)
    location = som.locate(X)
    assert location.cells[:2].tolist() == location.second[:2].tolist() == [-1, -1]
    assert np.isnan(location.distances[:2]).all()
    assert np.isnan(som.transform(X[:2])).all()
    assert som.hits(X).sum() == len(X) - 2
    expected = np.sqrt(squares(X[2:], som.prototypes_).min(axis=1)).mean()
    assert som.errors(location).quantization == pytest.approx(expected)
    assert som.quantization_error(X) == pytest.approx(expected)
    assert som.topographic_error(X) == som.topographic_error(X[2:])


@pytest.mark.parametrize("make", [SOM, KMeans, SOMClustering])
def test_what_is_refused_and_what_changes_nothing(make):
    X = gapped()[0]
    with pytest.raises(ValueError, match="missing='skip'"):
        make().fit(X)
    with pytest.raises(ValueError, match="inf values: 1 in column 0"):
        make(missing="skip").fit(np.vstack([X, [np.inf, *[0] * 9]]))
    with pytest.raises(ValueError, match="Nothing is known"):
        make(missing="skip").fit(X[:2])
    complete = X[~np.isnan(X).any(axis=1)]
    np.testing.assert_array_equal(make(missing="skip").fit_predict(complete), make().fit_predict(complete))
    with_blank_column = np.column_stack([complete, np.full(len(complete), np.nan)])
    assert len(set(make(missing="skip").fit_predict(with_blank_column))) >= 8
