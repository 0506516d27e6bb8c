"""The preparation of `analyze` as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from somlab.arrays import Floats
from somlab.study.api import prepare
from somlab.table import read_table


class Preparer(TransformerMixin, BaseEstimator):
    """Turn a table of numbers, answers, words and gaps into the matrix that `analyze` would train on.

    Parameters
    ----------
    features, describe, id, ignore, weights, scaling, kinds : optional
        As for `Preparation.fit`. By default they are guessed, and ids, free text, dates and outcomes are left out.
    learn_weights : bool, default True
        Turn down the features that tell the table's groups little. Switch it off before a supervised model, which
        makes its own choice.
    keep_gaps : bool, default False
        Give NaN for a gap, for an estimator with ``missing="skip"``. Otherwise a gap gets a typical value.
    random_state : int, default 0

    Attributes
    ----------
    preparation_ : Preparation
        Each column's role, scale and say.

    Examples
    --------
    >>> import somlab
    >>> from sklearn.pipeline import make_pipeline
    >>> birds = somlab.datasets.load("penguins")
    >>> steps = make_pipeline(somlab.Preparer(keep_gaps=True), somlab.KMeans(3, missing="skip"))
    >>> steps.fit_predict(birds).shape
    (344,)
    """

    def __init__(
        self,
        *,
        features: Sequence[str] | None = None,
        describe: Sequence[str] | None = None,
        id: str | None = None,
        ignore: Sequence[str] | None = None,
        weights: Mapping[str, float] | None = None,
        scaling: str | Mapping[str, str] | None = None,
        kinds: Mapping[str, str | Sequence[str]] | None = None,
        learn_weights: bool = True,
        keep_gaps: bool = False,
        random_state: int = 0,
    ) -> None:
        self.features = features
        self.describe = describe
        self.id = id
        self.ignore = ignore
        self.weights = weights
        self.scaling = scaling
        self.kinds = kinds
        self.learn_weights = learn_weights
        self.keep_gaps = keep_gaps
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a pandas or polars frame, an array or a file.

        Parameters
        ----------
        X : path, pandas or polars frame, or array
        y : ignored
        """
        table = read_table(X, kinds=self.kinds)
        options = {name: value for name, value in self.get_params().items() if name != "keep_gaps"}
        self.preparation_, self.conventions_ = prepare(table, **options), table.conventions()
        self.n_features_in_ = table.frame.width
        return self

    def transform(self, X: Any) -> Floats:
        """The prepared rows. Columns are matched by name.

        Parameters
        ----------
        X : path, pandas or polars frame, or array

        Returns
        -------
        array of shape (rows, prepared columns)
        """
        check_is_fitted(self)
        return self.preparation_.transform(read_table(X, like=self.conventions_).frame, self.keep_gaps)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """A name for each column of the matrix, such as "spend" or "region=North".

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        array of str
        """
        check_is_fitted(self)
        return np.array(self.preparation_.column_names, dtype=object)
