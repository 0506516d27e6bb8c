"""A label for each row, such as its class or its name, gathered by cell."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab import phrases
from somlab.arrays import Floats
from somlab.errors import InputError
from somlab.plots.layers import Labels

if TYPE_CHECKING:
    from somlab.study import Study

_MOST_LEVELS = 12  # slices that a pie of a few pixels can still show
_MOST_LINES = 3  # names on one cell; more would reach far into its neighbours


class RowLabels:
    """`labels` is the name of a column, or one label for each row of the study."""

    def __init__(self, study: Study, labels: Any) -> None:
        import polars as pl

        answers: list[str] = []
        if isinstance(labels, str):
            if labels not in study.table.frame.columns:
                raise InputError(f"The table has no column {labels!r}.")
            self.title = study.columns[labels].label if labels in study.columns else labels
            texts, answers = study.table.frame[labels], list(study.table.orders.get(labels, ()))
        else:
            self.title = str(getattr(labels, "name", None) or "Labels")
            if np.ndim(labels) != 1 or len(labels) != study.n_rows:
                raise InputError(f"Give one label for each of the {study.n_rows:,} rows, not {np.shape(labels)}.")
            texts = labels if isinstance(labels, pl.Series) else pl.Series(np.asarray(labels).tolist(), strict=False)
        texts = texts.fill_nan(None) if texts.dtype.is_float() else texts
        self._order = answers.index if answers else float if texts.dtype.is_numeric() else str
        weights = 1.0 if study.row_weights is None else study.row_weights
        frame = pl.DataFrame({"cell": study.cells, "text": texts.cast(pl.String)}).with_columns(weight=weights)
        frame = frame.filter(pl.col("cell") >= 0).drop_nulls()
        self._n_rows, self._hits = len(frame), study.hits
        self._sums = frame.group_by("cell", "text").sum().sort("weight", "text", descending=[True, False])

    @cached_property
    def levels(self) -> list[str]:
        """The commonest labels, in order, and last one for all the others if there are any."""
        totals = self._sums.group_by("text").sum().sort("weight", "text", descending=[True, False])["text"]
        kept = sorted(totals[: _MOST_LEVELS - (len(totals) > _MOST_LEVELS)], key=self._order)
        return kept + [f"{len(totals) - len(kept):,} others"] * (len(kept) < len(totals))

    @property
    def are_classes(self) -> bool:
        """Whether the labels are shared by many rows, rather than being their names."""
        return self._sums["text"].n_unique() * 2 <= self._n_rows

    def counts(self) -> Floats:
        """(cells, `levels`): the weight of the rows in each."""
        table = np.zeros((len(self._hits), max(len(self.levels), 1)))
        codes = self._sums["text"].replace_strict(self.levels, range(len(self.levels)), default=table.shape[1] - 1)
        np.add.at(table, (self._sums["cell"].to_numpy(), codes.to_numpy()), self._sums["weight"].to_numpy())
        return table

    def layer(self) -> Labels:
        """Each cell's commonest class, or its first few names. Where they would collide, the fuller cell wins."""
        most = 1 if self.are_classes else _MOST_LINES
        texts = ["\n".join([*found][:most] + ["…"] * (1 < most < len(found))) for found in self._by_cell]
        return Labels(texts, self._hits)

    def values(self) -> list[str]:
        """What to show of a cell that is pointed at."""
        totals, classes = self.counts().sum(axis=1).tolist(), self.are_classes
        return [
            ", ".join(
                f"{phrases.percent(part / (total or 1))} {text}" if classes else text for text, part in found.items()
            )
            for found, total in zip(self._by_cell, totals, strict=True)
        ]

    @cached_property
    def _by_cell(self) -> list[dict[str, float]]:
        found: list[dict[str, float]] = [{} for _ in self._hits]
        for cell, text, weight in self._sums.group_by("cell", maintain_order=True).head(_MOST_LINES + 1).iter_rows():
            found[cell][text] = weight
        return found
