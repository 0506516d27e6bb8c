"""The same fits from memory, from a stream on disk and on a Dask cluster."""

import tracemalloc

import dask.array as da
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone
from sklearn.datasets import make_blobs

from somlab import SOM, FuzzyCMeans, KMeans, SOMClustering
from somlab.kernels.rows import MemoryRows, StreamRows
from somlab.kernels.sources import as_rows

X = make_blobs(6000, 5, centers=4, cluster_std=3, random_state=0)[0] + 1000
WEIGHTS = np.random.default_rng(0).integers(3, size=len(X)) / 2
ESTIMATORS = [SOM((5, 6), epochs=4), KMeans(4, init=X[:4], max_iter=4), FuzzyCMeans(4, m=2, init=X[:4] + 1, max_iter=4)]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)


def centers(estimator):
    return estimator.prototypes_ if isinstance(estimator, SOM) else estimator.cluster_centers_


def stream(rows, weights):
    cuts = [1, 1, 2500, 5999]  # single rows, and an empty array
    return StreamRows(lambda: zip(np.split(rows, cuts), np.split(weights, cuts), strict=True))


@pytest.fixture(scope="module")
def client():
    for estimator in ESTIMATORS:  # the workers then find the kernels in the cache
        clone(estimator).fit(X).predict(X)
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **addresses) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("rows", [stream(X, WEIGHTS), as_rows(da.from_array(X, (500, 2)), WEIGHTS)], ids=type)
def test_sources_agree_with_numpy(rows):
    mean = np.average(X, axis=0, weights=WEIGHTS)
    variance, kept = np.average((X - mean) ** 2, axis=0, weights=WEIGHTS), X[WEIGHTS > 0]
    assert (rows.shape, rows.moments.weight) == (X.shape, WEIGHTS.sum())
    np.testing.assert_allclose(rows.moments[1:5], [mean, variance, kept.min(axis=0), kept.max(axis=0)], rtol=1e-12)
    ours, theirs = (source.sample(50, np.random.default_rng(1)) for source in (rows, MemoryRows(X, WEIGHTS)))
    np.testing.assert_array_equal(np.c_[ours.X, ours.weights], np.c_[theirs.X, theirs.weights])


@every_estimator
def test_a_stream_gives_the_fit_from_memory(estimator):
    expected, found = clone(estimator).fit(X, sample_weight=WEIGHTS), clone(estimator).fit(stream(X, WEIGHTS))
    np.testing.assert_allclose(centers(found), centers(expected), rtol=1e-12)
    np.testing.assert_array_equal(found.predict(stream(X, WEIGHTS)), expected.predict(X))


@every_estimator
def test_a_stream_from_disk_is_never_held_whole(estimator, tmp_path):
    np.save(tmp_path / "part.npy", X)
    clone(estimator).fit(X)  # compiling takes memory too
    tracemalloc.start()
    clone(estimator).fit(StreamRows(lambda: (np.load(tmp_path / "part.npy") for _ in range(40))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * X.nbytes


def test_broken_streams():
    used_up = iter([X])
    for read, message in [
        (lambda: used_up, "gave 0 rows, not 6,000"),
        (lambda: [], "no rows"),
        (lambda: [X, X[:, :2]], "began with 5 features"),
        (lambda: [X, X * np.nan], "NaN"),
        (lambda: [(X, -WEIGHTS)], "negative"),
        (lambda: [(X, 0 * WEIGHTS)], "zero"),
        (lambda: [(X, WEIGHTS[:9])], "a weight a row"),
    ]:
        with pytest.raises(ValueError, match=message):
            SOM((2, 2), epochs=2).fit(StreamRows(read))
    with pytest.raises(ValueError, match="in memory"):
        SOM(training="online").fit(stream(X, WEIGHTS))


def test_measures_and_segments_on_a_filtered_dask_array():
    whole, kept = da.from_array(X, (2500, 5)), X[:, 0] > 1000
    lazy, rows = whole[whole[:, 0] > 1000], X[kept]
    model = SOMClustering(3, SOM((4, 5), epochs=3, metric="cosine"))
    found, expected = clone(model).fit(lazy), clone(model).fit(rows)
    np.testing.assert_array_equal(found.labels_.compute(), expected.labels_)
    np.testing.assert_array_equal(found.som_.transform(lazy).compute(), expected.som_.transform(rows))
    assert found.som_.kaski_lagus_error(lazy) == pytest.approx(expected.som_.kaski_lagus_error(rows))
    with pytest.raises(ValueError, match="NaN"):
        found.predict(lazy * np.nan).compute()


@every_estimator
def test_a_cluster_gives_the_fit_from_memory(estimator, client):
    expected = clone(estimator).fit(X, sample_weight=WEIGHTS)
    with client.as_current():
        rows = client.persist(da.from_array(X, (1700, 5)))
        found = clone(estimator).fit(rows, sample_weight=WEIGHTS)
        np.testing.assert_allclose(centers(found), centers(expected), rtol=1e-12)
        np.testing.assert_array_equal(found.predict(rows).compute(), expected.predict(X))


def test_fits_survive_the_loss_of_a_worker(client):
    """The three fits are nested through their callbacks, so that one loss strikes them all in mid-fit."""
    rows = client.persist(da.from_array(X, (1700, 5)))
    fits, ended = [clone(estimator) for estimator in ESTIMATORS], []

    def fit_from(position):
        if position == len(fits):
            holder = next(address for address, keys in client.has_what().items() if keys)
            worker = next(nanny for nanny in client.cluster.workers.values() if nanny.worker_address == holder)
            ended.append(psutil.Process(worker.pid))
            ended[0].kill()
        else:
            fits[position].fit(rows, callback=lambda progress: fit_from(position + 1) if progress.done == 2 else None)

    with client.as_current():
        fit_from(0)
    assert len(ended) == 1 and not ended[0].is_running()
    for found in fits:
        np.testing.assert_allclose(centers(found), centers(clone(found).fit(X)), rtol=1e-12)
