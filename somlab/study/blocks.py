"""Training and scoring on Parquet data larger than memory. Each block becomes a Study, so results are the same."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

import polars as pl

from somlab import phrases, privacy
from somlab.errors import InputError
from somlab.files import PathName
from somlab.model import Model, SegmentSummary
from somlab.notes import Importance, Note
from somlab.progress import ProgressCallback, Stages
from somlab.segments import assignments
from somlab.study import script
from somlab.study.api import analyze, score
from somlab.study.remarks import Observations
from somlab.study.study import Study
from somlab.study.table_blocks import TableBlocks
from somlab.study.workers import Workers
from somlab.table import Table
from somlab.table.blocks import ParquetBlocks, Span
from somlab.table.export import format_of, write_blocks

_READING_OPTIONS = ("decimal", "date_order")
"""All that can be in doubt in a Parquet file: numbers and dates that are stored as text."""


class Totals(NamedTuple):
    """Sums over rows, which add up from block to block."""

    weight: float
    segments: dict[str, SegmentSummary]
    """Per partition, over every feature and describe-only column."""
    observed: Observations

    def plus(self, other: "Totals") -> "Totals":
        segments = {key: own + other.segments[key] for key, own in self.segments.items()}
        return Totals(self.weight + other.weight, segments, self.observed.plus(other.observed))


@dataclass(eq=False, repr=False)
class BlockStudy:
    """A model applied to a table that is never in memory whole. Made by `analyze_blocks` or `score_blocks`."""

    model: Model
    workers: Workers
    reading: dict[str, Any] = field(default_factory=dict)
    scored: bool = True
    """Whether the model was trained on another table."""
    known_totals: Totals | None = None

    @property
    def n_rows(self) -> int:
        return self.workers.blocks.n_rows

    @property
    def lead(self) -> str | None:
        return self.model.lead

    @cached_property
    def sample(self) -> Study:
        """A study of a random sample, for figures, cards and the report."""
        return score(self.model, self.workers.blocks.sample(seed=self.model.recipe.random_state, **self.reading))

    def with_sample(self, edited: Study) -> "BlockStudy":
        """With the names and wording of `sample` after edits that move no row, such as `rename` or `with_wording`.

        Parameters
        ----------
        edited : Study
            Such as `large.sample.rename(None, 0, "Regulars")`.

        Returns
        -------
        BlockStudy
        """
        result = replace(self, model=edited.model)
        result.sample = edited
        return result

    @property
    def remarks(self) -> list[Note]:
        """As `Study.remarks`, with the counts of all rows."""
        return self.totals().observed.remarks(self.model, self.scored)

    @property
    def alarms(self) -> list[Note]:
        """As `Study.alarms`, judged on all rows."""
        return [note for note in self.remarks if note.importance == Importance.ALARM]

    @property
    def notes(self) -> list[str]:
        """`remarks`, as sentences."""
        return list(map(str, self.remarks))

    def totals(self, progress: ProgressCallback | None = None) -> Totals:
        """The sums behind `profile` and `remarks`. They take one pass over the rows, and are then kept.

        Parameters
        ----------
        progress : callable, optional
            As for `analyze`.
        """
        if self.known_totals is None:
            work = partial(_total, self.model, self.reading)
            parts = self.workers.each(work, Stages(progress).begin("Counting segments"))
            self.known_totals = reduce(Totals.plus, parts)
        return self.known_totals

    def profile(self, key: str | None = None) -> pl.DataFrame:
        """As `Study.profile`, with the means of all rows.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        polars.DataFrame
        """
        assert self.model.preparation is not None
        return assignments.mean_profile(*self._segments(key), self.model.preparation)

    def sizes(self, key: str | None = None) -> pl.DataFrame:
        """As `Study.sizes`, with the counts of all rows.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        polars.DataFrame
        """
        return assignments.sizes(*self._segments(key))

    def assignments(
        self, forecast: str | Iterable[str] = (), progress: ProgressCallback | None = None, slim: bool = False
    ) -> Iterator[pl.DataFrame]:
        """`Study.assignments` for each block in turn.

        Parameters
        ----------
        forecast, slim
            As for `Study.assignments`.
        progress : callable, optional
            As for `analyze`.
        """
        options = {"forecast": [forecast] if isinstance(forecast, str) else list(forecast), "slim": slim}
        work = partial(_assign, self.model, self.reading, options, self.known_totals is None)
        totals, n_done = None, 0
        for frame, has_ids, part in self.workers.each(work, Stages(progress).begin("Writing")):
            totals = totals.plus(part) if totals else part
            yield frame.with_columns(pl.col("row_number") + n_done) if slim and not has_ids else frame
            n_done += len(frame)
        self.known_totals = self.known_totals or totals

    def write_assignments(
        self,
        path: PathName,
        forecast: str | Iterable[str] = (),
        progress: ProgressCallback | None = None,
        slim: bool = False,
    ) -> None:
        """As `Study.write_assignments`, a block at a time.

        Parameters
        ----------
        path : path
            Its ending gives the format: .csv, .xlsx or .parquet.
        forecast, slim
            As for `Study.assignments`.
        progress : callable, optional
            As for `analyze`.
        """
        sheets = {"Profiles": self.profile()} if format_of(path) == "xlsx" and self.lead else {}
        inputs = [self.workers.blocks.path, self.model.source]
        write_blocks(self.assignments(forecast, progress, slim), path, inputs, sheets)

    def summary(self, progress: ProgressCallback | None = None) -> dict[str, Any]:
        """As `Study.summary`. The notes and the counts are of all rows; the rest is of the sample.

        Parameters
        ----------
        progress : callable, optional
            As for `analyze`.

        Returns
        -------
        dict
        """
        summary, totals = self.sample.summary(progress), self.totals(progress)
        for key, partition in summary["partitions"].items():
            whole = totals.segments[key]
            for segment, size, weight in zip(partition["segments"], whole.sizes, whole.weights, strict=True):
                segment.update(size=int(size), share=float(weight / totals.weight))
        return summary | {
            "rows": self.n_rows,
            "sample_rows": summary["rows"],
            "outliers": totals.observed.n_outliers,
            "notes": list(map(str, privacy.notes(self.remarks))),
        }

    def _segments(self, key: str | None) -> tuple[tuple[str, ...], SegmentSummary, float]:
        """A partition's names and sums, and the weight of all rows."""
        learned, key = self.model.partitions, key or self.lead
        if key not in learned:
            raise InputError(f"There is no partition {key!r}. The model has {phrases.listing(learned, 20)}.")
        totals = self.totals()
        return learned[key].names, totals.segments[key], totals.weight

    def __repr__(self) -> str:
        return f"<BlockStudy of {self.workers.blocks.path.name}: {phrases.count(self.n_rows, 'row')}>"


