"""Latent classes as scikit-learn estimators: on a table as it is, and on rows that are already prepared."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from somlab.arrays import Floats, Ints
from somlab.classes.em import MOST_FACTORS, improve
from somlab.classes.mixture import Mixture, memberships
from somlab.classes.search import Search, search_rows
from somlab.classes.variables import Answers, find_variables
from somlab.cluster.validation import check_fitted, check_integer, check_seed, check_weights
from somlab.errors import InputError
from somlab.sampling import rows_by_content
from somlab.table import Preparation, read_table
from somlab.threads import serial_blas

_FIT_ROWS = 20_000  # a class's shares are then known to about a point
_LAST_PASSES = 9  # on all those rows, from the search's fit, which is close


class PreparedClasses(ClusterMixin, BaseEstimator):
    """`LatentClasses` on a prepared matrix with NaN for gaps. `features` gives each feature's columns.

    `start` is a fit to other rows. It is one more start, so that a good optimum is not lost by the luck of the search.
    """

    missing = "skip"

    def __init__(
        self,
        n_clusters: int,
        features: Sequence[slice],
        max_factors: int = MOST_FACTORS,
        n_init: int = 6,
        start: Mixture | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.features = features
        self.start = start
        self.max_factors = max_factors
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Floats, y: None = None, sample_weight: Floats | None = None) -> Self:
        """Learn `mixture_`, whose classes are numbered from the largest down."""
        k, rng = check_integer("n_clusters", self.n_clusters), check_seed(self.random_state)
        n_factors = check_integer("max_factors", self.max_factors, least=0)
        rows = rows_by_content(X, _FIT_ROWS, rng)
        with serial_blas():
            variables = find_variables(X[rows], self.features)
            if not variables:
                raise InputError("Latent classes need a column that varies in more than a few rows.")
            answers = Answers.of(variables, X[rows], None if sample_weight is None else sample_weight[rows])
            search = Search(answers.take(slice(search_rows(len(variables)))), k, n_factors, rng)
            known = self.start.predict_proba(X[rows[: len(search.answers)]]).T if self.start else None
            fit = search.at(k, check_integer("n_init", self.n_init), known)
            if len(answers) > len(search.answers):
                shares = memberships(fit.mixture.log_odds(answers.values, answers.by_known))[0]
                fit = fit._replace(memberships=shares, penalized_likelihood=-np.inf)
                fit = max(fit, improve(answers, fit, n_factors, _LAST_PASSES), key=lambda one: one.rank)
        order = np.argsort(-np.bincount(fit.memberships.argmax(axis=0), answers.weights, k), kind="stable")
        by_class = {name: getattr(fit.mixture, name)[order] for name in ("shares", "slopes", "offsets", "means")}
        self.mixture_ = replace(fit.mixture, **by_class)
        return self

    def predict(self, X: Floats) -> Ints:
        return self.mixture_.predict(X)

    def predict_proba(self, X: Floats) -> Floats:
        return self.mixture_.predict_proba(X)


class LatentClasses(ClusterMixin, BaseEstimator):
    """Groups of rows in a table of numbers, ordered answers, words and gaps.

    Each class has its own chances for every answer and its own level for every number. Columns that tell nothing about
    the classes drop out by themselves, so nothing needs a scale or a weight. A gap is left out, not filled.

    Parameters
    ----------
    n_clusters : int, default 3
        The number of classes. `somlab.analyze` suggests one, and says whether they are natural groups.
    max_factors : int, default 3
        How many habits may run through the numbers within every class, such as a tendency to agree with everything.
        They are set aside, so that they do not make classes. 0 is the textbook model, and suits a table that is one
        cloud, where the habit is what you want cut.
    n_init : int, default 6
        The number of k-means starts, besides one that merges down from too many classes. Raise it for many classes.
    random_state : int, Generator or None, default 0

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows,)
        Each row's likeliest class, from the largest class down, or -1 if nothing is known of the row.
    weights_ : ndarray of shape (n_clusters,)
        The classes' shares of the rows.
    preparation_ : Preparation
        The columns that were used, and why. Ids, free text, dates and outcomes are left out, as in `analyze`.

    Examples
    --------
    >>> import somlab
    >>> birds = somlab.datasets.load("penguins")
    >>> somlab.LatentClasses(3).fit(birds).predict_proba(birds).shape
    (344, 3)
    """

    def __init__(
        self, n_clusters: int = 3, *, max_factors: int = MOST_FACTORS, n_init: int = 6, random_state: Any = 0
    ) -> None:
        self.n_clusters = n_clusters
        self.max_factors = max_factors
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: None = None, sample_weight: Any = None) -> Self:
        """Find the classes. At most 20,000 rows shape them.

        Parameters
        ----------
        X : pandas or polars frame, array or path
            It may hold numbers, words and gaps.
        y : ignored
        sample_weight : array of shape (n_rows,), optional
        """
        table = read_table(X)
        weights = check_weights(sample_weight, len(table))
        self.preparation_, self.conventions_ = Preparation.fit(table), table.conventions()
        self.n_features_in_ = table.frame.width
        matrix = self.preparation_.transform(table.frame, keep_gaps=True)
        fitted = PreparedClasses(features=self.preparation_.places, **self.get_params()).fit(matrix, None, weights)
        self.mixture_, self.weights_, self.labels_ = fitted.mixture_, fitted.mixture_.shares, fitted.predict(matrix)
        return self

    def predict(self, X: Any) -> Ints:
        """Each row's likeliest class, or -1 if nothing is known of it. Columns are matched by name."""
        matrix = self._prepare(X)
        return self.mixture_.predict(matrix)

    def predict_proba(self, X: Any) -> Floats:
        """(rows, classes): the chance that each row belongs to each class."""
        matrix = self._prepare(X)
        return self.mixture_.predict_proba(matrix)

    def _prepare(self, X: Any) -> Floats:
        check_fitted(self)
        return self.preparation_.transform(read_table(X, like=self.conventions_).frame, keep_gaps=True)
