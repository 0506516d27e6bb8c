import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import special_ortho_group
from sklearn.datasets import load_digits, make_blobs
from sklearn.preprocessing import normalize, scale

from somlab import SOM
from somlab.som import Grid

X = np.random.default_rng(0).normal(size=(150, 4)) * [3, 2, 1, 0.5]
both_trainings = pytest.mark.parametrize("training", ["batch", "online"])


def by_the_book(rows, prototypes, grid, sigmas, training, neighborhood, winner):
    """Training with whole matrices and no shortcuts, at a learning rate of 0.25 online."""
    gaps = np.array([grid.distances(cell) for cell in range(grid.n_cells)])
    for sigma in sigmas:
        h = np.exp(-(gaps**2) / (2 * sigma**2)) if neighborhood == "gaussian" else 1.0 * (gaps <= sigma)
        mixing = h / h.sum(axis=0) if winner == "smoothed" else np.eye(grid.n_cells)
        for part in rows[:, None] if training == "online" else [rows]:
            pulls = h[(cdist(part, prototypes, "sqeuclidean") @ mixing).argmin(axis=1)].T
            if training == "online":
                prototypes = prototypes + 0.25 * pulls * (part - prototypes)
            else:
                mass = pulls.sum(axis=1, keepdims=True)
                prototypes = np.divide(pulls @ part, mass, out=prototypes.copy(), where=mass > 0)
    return prototypes


@both_trainings
@pytest.mark.parametrize("winner", ["nearest", "smoothed"])
@pytest.mark.parametrize("neighborhood", ["gaussian", "bubble"])
@pytest.mark.parametrize("grid", [Grid((5, 7)), Grid((6, 7), toroidal=True), Grid((7, 6), "rectangular", True)])
def test_training_follows_the_definition(grid, training, neighborhood, winner):
    start = SOM(grid.shape, epochs=0).fit(X).prototypes_
    rate = (0.25, 0.25) if training == "online" else None
    som = SOM.from_prototypes(start, grid, init=start, epochs=2, sigma=(2, 1.5), learning_rate=rate, shuffle=False)
    som.set_params(training=training, neighborhood=neighborhood, winner=winner, decay_per="epoch").fit(X)
    expected = by_the_book(X, start, grid, [2, 1.5], training, neighborhood, winner)
    np.testing.assert_allclose(som.prototypes_, expected, atol=1e-11)


def test_one_row_pulls_each_cell_by_its_neighbourhood():
    som = SOM((1, 3), training="online", epochs=1, init=[[0.0], [2], [4]], sigma=1, learning_rate=0.5).fit([[-2.0]])
    np.testing.assert_allclose(som.prototypes_.ravel(), [-1, 2 - 2 * np.exp(-0.5), 4 - 3 * np.exp(-2)])


@pytest.mark.parametrize(
    ("decay", "sigma", "expected"),
    [
        ("exponential", (4, 1), [4, 2, 1]),
        ("linear", (4, 1), [4, 2.5, 1]),
        ("asymptotic", 4, [4, 12 / 5, 12 / 7]),
        ("constant", 4, [4, 4, 4]),
    ],
)
def test_the_trace_holds_the_start_and_every_epoch(decay, sigma, expected):
    som = SOM((4, 4), epochs=3, sigma=sigma, decay=decay, trace=True).fit(X)
    assert [step.kind for step in som.trace_] == ["start", "epoch", "epoch", "epoch"]
    assert [step.details["sigma"] for step in som.trace_[1:]] == pytest.approx(expected)
    np.testing.assert_array_equal(som.trace_[0].centers, SOM((4, 4), epochs=0).fit(X).prototypes_)
    np.testing.assert_array_equal(som.trace_[-1].centers, som.prototypes_)
    assert som.trace_[-1].objective == pytest.approx(som.quantization_error(X))
    assert not hasattr(som.set_params(trace=False).fit(X), "trace_")