def score_blocks(
    model: Model, source: PathName | Table | ParquetBlocks, *, scheduler: Any = None, **reading: Any
) -> BlockStudy:
    """`score` for a Parquet file or folder of any size. Rows are read only when a result is asked for.

    Parameters
    ----------
    model : Model
    source : path or Table
        A `Table` stays in memory, but its prepared matrix, which is several times larger, is never there whole.
    scheduler : str or distributed.Client, optional
        A Dask scheduler. Its workers must reach the files by the same path.
    **reading
        `decimal` and `date_order`, as for `read_table`, for numbers and dates that are stored as text.

    Returns
    -------
    BlockStudy

    Examples
    --------
    >>> april = somlab.score_blocks(somlab.load_model("march.somlab"), "april/")
    >>> april.write_assignments("april_segments.parquet")
    """
    if model.summary is None:
        raise InputError("A SOM_PAK map has no segments yet. Score a small table with it, and save that model first.")
    model = model.without(key for key, one in model.partitions.items() if not one.can_predict)
    return BlockStudy(model, Workers(_blocks(source), scheduler), reading)


def analyze_blocks(
    source: PathName | Table | ParquetBlocks,
    k: int | None = None,
    *,
    scheduler: Any = None,
    progress: ProgressCallback | None = None,
    **options: Any,
) -> BlockStudy:
    """`analyze` for a Parquet file or folder of any size.

    The preparation, k, the names and the starts come from a sample. The map, k-means and fuzzy c-means then train on
    all rows. Other methods keep their fit to the sample, and every row is assigned.

    Parameters
    ----------
    source : path or Table
        A `Table` stays in memory, but its prepared matrix, which is several times larger, is never there whole.
    k : int, optional
    scheduler : str or distributed.Client, optional
        A Dask scheduler. Its workers must reach the files by the same path.
    progress : callable, optional
    **options
        Those of `analyze`, and `decimal` and `date_order` as for `read_table`.

    Returns
    -------
    BlockStudy

    Examples
    --------
    >>> large = somlab.analyze_blocks("customers.parquet", k=6)
    >>> large.profile()  # of all rows
    >>> somlab.write_report(large.sample, "report.html")
    """
    from somlab.study import block_training

    stages, workers = Stages(progress), Workers(_blocks(source), scheduler)
    reading = {name: options.pop(name) for name in _READING_OPTIONS if name in options}
    seed, kinds = options.get("random_state", 0), options.get("kinds") or {}
    table = workers.blocks.sample(stages.begin("Drawing a sample"), seed, kinds=kinds, **reading)
    first = analyze(table, k, **options, progress=progress)
    if unable := [key for key, one in first.model.partitions.items() if not one.can_predict]:
        raise InputError(f"{phrases.listing(unable)} cannot label rows beyond a sample. Choose other methods.")
    with workers.in_use():
        study = block_training.train_on_all(first, workers, reading, stages)
        totals = BlockStudy(study.model, workers, reading).totals(progress)
    lines = script.analyze_blocks_call(
        source if isinstance(source, Table) else workers.blocks.path, study.options | reading
    )
    note = Note("sample", "The map was trained on all {count:row}.", count=workers.blocks.n_rows)
    study = replace(block_training.with_sums_of_all(study, totals.segments), script=lines, own_remarks=(note,))
    result = BlockStudy(study.model, workers, reading, scored=False, known_totals=totals)
    result.sample = study
    return result


def _blocks(source: PathName | Table | ParquetBlocks) -> ParquetBlocks:
    if isinstance(source, Table):
        return TableBlocks.of(source)
    return source if isinstance(source, ParquetBlocks) else ParquetBlocks.open(source)


def _total(model: Model, reading: dict[str, Any], span: Span) -> Totals:
    return _totals_of(score(model, span.read(), **reading))


def _assign(
    model: Model, reading: dict[str, Any], options: dict[str, Any], count: bool, span: Span
) -> tuple[pl.DataFrame, bool, Totals | None]:
    """A block's assignments, whether its rows have ids, and its totals if it is to `count` them."""
    study = score(model, span.read(), **reading)
    return study.assignments(**options), study.placement.ids is not None, _totals_of(study) if count else None


def _totals_of(study: Study) -> Totals:
    placement = study.placement
    segments = {key: partition.sums(placement.column_names) for key, partition in study.partitions.items()}
    return Totals(placement.total_weight, segments, Observations.of(placement, study.model.summary))
