import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KDTree

from somlab import datasets
from somlab.errors import InputError


@pytest.mark.parametrize("make", datasets.SHAPES.values())
def test_the_seed_decides_the_rows(make):
    X, labels = make(n_rows=101, random_state=3)
    assert X.shape == (101, 2) and X.dtype == np.float64 and labels.shape == (101,)
    assert (make(n_rows=101, random_state=3)[0] == X).all()
    assert (make(n_rows=101, random_state=4)[0] != X).any()


@pytest.mark.parametrize("make", datasets.SHAPES.values())
def test_a_few_rows_still_hold_every_group(make):
    assert set(make(n_rows=4)[1]) == set(make()[1])
    with pytest.raises(InputError, match="n_rows"):
        make(n_rows=0)


@pytest.mark.parametrize("seed", range(3))
def test_blobs_keep_their_stated_separation(seed):
    X, labels = datasets.make_blobs(5000, n_groups=5, n_features=3, separation=9, random_state=seed)
    assert pdist([X[labels == group].mean(axis=0) for group in range(5)]).min() == pytest.approx(9, abs=0.2)


@pytest.mark.parametrize("name", ["ribbons", "rings", "bridges", "unequal sizes"])
def test_a_hard_shape_is_plain_to_neighbours_and_fools_k_means(name):
    X, labels = datasets.SHAPES[name]()
    X, labels = X[labels >= 0], labels[labels >= 0]
    assert (labels[KDTree(X).query(X, k=2)[1][:, 1]] == labels).mean() > 0.99
    assert adjusted_rand_score(labels, KMeans(labels.max() + 1, n_init=3, random_state=0).fit_predict(X)) < 0.6
