from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics.cluster import contingency_matrix

from somlab.core.matching import best_jaccard, crosstab, match_labels
from somlab.errors import InputError


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64])
def test_crosstab_is_the_contingency_table_with_noise_last(dtype):
    a, b = np.random.default_rng(0).integers(-1, [[20], [30]], size=(2, 5000)).astype(dtype)
    expected = contingency_matrix(a, b)
    assert (crosstab(a, b) == expected[1:, 1:]).all()
    assert (crosstab(a, b, noise=True) == np.roll(expected, -1, axis=(0, 1))).all()


def test_crosstab_keeps_room_for_labels_without_rows():
    assert crosstab([0, 0], [1, 0], (2, 3)).tolist() == [[1, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize("a, b", [([0, 1], [0]), ([0.5], [0]), ([-2], [0]), ([[0]], [0]), ([10**6], [10**6])])
def test_bad_labels_are_refused(a, b):
    with pytest.raises(InputError):
        crosstab(a, b)


@pytest.mark.parametrize("seed", range(10))
def test_no_other_matching_shares_more_rows(seed):
    a, b = np.random.default_rng(seed).integers(4, size=(2, 60))
    best = max((np.array(order)[b] == a).sum() for order in permutations(range(4)))
    assert (match_labels(a, b)[b] == a).sum() == best


def test_a_split_keeps_its_slot_for_the_larger_part():
    assert match_labels([0, 0, 0, 1, 1], [2, 1, 1, 0, 0]).tolist() == [1, 0, 2]
    assert match_labels([0, 0, 0, 1, 1], [2, 1, 1, 0, 0], reference_slots=[3, 0]).tolist() == [0, 3, 1]


def test_noise_is_nobodys_partner():
    assert match_labels([0, 0, 1, -1], [0, 0, -1, 1]).tolist() == [0, 2]


def test_best_jaccard_counts_noise_against_a_label():
    scores = best_jaccard([0, 0, 0, 1, 1, 3], [1, 1, -1, 0, 1, -1])
    np.testing.assert_allclose(scores, [2 / 4, 1 / 2, np.nan, 0])