@both_trainings
def test_a_callback_sees_each_epoch_and_can_stop(training):
    seen = []

    def watch(progress):
        seen.append((progress.done, progress.total, progress.som.prototypes_))
        return progress.done == 2

    som = SOM((4, 4), training=training, epochs=5).fit(X, callback=watch)
    whole = SOM((4, 4), training=training, epochs=5, trace=True).fit(X)
    assert [(done, total) for done, total, _ in seen] == [(1, 5), (2, 5)]
    assert (som.n_iter_, som.sigma_) == (2, whole.trace_[2].details["sigma"])
    np.testing.assert_array_equal([seen[0][2], som.prototypes_], [step.centers for step in whole.trace_[1:3]])


def test_weights_count_as_repeated_rows():
    repeats = np.random.default_rng(0).integers(4, size=len(X))
    weighted, repeated = SOM((5, 6)).fit(X, sample_weight=repeats), SOM((5, 6)).fit(X.repeat(repeats, axis=0))
    np.testing.assert_allclose(weighted.prototypes_, repeated.prototypes_, atol=1e-10)


def test_online_weights_draw_the_map_towards_heavy_rows():
    rows, weights = np.repeat([[0.0], [1], [100]], 200, axis=0), np.repeat([1, 3, 0], 200)
    som = SOM((1, 1), training="online", epochs=20, learning_rate=0.002).fit(rows, sample_weight=weights)
    assert som.prototypes_[0, 0] == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize("n_rows", [300, 5])
@pytest.mark.parametrize("shape", [(5, 8), (8, 5)])
def test_the_start_is_centred_and_spans_the_leading_directions(shape, n_rows):
    rows = (
        np.random.default_rng(0).normal(size=(n_rows, 6)) * [5, 3, 1, 1, 1, 1] @ special_ortho_group.rvs(6, 1, 0) + 100
    )
    sheet = SOM(shape, cell_shape="rectangular", epochs=0).fit(rows).prototypes_
    np.testing.assert_allclose(sheet.mean(axis=0), rows.mean(axis=0))
    (_, spread, axes), (_, their_spread, their_axes) = (np.linalg.svd(a - a.mean(axis=0)) for a in (sheet, rows))
    np.testing.assert_allclose(np.abs(axes[:2] @ their_axes[:2].T), np.eye(2), atol=1e-9)
    np.testing.assert_allclose(spread[:3] / 40**0.5, [*their_spread[:2] / n_rows**0.5, 0], atol=1e-9)
    along_the_longer_side = sheet[1 if shape[1] > shape[0] else shape[1]] - sheet[0]
    assert along_the_longer_side @ their_axes[1] == pytest.approx(0, abs=1e-9)


def test_the_default_size_follows_the_rows_and_their_shape():
    rows = np.random.default_rng(0).normal(size=(120_000, 2)) * [1, 2]
    assert SOM(cell_shape="rectangular", epochs=0).fit(rows[:1600]).grid_.shape == (10, 20)
    assert 1500 < SOM(epochs=0).fit(rows).grid_.n_cells <= 1600
    assert all(SOM(toroidal=True, epochs=0).fit(rows[:n]).grid_.shape[0] % 2 == 0 for n in (1, 30, 100, 300, 1000))


def test_the_default_map_of_digits_is_close_and_smooth():
    rows = scale(load_digits().data)
    errors = SOM((21, 21), cell_shape="rectangular").fit(rows).errors(rows)
    assert errors.quantization < 3.7 and errors.topographic < 0.06  # about what fastersom reaches


@both_trainings
def test_a_sorted_file_gives_as_good_a_map(training):
    rows, groups = make_blobs(1200, 5, centers=6, random_state=0)
    shuffled, by_group = (SOM(training=training).fit(r).errors(rows) for r in (rows, rows[np.argsort(groups)]))
    assert by_group.quantization < 1.03 * shuffled.quantization
    assert by_group.topographic < shuffled.topographic + 0.04


