import numpy as np
import pytest

from somlab.sampling import rows_from_each


@pytest.mark.parametrize("seed", range(5))
def test_every_group_is_in_the_sample(seed):
    groups = np.random.default_rng(seed).geometric(0.6, 50_000)
    rows = rows_from_each(groups, 1_000, 10, seed)
    assert len(rows) == 1_000 and (np.diff(rows) > 0).all()
    assert (np.bincount(groups[rows]) >= np.minimum(np.bincount(groups), 10)).all()


def test_rows_drawn_from_the_same_seed_are_sampled_evenly():
    values = np.random.default_rng(0).random(50_000)
    assert values[rows_from_each(np.zeros(50_000, dtype=int), 2_000, 1, 0)].mean() == pytest.approx(0.5, abs=0.03)
