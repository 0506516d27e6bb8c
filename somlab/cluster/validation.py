"""The one check of what an estimator is given: rows, weights, starts and parameters.

scikit-learn is imported only for input that needs it, so that a saved model scores without it.
"""

import math
from collections.abc import Collection
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.kernels.rows import MemoryRows, Rows
from somlab.kernels.sources import as_rows, is_out_of_core
from somlab.phrases import count, listing

# Between these sizes, squares and their sums stay clear of float64's overflow and underflow.
LARGEST, SMALLEST = 1e140, 1e-140


def check_rows(X: Any, estimator: Any = None, *, reset: bool = True) -> Floats:
    """X as a C-ordered, writable float64 matrix. It may be X itself, so never write to it.

    With an estimator, `reset=True` records the number and names of the features, and `reset=False` checks them.
    The matrix is finite, but for NaN if the estimator skips gaps.
    """
    return _check_matrix(X, estimator, reset)[0]


def _check_matrix(X: Any, estimator: Any, reset: bool) -> tuple[Floats, bool]:
    if estimator is not None and not reset:
        check_fitted(estimator)
    rows = _as_matrix(X)
    if not len(rows):
        if reset and hasattr(estimator, "n_clusters"):
            raise too_few_rows(0, check_integer("n_clusters", estimator.n_clusters))
        raise InputError("There are 0 rows, and at least 1 is needed.")
    if estimator is not None:
        check_features(X, rows.shape[1], estimator, reset=reset)
    return rows, check_values(rows, getattr(X, "columns", None), refuse_tiny=reset, missing=gap_rule(estimator))


def check_source(X: Any, estimator: Any, sample_weight: Any = None, *, reset: bool = True) -> Rows:
    """Checked row blocks from an array, a frame, a Dask array or a stream. The last two are checked as they load."""
    if not is_out_of_core(X):
        matrix, has_gaps = _check_matrix(X, estimator, reset)
        in_memory = MemoryRows(matrix, check_weights(sample_weight, len(matrix)), has_gaps)
        if reset and has_gaps and not in_memory.weights.any():
            raise InputError("Nothing is known of any row: every value is NaN.")
        return in_memory
    if not reset:
        check_fitted(estimator)
    rows = as_rows(X, sample_weight).then(partial(_checked_block, missing=gap_rule(estimator)))
    check_features(X, rows.n_features, estimator, reset=reset)
    return rows


def _checked_block(block: Floats, missing: str | None) -> Floats:
    check_values(block, missing=missing)
    return block


def gap_rule(estimator: Any) -> str | None:
    """The `missing` of an estimator, or "skip" if its map skips gaps. None if it has no such parameter."""
    if not hasattr(estimator, "missing"):
        return None
    own = check_choice("missing", estimator.missing, ("error", "skip"))
    return "skip" if gap_rule(getattr(estimator, "som", None)) == "skip" else own


def check_features(X: Any, n_features: int, estimator: Any, *, reset: bool) -> None:
    """Record or compare the number and names of the features."""
    if hasattr(estimator, "feature_names_in_") or (hasattr(X, "columns") and hasattr(estimator, "fit")):
        from sklearn.utils.validation import validate_data

        validate_data(estimator, X, reset=reset, skip_check_array=True)
    elif reset:
        estimator.n_features_in_ = n_features
    elif n_features != estimator.n_features_in_:
        raise InputError(
            f"X has {n_features} features, but {type(estimator).__name__} "
            f"is expecting {estimator.n_features_in_} features as input."
        )


def check_fitted(estimator: Any) -> None:
    if not hasattr(estimator, "n_features_in_"):
        from sklearn.exceptions import NotFittedError

        raise NotFittedError(f"This {type(estimator).__name__} is not fitted yet: call fit first.")


