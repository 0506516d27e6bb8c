"""A fitted class model, and how it scores rows."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.classes.variables import Variable, read
from somlab.threads import map_ordered, serial_blas

_BLOCK_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Mixture:
    """Within a class the variables are independent, but for a few factors that run through every class alike.

    A known value x adds `slope * x - offset` to a class's log odds. An unknown one adds nothing.
    """

    missing: ClassVar[str] = "skip"

    variables: tuple[Variable, ...]
    shares: Floats
    """(classes,)."""
    slopes: Floats
    """(classes, variables), as are `offsets` and `means`."""
    offsets: Floats
    means: Floats
    spreads: Floats
    """(variables,): the standard deviation within a class."""
    loadings: Floats
    """(factors, variables): the correlation with each factor within a class. Only amounts have any."""
    leanings: Floats
    """(variables,): how the log odds of a yes grow with the habit, which is the row's score on the last factor.

    Where it is not 0, the slope is those log odds with no habit, and the offset is 0.
    """

    @property
    def n_clusters(self) -> int:
        return len(self.shares)

    def log_odds(self, values: Floats, known: Floats) -> Floats:
        """(classes, rows), from (variables, rows) with 0 for unknown values, and 1 or 0 for known or not."""
        odds = _times(self.slopes, values) - _times(self.offsets, known)
        odds += np.log(self.shares, dtype=values.dtype)[:, None]
        if len(self.loadings):
            used = int(np.flatnonzero(self.loadings.any(axis=0))[-1]) + 1
            gain, habits = self._for_factors(values[:used], known[:used], used)
            odds += gain + habits * _times(self.leanings, values)
            for index in np.flatnonzero(self.leanings):
                yes = self.slopes[:, index, None].astype(values.dtype) + float(self.leanings[index]) * habits
                odds -= np.log1p(np.exp(np.minimum(yes, 60))) * known[index]
        return odds

    def predict_proba(self, X: Floats) -> Floats:
        """(rows, classes), for prepared rows with NaN for gaps."""
        return self._in_blocks(X, lambda odds: memberships(odds)[0].T)

    def predict(self, X: Floats) -> Ints:
        """Each row's likeliest class, or -1 if nothing is known of it."""
        labels = self._in_blocks(X, lambda odds: odds.argmax(axis=0))
        blank = np.flatnonzero(np.isnan(X[:, 0]))
        labels[blank[np.isnan(X[blank]).all(axis=1)]] = -1
        return labels

    def rescaled(self, multipliers: Floats) -> "Mixture":
        """The same model for a matrix whose features have been multiplied by these."""

        def moved(one: Variable, by: float) -> Variable:
            return one._replace(spike=one.spike and one.spike * by, low=one.low * by, high=one.high * by)

        return replace(self, variables=tuple(moved(one, multipliers[one.feature]) for one in self.variables))

    def fitted_state(self) -> dict[str, Any]:
        """JSON values and arrays, from which `from_state` makes this again."""
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {"variables": [variable._asdict() for variable in self.variables]}

    @classmethod
    def from_state(cls, variables: list[dict[str, Any]], loadings: Any, **arrays: Any) -> "Mixture":
        restored = tuple(Variable(**one)._replace(earlier=tuple(one["earlier"])) for one in variables)
        return cls(restored, loadings=np.reshape(loadings, (-1, len(restored))), **arrays)

    def _for_factors(self, values: Floats, known: Floats, used: int) -> tuple[Floats, Floats]:
        """The log of a Gaussian's density with the factors over that without them, and the habit, by class and row."""
        loadings, means, spreads = self.loadings[:, :used], self.means[:, :used], self.spreads[:used]
        unique = 1 - (loadings**2).sum(axis=0)
        extra = (1 / unique - 1) / spreads**2
        gain = _times(means * extra, values) - _times((means**2 * extra + np.log(unique)) / 2, known)
        gain -= _times(extra / 2, values**2)
        pulls = loadings / (unique * spreads)
        scores = _times(pulls, values)[:, None] - _times(pulls[:, None] * means, known)
        precision = _times(loadings[:, None] * loadings / unique, known)
        # Gaps give each row a precision matrix of its own. Elimination solves them all at once.
        for i in range(len(loadings)):
            precision[i, i] += 1
            gain += 0.5 * (scores[i] ** 2 / precision[i, i] - np.log(precision[i, i]))
            ratios = precision[i + 1 :, i, None] / precision[i, i]
            scores[i + 1 :] -= ratios * scores[i]
            precision[i + 1 :] -= ratios * precision[i]
        return gain, scores[-1] / precision[-1, -1]

    def _in_blocks(self, X: Floats, finish: Any) -> Any:
        def score(start: int) -> Any:
            values = read(self.variables, X[start : start + _BLOCK_ROWS])
            known = np.isfinite(values)
            return finish(self.log_odds(np.where(known, values, 0), known.astype(float)))

        with serial_blas():
            return np.concatenate(map_ordered(score, range(0, max(len(X), 1), _BLOCK_ROWS)))


def _times(coefficients: Floats, rows: Floats) -> Floats:
    """One product for all the coefficients' leading axes, in the rows' precision."""
    flat = coefficients.reshape(-1, len(rows)).astype(rows.dtype)
    return (flat @ rows).reshape(*coefficients.shape[:-1], rows.shape[1])


def memberships(log_odds: Floats) -> tuple[Floats, Floats]:
    """(classes, rows) that add up to 1 for each row, and the log of what they added up to before."""
    top = log_odds.max(axis=0)
    shares = np.exp(np.maximum(log_odds - top, -40))  # smaller numbers would be denormal, and slow, in products
    totals = shares.sum(axis=0)
    return shares / totals, top + np.log(totals)
