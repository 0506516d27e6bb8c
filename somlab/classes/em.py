"""Fitting a class model from given memberships, by expectation and maximisation."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dsyevr

from somlab.arrays import Floats
from somlab.classes.mixture import Mixture, memberships
from somlab.classes.variables import Answers

MOST_FACTORS = 3
"""More would seldom pay for their loadings, and each slows every pass."""

_PRIOR_ROWS = 0.5  # every class gets this much of an average row, so that no answer is impossible in it
_SHRINKAGE = 1.5  # a variable tells nothing until its chi-squared is this many times what chance gives
_LEAST_WITHIN = 0.05  # of a variable's variance, or a class could collapse onto one value
_LEAST_UNIQUE = 0.04  # the same for a factor
_BELL_POWER = 5  # leaves a rating scale a loading of 0.9, and two far peaks one of 0.5
_MOST_LEANINGS = 16  # each costs as much as all the other variables together
_SETTLED = 2e-4  # the gain in log likelihood per row, over two passes


class Fit(NamedTuple):
    mixture: Mixture
    memberships: Floats
    """(classes, rows)."""
    penalized_likelihood: float
    """The log likelihood less the penalty of the Bayesian information criterion. Higher is better."""

    @property
    def rank(self) -> tuple[bool, float]:
        """A fit in which every class has a row comes before any other."""
        return _are_all_held(self.memberships), self.penalized_likelihood


def improve(answers: Answers, start: Floats | Fit, n_factors: int, passes: int) -> Fit:
    """At most `passes` of EM, with up to `n_factors`. It stops before a class would be left without a row."""
    fit = start if isinstance(start, Fit) else None
    shares = (start.memberships if isinstance(start, Fit) else start).astype(np.float32)
    loadings = np.zeros((0, len(answers.variables))) if fit is None else fit.mixture.loadings
    leanings: Floats = np.zeros(len(answers.variables))
    habit_variance, penalty, before = 0.0, 0.5 * np.log(len(answers)), -np.inf
    for done in range(passes):
        weighted = shares * answers.weights
        counts = answers.by_known.sums(weighted)
        means, within, n_parameters = _class_means(answers, weighted, counts)
        if n_factors and answers.n_amounts > 1 and done % 2 == 0:  # factors cost most, and change slowly
            residuals = answers.values - (means.T.astype(shares.dtype) @ shares) * answers.known
            loadings = _factors(answers, shares, residuals, means, within, loadings, n_factors)
            leanings, habit_variance = _leanings(answers, residuals, within, loadings)
        slopes, offsets, baseline = _slopes_and_offsets(answers, counts, means, within)
        # A habit flattens the average answer, so the log odds without it are steeper (MacKay's approximation).
        slopes *= np.sqrt(1 + np.pi / 8 * leanings**2 * habit_variance)
        offsets *= leanings == 0
        sizes = (shares @ answers.weights).astype(float) + 1e-3
        mixture = Mixture(
            tuple(answers.variables), sizes / sizes.sum(), slopes, offsets, means, within**0.5, loadings, leanings
        )
        shares, likelihoods = memberships(mixture.log_odds(answers.values, answers.by_known))
        if done and not _are_all_held(shares):
            break
        n_parameters += np.minimum(answers.pairs.diagonal() * loadings**2 / (2 * penalty), 1).sum()
        n_parameters += np.count_nonzero(leanings)
        fit = Fit(
            mixture, shares, float((likelihoods * answers.weights).sum(dtype=float) + baseline - penalty * n_parameters)
        )
        if done % 2 == 0:
            if abs(fit.penalized_likelihood - before) < _SETTLED * len(answers):
                break
            before = fit.penalized_likelihood
    assert fit is not None
    return fit


def largest_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """In ascending order. numpy's solver can fail where many eigenvalues are equal, as idle variables make them."""
    # scipy's `eigh` would take as long again to get here.
    sizes, axes, n_found, _, error = dsyevr(matrix, range="I", lower=1, il=max(len(matrix) - count, 0) + 1)
    if error:
        raise np.linalg.LinAlgError(f"LAPACK's dsyevr failed with the code {error}.")
    return sizes[:n_found], axes[:, :n_found]


def _are_all_held(shares: Floats) -> bool:
    return bool(shares.max(axis=1).min() > 0.5)


def _class_means(answers: Answers, weighted: Floats, counts: Floats) -> tuple[Floats, Floats, float]:
    """The means, shrunk so that idle variables drop out; the variances within classes; and the parameters in use."""
    n_free = len(weighted) - 1
    departures = (weighted @ answers.values.T - counts * answers.means) / (counts + _PRIOR_ROWS)
    between = (counts * departures**2).sum(axis=0)
    chi_squared = np.where(answers.is_redundant, 0, between / answers.variances)
    kept = np.maximum(1 - _SHRINKAGE * n_free / np.maximum(chi_squared, 1e-9), 0)
    within = answers.variances - between / np.maximum(counts.sum(axis=0), 1e-9)
    n_parameters = n_free + np.minimum(chi_squared * kept / np.log(len(answers) + 1), n_free).sum()
    return answers.means + departures * kept, np.maximum(within, _LEAST_WITHIN * answers.variances), n_parameters


