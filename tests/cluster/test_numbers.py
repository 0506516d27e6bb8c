"""Awkward numbers, against every estimator that they apply to."""

import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from somlab.cluster import FuzzyCMeans, KMeans, KMedians, KMedoids, SoftKMeans, seed_rows, silhouette_score
from somlab.errors import InputError
from somlab.som import SOM, SOMClustering
from tests.threads import limit_threads

CENTERED = {kind.__name__: kind for kind in (KMeans, KMedians, KMedoids, FuzzyCMeans, SoftKMeans)}
PARTITIONS = CENTERED | {
    "SOMClustering": SOMClustering,
    "SOM-Ward": lambda k: SOMClustering(k, method="ward"),
}
MAPS = {"SOM": lambda k: SOM((4, 5)), "online SOM": lambda k: SOM((4, 5), training="online", epochs=3)}


def each(makers):
    return pytest.mark.parametrize("make", makers.values(), ids=makers)


every_estimator, every_partition = each(PARTITIONS | MAPS), each(PARTITIONS)
every_training = pytest.mark.parametrize("training", ["batch", "online"])


def blobs(sizes=(50, 40, 30), n_features=3):
    """Clear groups, sorted by group. Values are eighths, which float32 holds exactly even beside 1e5."""
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return np.round(
        8 * (15 * np.eye(len(sizes), n_features)[truth] + rng.normal(size=(len(truth), n_features)))
    ) / 8, truth


def centers_of(model):
    model = getattr(model, "som_", model)
    return model.prototypes_ if isinstance(model, SOM) else model.cluster_centers_


def assert_groups_found(model, X, truth):
    """No cluster or cell mixes groups."""
    labels = model.predict(X)
    assert len(set(zip(labels, truth, strict=True))) == len(set(labels))


@every_estimator
@pytest.mark.parametrize(("offset", "dtype"), [(1e9, np.float64), (1e5, np.float32)])
def test_an_offset_changes_nothing(make, offset, dtype):
    X, truth = blobs()
    far = (X + offset).astype(dtype)
    plain, shifted = make(3).fit(X), make(3).fit(far)
    assert_groups_found(shifted, far, truth)
    # Neighbouring prototypes of a small map can be closer than float64 resolves at 1e9, so compare them, not numbers.
    assert_allclose(centers_of(plain)[shifted.predict(far)], centers_of(plain)[plain.predict(X)], atol=1e-5)
    assert_allclose(centers_of(shifted) - offset, centers_of(plain), atol=1e-4)
    assert silhouette_score(far, truth) == pytest.approx(silhouette_score(X, truth), abs=1e-12)
    if isinstance(plain, SOM):
        assert shifted.quantization_error(far) == pytest.approx(plain.quantization_error(X), rel=1e-5)
        assert shifted.topographic_error(far) == plain.topographic_error(X)
    elif hasattr(plain, "score"):
        assert shifted.score(far) == pytest.approx(plain.score(X), rel=1e-5)


@every_estimator
def test_any_type_or_layout_is_as_float64_and_is_left_unchanged(make):
    X = (blobs()[0] + 8) * 8
    expected, read_only = centers_of(make(3).fit(X.copy())), X.copy()
    read_only.flags.writeable = False
    for rows in X.copy(), X.astype(np.uint8), X.astype(np.int64), np.asfortranarray(X), read_only, pl.DataFrame(X):
        model = make(3).fit(rows)
        model.predict(rows)
        assert_array_equal(centers_of(model), expected)
        assert_array_equal(rows, X)


@every_estimator
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_gaps_are_named_by_column_and_count(make, bad):
    good = pd.DataFrame(blobs()[0], columns=["age", "income", "visits"])
    frame = good.copy()
    frame.loc[[3, 7], "income"] = bad
    for call in make(3).fit, make(3).fit(good).predict:
        with pytest.raises(InputError, match="2 in column 'income'"):
            call(frame)


@every_estimator
def test_extreme_magnitudes_work_or_are_named(make):
    X, truth = blobs()
    for scale, word in (1e200, "large"), (1e-200, "small"):
        with pytest.raises(InputError, match=f"magnitude .* too {word}"):
            make(3).fit(X * scale)
    for scale in 1e130, 1e-130:
        assert_groups_found(make(3).fit(X * scale), X * scale, truth)


