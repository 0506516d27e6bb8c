"""Training and scoring on Parquet data larger than memory. Each block becomes a Study, so results are the same."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

import polars as pl
from sklearn.base import clone

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.core.memory import Memory
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.files import PathName
from somlab.model import Model, SegmentSummary
from somlab.progress import ProgressCallback, Stages
from somlab.segments import assignments
from somlab.study import script
from somlab.study.analyze import analyze
from somlab.study.scoring import score
from somlab.study.study import Study
from somlab.study.workers import Workers
from somlab.table import Table, read_table
from somlab.table.blocks import ParquetBlocks, Span
from somlab.table.export import write_blocks

MAP_EPOCHS = 2
MOST_PASSES = 5
"""Fits start from the sample's result, which is close, so a few passes over all rows settle them."""
_FITTED_ON_ALL = ("kmeans", "fcm")


class Totals(NamedTuple):
    """Sums over rows, which add up from block to block."""

    hits: Ints
    segments: dict[str, SegmentSummary]
    """Per partition, over every feature and describe-only column."""
    n_outliers: int
    gaps: Counter[str]

    def plus(self, other: "Totals") -> "Totals":
        segments = {key: own + other.segments[key] for key, own in self.segments.items()}
        return Totals(self.hits + other.hits, segments, self.n_outliers + other.n_outliers, self.gaps + other.gaps)


@dataclass(eq=False, repr=False)
class BlockStudy:
    """A model applied to a table that is never in memory whole. Made by `analyze_blocks` or `score_blocks`."""

    model: Model
    workers: Workers
    known_totals: Totals | None = None

    @property
    def n_rows(self) -> int:
        return self.workers.blocks.n_rows

    @cached_property
    def sample(self) -> Study:
        """A study of a random sample, for figures, cards and the report."""
        return score(self.model, self.workers.blocks.sample(like=self.model.conventions))

    @property
    def notes(self) -> list[str]:
        gaps = self.totals().gaps
        return [f"{name}: {phrases.count(count, 'gap')} filled." for name, count in gaps.items()]

    def totals(self, progress: ProgressCallback | None = None) -> Totals:
        if self.known_totals is None:
            parts = self.workers.each(partial(_total, self.model), Stages(progress).begin("Counting segments"))
            self.known_totals = reduce(Totals.plus, parts)
        return self.known_totals

    def profile(self, key: str | None = None) -> pl.DataFrame:
        """As `Study.profile`, with the means of all rows."""
        learned, key = self.model.segmentations, key or next(iter(self.model.segmentations))
        if key not in learned or self.model.preparation is None:
            raise InputError(f"There is no partition {key!r}. The model has {phrases.listing(learned, 20)}.")
        summary = self.totals().segments[key]
        return assignments.mean_profile(learned[key].names, summary, self.model.preparation, self.n_rows)

    def sizes(self, key: str | None = None) -> pl.DataFrame:
        return self.profile(key)[:, :4]

    def assignments(
        self, forecast: str | Iterable[str] = (), progress: ProgressCallback | None = None
    ) -> Iterator[pl.DataFrame]:
        """`Study.assignments` for each block in turn."""
        columns = [forecast] if isinstance(forecast, str) else list(forecast)
        work = partial(_assign, self.model, columns, self.known_totals is None)
        totals = None
        for frame, part in self.workers.each(work, Stages(progress).begin("Writing")):
            totals = totals.plus(part) if totals else part
            yield frame
        self.known_totals = self.known_totals or totals

    def write_assignments(
        self, path: PathName, forecast: str | Iterable[str] = (), progress: ProgressCallback | None = None
    ) -> None:
        write_blocks(self.assignments(forecast, progress), path, [self.workers.blocks.path, self.model.source])

    def summary(self, progress: ProgressCallback | None = None) -> dict[str, Any]:
        """As `Study.summary`. The counts of rows, segments and outliers are of all rows; the rest is of the sample."""
        summary, totals = self.sample.summary(progress), self.totals(progress)
        for key, partition in summary["partitions"].items():
            for segment, size in zip(partition["segments"], totals.segments[key].sizes.tolist(), strict=True):
                segment.update(size=size, share=size / self.n_rows)
        return summary | {"rows": self.n_rows, "sample_rows": summary["rows"], "outliers": totals.n_outliers}

    def __repr__(self) -> str:
        return f"<BlockStudy of {self.workers.blocks.path.name}: {phrases.count(self.n_rows, 'row')}>"


def score_blocks(model: Model, source: PathName | ParquetBlocks, *, scheduler: Any = None) -> BlockStudy:
    """`score` for a Parquet file or folder of any size. Rows are read only when a result is asked for.

    scheduler: the address of a Dask scheduler, or a `Client`. Its workers must reach the files by the same path.
    """
    if model.summary is None:
        raise InputError("A SOM_PAK map has no segments yet. Score a small table with it, and save that model first.")
    return BlockStudy(model, Workers(_blocks(source), scheduler))


