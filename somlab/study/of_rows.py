"""A study's questions about rows: their segments, groups of them, and those that fit nowhere."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from somlab.arrays import Ints, Mask
from somlab.core import selection
from somlab.core.contrast import contrast, differences_frame
from somlab.files import PathName
from somlab.maps.misfits import find_outliers
from somlab.progress import ProgressCallback, Stages
from somlab.segments import assignments
from somlab.study.base import StudyBase
from somlab.table.export import format_of, write_table


class OfRows(StudyBase):
    def assignments(
        self, forecast: str | Iterable[str] = (), rows: ArrayLike | None = None, slim: bool = False
    ) -> pl.DataFrame:
        """Every row in order: its own columns, the lead's segment, its cell, each partition's segment, and its fit.

        Parameters
        ----------
        forecast : str or list of str, optional
            Describe-only columns. Each row gets its segment's mean of them in the training table.
        rows : array of int or bool, optional
            Only these rows, as numbers in any order or as a mask.
        slim : bool, default False
            Give only the id, `segment`, `segment_name`, `confidence` and `model`, for loading into another system.
        """
        picked = None if rows is None else selection.row_numbers(rows, self.n_rows)
        if slim:
            return assignments.slim_assignments(self.partition(), self.model.identity, picked)
        columns, own = [forecast] if isinstance(forecast, str) else forecast, self.table.original
        added = assignments.assignments(self.placement, self.partitions, self.lead, self._training, columns, picked)
        if self.outcome is not None:
            scores = self.outcome.scores
            added["outcome_score"] = pl.Series(scores if picked is None else scores[picked], nan_to_null=True)
        return assignments.beside(own if picked is None else own[picked], added)

    def write_assignments(
        self,
        path: PathName,
        forecast: str | Iterable[str] = (),
        progress: ProgressCallback | None = None,
        slim: bool = False,
    ) -> None:
        """Write `assignments` as .csv, .xlsx or .parquet. The table and the model file are never overwritten.

        A workbook also gets the lead's `profile`, on a sheet of its own.

        Parameters
        ----------
        path : path
            Its ending gives the format.
        forecast, slim
            As for `assignments`.
        progress : callable, optional
            As for `analyze`.
        """
        Stages(progress).begin("Writing")
        has_sheets = bool(self.partitions) and format_of(path) == "xlsx"
        sheets = {"Profiles": assignments.profile(self.partition(), "mean")} if has_sheets else {}
        write_table(self.assignments(forecast, slim=slim), path, [self.table.path, self.model.source], sheets)

    @property
    def is_outlier(self) -> Mask:
        """Whether each row fits no cell."""
        return selection.row_mask(find_outliers(self.placement, self._training).rows, self.n_rows)

    def outliers(self) -> pl.DataFrame:
        """The rows that fit no cell, the worst first, each with the feature most to blame and a reason in words."""
        return assignments.outlier_table(self.placement, self._training)

    def select(
        self,
        cells: Iterable[int] | None = None,
        segment: tuple[str | None, int | str] | int | str | None = None,
        between: Mapping[str, Any] | None = None,
        rows: ArrayLike | None = None,
    ) -> Mask:
        """A mask of the rows that meet all that is given.

        Parameters
        ----------
        cells : list of int, optional
        segment : int, str or (key, segment), optional
            Without a key, a segment of the lead.
        between : dict, optional
            {column: (lowest, highest)}, ends included and None for open; or {column: [levels]}.
        rows : array of int or bool, optional
        """
        chosen = selection.in_ranges(self.placement, between or {})
        if cells is not None:
            chosen &= selection.in_cells(self.placement, cells)
        if segment is not None:
            key, which = segment if isinstance(segment, tuple | list) else (None, segment)
            chosen &= self.labels(key) == self.partition(key).number(which)
        if rows is not None:
            chosen &= selection.row_mask(rows, self.n_rows)
        return chosen

    def rows_of_cell(self, cell: int) -> Ints:
        """The numbers of a cell's rows, the most typical first.

        Parameters
        ----------
        cell : int
            Cells are numbered row by row, from 0.

        Returns
        -------
        array of int
        """
        rows = np.flatnonzero(self.cells == cell)
        return rows[np.argsort(self.distances[rows], kind="stable")]

    def cells_of_rows(self, rows: ArrayLike) -> Ints:
        """Where `rows` gather: each cell that is mostly theirs, and the next densest until two thirds are in.

        Parameters
        ----------
        rows : array of int or bool
            Such as the result of `select`.

        Returns
        -------
        array of int
            The cells' numbers, ascending.
        """
        cells = self.cells[selection.row_numbers(rows, self.n_rows)]
        counts = np.bincount(cells[cells >= 0], minlength=len(self.hits))
        shares = counts / np.maximum(self.hits, 1)
        order = np.argsort(-shares, kind="stable")
        needed = np.cumsum(counts[order]) - counts[order] < counts.sum() * 2 / 3
        return np.sort(order[needed | (shares[order] >= 0.5)])

    def levels(self, column: str) -> list[str]:
        """Every level of a category or an ordered column that `select` takes, rare ones included.

        Parameters
        ----------
        column : str

        Returns
        -------
        list of str
            In the answers' order, or else the commonest first.
        """
        return selection.levels_of(self.placement, column)

    def contrast(self, rows: ArrayLike, against: ArrayLike | None = None) -> pl.DataFrame:
        """How `rows` differ from the rest, or from the rows `against`. The largest difference comes first.

        Parameters
        ----------
        rows : array of int or bool
            Such as the result of `select`.
        against : array of int or bool, optional

        Returns
        -------
        polars.DataFrame
            A line for each number and each level. `effect` is the difference in standard deviations.

        Examples
        --------
        >>> study.contrast(study.select(between={"spend": (5000, None)}))
        """
        reference = None if against is None else selection.row_mask(against, self.n_rows)
        group = selection.row_mask(rows, self.n_rows)
        return differences_frame(
            contrast(self.columns.values(), group, reference, weights=self.row_weights, seed=self.seed)
        )

    def find(self, id: Any, n_similar: int = 10) -> selection.Found:
        """The row with this id (with no id column, its number from 1), its cell, and the rows most like it.

        Parameters
        ----------
        id : str or int
        n_similar : int, default 10

        Returns
        -------
        Found
            Its `frame` has the row, and then the similar ones.
        """
        row = selection.row_of(self.placement, id)
        similar, distances = selection.most_similar(self.placement, row, n_similar)
        frame = self.assignments(rows=np.append(row, similar))
        return selection.Found(row, int(self.cells[row]), similar, distances, frame)