@every_partition
@pytest.mark.parametrize(("n_distinct", "repeats"), [(2, 30), (1, 30), (1, 1), (0, 1)])
def test_too_few_distinct_rows_get_both_counts(make, n_distinct, repeats):
    with pytest.raises(InputError, match=rf"\b3\b.*\b{n_distinct}\b|\b{n_distinct}\b.*\b3\b"):
        make(3).fit(np.tile(np.eye(4)[:n_distinct], (repeats, 1)))


@each(CENTERED)
def test_a_given_start_does_not_hide_too_few_rows(make):
    with pytest.raises(InputError, match="3 clusters cannot be made from 2 distinct rows"):
        make(3, init=np.eye(3)).fit(np.tile(np.eye(3)[:2], (10, 1)))


@every_estimator
@pytest.mark.parametrize("constant", [None, 7.0])
def test_one_column_or_a_constant_one(make, constant):
    X, truth = blobs()
    X = (20 * truth + X[:, 0] % 1)[:, None]
    X = X if constant is None else np.column_stack([X, np.full(len(X), constant)])
    model = make(3).fit(X)
    assert_groups_found(model, X, truth)
    if constant is not None:
        assert_allclose(centers_of(model)[:, 1], constant, rtol=1e-14)


@every_training
@pytest.mark.parametrize("shape", [(1, 6), (6, 1), (1, 1)])
def test_thin_maps_have_a_finite_u_matrix(training, shape):
    som = SOM(shape, training=training).fit(blobs()[0])
    assert np.isfinite(som.u_matrix()).all() and np.isfinite(som.u_matrix(full=True)).all()


@every_partition
def test_duplicate_one_hot_rows_give_distinct_clusters(make):
    truth = np.repeat(np.arange(4), [400, 30, 2, 1])
    assert_array_equal(make(4).fit_predict(np.eye(4)[truth]), truth)


@pytest.mark.parametrize("init", ["random", "k-means++", "farthest"])
def test_seeds_and_medoids_differ_in_value(init):
    X = np.eye(6)[np.repeat(np.arange(6), [500, 100, 5, 1, 1, 1])]
    assert len(np.unique(X[seed_rows(X, 5, init)], axis=0)) == 5
    assert len(np.unique(KMedoids(5, init=init).fit(X).cluster_centers_, axis=0)) == 5


@every_partition
@pytest.mark.filterwarnings("error")
def test_five_groups_in_sixty_features(make):
    rng, truth = np.random.default_rng(0), np.arange(300) % 5
    X = 0.9 * rng.normal(size=(5, 60))[truth] + rng.normal(size=(300, 60))
    assert adjusted_rand_score(make(5).fit_predict(X), truth) > 0.95


@pytest.mark.parametrize("m", [1, 0.5, np.nan, "two"])
def test_m_must_be_above_one(m):
    with pytest.raises(InputError, match="m must be a number above 1"):
        FuzzyCMeans(3, m=m).fit(blobs()[0])


@pytest.mark.parametrize("m", [1.01, 2, 100])
def test_a_row_on_a_center_has_membership_one(m):
    assert_array_equal(FuzzyCMeans.from_centers(np.eye(3), m=m).predict_proba(np.eye(3)), np.eye(3))


@pytest.mark.parametrize(("shape", "toroidal"), [((11, 7), False), ((7, 11), False), ((8, 7), False), ((8, 7), True)])
def test_inner_hexagons_have_six_neighbors_everywhere(shape, toroidal):
    som = SOM(shape, toroidal=toroidal, epochs=1).fit(blobs()[0])
    grid, cells = som.grid_, np.arange(shape[0] * shape[1]).reshape(shape)
    for cell in (cells if toroidal else cells[1:-1, 1:-1]).ravel():
        near = np.flatnonzero(np.isclose(grid.distances(cell), 1))
        assert len(near) == 6 and set(near) == set(grid.neighbors[cell])
        gaps = np.linalg.norm(som.prototypes_[near] - som.prototypes_[cell], axis=1)
        assert som.u_matrix().flat[cell] == pytest.approx(gaps.mean())
        assert toroidal or np.allclose(cdist(grid.positions[[cell]], grid.positions[near]), 1)


