"""A fitted class model, and how it scores rows."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.classes.variables import Known, Variable, read, times
from somlab.threads import map_ordered, serial_blas

_BLOCK_ROWS = 8192  # scored at once, so that memory does not grow with the table
_VALUES_AT_ONCE = 1 << 16  # so that they stay in the cache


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

    def log_odds(self, values: Floats, known: Known) -> Floats:
        """(classes, rows), from (variables, rows) with 0 for unknown values."""
        log_shares = np.log(self.shares, dtype=values.dtype)[:, None]
        if not len(self.loadings):
            return times(self.slopes, values) + (log_shares - known.times(self.offsets))
        # The factors multiply each class's density by that of a Gaussian with them over one without them.
        unique = 1 - (self.loadings**2).sum(axis=0)
        extra = (1 / unique - 1) / self.spreads**2
        used = slice(int(np.flatnonzero(self.loadings.any(axis=0))[-1]) + 1)
        odds = times(self.slopes + self.means * extra, values)
        for_all, habits = self._add_factors(odds, values[used], known, unique[used])
        for_all = for_all - times(extra[used] / 2, values[used] ** 2)
        odds += log_shares - known.times(self.offsets + (self.means**2 * extra + np.log(unique)) / 2)
        odds += for_all
        if len(leaning := np.flatnonzero(self.leanings)):
            odds += habits * times(self.leanings, values)
        step = _VALUES_AT_ONCE // max(odds.size, 1) + 1
        for start in range(0, len(leaning), step):
            some = leaning[start : start + step]
            yes = self.leanings[some, None, None].astype(values.dtype) * habits
            yes += self.slopes.T[some, :, None].astype(values.dtype)
            np.exp(np.minimum(yes, 60, out=yes), out=yes)
            yes += 1
            odds -= np.einsum("vcr,vr->cr", np.log(yes, out=yes), known.flags[some])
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

    def _add_factors(self, odds: Floats, amounts: Floats, known: Known, unique: Floats) -> tuple[Floats, Floats]:
        """Add what the factor scores gain. Gives the part that all classes share, and the habit by class and row."""
        used = slice(len(unique))
        loadings = self.loadings[:, used]
        pulls = loadings / (unique * self.spreads[used])
        own, usual = times(pulls, amounts), known.times(pulls[:, None] * self.means[:, used])
        precision = known.times(loadings[:, None] * loadings / unique)
        # Gaps give each row a precision matrix of its own. Elimination solves them all at once.
        for i in range(len(loadings)):
            precision[i, i] += 1
            scores = own[i] - usual[i]
            habits = scores / precision[i, i]
            scores *= habits
            odds += np.multiply(scores, 0.5, out=scores)
            ratios = precision[i + 1 :, i] / precision[i, i]
            own[i + 1 :] -= ratios * own[i]
            usual[i + 1 :] -= ratios[:, None] * usual[i]
            precision[i + 1 :] -= ratios[:, None] * precision[i]
        return -0.5 * np.log(precision.diagonal().T).sum(axis=0), habits

    def _in_blocks(self, X: Floats, finish: Any) -> Any:
        def score(start: int) -> Any:
            values = read(self.variables, X[start : start + _BLOCK_ROWS])
            known = np.isfinite(values)
            return finish(self.log_odds(np.where(known, values, 0), Known(known.astype(float))))

        with serial_blas():
            return np.concatenate(map_ordered(score, range(0, max(len(X), 1), _BLOCK_ROWS)))


def memberships(log_odds: Floats) -> tuple[Floats, Floats]:
    """(classes, rows) that add up to 1 for each row, and the log of what they added up to before."""
    top = log_odds.max(axis=0)
    shares = log_odds - top
    np.exp(np.maximum(shares, -40, out=shares), out=shares)  # smaller numbers would be denormal, and slow, in products
    totals = shares.sum(axis=0)
    shares /= totals
    return shares, top + np.log(totals)
