"""Latent classes in SQL. It follows `Mixture.log_odds`, without the terms that are the same for every class."""

from itertools import combinations_with_replacement

import numpy as np

from somlab.arrays import Floats
from somlab.classes.mixture import Mixture
from somlab.classes.variables import SPIKE_TOLERANCE, Variable
from somlab.sql.text import FLOAT, Step, case, number, total


def class_odds(row: Step, mixture: Mixture, table: str, kept: list[str]) -> tuple[Step, dict[str, Floats]]:
    """A row for each class `n` with its log `odds`, beside the `kept` columns; and the columns that `table` needs."""
    loadings, means, spreads = mixture.loadings, mixture.means, mixture.spreads
    unique = 1 - (loadings**2).sum(axis=0)
    extra, pulls = (1 / unique - 1) / spreads**2, loadings / (unique * spreads)
    variables, shared, factors = range(len(spreads)), np.flatnonzero(loadings.any(axis=0)), range(len(loadings))
    coefficients = {"prior": np.log(mixture.shares)}
    for v in variables:
        coefficients[f"slope{v}"] = mixture.slopes[:, v] + means[:, v] * extra[v]
        coefficients[f"offset{v}"] = mixture.offsets[:, v] + means[:, v] ** 2 * extra[v] / 2
    coefficients |= {f"mean{v}": means[:, v] for v in shared}

    passed = {name: f"r.{name}" for name in kept}
    row = row.then(passed | {f"v{v}": _read(variable) for v, variable in enumerate(mixture.variables)})
    terms = [f"COALESCE(p.slope{v} * r.v{v} - p.offset{v}, 0)" for v in variables]
    columns = {"n": "p.n", "odds": total(["p.prior", *terms])}
    for i in factors:
        columns[f"score{i}"] = total(f"COALESCE({number(pulls[i, v])} * (r.v{v} - p.mean{v}), 0)" for v in shared)
    for i, j in combinations_with_replacement(factors, 2):
        parts = loadings[i] * loadings[j] / unique
        terms = [case({f"r.v{v} IS NULL": 0}, number(parts[v])) for v in shared]
        columns[f"precision{i}_{j}"] = f"CAST({total([str(int(i == j)), *terms])} AS {FLOAT})"
    leaning = np.flatnonzero(mixture.leanings).tolist()
    columns |= {f"v{v}": f"r.v{v}" for v in leaning} | {f"slope{v}": f"p.slope{v}" for v in leaning}
    row = row.then(passed | columns, beside=table)

    for i in factors:  # Gaussian elimination, a factor a step
        pivot, later = f"r.precision{i}_{i}", factors[i + 1 :]
        columns = {"n": "r.n", "odds": f"r.odds + r.score{i} * r.score{i} / {pivot} / 2"}
        if later:
            columns |= {f"{name}{v}": f"r.{name}{v}" for v in leaning for name in ("v", "slope")}
        else:
            columns["odds"] = total([columns["odds"], *(_lean(mixture, v, f"r.score{i} / {pivot}") for v in leaning)])
        for j in later:
            columns[f"score{j}"] = f"r.score{j} - r.precision{i}_{j} * r.score{i} / {pivot}"
        for j, k in combinations_with_replacement(later, 2):
            columns[f"precision{j}_{k}"] = f"r.precision{j}_{k} - r.precision{i}_{j} * r.precision{i}_{k} / {pivot}"
        row = row.then(passed | columns)
    return row, coefficients


def _lean(mixture: Mixture, v: int, habit: str) -> str:
    pull = f"{number(mixture.leanings[v])} * {habit}"
    return f"COALESCE({pull} * r.v{v} - LN(1 + EXP(r.slope{v} + {pull})), 0)"


def _read(variable: Variable) -> str:
    """As `Variable.read`: from 0 to 1, or NULL."""
    value = f"r.x{variable.column}"
    unknown = [f"{value} IS NULL", *(f"r.x{column} > 0" for column in variable.earlier)]
    if variable.kind == "level":
        return case({" OR ".join(unknown): "NULL", f"{value} > 0": 1}, 0)
    at_spike = [] if variable.spike is None else [f"ABS({value} - {number(variable.spike)}) <= {SPIKE_TOLERANCE}"]
    if variable.kind == "equals":
        return case({unknown[0]: "NULL", at_spike[0]: 1}, 0)
    low, high = number(variable.low), number(variable.high)
    ends = {" OR ".join(unknown + at_spike): "NULL", f"{value} <= {low}": 0, f"{value} >= {high}": 1}
    return case(ends, f"({value} - {low}) / {number(variable.high - variable.low)}")