def analyze_blocks(
    source: PathName | ParquetBlocks,
    k: int | None = None,
    *,
    scheduler: Any = None,
    progress: ProgressCallback | None = None,
    **options: Any,
) -> BlockStudy:
    """`analyze` for a Parquet file or folder of any size, with the same options.

    The preparation, k, the names and the starts come from a sample. The map, k-means and fuzzy c-means then train on
    all rows. Other methods keep their fit to the sample, and every row is assigned.
    """
    stages, workers = Stages(progress), Workers(_blocks(source), scheduler)
    table = workers.blocks.sample(stages.begin("Drawing a sample"), kinds=options.get("kinds") or {})
    first = analyze(table, k, **options, progress=progress)
    if unable := [key for key, one in first.model.segmentations.items() if not one.can_predict]:
        raise InputError(f"{phrases.listing(unable)} cannot label rows beyond a sample. Choose other methods.")
    with workers.in_use():
        return _with_totals(_train_on_all(first, workers, stages), workers, progress)


def _train_on_all(first: Study, workers: Workers, stages: Stages) -> Study:
    """The study of the sample, under a model that has gone on to train on all rows."""
    rows = workers.rows(partial(_prepare, first.model), first.matrix.shape[1])
    som = clone(first.som).set_params(shape=first.grid.shape, init=first.som.prototypes_, epochs=MAP_EPOCHS)
    som.set_params(training="batch", learning_rate=None, sigma=first.som.sigma_, decay="constant")
    som.fit(rows, callback=stages.begin("Training the map on all rows"))
    # As it was asked for, so that refits for stability start afresh.
    som.set_params(**first.som.get_params())
    placement = Placement.of(first.table, first.preparation, som, first.matrix)
    base = replace(first.base_model, som=som, summary=placement.summary())
    study = replace(first, placement=placement, base_model=base, partitions={})
    for key, start in first.partitions.items():
        learned = start.segmentation
        if learned.cell_clusters is not None:
            study = study.with_methods({key: str(learned.method)}, first.k, stages)
            continue
        clusterer = learned.clusterer
        if learned.method in _FITTED_ON_ALL:
            clusterer = clone(clusterer).set_params(init=clusterer.cluster_centers_, max_iter=MOST_PASSES)
            clusterer.set_params(**{"m": learned.clusterer.m_} if learned.method == "fcm" else {})
            clusterer.fit(rows, callback=stages.begin(f"{learned.title} on all rows"))
        refitted = replace(learned, clusterer=clusterer)
        clusters = refitted.clusters(placement.matrix, placement.cells)
        study = study.adding(
            replace(start, segmentation=refitted, placement=placement, clusters=clusters, known=Memory())
        )
    return study


def _with_totals(study: Study, workers: Workers, progress: ProgressCallback | None) -> BlockStudy:
    """Put the sums of all rows in the model, in place of the sample's."""
    totals = BlockStudy(study.model, workers).totals(progress)
    described, partitions = study.preparation.described, {}
    for key, partition in study.partitions.items():
        whole = totals.segments[key]
        summary = SegmentSummary(whole.sizes, {name: whole.totals[name] for name in described})
        partitions[key] = replace(partition, segmentation=replace(partition.segmentation, summary=summary))
    call = script.call("somlab.analyze_blocks", str(workers.blocks.path), **study.options)
    remark = f"The map and the model's sums come from all {workers.blocks.n_rows:,} rows."
    study = replace(study, partitions=partitions, scored=True, script=(f"study = {call}.sample",), remarks=(remark,))
    result = BlockStudy(study.model, workers, totals)
    result.sample = study
    return result


def _blocks(source: PathName | ParquetBlocks) -> ParquetBlocks:
    return source if isinstance(source, ParquetBlocks) else ParquetBlocks.open(source)


def _table(model: Model, span: Span) -> Table:
    return read_table(span.read(), like=model.conventions)


def _prepare(model: Model, span: Span) -> Floats:
    assert model.preparation is not None
    return model.preparation.transform(_table(model, span).frame)


def _total(model: Model, span: Span) -> Totals:
    return _totals_of(score(model, _table(model, span)))


def _assign(model: Model, forecast: list[str], count: bool, span: Span) -> tuple[pl.DataFrame, Totals | None]:
    study = score(model, _table(model, span))
    return study.assignments(forecast), _totals_of(study) if count else None


def _totals_of(study: Study) -> Totals:
    segments = {key: partition.summarize(features=True) for key, partition in study.partitions.items()}
    gaps = Counter({name: study.table.frame[name].null_count() for name in study.preparation.features})
    return Totals(study.hits, segments, int(study.is_outlier.sum()), +gaps)
