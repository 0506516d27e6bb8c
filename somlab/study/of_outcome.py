"""A study's questions about an outcome such as churn."""

import polars as pl

from somlab.errors import InputError
from somlab.files import PathName
from somlab.study.of_rows import OfRows
from somlab.table.export import write_table


class OfOutcome(OfRows):
    def contact_list(self, share: float = 0.1) -> pl.DataFrame:
        """The rows most likely to have the outcome, best first, without those that have had it already.

        Parameters
        ----------
        share : float, default 0.1
            The top share of all rows. `study.outcome.top(share).sentence` says what it would catch.

        Returns
        -------
        DataFrame
            As `assignments`.
        """
        if self.outcome is None:
            raise InputError("A contact list needs an outcome. Name the column that holds it, such as churn.")
        top = self.outcome.top(share)
        if not len(top.rows):
            raise InputError(top.sentence)
        return self.assignments(rows=top.contacts)

    def write_contact_list(self, path: PathName, share: float = 0.1) -> None:
        """Write `contact_list` as .csv, .xlsx or .parquet. The table and the model file are never overwritten.

        Parameters
        ----------
        path : path
            Its ending gives the format.
        share : float, default 0.1
            As for `contact_list`.
        """
        write_table(self.contact_list(share), path, [self.table.path, self.model.source])
