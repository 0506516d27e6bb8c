"""Gower's distance for mixed columns: the mean of range-scaled differences in numbers, and of mismatches in text."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.validation import check_values
from somlab.errors import InputError


@dataclass(frozen=True)
class GowerCoding:
    """Turns columns into numbers such that no two different levels, and no two extremes, are less than 1 apart."""

    spans: list[float]
    levels: list[list[str] | None]
    """The levels of each text column, and None for a number column."""

    @classmethod
    def fit(cls, X: Any) -> "GowerCoding":
        columns = _columns(X)
        levels = [None if column.dtype == float else sorted(set(column) - {None}) for column in columns]
        spans = np.ptp(cls([], levels).codes(X), axis=0)
        return cls(
            [float(span) if span and not names else 1.0 for span, names in zip(spans, levels, strict=True)], levels
        )

    def codes(self, X: Any) -> Floats:
        """Numbers as they are, and levels as their positions; -1 for a new one."""
        columns = _columns(X)
        names = list(getattr(X, "columns", range(len(columns))))
        if len(columns) != len(self.levels):
            raise InputError(f"X has {len(columns)} features, but {len(self.levels)} are expected.")
        for j, levels in enumerate(self.levels):
            if (levels is None) != (columns[j].dtype == float):
                raise InputError(f"Column {names[j]!r} must hold {'numbers' if levels is None else 'text'}, as in fit.")
            if levels is not None:
                positions = {None: np.nan} | {level: position for position, level in enumerate(levels)}
                columns[j] = np.array([positions.get(value, -1) for value in columns[j]], dtype=float)
        codes = np.column_stack(columns)
        check_values(codes, names)
        return codes


def _columns(X: Any) -> list[Any]:
    """Each column as floats, or else as strings with None for gaps."""
    if hasattr(X, "iloc"):
        columns = [_from_pandas(X.iloc[:, j]) for j in range(X.shape[1])]
    elif hasattr(X, "get_columns"):
        columns = [column.to_numpy() for column in X.get_columns()]
    else:
        matrix = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
        columns = list(matrix.T) if matrix.ndim == 2 else []
    if not (columns and len(columns[0])):
        raise InputError(f"Expected rows x features with at least 1 of each, not shape {np.shape(X)}.")
    return [_numbers_or_text(column) for column in columns]


def _from_pandas(column: Any) -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        return column.to_numpy()
    values = column.to_numpy(dtype=object, na_value=None)
    return [None if value is None else str(value) for value in values] if column.dtype == "category" else values


def _numbers_or_text(column: Any) -> Any:
    kind = column.dtype.kind if isinstance(column, np.ndarray) else "O"
    if kind in "mM":
        return np.where(np.isnat(column), np.nan, column.astype(f"{kind}8[ms]").astype(float))
    if kind in "fiub" or all(value is None or isinstance(value, Real) for value in column):
        return np.array(column, dtype=float)
    return np.array([None if value is None or value != value else str(value) for value in column], dtype=object)
