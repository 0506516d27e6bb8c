"""What every partition promises: scikit-learn's conventions, weights, traces, progress, saving and streams."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import check_estimator

from somlab.cluster import FarthestFirst, FuzzyCMeans, KMeans, KMedians, KMedoids, SoftKMeans
from somlab.errors import InputError
from somlab.kernels.rows import StreamRows

every_method = pytest.mark.parametrize("method", [KMeans, KMedians, KMedoids, FuzzyCMeans, SoftKMeans])
streaming_methods = pytest.mark.parametrize("method", [KMeans, FuzzyCMeans, SoftKMeans])


def groups(n_rows=150):
    rng = np.random.default_rng(1)
    return 4 * np.eye(3)[rng.choice(3, n_rows, p=[0.2, 0.5, 0.3])] + rng.normal(size=(n_rows, 3))


@every_method
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(method):
    reason = "Random starts draw rows, so repeated rows give other starts than weighted ones. A given start agrees."
    expected = {"check_sample_weight_equivalence_on_dense_data": reason}
    results = check_estimator(method(2, n_init=1, effort=0.2), expected_failed_checks=expected)
    assert sum(result["status"] == "passed" for result in results) > 40


@every_method
def test_weights_act_as_repeated_rows(method):
    X, weights = groups(), np.random.default_rng(0).integers(0, 4, 150)
    start = X[weights > 0][:3]
    weighted = method(3, init=start).fit(X, sample_weight=weights)
    repeated = method(3, init=start).fit(X.repeat(weights, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_, atol=1e-9)
    assert weighted.score(X, sample_weight=weights) == pytest.approx(repeated.score(X.repeat(weights, axis=0)))


@every_method
def test_rows_of_no_weight_move_no_center(method):
    X = np.vstack([groups(), np.full((20, 3), 1e6)])
    model = method(3).fit(X, sample_weight=np.arange(170) < 150)
    assert np.abs(model.cluster_centers_).max() < 10 and len(model.labels_) == 170


@every_method
def test_the_trace_descends_from_the_start_to_the_result(method):
    X = groups()
    model = method(3, init=X[:3], trace=True).fit(X)
    first, *_, last = model.trace_
    assert_array_equal(first.centers, X[:3])
    assert [step.kind for step in model.trace_[:4]] == ["start", "assign", "move", "assign"]
    assert (np.diff(model.trace_.objectives) <= 1e-9).all()
    assert last.objective == pytest.approx(-model.score(X))
    assert (last.memberships is not None) == hasattr(model, "predict_proba")


@every_method
@pytest.mark.parametrize("options", [{}, {"subsample": 40, "n_init": 3}, {"init": FarthestFirst(3, 0.05)}])
def test_tracing_changes_nothing_and_ends_at_the_result(method, options):
    X = groups()
    plain, traced = method(4, **options).fit(X), method(4, trace=True, **options).fit(X)
    assert not hasattr(plain, "trace_")
    assert_array_equal(traced.trace_[-1].centers, plain.cluster_centers_)
    assert_array_equal(traced.trace_[-1].labels, plain.labels_)


@every_method
def test_the_saved_state_survives_json(method):
    frame = pd.DataFrame(groups(), columns=list("abc"))
    model = method(3).fit(frame)
    restored = method.from_centers(**json.loads(json.dumps(model.fitted_state(), default=np.ndarray.tolist)))
    assert_array_equal(restored.predict(frame), model.labels_)
    assert restored.score(frame) == model.score(frame)
    with pytest.raises(ValueError, match="same order"):
        restored.predict(frame[list("cba")])


@every_method
def test_a_callback_stops_the_fit_and_keeps_a_result(method):
    seen = []
    model = method(3, n_init=50).fit(groups(), callback=lambda progress: seen.append(progress) or len(seen) == 2)
    assert [(progress.done, progress.total) for progress in seen] == [(1, 50), (2, 50)]
    assert set(model.labels_) == {0, 1, 2}


@every_method
def test_one_cluster(method):
    assert not method(1).fit_predict(groups()).any()


@pytest.mark.parametrize("method", [KMeans, KMedians, KMedoids])
@pytest.mark.parametrize("max_iter", [1, 300])
def test_a_silly_start_leaves_no_cluster_empty(method, max_iter):
    X = groups(20).repeat(3, axis=0)
    assert set(method(4, init=np.full((4, 3), 99.0), max_iter=max_iter).fit_predict(X)) == {0, 1, 2, 3}


@streaming_methods
def test_a_stream_gives_what_memory_gives(method):
    X, weights = groups(3000), np.arange(3000) % 3
    stream = StreamRows(lambda: zip(np.array_split(X, 7), np.array_split(weights, 7), strict=True))
    for init in X[:3], "k-means++":
        streamed, held = method(3, init=init).fit(stream), method(3, init=init).fit(X, sample_weight=weights)
        assert_allclose(streamed.cluster_centers_, held.cluster_centers_, atol=0.02 if isinstance(init, str) else 1e-9)
    assert_array_equal(held.predict(stream), held.labels_)
    assert not hasattr(streamed, "labels_")


def test_a_gap_in_a_stream_is_refused():
    with pytest.raises(InputError, match="1 in column 1"):
        KMeans(2).fit(StreamRows(lambda: [groups(), np.array([[0, np.nan, 0]])]))


@every_method
@pytest.mark.parametrize(
    "option",
    [
        {"n_clusters": 0},
        {"n_clusters": 2.5},
        {"init": "best"},
        {"init": np.eye(2)},
        {"n_init": 0},
        {"subsample": 1.5},
        {"subsample": 2},
        {"max_iter": 0},
        {"effort": -1},
        {"random_state": "x"},
    ],
)
def test_a_bad_option_is_named(method, option):
    with pytest.raises(InputError, match=next(iter(option))):
        method(**{"n_clusters": 3, **option}).fit(groups())


def test_text_columns_are_named():
    with pytest.raises(InputError, match="Not numeric: 'city'"):
        KMeans(2).fit(pd.DataFrame({"age": [1, 2, 3], "city": list("abc")}))
