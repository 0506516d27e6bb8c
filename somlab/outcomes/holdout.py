"""The rows that are learned from, and those that are held out to measure on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from somlab.arrays import Floats, Ints, Mask
from somlab.model.outcome import Target
from somlab.outcomes.regression import Examples
from somlab.outcomes.target import outcome_values
from somlab.sampling import even_rows, rows_from_each
from somlab.table import Preparation, Table
from somlab.table.identifiers import best_id

MOST_EXAMPLES = 20_000
"""More rows than this hardly change a scorer of a few hundred terms."""
_MOST_VALUES = 4_000_000  # of the matrix, in the examples of a wide table


@dataclass(frozen=True, eq=False)
class Holdout:
    """A third of the rows with a known outcome are held out, and a third of the events with them.

    The same rows and seed give the same split in any order, so the rows that guide the map are never measured on.
    """

    features: pl.DataFrame
    outcome: Floats
    weights: Floats
    yes_no: bool
    seed: int
    ids: pl.Series | None = None

    @classmethod
    def of(cls, target: Target, table: Table, preparation: Preparation, weights: Floats | None, seed: int) -> "Holdout":
        frame = table.frame
        # An id that most rows share is not taken to name them, but still tells whose they are.
        keys = [frame[name] for name, kind in table.kinds.items() if kind == "id"]
        ids = frame[preparation.id or best_id(keys)] if preparation.id or keys else None
        outcome = outcome_values(target, frame, weights)
        weights = np.ones(len(frame)) if weights is None else weights
        return cls(frame[preparation.features], outcome, weights, target.event is not None, seed, ids)

    @cached_property
    def known(self) -> Ints:
        """The rows that have an outcome, from its lowest value up, and otherwise shuffled."""
        rows = np.flatnonzero(~np.isnan(self.outcome))
        content = pl.DataFrame([self.features.hash_rows().alias("features"), pl.Series("outcome", self.outcome)])
        by_content = rows[np.argsort(content.hash_rows().to_numpy()[rows])]
        # A stream of its own: the user may have shuffled or made the rows with this very seed.
        shuffled = np.random.default_rng([self.seed, 1]).permutation(by_content)
        return shuffled[np.argsort(self.outcome[shuffled], kind="stable")]

    @cached_property
    def _is_held_out(self) -> Mask:
        """For each of `known`. The rows of one id stay together, unless that leaves a side with one outcome alone."""
        by_row = np.arange(len(self.known)) % 3 == 1
        if self.ids is None or self.ids.drop_nulls().n_unique() == self.ids.count():
            return by_row
        rows, place = self.ids[self.known].to_frame("id").with_row_index("place"), pl.col("place")
        last = pl.when(pl.col("id").is_null()).then(place).otherwise(place.max().over("id"))
        by_id = rows.select(last.rank("dense") % 3 == 2).to_series().to_numpy()
        sides = [self.outcome[self.known[side]] for side in (by_id, ~by_id)]
        return by_id if all(len(side) and np.ptp(side) for side in sides) else by_row

    @cached_property
    def held_out(self) -> Ints:
        return self.known[self._is_held_out]

    @cached_property
    def learning(self) -> Ints:
        return self.known[~self._is_held_out]

    def sample(self, rows: Ints, size: int = MOST_EXAMPLES) -> Ints:
        """At most `size` of `rows`. Events are drawn first, up to a quarter of it, since they may be rare."""
        if self.yes_no:
            return rows[rows_from_each(self.outcome[rows].astype(np.intp), size, size, self.seed)]
        return rows[even_rows(len(rows), size, self.seed)]

    def examples(self, rows: Ints, n_columns: int, prepare: Callable[[Ints], Floats]) -> tuple[Ints, Examples]:
        """A sample of `rows`, and what a scorer learns from it. `prepare` gives rows of the matrix."""
        picked = self.sample(rows, int(np.clip(_MOST_VALUES // n_columns, 1000, MOST_EXAMPLES)))
        shift = self._log_odds(rows) - self._log_odds(picked) if self.yes_no else 0.0
        return picked, Examples(prepare(picked), self.outcome[picked], self.weights[picked], self.yes_no, shift)

    def _log_odds(self, rows: Ints) -> float:
        rate = np.average(self.outcome[rows], weights=self.weights[rows])
        return float(np.log(rate / (1 - rate)))
