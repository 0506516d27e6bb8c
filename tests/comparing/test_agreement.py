import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from somlab.comparing.agreement import adjusted_rand, measure_agreement
from somlab.core.matching import crosstab


def agreement(a, b):
    return measure_agreement(crosstab(a, b, noise=True))


@pytest.mark.parametrize("seed", range(24))
def test_ari_and_ami_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    n = [3, 12, 200, 20_000][seed % 4]
    a = np.minimum(rng.geometric(0.4, n) - 2, 8)
    b = np.where(rng.random(n) < rng.random(), a, rng.integers(-1, 5, n))
    found = agreement(a, b)
    assert found.ari == pytest.approx(adjusted_rand_score(a, b), abs=1e-12)
    assert found.ami == pytest.approx(adjusted_mutual_info_score(a, b), abs=1e-8)


@pytest.mark.parametrize("a, b", [([0, 0], [0, 0]), ([0, 1, 2], [2, 1, 0]), ([0], [3]), ([0, 0, 1], [1, 1, 0])])
def test_the_same_partition_under_other_numbers_agrees_in_full(a, b):
    found = agreement(a, b)
    assert (found.share, found.ari, found.ami) == (1, 1, 1)


def test_one_group_tells_nothing_about_two():
    found = agreement([0, 0, 0, 0], [0, 0, 0, 1])
    assert (found.share, found.ari, found.ami) == (0.75, 0, 0)


def test_noise_agrees_with_noise_alone():
    assert agreement([0, 0, 1, 1], [0, 0, -1, -1]).share == 0.5
    assert agreement([0, 0, -1, -1], [0, 0, -1, -1]).share == 1


def test_ari_of_billions_of_rows_does_not_overflow():
    assert adjusted_rand(np.array([[9, 1], [1, 9]]) * 10**9) == pytest.approx(0.64)