def _slopes_and_offsets(
    answers: Answers, counts: Floats, means: Floats, within: Floats
) -> tuple[Floats, Floats, float]:
    """The slopes and offsets of a `Mixture`, and the part of the log likelihood that all classes share.

    A class tilts an amount's histogram as it would shift a Gaussian. The histogram itself is free, so no skew, tail or
    spike of one column can pay for a class: only columns that hang together can.
    """
    amounts = slice(answers.n_amounts)
    yes = np.clip(means, 1e-6, 1 - 1e-6)
    offsets = -np.log1p(-yes)
    slopes = np.log(yes) + offsets
    slopes[:, amounts] = ((means - answers.means) / within)[:, amounts]
    middles = (means + answers.means)[:, amounts, None] / 2
    tilts = np.exp(np.clip(slopes[:, amounts, None] * (answers.scores[amounts] - middles), -200, 200))
    histograms = answers.counts[amounts] / ((counts[:, amounts, None] + 1e-9) * tilts).sum(axis=0) + 1e-300
    offsets[:, amounts] = slopes[:, amounts] * middles[..., 0] + np.log((tilts * histograms).sum(axis=2))
    return slopes, offsets, float((answers.counts[amounts] * np.log(histograms)).sum())


def _factors(
    answers: Answers, shares: Floats, residuals: Floats, means: Floats, within: Floats, last: Floats, most: int
) -> Floats:
    """A step of factor analysis on the amounts' correlations within classes. A factor must pay for its loadings."""
    n_amounts, weighted = answers.n_amounts, shares * answers.weights
    means, pairs = means[:, :n_amounts], answers.pairs[:n_amounts, :n_amounts]
    residuals = residuals[:n_amounts]
    doubt = means.T @ (np.diag(weighted.sum(axis=1)) - weighted @ shares.T) @ means / len(answers)
    # Ten rows of no correlation steady the pairs that are seldom known together.
    covariances = ((residuals * answers.weights) @ residuals.T + doubt * pairs) / (pairs + 10)
    correlations = covariances / np.sqrt(np.outer(within[:n_amounts], within[:n_amounts]))
    np.fill_diagonal(correlations, 1)
    price = n_amounts * np.log(len(answers)) / max(pairs.diagonal().mean(), 1)
    # A Gaussian factor would be paid far too well for columns with the same two peaks, which are a matter for classes.
    largest = np.minimum(answers.bell_likeness[:n_amounts] ** _BELL_POWER, np.sqrt(1 - _LEAST_UNIQUE))
    loadings = last[:, :n_amounts]
    for _ in range(1 if len(last) else 3):
        unique = np.sqrt(1 - (loadings**2).sum(axis=0))
        sizes, axes = largest_eigenpairs(correlations / np.outer(unique, unique), most)
        sizes = np.maximum(sizes, 1)
        pays = sizes - 1 - np.log(sizes) > price
        loadings = (axes * np.sqrt(sizes - 1)).T[pays] * unique
        loadings /= np.maximum(np.linalg.norm(loadings, axis=0) / largest, 1)
    return np.hstack([loadings, np.zeros((len(loadings), len(within) - n_amounts))])


def _leanings(answers: Answers, residuals: Floats, within: Floats, loadings: Floats) -> tuple[Floats, float]:
    """The logistic slope of each yes/no variable on the strongest factor, where it pays; and that score's variance."""
    leanings = np.zeros(len(within))
    if not len(loadings) or answers.n_amounts == len(within):
        return leanings, 0.0
    pulls = loadings[-1] / (1 - (loadings**2).sum(axis=0))
    habits = (pulls / np.sqrt(within)).astype(np.float32) @ residuals
    habits /= 1 + (pulls * loadings[-1]).astype(np.float32) @ answers.known
    variance, counts = float(habits**2 @ answers.weights) / len(answers) + 1e-9, answers.pairs.diagonal() + 1
    covariances = residuals @ (habits * answers.weights) / counts
    shared = np.minimum(covariances**2 / (variance * within), 0.7)
    gains = np.where(np.arange(len(within)) >= answers.n_amounts, counts * shared, 0)
    chosen = np.argsort(-gains)[:_MOST_LEANINGS]
    chosen = chosen[gains[chosen] > 2 * np.log(len(answers))]
    leanings[chosen] = (covariances / (variance * within * (1 - shared)))[chosen]
    return leanings, variance