def test_the_pca_start_is_centered_and_spans_the_leading_directions():
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(500, 4)) * [9, 4, 1, 0.5]) @ np.linalg.qr(rng.normal(size=(4, 4)))[0] + [50, -20, 7, 300]
    sheet = SOM((6, 8), epochs=0).fit(X).prototypes_ - X.mean(axis=0)
    along = sheet @ np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2].T
    assert_allclose(sheet.mean(axis=0), 0, atol=1e-9)
    assert_allclose(along[:, 2:], 0, atol=1e-9)
    assert along[:, 0].std() > along[:, 1].std() > 1


@every_estimator
def test_a_sorted_file_is_as_good_as_a_shuffled_one(make):
    X = blobs((300, 300, 300))[0]
    errors = [
        cdist(X, centers_of(make(3).fit(rows))).min(axis=1).mean()
        for rows in (X, np.random.default_rng(0).permutation(X))
    ]
    assert errors[0] == pytest.approx(errors[1], rel=0.05)


@each(PARTITIONS | {"SOM": MAPS["SOM"]})
def test_centers_stay_in_range_beside_a_column_of_zeros(make):
    X = np.column_stack([np.random.default_rng(0).exponential(size=(200, 2)) ** 3, np.zeros(200)])
    centers = centers_of(make(3).fit(X))
    assert (centers >= X.min(axis=0)).all() and (centers <= X.max(axis=0)).all()


@every_training
def test_four_repeated_rows_keep_a_large_map_in_range(training):
    X = np.tile([[0.1, 5], [0.7, 5.5], [0.3, 9], [0.9, 7]], (50, 1))
    prototypes = SOM((30, 30), training=training).fit(X).prototypes_
    assert (prototypes >= X.min(axis=0) - 1e-9).all() and (prototypes <= X.max(axis=0) + 1e-9).all()


@every_estimator
def test_the_number_of_threads_changes_nothing(make, always_threaded):
    X, results = blobs((5000, 4000, 2000))[0], []
    for count in 1, 2:
        with limit_threads(count):
            results.append(centers_of(make(3).fit(X)))
    assert_array_equal(*results)


@every_estimator
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_concurrent_fits_and_a_fit_after_fork_agree(make, always_threaded):
    X = blobs((900, 800, 400))[0]
    expected = centers_of(make(3).fit(X))
    with ThreadPoolExecutor(8) as pool:
        for model in pool.map(lambda _: make(3).fit(X), range(8), timeout=120):
            assert_array_equal(centers_of(model), expected)
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(1) as children:
            assert_array_equal(centers_of(children.apply_async(make(3).fit, (X,)).get(120)), expected)


@every_partition
def test_clusters_are_numbered_by_size(make):
    X, truth = blobs((20, 60, 40))
    for seed in range(3):
        assert_array_equal(make(3).set_params(random_state=seed).fit_predict(X), np.array([2, 0, 1])[truth])


@each(CENTERED)
def test_a_rare_far_cluster_survives_sampling_in_linear_memory(make):
    X, truth = blobs((60_000, 40_000, 5))
    X[truth == 2] += 5000
    make(3).fit(X[:2000])  # compiling allocates too
    tracemalloc.start()
    model = make(3).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(model.labels_, truth)
    assert peak < 150e6  # a matrix of all distances would take 80 GB
    if make is KMedoids:
        assert model.sample_size_ == 30_000


def test_the_silhouette_takes_memory_linear_in_rows():
    X, truth = blobs((6000, 4000, 2000))
    silhouette_score(X[::100], truth[::100])
    tracemalloc.start()
    silhouette_score(X, truth)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(X)


@pytest.mark.parametrize(
    "columns",
    [{"a": [-5.0, -1, -3, -90], "b": [-2, 0, 7, 7]}, {"a": list("xyxz"), "b": list("uuvw")}],
    ids=["negative", "text"],
)
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def test_gower_lies_between_zero_and_one(columns, frame):
    model = KMedoids(4, metric="gower").fit(frame(columns))
    distances = model.transform(frame(columns))[model.medoid_indices_]
    assert_array_equal(distances == 0, np.eye(4))
    assert distances.min() >= 0 and distances.max() <= 1
