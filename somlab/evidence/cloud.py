"""One cloud that mimics a table: the same margins, correlations and gaps, and no groups (a Gaussian copula)."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from somlab.arrays import Floats, Mask
from somlab.classes.em import largest_eigenpairs
from somlab.classes.variables import Answers

_SERIES_TERMS = 24  # enough for correlations up to about 0.97
_HALVINGS = 9  # they settle a correlation to 0.002
_REPAIRS = 8  # rounds of filling the unknown correlations from the nearest possible matrix


def one_cloud(answers: Answers, n_rows: int, rng: np.random.Generator) -> Answers:
    """Each variable is a correlated Gaussian, cut into the variable's own bins. Each row has a real row's gaps."""
    shares = answers.counts / np.maximum(answers.counts.sum(axis=1, keepdims=True), 1e-9)
    marks = np.clip(shares.cumsum(axis=1)[:, :-1], 1e-12, 1 - 1e-12)
    hidden = _loadings(_hidden_correlations(answers, ndtri(marks))) @ rng.normal(size=(len(marks), n_rows))
    codes, donors = np.full(hidden.shape, -1), rng.integers(len(answers), size=n_rows)
    # A feature's next variable is asked only of the rows that said no to the last. Its amount comes last.
    asked: dict[int, Mask] = {}
    for index in [*range(answers.n_amounts, len(marks)), *range(answers.n_amounts)]:
        feature = answers.variables[index].feature
        rows = asked.get(feature, answers.codes[index, donors] >= 0)
        if len(values := hidden[index, rows]):
            codes[index, rows] = np.searchsorted(np.sort(values)[(marks[index] * len(values)).astype(int)], values)
        asked[feature] = codes[index] == 0
    return replace(answers, codes=codes, weights=np.ones(n_rows, dtype=np.float32))


def _hidden_correlations(answers: Answers, cuts: Floats) -> Floats:
    """The Gaussians' correlations that, once cut into bins, come out as those observed. NaN where none was.

    The observed one is a power series in the hidden one, with each variable's Hermite coefficients (Mehler's formula).
    """
    steps = np.diff(answers.scores) * np.exp(-(cuts**2) / 2) / np.sqrt(2 * np.pi * answers.variances)[:, None]
    earlier, hermite, terms = np.zeros_like(cuts), np.ones_like(cuts), []
    for order in range(1, _SERIES_TERMS + 1):
        coefficients = (steps * hermite).sum(axis=1) / np.sqrt(order)
        terms.append(np.outer(coefficients, coefficients))
        earlier, hermite = hermite, (cuts * hermite - np.sqrt(order - 1) * earlier) / np.sqrt(order)
    hidden = np.zeros_like(answers.correlations)
    for halving in range(1, _HALVINGS + 1):
        observed = np.zeros_like(hidden)
        for term in reversed(terms):
            observed = (observed + term) * hidden
        hidden += np.sign(answers.correlations - observed) / 2**halving
    np.fill_diagonal(hidden, 1)
    return hidden


def _loadings(correlations: Floats) -> Floats:
    """L with L L' close to `correlations`. Measured pair by pair they may fit no Gaussian, and some are unknown."""
    wanted = np.nan_to_num(correlations)
    for _ in range(_REPAIRS):
        sizes, axes = largest_eigenpairs(wanted, len(wanted))
        loadings = axes * np.sqrt(np.maximum(sizes, 0))
        wanted = np.where(np.isnan(correlations), loadings @ loadings.T, correlations)
    return loadings / np.linalg.norm(loadings, axis=1, keepdims=True)
