"""minisom is the reference for training and for the measures."""

import numpy as np
import pytest
from minisom import MiniSom
from scipy.spatial.distance import pdist

from somlab import SOM

X = np.random.default_rng(0).normal(size=(120, 5)) * [3, 2, 1, 1, 0.5]
MAPS = pytest.mark.parametrize(
    ("width", "height", "topology"),
    [(width, height, topology) for width, height in [(7, 4), (4, 7)] for topology in ("hexagonal", "rectangular")],
)


def reference(width, height, topology, **options):
    options = {"sigma": 2.0, "learning_rate": 0.4} | options
    return MiniSom(width, height, X.shape[1], topology=topology, random_seed=1, **options)


def twin(minisom, **params):
    """Our map, set to train as `minisom` would from its present weights."""
    som = SOM.from_minisom(minisom)
    return som.set_params(init=som.prototypes_, shuffle=False, **params)


def assert_same_weights(som, minisom):
    np.testing.assert_allclose(som.to_minisom().get_weights(), minisom.get_weights(), rtol=0, atol=1e-9)


@MAPS
@pytest.mark.parametrize("decay_per", ["row", "epoch"])
def test_online_training(width, height, topology, decay_per):
    minisom = reference(width, height, topology)
    som = twin(minisom, epochs=3, decay_per=decay_per).fit(X)
    minisom.train(X, 3 if decay_per == "epoch" else 3 * len(X), use_epochs=decay_per == "epoch")
    assert_same_weights(som, minisom)


@MAPS
def test_damped_batch_training(width, height, topology):
    minisom = reference(width, height, topology)
    som = twin(minisom, training="batch", epochs=6).fit(X)
    minisom.train_batch_offline(X, 6)
    assert_same_weights(som, minisom)


@MAPS
def test_kohonens_batch_rule(width, height, topology):
    minisom = reference(width, height, topology, decay_function=lambda rate, t, total: 1.0)
    som = twin(minisom, training="batch", epochs=6, learning_rate=None).fit(X)
    minisom.train_batch_offline(X, 6)
    assert_same_weights(som, minisom)


@pytest.mark.parametrize("training", ["online", "batch"])
@pytest.mark.parametrize("metric", ["manhattan", "cosine"])
def test_other_distances(training, metric):
    rows = X / np.linalg.norm(X, axis=1, keepdims=True)
    minisom = reference(5, 4, "hexagonal", activation_distance=metric)
    som = twin(minisom, training=training, epochs=2, decay_per="epoch").fit(rows)
    minisom.train(rows, 2, use_epochs=True) if training == "online" else minisom.train_batch_offline(rows, 2)
    assert_same_weights(som, minisom)
    np.testing.assert_array_equal(
        som.prototypes_[som.predict(X)], [som.to_minisom()._weights[minisom.winner(x)] for x in X]
    )


@MAPS
def test_winners_errors_and_geometry(width, height, topology):
    minisom = reference(width, height, topology)
    minisom.train(X, 200)
    som = SOM.from_minisom(minisom)
    weights = minisom.get_weights()
    assert som.grid_.shape == (height, width)
    np.testing.assert_array_equal(som.prototypes_[som.predict(X)], [weights[minisom.winner(x)] for x in X])
    assert som.quantization_error(X) == pytest.approx(minisom.quantization_error(X), abs=1e-12)
    assert som.topographic_error(X) == pytest.approx(minisom.topographic_error(X), abs=1e-12)
    assert som.topographic_error(X) > 0

    cells = som.predict(weights.reshape(-1, X.shape[1]))
    their_positions = np.stack(minisom.get_euclidean_coordinates(), axis=-1).reshape(-1, 2)
    np.testing.assert_allclose(pdist(som.grid_.positions[cells]), pdist(their_positions))
    if topology == "rectangular" or height % 2:  # elsewhere minisom takes the wrong neighbours
        u_matrix = som.u_matrix()
        np.testing.assert_allclose(u_matrix.ravel()[cells] / u_matrix.max(), minisom.distance_map("mean").ravel())


def test_what_cannot_be_carried_over_is_refused():
    with pytest.raises(ValueError, match="distance is not"):
        SOM.from_minisom(reference(3, 3, "rectangular", activation_distance="chebyshev"))
    with pytest.raises(ValueError, match="toroidal"):
        SOM((4, 4), toroidal=True, epochs=1).fit(X).to_minisom()


@pytest.mark.parametrize("neighborhood", ["mexican_hat", "triangle"])
def test_a_neighbourhood_that_somlab_lacks_is_named(neighborhood):
    minisom = reference(4, 3, "rectangular", neighborhood_function=neighborhood)
    with pytest.warns(UserWarning, match=f"no {neighborhood} neighbourhood"):
        som = SOM.from_minisom(minisom)
    assert som.quantization_error(X) == pytest.approx(minisom.quantization_error(X))
