"""A made-up table of customers, whose groups are known."""

from datetime import date, timedelta

import numpy as np
import polars as pl


def make_customers(n_rows=600, seed=0, shares=(0.5, 0.3, 0.2)):
    """Three plain groups: 0 is young and spends little, 1 spends much, 2 is old, lives north and leaves."""
    rng = np.random.default_rng(seed)
    group = rng.choice(3, n_rows, p=shares)
    visits = rng.normal(np.array([10, 30, 10])[group], 1.5).round(1)
    return pl.DataFrame(
        {
            "customer_id": [f"{number:05d}" for number in range(n_rows)],
            "age": rng.normal(np.array([25, 40, 65])[group], 2.5).round(),
            "spend": rng.normal(np.array([200, 900, 300])[group], 30).round(2),
            "visits": pl.Series(visits).scatter([3, 4], None),
            "region": np.where(group == 2, "North", rng.choice(["South", "East"], n_rows, p=[0.9, 0.1])),
            "joined": [date(2020, 1, 1) + timedelta(days=int(day)) for day in rng.integers(0, 900, n_rows)],
            "churn": (rng.random(n_rows) < np.array([0.1, 0.05, 0.6])[group]).astype(int),
            "plan": rng.choice(["Basic", "Plus"], n_rows),
        }
    ), group
