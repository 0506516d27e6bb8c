import numpy as np
import polars as pl
import pytest

from somlab.core.columns import CategoryColumn, NumberColumn, median


@pytest.mark.parametrize("weighted", [False, True])
def test_sums_by_group_are_those_of_polars(weighted):
    rng = np.random.default_rng(0)
    values, (groups, codes) = (
        np.where(rng.random(1001) < 0.1, np.nan, rng.normal(size=1001)),
        rng.integers(-1, 3, (2, 1001)),
    )
    weights = rng.random(1001) if weighted else None
    frame = pl.DataFrame({"x": values, "group": groups, "code": codes, "w": weights if weighted else np.ones(1001)})
    frame = frame.filter(pl.col("group") >= 0)
    expected = frame.drop_nans().group_by("group").agg(pl.sum("w"), pl.col("x").dot("w")).sort("group").drop("group")
    np.testing.assert_allclose(np.transpose(NumberColumn("x", values).sums(groups, 3, weights=weights)), expected)
    levels = frame.filter(pl.col("code") >= 0).group_by("group", "code").agg(pl.sum("w")).sort("group", "code")
    counts = CategoryColumn("c", codes, ("a", "b", "c")).counts(groups, 3, weights)
    np.testing.assert_allclose(counts.ravel(), levels["w"])


@pytest.mark.parametrize("seed", range(20))
def test_a_weighted_median_is_that_of_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    values, weights = np.append(rng.normal(size=8), np.nan), rng.integers(0, 4, 9)
    assert median(values.copy(), weights.astype(float)) == np.nanmedian(values.repeat(weights))
    assert median(values.copy()) == np.nanmedian(values)


def test_rows_of_no_value_or_no_weight_have_no_median():
    assert np.isnan([median(np.empty(0)), median(np.full(2, np.nan)), median(np.array([1.0, 9.0]), np.zeros(2))]).all()
