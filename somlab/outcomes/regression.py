"""Fitting a scorer: a smooth level over the map's cells, and a bent line for each column of the matrix.

It is one penalised regression. How far the lines may tilt and bend, and the levels differ, is set by the marginal
likelihood (MacKay 1992), so there is nothing to tune.
"""

from typing import NamedTuple

import numpy as np

from somlab import privacy
from somlab.arrays import Floats, Ints
from somlab.core.columns import effective_rows
from somlab.model.outcome import Curve, Scorer, chance
from somlab.som import Grid

N_SHUFFLES = 300
"""The columns must explain the outcome better than they explain any of this many shuffles of it."""
_MOST_TERMS = 240  # a step takes time in proportion to the square of this
_KNOTS = (0.1, 0.3, 0.5, 0.7, 0.9)  # the quantiles at which a line may bend
_MOST_BUMPS = 6  # along each side of the map
_ROWS_A_BUMP = 25  # with fewer, a cell's level could tell the outcome of one row
_LIKENESS = 5  # a column's prior is that of all columns, until it has the evidence of this many terms
_STEPS = 12  # scores have settled by then
_TILT, _BEND, _GAP, _LEVEL = range(4)


class Examples(NamedTuple):
    """The rows to learn from."""

    gapped: Floats
    outcome: Floats
    weights: Floats
    yes_no: bool
    shift: float = 0.0
    """What to add to the log-odds, since events were drawn more often than other rows."""


class _Term(NamedTuple):
    """One column of the regression: (a column of the matrix, clipped to `low`..`high`, less `mean`) / `scale`."""

    kind: int
    column: int
    low: float = 0.0
    high: float = 0.0
    mean: float = 0.0
    scale: float = 1.0

    def at(self, values: Floats) -> Floats:
        if self.kind == _GAP:
            return np.isnan(values) - self.mean
        return np.nan_to_num((values.clip(self.low, self.high) - self.mean) / self.scale)


def fit_scorer(examples: Examples, seed: int, grid: Grid | None = None, cells: Ints | None = None) -> Scorer:
    """With no `grid`, there is one level for all. Where nothing beats chance, every row gets the same score."""
    y, limits = examples.outcome, None
    if not examples.yes_no:
        # One huge value must neither bend a line towards its row, nor be read back from it.
        ordered = np.sort(y)
        ends = ordered[[privacy.MIN_ROWS - 1, -privacy.MIN_ROWS]]
        y, limits = y.clip(*ends), [*privacy.ends(ends)]
    weights = examples.weights * effective_rows(examples.weights) / examples.weights.sum()
    mean = float(np.average(y, weights=weights))
    center, spread = (0.0, 1.0) if examples.yes_no else (mean, float(y.std()) or 1.0)

    by_column = np.ascontiguousarray(examples.gapped.T)
    terms = [term for column, values in enumerate(by_column) for term in _terms(column, values)]
    bumps = np.zeros((0, 0)) if grid is None else _bumps(grid, len(y))
    design = np.empty((len(terms) + bumps.shape[1], len(y)), dtype=np.float32)
    for row, term in zip(design, terms, strict=False):
        row[:] = term.at(by_column[term.column])
    if cells is not None:
        bumps = bumps - bumps[cells].mean(axis=0)
        design[len(terms) :] = bumps[cells].T

    strengths, beats_chance = _strengths(design, weights * (y - mean) / spread, seed)
    if not beats_chance:
        level = np.log(mean / (1 - mean)) + examples.shift if examples.yes_no else mean
        return Scorer([float(level)] * (len(bumps) + 1), [], limits)
    kept = np.sort(np.argsort(-strengths[: len(terms)])[:_MOST_TERMS])
    design, terms = design[[*kept, *range(len(terms), len(design))]], [terms[index] for index in kept]
    kinds = np.array([term.kind for term in terms] + [_LEVEL] * bumps.shape[1])
    owners = np.array([term.column + 1 for term in terms] + [0] * bumps.shape[1])
    fitted = spread * _solve(design, (y - center) / spread, weights, examples.yes_no, kinds, owners)
    levels = center + examples.shift + fitted[-1] + np.append(bumps @ fitted[len(terms) : -1], 0)
    return Scorer(levels.tolist(), _curves(terms, fitted), limits)


