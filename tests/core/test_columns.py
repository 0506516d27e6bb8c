import numpy as np
import polars as pl
import pytest

from somlab.core.columns import CategoryColumn, NumberColumn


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
