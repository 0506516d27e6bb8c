"""Made-up customer tables that suit no model: heavy tails, many zeros, habits within every group, and gaps."""

import numpy as np
import polars as pl
from scipy.special import ndtr

Rng = np.random.Generator
TRAITS = ("habit", "tails", "zeros", "survey", "idle", "gaps", "everything")
CLOUDS = ("one factor", "strong factor", "several factors", "any correlations", "heavy tails", "categories", "survey")


def grouped(trait: str, seed: int, n_rows: int = 2000) -> tuple[pl.DataFrame, np.ndarray]:
    """A table of 2 to 6 groups of unequal size, and each row's group."""
    rng = np.random.default_rng([TRAITS.index(trait), seed])
    k = int(rng.integers(2, 7))
    truth = rng.choice(k, n_rows, p=rng.dirichlet(np.full(k, 5)))
    has = (lambda _: True) if trait == "everything" else trait.__eq__
    habits = rng.normal(size=(n_rows, 2 if has("habit") else 1))

    def latent(effect: float) -> np.ndarray:
        noise = rng.standard_t(3, n_rows) * 0.8 if has("tails") else rng.normal(size=n_rows)
        values = effect * rng.normal(size=k)[truth] + habits @ rng.uniform(-0.3, 0.9, habits.shape[1]) + noise
        return (values - values.mean()) / values.std()

    kinds = ["answer"] * 10 + ["flag"] * 5 + ["age"] if trait == "survey" else _kinds(rng, 13, has("zeros"))
    columns = [_column(rng, kind, [latent(1.25) for _ in range(4)]) for kind in kinds]
    if has("idle"):
        columns += [_column(rng, kind, list(rng.normal(size=(4, n_rows)))) for kind in _kinds(rng, 12, False)]
    return _frame(rng, columns, has("gaps")), truth


def cloud(kind: str, seed: int, n_rows: int = 2000, gaps: bool = False) -> pl.DataFrame:
    """Mixed columns that are all cut from one single-peaked cloud of correlated values."""
    rng = np.random.default_rng([100 + CLOUDS.index(kind), seed])
    n_columns = int(rng.integers(6, 21))
    n_factors = {"several factors": 4, "any correlations": n_columns, "survey": 2, "categories": 2}.get(kind, 1)
    factors = rng.normal(size=(n_rows, n_factors))
    scale = np.sqrt(4 / rng.chisquare(4, n_rows)) if kind == "heavy tails" else 1

    def latent() -> np.ndarray:
        direction = rng.normal(size=n_factors)
        share = rng.uniform(0.7, 0.9) if kind in ("strong factor", "any correlations") else rng.uniform(0.3, 0.8)
        common = factors @ direction / np.linalg.norm(direction)
        return (share * common + np.sqrt(1 - share**2) * rng.normal(size=n_rows)) * scale

    choices = {"categories": ["flag", "grade", "choice"], "survey": ["answer", "answer", "flag"]}
    kinds = rng.choice(choices[kind], n_columns) if kind in choices else _kinds(rng, n_columns, bool(seed % 2))
    return _frame(rng, [_column(rng, kind, [latent() for _ in range(4)]) for kind in kinds], gaps)


def _kinds(rng: Rng, n_columns: int, zeros: bool) -> list[str]:
    amounts = ["lapsed", "sometimes", "sometimes"] if zeros else ["money", "age"]
    return list(rng.choice([*amounts, "money", "count", "answer", "flag", "grade", "choice"], n_columns))


def _column(rng: Rng, kind: str, latents: list[np.ndarray]) -> np.ndarray:
    z, other = latents[:2]
    money = np.exp(np.minimum(4 + rng.uniform(0.5, 1.2) * z, 14)).round(2)
    match kind:
        case "money":
            return money
        case "lapsed":
            return money * (z > rng.uniform(-0.8, 0.3))
        case "sometimes":
            return money * (ndtr(0.7 * other) + rng.random(len(z)) > rng.uniform(0.6, 1.0))
        case "count":
            return rng.poisson(np.exp(np.minimum(rng.uniform(0, 2) + 0.6 * z, 6)))
        case "age":
            return (45 + 11 * z).round()
        case "answer":
            return np.clip((rng.uniform(2.5, 3.7) + 1.2 * z).round(), 1, 5)
        case "flag":
            return np.where(z > rng.uniform(-0.8, 0.8), "yes", "no")
        case "grade":
            return rng.permutation(list("pqrs"))[np.digitize(z, np.sort(rng.uniform(-1.2, 1.2, 3)))]
    return np.array(list("tuvw"))[(np.array(latents) + rng.normal(0, 0.4, (4, 1))).argmax(axis=0)]


def _frame(rng: Rng, columns: list[np.ndarray], gaps: bool) -> pl.DataFrame:
    """Gaps fall on single cells, and on a block of columns that some rows were never asked."""
    unasked, series = rng.random(len(columns[0])) < 0.3, []
    for place, values in enumerate(columns):
        lost = (rng.random(len(values)) < 0.08) | (unasked & (place % 3 == 0))
        series.append(pl.Series(f"v{place}", values).scatter(np.flatnonzero(lost & gaps), None))
    return pl.DataFrame(series)