def _terms(column: int, values: Floats) -> list[_Term]:
    """A tilt, a bend at each knot, and a step for its gaps."""
    known = np.sort(values[~np.isnan(values)])
    n_gaps = len(values) - len(known)
    terms = [_Term(_GAP, column, mean=n_gaps / len(values))] if min(n_gaps, len(known)) >= privacy.MIN_ROWS else []
    # A line through a few odd rows would tell their outcomes.
    if len(known) < 2 * privacy.MIN_ROWS or (known != known[len(known) // 2]).sum() < privacy.MIN_ROWS:
        return terms
    low, high = privacy.ends(known[[0, -1]])
    mean, spread = float(known.mean()), float(known.std())
    if ((known == known[0]) | (known == known[-1])).all():
        # By its range, not by its spread, so that a rare level is not trusted more than a common one.
        return [*terms, _Term(_TILT, column, low, high, mean, (high - low) / 2)]
    step = spread / 8  # knots are rounded to it, so that none is a row's value
    inner = np.unique(np.round(np.quantile(known, _KNOTS) / step)) * step
    is_inside = (known[privacy.MIN_ROWS - 1] < inner) & (inner < known[-privacy.MIN_ROWS])
    pieces = [(knot, high) if knot >= mean else (low, knot) for knot in inner[is_inside].tolist()]
    bends = [_Term(_BEND, column, a, b, float(known.clip(a, b).mean()), spread) for a, b in pieces]
    return [*terms, _Term(_TILT, column, low, high, mean, spread), *bends]


def _bumps(grid: Grid, n_rows: int) -> Floats:
    """(cells, bumps): overlapping hills that cover the map, of which any smooth surface is a sum."""
    count = int(np.clip(np.sqrt(n_rows / _ROWS_A_BUMP), 2, _MOST_BUMPS))
    rows, columns = (np.unique(np.linspace(0, side - 1, count).round().astype(int)) for side in grid.shape)
    peaks = (rows[:, None] * grid.shape[1] + columns).ravel()
    width = 0.8 * max(np.sqrt(grid.n_cells / len(peaks)), 1.0)
    return grid.spread(1.0 * (np.arange(grid.n_cells)[:, None] == peaks), width)


def _strengths(design: Floats, residuals: Floats, seed: int) -> tuple[Floats, bool]:
    """How strongly each term goes with the outcome, and whether all together do so more than for shuffled ones."""
    rng = np.random.default_rng(seed)
    outcomes = np.array([residuals, *(rng.permutation(residuals) for _ in range(N_SHUFFLES))], dtype=np.float32)
    lengths = np.maximum(np.linalg.norm(design, axis=1), 1e-6)
    strengths = (np.abs(outcomes @ design.T) / lengths).astype(float)
    # Fourth powers notice one strong term as well as many weak ones.
    totals = (strengths**4).sum(axis=1)
    return strengths[0], bool(totals[0] > totals[1:].max())


def _solve(design: Floats, y: Floats, weights: Floats, yes_no: bool, kinds: Ints, owners: Ints) -> Floats:
    """The terms' coefficients, and last the intercept. Newton steps alternate with updates of the priors."""
    design = np.vstack([design, np.ones(len(y), dtype=design.dtype)])
    coefficients, noise = np.zeros(len(design)), 1.0
    of_kind, of_owner = np.full(4, 0.1), np.ones(owners.max() + 1)
    if yes_no:
        coefficients[-1] = np.log(weights @ y / (weights @ (1 - y)))

    def misfit(trial: Floats) -> float:
        sums = trial.astype(design.dtype) @ design
        losses = np.logaddexp(0, sums) - y * sums if yes_no else (y - sums) ** 2 / (2 * noise)
        return float(weights @ losses + penalties @ trial**2 / 2)

    for _ in range(_STEPS):
        penalties = np.append(1 / (of_kind[kinds] * of_owner[owners]), 1e-6)
        sums = coefficients.astype(design.dtype) @ design
        expected = chance(sums) if yes_no else sums
        scaled = design * np.sqrt(weights * (expected * (1 - expected) if yes_no else 1 / noise)).astype(design.dtype)
        covariance = np.linalg.inv(scaled @ scaled.T + np.diag(penalties))
        slope = design @ (weights * (y - expected) / noise).astype(design.dtype) - penalties * coefficients
        step, before = covariance @ slope, misfit(coefficients)
        # With rare events, a full step can overshoot.
        trials = (coefficients + step / 2**halvings for halvings in range(8))
        coefficients = next((trial for trial in trials if misfit(trial) <= before), coefficients)

        used, squares = (1 - penalties * np.diag(covariance))[:-1].clip(0), coefficients[:-1] ** 2
        of_kind = (np.bincount(kinds, squares / of_owner[owners], 4) + 0.01) / (np.bincount(kinds, used, 4) + 0.1)
        of_kind = of_kind.clip(max=10)
        of_owner = (np.bincount(owners, squares / of_kind[kinds]) + _LIKENESS) / (np.bincount(owners, used) + _LIKENESS)
        if not yes_no:
            errors = y - coefficients.astype(design.dtype) @ design
            noise = max(weights @ errors**2 / max(weights.sum() - used.sum(), 1), 0.01)
    return coefficients


def _curves(terms: list[_Term], coefficients: Floats) -> list[Curve]:
    """Add up each column's terms."""
    curves = []
    for column in sorted({term.column for term in terms}):
        own = [(term, size) for term, size in zip(terms, coefficients, strict=False) if term.column == column]
        knots = sorted({end for term, _ in own for end in (term.low, term.high)})
        *heights, gap = np.sum([size * term.at(np.array([*knots, np.nan])) for term, size in own], axis=0).tolist()
        curves.append(Curve(column, knots, heights, gap))
    return curves
