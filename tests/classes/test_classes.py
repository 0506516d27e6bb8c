import numpy as np
import polars as pl
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.stats import multivariate_normal, norm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from stepmix import StepMix

import somlab
from benchmarks import mixed
from somlab.classes.mixture import Mixture
from somlab.classes.variables import Known, find_variables


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def difference(ours, theirs):
    """The mean difference in memberships, once the classes are paired."""
    return np.abs(ours - theirs[:, linear_sum_assignment(-ours.T @ theirs)[1]]).mean()


def stepmix(measurement, X):
    return StepMix(3, measurement=measurement, n_init=3, random_state=0, verbose=0, progress_bar=0).fit(X)


def test_the_plain_model_of_answers_with_gaps_is_stepmixs(rng):
    truth = rng.choice(3, 1500, p=[0.5, 0.3, 0.2])
    chances = rng.dirichlet([0.8] * 3, (7, 3))
    codes = (rng.random((7, 1500, 1)) > chances.cumsum(axis=2)[:, truth]).sum(axis=2).T.astype(float)
    codes[rng.random(codes.shape) < 0.15] = np.nan
    frame = pl.DataFrame(codes).select(pl.all().replace_strict({0: "tea", 1: "milk", 2: "beer"}, default=None))
    ours = somlab.LatentClasses(3, max_factors=0).fit(frame).predict_proba(frame)
    assert difference(ours, stepmix("categorical_nan", codes).predict_proba(codes)) < 0.02


def test_the_plain_model_of_numbers_is_close_to_stepmixs(rng):
    X = rng.normal(0, 1.2, (3, 6))[rng.choice(3, 1500)] + rng.normal(size=(1500, 6))
    ours = somlab.LatentClasses(3, max_factors=0).fit(X).predict_proba(X)
    assert difference(ours, stepmix("gaussian_diag", X).predict_proba(X)) < 0.02


def test_factors_give_the_gaussian_density_of_the_known_values(rng):
    means, spreads, loadings = rng.normal(size=(2, 5)), rng.uniform(0.5, 2, 5), rng.uniform(-0.5, 0.5, (3, 5))
    mixture = Mixture((), np.ones(2), np.zeros((2, 5)), np.zeros((2, 5)), means, spreads, loadings, np.zeros(5))
    correlations = loadings.T @ loadings
    np.fill_diagonal(correlations, 1)
    known = np.array([[1, 1, 1, 1, 1], [1, 0, 1, 1, 0], [0, 0, 1, 0, 0]], dtype=float)
    rows, expected = rng.normal(size=known.shape) * known, []
    for row, seen in zip(rows, known > 0, strict=True):
        z = ((row - means) / spreads)[:, seen]
        expected.append(multivariate_normal(cov=correlations[seen][:, seen]).logpdf(z) - norm.logpdf(z).sum(axis=1))
    for n_rows in (1, 2, 3):  # with no gaps, and with gaps in ever more variables
        found = mixture.log_odds(rows[:n_rows].T, Known(known[:n_rows].T))
        np.testing.assert_allclose(found.T, expected[:n_rows], atol=1e-10)


def test_a_habit_of_agreeing_makes_no_class(rng):
    truth = rng.choice(3, 1200)
    answers = rng.normal(0, 0.8, (3, 12))[truth] + rng.normal(size=(1200, 1)) + rng.normal(0, 0.7, (1200, 12))
    plain, aside = (somlab.LatentClasses(3, max_factors=most).fit_predict(answers) for most in (0, 3))
    assert adjusted_rand_score(truth, aside) > 0.85 > 0.6 > adjusted_rand_score(truth, plain)


def test_a_habit_that_runs_through_the_answers_too_makes_no_class(rng):
    truth, habit = rng.choice(3, 1500), rng.normal(size=1500)
    numbers = {f"n{i}": rng.normal(size=3)[truth] + habit + rng.normal(size=1500) for i in range(7)}
    answers = {f"a{i}": rng.normal(size=3)[truth] + 2 * habit + rng.logistic(size=1500) > 0 for i in range(6)}
    fitted = somlab.LatentClasses(3).fit(pl.DataFrame(numbers | answers))
    assert adjusted_rand_score(truth, fitted.labels_) > 0.7
    assert np.abs(fitted.mixture_.leanings[7:]).mean() == pytest.approx(2, abs=0.5)


def test_far_groups_are_not_taken_for_a_factor(customers, truth):
    assert adjusted_rand_score(truth, somlab.LatentClasses(3).fit_predict(customers)) > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_no_class_is_empty_even_in_noise_and_the_largest_comes_first(seed):
    rng = np.random.default_rng(seed)
    X, k = rng.normal(size=(rng.integers(30, 400), rng.integers(1, 6))), int(rng.integers(1, 7))
    fitted = somlab.LatentClasses(k).fit(X)
    sizes = np.bincount(fitted.labels_, minlength=k)
    assert sizes.min() > 0
    assert sizes[0] >= 0.9 * sizes.max()
    np.testing.assert_allclose(fitted.predict_proba(X).sum(axis=1), 1)


def test_the_order_of_rows_and_columns_and_a_blank_row(rng):
    frame = mixed.grouped("gaps", 1, 600)[0]
    fitted, order = somlab.LatentClasses(2).fit(frame), rng.permutation(600)
    np.testing.assert_array_equal(clone(fitted).fit(frame[order]).labels_, fitted.labels_[order])
    later = pl.concat([frame[:2], frame.clear(1)]).select(reversed(frame.columns))
    assert fitted.predict(later).tolist() == [*fitted.labels_[:2], -1]
    np.testing.assert_allclose(fitted.predict_proba(later)[2], fitted.weights_)


def test_weights_set_the_classes_shares(customers, truth):
    fitted = somlab.LatentClasses(3).fit(customers, sample_weight=np.where(truth == 2, 10, 1))
    assert fitted.weights_[0] == pytest.approx(np.average(truth == 2, weights=np.where(truth == 2, 10, 1)), abs=0.01)


def test_mistakes_are_named(customers):
    with pytest.raises(NotFittedError):
        somlab.LatentClasses().predict(customers)
    with pytest.raises(somlab.InputError, match="there are 600 rows"):
        somlab.LatentClasses().fit(customers, sample_weight=[1, 2])
    with pytest.raises(somlab.InputError, match="5 clusters cannot be made from 2 distinct rows"):
        somlab.LatentClasses(5).fit(pl.DataFrame({"drink": ["tea", "beer"] * 20}))


def test_a_lone_value_is_not_kept_as_an_end_of_its_amount():
    X = np.array([0.0] * 50 + [1.0] * 50 + [7.3])[:, None]
    (amount,) = find_variables(X, [slice(0, 1)])
    assert amount.high == pytest.approx(57.3 / 51)
