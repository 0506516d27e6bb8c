import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

from benchmarks.clouds import NOISE, groups, prepared
from somlab.errors import InputError
from somlab.evidence.structure import assess_structure
from somlab.evidence.sweep import sweep
from somlab.evidence.ties import untie
from somlab.evidence.valleys import EDGES, Survey, find_valley


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.mark.parametrize("name", NOISE)
def test_one_cloud_has_no_groups(name, rng):
    found = assess_structure(*prepared(NOISE[name](rng, 1000, 4)))
    assert found.verdict == "none"
    assert "slices of one cloud" in found.sentence


def test_false_alarms_are_rare_on_the_flattest_single_peak(rng):
    verdicts = [assess_structure(rng.random((300, 1 + trial % 2))).verdict for trial in range(24)]
    assert verdicts.count("none") >= 23


@pytest.mark.parametrize(("n", "d", "k"), [(210, 3, 7), (600, 10, 3), (3000, 2, 14), (200, 1, 2)])
def test_distant_groups_are_distinct_and_counted(n, d, k, rng):
    found = assess_structure(groups(rng, n, d, k, separation=9))
    assert (found.verdict, found.n_groups) == ("distinct", k)
    assert sum(found.shares) == pytest.approx(1)


def test_close_groups_overlap_by_as_much_as_their_density_says(rng):
    found = assess_structure(groups(rng, 6000, 2, 2, separation=3.6))
    assert (found.verdict, found.n_groups) == ("overlapping", 2)
    assert found.valleys[0].level == pytest.approx(2 * norm.pdf(1.8) / norm.pdf(0), abs=0.15)


def test_a_ring_round_a_core_is_found_though_k_means_cannot_cut_it(rng):
    angles = rng.uniform(0, 2 * np.pi, 1000)
    ring = 6 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert assess_structure(np.vstack([ring, np.zeros((500, 2))]) + rng.normal(0, 0.5, (1500, 2))).verdict == "distinct"


def test_the_corridor_shows_no_waist_between_pieces_of_one_cloud(rng):
    X, weights = rng.normal(size=(60_000, 8)), np.ones(60_000)
    survey = Survey(X, weights, sweep(X[:3000], weights[:3000], 9, 0)[9].cluster_centers_)
    assert max(find_valley(survey.tally(*pair)).score for pair in survey.neighbors()) < 2


def test_a_valley_is_placed_and_measured():
    counts = np.where((EDGES[:-1] >= 0.375) & (EDGES[:-1] < 0.625), 300.0, 1000.0)
    valley = find_valley(np.tile(counts, (3, 1)))
    assert valley.floor == (0.375, 0.625)
    assert valley.level == pytest.approx(0.3, abs=0.001)


def test_indicators_are_left_out_with_or_without_the_mask(rng):
    X = np.column_stack([rng.normal(size=(800, 2)), 5 * np.eye(3)[rng.integers(3, size=800)]])
    for continuous in (None, np.arange(5) < 2):
        found = assess_structure(X, continuous)
        assert found.verdict == "none"
        assert "left out" in found.note
    assert assess_structure(X[:, 2:]).verdict == "untested"


def test_a_pile_next_to_zero_is_no_group(rng):
    balance = np.where(rng.random(6000) < 0.35, rng.lognormal(2, 1.5, 6000), rng.lognormal(7.3, 0.7, 6000))
    assert (
        assess_structure(*prepared(pl.DataFrame({"balance": balance, "age": rng.normal(size=6000)}))).verdict == "none"
    )


def test_rows_that_are_zero_throughout_leave_no_hole(rng):
    X = rng.lognormal(4, 0.7, (5000, 2)) * (rng.random((5000, 2)) < 0.4)
    found = assess_structure(*prepared(X))
    assert (found.verdict, found.n_rows) == ("none", 5000)


def test_groups_survive_rounding_and_a_spike_in_another_column(rng):
    X = groups(rng, 900, 2, 3, separation=8).round()
    spiked = rng.exponential(size=900) * (rng.random(900) < 0.5)
    assert assess_structure(np.column_stack([X, spiked])).n_groups == 3


def test_untying_keeps_each_columns_order(rng):
    X = np.column_stack([rng.poisson(9, 500), rng.integers(3, size=500), rng.random(500) * (rng.random(500) < 0.5)])
    for before, after in zip(X.T, untie(X, np.ones(500), rng).T, strict=True):
        assert len(np.unique(after)) == 500
        assert (np.diff(before[np.argsort(after)]) >= 0).all()


def test_a_large_table_is_sampled_says_so_and_keeps_a_rare_group(rng):
    X = rng.normal(size=(200_000, 3))
    X[:60] += 25
    found = assess_structure(X)
    assert found.verdict == "distinct"
    assert found.shares[1] == pytest.approx(60 / 200_000, rel=0.3)
    assert "of the 200,000 rows" in found.note


def test_offset_and_scale_change_nothing(rng):
    X = groups(rng, 400, 3, 4, separation=8)
    assert [assess_structure(rows).n_groups for rows in (X, X + 1e9, X * 1e-60)] == [4, 4, 4]


def test_too_few_rows_and_bad_input(rng):
    assert "cannot be told from chance" in assess_structure(rng.random((12, 2))).sentence
    with pytest.raises(InputError, match="each of the 2 columns"):
        assess_structure(rng.random((50, 2)), [True])
    with pytest.raises(InputError, match="NaN"):
        assess_structure([[0.0], [np.nan]])