@pytest.mark.parametrize("winner", ["nearest", "smoothed"])
@pytest.mark.parametrize("case", ["four rows", "counts"])
def test_prototypes_stay_inside_the_range_of_the_rows(case, winner):
    rng = np.random.default_rng(0)
    rows = (
        np.tile(rng.normal(size=(4, 3)), (500, 1)) if case == "four rows" else rng.poisson([0.2, 3, 0], (2000, 3)) * 0.1
    )
    som = SOM((30, 30), winner=winner).fit(rows)
    assert (som.prototypes_ >= rows.min(axis=0)).all() and (som.prototypes_ <= rows.max(axis=0)).all()
    assert som.quantization_error(rows) < 0.02


@both_trainings
@pytest.mark.parametrize("shape", [(1, 1), (1, 8), (8, 1), None])
@pytest.mark.parametrize("rows", [X, X[:, :1], X[:1], np.ones((9, 2))], ids=["table", "column", "row", "alike"])
def test_degenerate_maps_and_tables(rows, shape, training):
    som = SOM(shape, training=training, epochs=5).fit(rows)
    errors = som.errors(rows)
    assert np.isfinite([*som.u_matrix(full=True).ravel(), errors.topographic, errors.kaski_lagus]).all()
    assert som.hits(rows).sum() == len(rows)
    if not np.ptp(rows, axis=0).any():
        assert not som.u_matrix().any() and errors.quantization == 0


def test_rare_rows_that_the_start_never_saw_get_their_own_cells():
    rows = np.zeros((50_000, 2))
    rows[[11, 222]] = [[5, 0], [0, 5]]
    assert len(set(SOM((6, 6), epochs=10).fit(rows).predict(rows[[0, 11, 222]]))) == 3


def test_a_large_table_is_ordered_on_a_sample_unless_epochs_or_uneven_weights_are_given():
    rows = make_blobs(70_000, 3, random_state=0)[0]
    sampled, whole = SOM((6, 6)).fit(rows), SOM((6, 6), epochs=40).fit(rows)
    assert (sampled.n_iter_, sampled.n_sampled_epochs_, whole.n_sampled_epochs_) == (40, 36, 0)
    assert sampled.quantization_error(rows) < 1.02 * whole.quantization_error(rows)
    assert SOM((6, 6)).fit(rows, sample_weight=np.where(np.arange(70_000) < 5, 1e5, 1)).n_sampled_epochs_ == 0


@both_trainings
def test_cosine_ignores_the_length_of_rows(training):
    rows, lengths = np.vstack([X, np.zeros(4)]), np.random.default_rng(0).uniform(0.1, 10, (len(X) + 1, 1))
    som, other = (SOM((4, 4), metric="cosine", training=training, epochs=4).fit(r) for r in (rows, rows * lengths))
    np.testing.assert_allclose(normalize(som.prototypes_), normalize(other.prototypes_), atol=1e-9)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"sigma": 0}, "sigma"),
        ({"sigma": (3, 2, 1)}, "sigma must be a start or"),
        ({"sigma": (3, 1), "decay": "asymptotic"}, "only a start"),
        ({"learning_rate": 1.5}, "at most 1"),
        ({"epochs": 2.5}, "epochs"),
        ({"init": X[:6]}, "shape too"),
        ({"init": X[:6], "shape": (2, 2)}, "init has shape"),
        ({"init": X[:6].reshape(3, 2, 4), "shape": (2, 3)}, "init has shape"),
        ({"winner": "smoothed", "metric": "manhattan"}, "no smoothed winner"),
        *[
            ({name: "other"}, name)
            for name in ("training", "init", "decay", "decay_per", "neighborhood", "metric", "winner")
        ],
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises(ValueError, match=message):
        SOM(**params).fit(X)


def test_a_refit_that_fails_leaves_no_map_of_the_wrong_width():
    som = SOM((3, 3)).fit(X)
    with pytest.raises(ValueError, match="sigma"):
        som.set_params(sigma=-1).fit(X[:, :2])
    with pytest.raises(ValueError, match="features"):
        som.predict(X[:, :2])