def check_values(rows: Floats, names: Any = None, *, refuse_tiny: bool = False, missing: str | None = None) -> bool:
    """Refuse inf, NaN unless `missing` is "skip", and sizes that float64 cannot square. True if there are gaps."""
    # One pass finds all three, and einsum leaves no BLAS threads spinning.
    squares = np.einsum("ij,ij->", rows, rows)
    if SMALLEST**2 * rows.size < squares < LARGEST**2:
        return False
    has_gaps = bool(np.isnan(squares))
    if has_gaps and missing == "skip":
        largest = max(np.fmax.reduce(rows, axis=None, initial=0), -np.fmin.reduce(rows, axis=None, initial=0))
        if SMALLEST < largest < LARGEST:
            return True
    names = [repr(name) for name in (range(rows.shape[1]) if names is None else names)]
    refused = (np.isinf(rows) if missing == "skip" else ~np.isfinite(rows)).sum(axis=0)
    if refused.any():
        places = listing(f"{refused[j]:,} in column {names[j]}" for j in np.flatnonzero(refused))
        kinds = "inf" if missing == "skip" else "NaN or inf"
        skipping = " pass missing='skip' to leave NaN out," if missing == "error" and has_gaps else ""
        raise InputError(f"The rows hold {kinds} values: {places}. Fill or drop them,{skipping} or use somlab.analyze.")
    sizes = np.fmax.reduce(np.abs(rows), axis=0, initial=0)
    column = int(sizes.argmax())
    if sizes[column] > LARGEST or (refuse_tiny and 0 < sizes[column] < SMALLEST):
        raise InputError(
            f"Values of magnitude {sizes[column]:.0e} (column {names[column]}) are too "
            f"{'large' if sizes[column] > 1 else 'small'} to square in float64. Rescale the features."
        )
    return has_gaps


def _as_matrix(X: Any) -> Floats:
    if hasattr(X, "columns") and (text := _text_columns(X)):
        raise InputError(
            f"Not numeric: {listing(repr(list(X.columns)[j]) for j in text)}. "
            "Drop or encode such columns, or use somlab.analyze."
        )
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    # scikit-learn's check costs as much as a small fit, so plain matrices skip it.
    if not (type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "fiub" and X.shape[1]):
        from sklearn.utils.validation import check_array

        X = check_array(X, dtype=np.float64, ensure_all_finite=False, ensure_min_samples=0)
    # Each other layout would compile every kernel again.
    return np.require(X, np.float64, ["C", "W", "A", "E"])


def _text_columns(frame: Any) -> list[int]:
    """Positions of the columns of a pandas or polars frame that do not hold numbers."""
    positions = []
    for position, dtype in enumerate(frame.dtypes):
        if hasattr(dtype, "is_numeric"):
            numeric = dtype.is_numeric() or str(dtype) == "Boolean"
        elif str(dtype) == "object":
            numeric = all(isinstance(value, Real) for value in frame.iloc[:, position].dropna())
        else:
            numeric = dtype.kind in "fiubc"
        if not numeric:
            positions.append(position)
    return positions


def check_weights(sample_weight: Any, n_rows: int) -> Floats | None:
    """One finite, non-negative float64 weight a row, or None if none were given."""
    if sample_weight is None:
        return None
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but there are {count(n_rows, 'row')}.")
    if not (np.isfinite(weights).all() and weights.min() >= 0):
        raise InputError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise InputError("Every sample_weight is zero; at least one must be positive.")
    return weights


def weights_or_ones(sample_weight: Any, n_rows: int) -> Floats:
    weights = check_weights(sample_weight, n_rows)
    return np.ones(n_rows) if weights is None else weights


def check_start(init: Any, n_centers: int, n_features: int) -> Floats:
    """A copy of given starting centres or prototypes."""
    start = check_rows(init).copy()
    if start.shape != (n_centers, n_features):
        raise InputError(f"init has shape {start.shape}, but ({n_centers}, {n_features}) is needed.")
    return start


def distinct_rows(rows: Floats, enough: int) -> Ints:
    """Positions of the first rows that differ in value: `enough` of them, or all that there are."""
    size = 2 * enough
    while True:
        head = np.add(rows[:size], 0.0, dtype=np.float64, order="C")  # makes -0.0 and 0.0 the same bytes
        first = np.unique(head.view(f"V{8 * head.shape[1]}"), return_index=True)[1]
        if len(first) >= enough or size >= len(rows):
            return np.sort(first)[:enough]
        size *= 8


def too_few_rows(n_distinct: int, n_clusters: int) -> InputError:
    return InputError(
        f"{count(n_clusters, 'cluster')} cannot be made from {count(n_distinct, 'distinct row')}. "
        + (f"Ask for at most {n_distinct:,}." if n_distinct else "Give it some rows.")
    )


def check_integer(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_number(name: str, value: Any, least: float = 0.0, *, strict: bool = False) -> float:
    """A finite number of at least `least`, or above it if `strict`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (least < number < math.inf or (number == least and not strict)):
        raise InputError(f"{name} must be a number {'above' if strict else 'of at least'} {least:g}, not {value!r}.")
    return number


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def check_seed(random_state: Any) -> np.random.Generator:
    """A generator from a seed, None, a Generator or a RandomState."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator | np.random.SeedSequence):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_integer("random_state", random_state, least=0))
