"""A model applied to a table: the one object that pages, reports and programs ask."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from somlab import phrases
from somlab.model import Recipe
from somlab.progress import ProgressCallback, Stages
from somlab.study import saved_work, scoring
from somlab.study.editing import Editing
from somlab.study.summary import Summarizing

if TYPE_CHECKING:
    from somlab.comparing.drift import Drift


@dataclass(frozen=True, eq=False, repr=False)
class Study(Summarizing, Editing):
    """A table's rows on a map and in segments. `analyze` and `score` make one.

    It never changes: every edit gives a new study, so keeping the old one is an undo. Where a method takes a `key`,
    that names a partition, such as "som" or "kmeans", and None means the lead. A segment is given by its number or
    its name.

    Attributes
    ----------
    lead, lead_reason : str
        The key of the partition that is handed over, and why.
    k, k_reason : int, str
        The lead's number of segments, and why, if it was not given.
    structure : str
        Whether the rows form groups, or the segments are cuts through one cloud.
    notes : list of str
        All that was guessed or left out. Read them first. `remarks` has the same as data.
    model : Model
        All that was learned, to save and to score other tables with.
    cells, hits : array of int
        Each row's cell, and each cell's number of rows.

    Examples
    --------
    >>> study = somlab.analyze(somlab.datasets.load("wholesale"), k=4)
    >>> study.profile()  # a row for each segment, in original units
    >>> study = study.rename(None, 0, "Cafés").merge(None, [2, 3])
    >>> study.write_assignments("segments.xlsx")
    """

    def retrain(self, progress: ProgressCallback | None = None, **changes: Any) -> "Study":
        """`analyze` the same table with some options changed. Names and notes follow the segments that live on.

        Parameters
        ----------
        progress : callable, optional
            As for `analyze`.
        **changes
            Options of `analyze`. The others stay as in `options`.

        Returns
        -------
        Study

        Examples
        --------
        >>> study.retrain(k=6, cell_shape="rectangular")
        """
        from somlab.study.training import train

        return Study.of(train(self.table, Recipe.of(**self.options | changes), Stages(progress))).with_names_of(self)

    def drift(self, later: Any = None, key: str | None = None) -> "Drift":
        """What changed from this table to a later one: shares, cells, columns, and who moved.

        Parameters
        ----------
        later : Study or table, optional
            A study of the same model, or a table to score. Without it, this scored study is set against its model's
            training rows, which gives the shares and the cells.
        key : str, optional
        """
        from somlab.comparing.drift import drift, drift_since_training

        if later is None:
            assert self.model.summary is not None
            return drift_since_training(self.partition(key), self.model.summary.weighted_hits, self.alarms)
        if not isinstance(later, Study):
            later = Study.of(scoring.apply(self.model, scoring.read_for(self.model, later), Stages()))
        alarms = [note for side in (later, self) if side.scored for note in side.alarms]
        return drift(self.partition(key), later.partition(self.partition(key).key), list(dict.fromkeys(alarms)))

    def saved_work(self) -> bytes:
        """All but the table, for `somlab.study.resume`. It is for its owner alone: to share, save the `model`."""
        return saved_work.save(self)

    def to_python(self) -> str:
        """A few lines of Python that give this study again."""
        return "\n".join(["import somlab", "", *self.script]) + "\n"

    def __repr__(self) -> str:
        rows, columns = self.grid.shape
        features = phrases.count(len(self.preparation.features), "feature")
        partitions = ", ".join(f"{key} ({one.n_segments})" for key, one in self.partitions.items())
        size = phrases.count(self.n_rows, "row")
        return f"<Study of {self.table.name}: {size}, {features}, {rows}x{columns} map; partitions: {partitions}>"
