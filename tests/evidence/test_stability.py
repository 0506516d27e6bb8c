from types import SimpleNamespace

import numpy as np
import pytest

import somlab
from somlab.cluster.kmeans import KMeans
from somlab.errors import InputError, Stopped
from somlab.evidence import narrowing
from somlab.evidence.bootstrap import bootstrap
from somlab.evidence.stability import grade, segment_stability


def kmeans(k):
    return lambda rows: KMeans(k, effort=0.1).fit(rows)


def test_overlaps_are_jaccard_indices():
    fixed = SimpleNamespace(predict=lambda rows: (rows[:, 0] < 6).astype(int))
    stability = segment_stability(np.arange(10.0)[:, None], [0] * 4 + [1] * 6, lambda _: fixed, 3, n_segments=3)
    np.testing.assert_allclose(stability.scores, [4 / 6, 4 / 6, np.nan])
    assert stability.verdicts == ("doubtful", "doubtful", "too few rows to tell")


def test_a_real_group_is_stable_and_slices_of_a_ball_are_not():
    X = np.random.default_rng(0).normal(size=(700, 6))
    X[:100] += 12
    labels = kmeans(4)(X).labels_
    stability = segment_stability(X, labels, kmeans(4))
    assert stability.verdicts[labels[0]] == "very stable"
    assert np.delete(stability.scores, labels[0]).max() < 0.7
    assert stability.sentence.startswith("3 of 4 segments change")


def test_grades():
    assert [grade(score) for score in (0.85, 0.75, 0.6, 0.59)] == [
        "very stable",
        "stable",
        "doubtful",
        "not to be trusted",
    ]


def test_a_large_table_is_resampled_to_hold_its_rarest_segment():
    X = np.random.default_rng(0).normal(size=(60_000, 2))
    X[:200] += 60
    stability = segment_stability(X, (X[:, 0] > 30).astype(int), kmeans(2), 3)
    assert stability.scores.tolist() == [1, 1]
    assert "30,000 of the 60,000 rows" in stability.note


def test_resamples_are_drawn_with_replacement_and_follow_the_seed():
    X, drawn = np.arange(2000.0)[:, None], []
    for seed in (0, 0, 1):
        bootstrap(X, lambda rows: drawn.append(rows) or kmeans(2)(rows), 1, random_state=seed)
    assert len(np.unique(drawn[0])) / 2000 == pytest.approx(1 - 1 / np.e, abs=0.03)
    assert np.array_equal(drawn[0], drawn[1])
    assert not np.array_equal(drawn[0], drawn[2])


def test_a_resample_with_too_few_distinct_rows_counts_against_the_segments():
    X = np.arange(4.0)[:, None]
    assert segment_stability(X, [0, 1, 2, 3], kmeans(4)).scores.max() < 0.5
    with pytest.raises(InputError, match="5 clusters"):
        segment_stability(X, [0, 1, 2, 3], kmeans(5))


def test_progress_and_bad_labels():
    X = np.arange(30.0)[:, None]
    with pytest.raises(Stopped, match="Refitting"):
        segment_stability(X, np.arange(30) // 15, kmeans(2), callback=lambda step: step.done == 2)
    with pytest.raises(InputError, match="each of the 30 rows"):
        segment_stability(X, [0, 1], kmeans(2))


def test_a_wide_table_is_as_stable_on_its_components_as_on_all_columns(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 120)) / np.sqrt(np.arange(1, 121)) @ np.linalg.qr(rng.normal(size=(120, 120)))[0]
    X[rng.random(X.shape) < 0.01] = np.nan
    assert narrowing.for_refits(X, 0).shape == (500, 40)
    quick = somlab.analyze(X, 3, learn_weights=False).stability("kmeans").scores
    monkeypatch.setattr(narrowing, "_WIDE", 120)
    np.testing.assert_allclose(quick, somlab.analyze(X, 3, learn_weights=False).stability("kmeans").scores, atol=0.05)


def test_faint_groups_and_many_gaps_are_tested_on_all_columns():
    rng = np.random.default_rng(0)
    faint = rng.normal(0, 0.25, (5, 150))[rng.integers(5, size=300)] + rng.normal(size=(300, 150))
    gapped = np.where(rng.random(faint.shape) < 0.3, np.nan, faint + 5 * rng.normal(size=(300, 1)))
    assert narrowing.for_refits(faint, 0) is faint and narrowing.for_refits(gapped, 0) is gapped


def test_a_clusterer_that_takes_no_gaps_is_tested_beside_one_that_does():
    X = somlab.datasets.make_blobs(n_rows=200, n_groups=3)[0].copy()
    X[::10, 0] = np.nan
    study = somlab.analyze(X, 3).with_partition("mine", KMeans(3))
    assert study.stability("kmeans").scores.min() > 0.8 and study.stability("mine").scores.min() > 0.8
