"""A model applied to a table: the one object that pages, reports and programs ask."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl
from numpy.typing import ArrayLike

from somlab import phrases
from somlab.arrays import Floats, Ints, Mask
from somlab.comparing import drift
from somlab.comparing.drift import Drift
from somlab.core import selection
from somlab.core.contrast import contrast, differences_frame
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.evidence import refitting
from somlab.evidence.choice import Suggestion, compare_k, suggest_k
from somlab.evidence.stability import Stability
from somlab.files import PathName
from somlab.maps import planes, quality
from somlab.maps.planes import Plane
from somlab.maps.quality import MapQuality
from somlab.model import MapSummary, Model, SegmentSummary
from somlab.progress import ProgressCallback, Stages
from somlab.segments import assignments, cards, edits, fitting
from somlab.segments.cards import Card
from somlab.segments.methods import METHODS, method_named
from somlab.som import SOM, Grid
from somlab.study import script
from somlab.study.notes import collect_notes, without_cells
from somlab.study.summary import summarize
from somlab.table import Table, write_table
from somlab.table.preparation import Preparation

if TYPE_CHECKING:
    from somlab.comparing.comparison import Comparison
    from somlab.evidence.curves import KEvidence
    from somlab.evidence.structure import Structure


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Made by `analyze` or `score`. It never changes: every edit gives a new study.

    Where a method takes a `key`, that names a partition, and None means the first one.
    A segment is given by its number or its name.
    """

    placement: Placement
    base_model: Model
    partitions: dict[str, Partition]
    options: dict[str, Any]
    """The options of `analyze` that were not left at their defaults."""
    script: tuple[str, ...]
    k_reason: str = ""
    """Why k was chosen, if it was not given."""
    scored: bool = False
    """Whether the model was trained on another table."""
    remarks: tuple[str, ...] = ()

    # What it is made of

    @cached_property
    def model(self) -> Model:
        return replace(self.base_model, segmentations={key: one.segmentation for key, one in self.partitions.items()})

    @property
    def table(self) -> Table:
        return self.placement.table

    @property
    def preparation(self) -> Preparation:
        return self.placement.preparation

    @property
    def som(self) -> SOM:
        return self.placement.som

    @property
    def grid(self) -> Grid:
        return self.som.grid_

    @property
    def n_rows(self) -> int:
        return len(self.table)

    @property
    def matrix(self) -> Floats:
        """The prepared rows."""
        return self.placement.matrix

    @property
    def cells(self) -> Ints:
        """Each row's cell."""
        return self.placement.cells

    @property
    def distances(self) -> Floats:
        """Each row's distance to its prototype."""
        return self.placement.distances

    @property
    def hits(self) -> Ints:
        """Each cell's number of rows."""
        return self.placement.hits

    @property
    def is_outlier(self) -> Mask:
        """Whether each row fits no cell."""
        return self.placement.misfits(self._summary.hits)[1] > self._summary.outlier_limit

    @property
    def k(self) -> int:
        """The number of segments in the first partition."""
        return self.partition().n_segments

    @property
    def notes(self) -> list[str]:
        """All that was left out, filled in or sampled on the way from the file to the map."""
        return [*self.remarks, *self.placement.remember("notes", lambda: collect_notes(self.placement, self.scored))]

    @property
    def shareable_notes(self) -> list[str]:
        """`notes`, but for those on reading the file, which may quote its cells."""
        return without_cells(self.notes, self.table)

    def partition(self, key: str | None = None) -> Partition:
        if key is None and self.partitions:
            return next(iter(self.partitions.values()))
        if key not in self.partitions:
            raise InputError(
                f"There is no partition {key!r}. The study has {phrases.listing(self.partitions, 20) or 'none'}."
            )
        return self.partitions[key]

    def labels(self, key: str | None = None) -> Ints:
        """Each row's segment, or -1 for noise."""
        return self.partition(key).labels

    def cell_counts(self, key: str | None = None) -> Ints:
        """(cells, segments): the rows in each."""
        return self.partition(key).cell_counts

    # Tables

    def assignments(self, forecast: str | Iterable[str] = (), rows: ArrayLike | None = None) -> pl.DataFrame:
        """Every row in order: its own columns, its cell, segments, fuzzy memberships, distance and outlier flag.

        forecast: describe-only columns. Each row gets its segment's mean of them in the training table.
        rows: only these rows, as numbers in any order or as a mask.
        """
        picked = None if rows is None else selection.row_numbers(rows, self.n_rows)
        columns = [forecast] if isinstance(forecast, str) else forecast
        return assignments.assignments(self.placement, self.partitions, self._summary, columns, picked)

    def write_assignments(
        self, path: PathName, forecast: str | Iterable[str] = (), progress: ProgressCallback | None = None
    ) -> None:
        """Write `assignments` as .csv, .xlsx or .parquet. The table and the model file are never overwritten."""
        Stages(progress).begin("Writing")
        write_table(self.assignments(forecast), path, [self.table.path, self.model.source])

    def sizes(self, key: str | None = None) -> pl.DataFrame:
        """A row for each segment: its number, name, rows and share."""
        partition = self.partition(key)
        return assignments.mean_profile(partition.names, SegmentSummary(partition.sizes), self.preparation, self.n_rows)

    def profile(self, key: str | None = None, statistic: str = "mean") -> pl.DataFrame:
        """A row for each segment: its size, each number's mean or median, and each category's commonest level."""
        return assignments.profile(self.partition(key), statistic)

    def outliers(self) -> pl.DataFrame:
        """The rows that fit no cell, the worst first, each with the feature most to blame and a reason in words."""
        return assignments.outlier_table(self.placement, self._summary)

    # The map

    def plane(self, column: str, source: str = "auto", level: str | None = None, min_rows: int = 0) -> Plane:
        """Colour the map by a column, or by the share of one `level` of a category.

        source: "prototypes" (smoothed rows, for a column that was not trained on), or "rows" for each cell's own.
        min_rows: leave out what fewer rows than this would give away.
        """
        options = column, source, level, min_rows
        return self.placement.remember(("plane", *options), lambda: planes.column_plane(self.placement, *options))

    def planes(self, order: str = "separation", source: str = "auto", key: str | None = None) -> list[Plane]:
        """A plane for each feature and describe-only column, by "separation" of the segments, "likeness" or "table"."""
        return planes.ordered(
            [self.plane(name, source) for name in self.placement.columns], self._separation(key), order
        )

    def layer(self, name: str = "u_matrix") -> Plane:
        """Colour the map by one of `somlab.study.LAYERS`."""
        return self.placement.remember(("layer", name), lambda: planes.layer(self.placement, name))

    def plane_readings(self, key: str | None = None) -> pl.DataFrame:
        """Per column: the shares of its variance between segments (`separation`) and between cells (`explained`).

        Its `pattern` is "connected", "patchy" or "scattered", by Moran's I against what shuffles give.
        """
        return planes.readings(self.placement, self._separation(key))

    @property
    def quality(self) -> MapQuality:
        """The map's errors and folds on these rows, with a verdict in words."""
        return self.placement.remember("quality", lambda: quality.assess(self.placement))

    # Groups of rows

    def select(
        self,
        cells: Iterable[int] | None = None,
        segment: tuple[str | None, int | str] | int | str | None = None,
        between: Mapping[str, Any] | None = None,
    ) -> Mask:
        """The rows that meet all that is given.

        segment: (key, segment), or a segment of the first partition.
        between: {column: (lowest, highest)}, ends included and None for open; or {category: [levels]}.
        """
        chosen = selection.in_ranges(self.placement, between or {})
        if cells is not None:
            chosen &= selection.in_cells(self.placement, cells)
        if segment is not None:
            key, which = segment if isinstance(segment, tuple | list) else (None, segment)
            chosen &= self.labels(key) == self.partition(key).number(which)
        return chosen

    def contrast(self, rows: ArrayLike, against: ArrayLike | None = None) -> pl.DataFrame:
        """How `rows` differ from the rest, or from the rows `against`. The largest difference comes first."""
        reference = None if against is None else selection.row_mask(against, self.n_rows)
        group = selection.row_mask(rows, self.n_rows)
        return differences_frame(contrast(self.placement.columns.values(), group, reference))

    def find(self, id: Any, n_similar: int = 10) -> selection.Found:
        """The row with this id (with no id column, its number from 1), its cell, and the rows most like it."""
        row = selection.row_of(self.placement, id)
        similar, distances = selection.most_similar(self.placement, row, n_similar)
        return selection.Found(row, int(self.cells[row]), similar, distances, self.assignments(rows=[row, *similar]))

    def cards(
        self, key: str | None = None, total: str | None = None, stability: bool = True, min_rows: int = 1
    ) -> list[Card]:
        """A card for each segment.

        total: the column whose sum is shared out. By default, one that looks like spend.
        stability: it takes refits, and can be left out.
        min_rows: a smaller segment's card has no figures but its size.
        """
        return cards.cards(
            self.partition(key), total or self.total, self.stability(key) if stability else None, min_rows
        )

    @property
    def total(self) -> str | None:
        """The column that looks most like money spent."""
        return self.placement.remember("total", lambda: cards.guess_total(self.placement))

    # Evidence. It is slow the first time, and then remembered.

    def stability(self, key: str | None = None, progress: ProgressCallback | None = None) -> Stability | None:
        """How well refits on resampled rows find each segment again. None for mere labels, or too few rows."""
        partition = self.partition(key)
        return partition.known.remember("stability", lambda: refitting.stability(partition, self._seed, progress))

    def choose_k(self, key: str | None = None, progress: ProgressCallback | None = None) -> "KEvidence":
        """The elbow, silhouette, Davies-Bouldin, gap and stability for each k, with a suggestion and its reason.

        Here None means k-means, which is much the quickest. A `key` tries that partition's method instead.
        """
        known = self.placement.memory if key is None else self.partition(key).known
        fit = None if key is None else refitting.fitter(self.partition(key), self._seed)
        return known.remember("k", lambda: compare_k(self.matrix, fit, **self._sampling, callback=progress))

    @property
    def suggestion(self) -> Suggestion:
        """The k that the data suggest, and why."""
        return self.placement.remember("suggestion", lambda: suggest_k(self.matrix, **self._sampling))

    @property
    def structure_evidence(self) -> "Structure":
        return self.suggestion.structure

    @property
    def structure(self) -> str:
        """Whether the rows form groups: "distinct", "overlapping" or "none"."""
        return self.structure_evidence.verdict

    def compare(self, first: str = "som", second: str = "kmeans") -> "Comparison":
        """Where two partitions agree, where they do not, and why."""
        from somlab.comparing.comparison import compare

        return compare(self, first, second)

    def method_table(self, **options: Any) -> pl.DataFrame:
        """A row of measures for each partition."""
        from somlab.comparing.comparison import method_table

        return method_table(self, **options)

    def drift(self, later: Any, key: str | None = None) -> Drift:
        """What changed from this table to a `later` one: a study of the same model, or a table to score."""
        from somlab.study.scoring import score

        other = later if isinstance(later, Study) else score(self.model, later)
        return drift.drift(self.partition(key), other.partition(self.partition(key).key))

    # Edits

    def with_partition(self, key: str, source: Any) -> "Study":
        """Add a partition: from any clusterer, which is fitted on the prepared rows; from labels; or from a column."""
        names, code = None, source
        if hasattr(source, "fit") or hasattr(source, "fit_predict"):
            partition = fitting.from_clusterer(self.placement, key, source)
        elif isinstance(source, str):
            if source not in self.table.frame.columns:
                raise InputError(f"The table has no column {source!r}.")
            partition, names = fitting.from_labels(self.placement, key, self.table.frame[source])
        else:
            (partition, names), code = fitting.from_labels(self.placement, key, source), script.Name("labels")
        return self.adding(partition, names)._logged("with_partition", key, code)

    def with_method(
        self, method: str, k: int | None = None, key: str | None = None, progress: ProgressCallback | None = None
    ) -> "Study":
        """Add a partition by one of `somlab.study.METHODS`. With a `k` of its own, its key is like "kmeans7"."""
        name = key or (method if k is None else f"{method}{k}")
        grown = self.with_methods({name: method}, self.k if k is None else k, Stages(progress))
        return grown._logged("with_method", method, k=k, key=key)

    def with_methods(self, methods: Mapping[str, str], k: int | None, stages: Stages) -> "Study":
        """Fit `methods`, given by key, in turn. With no `k`, it is the suggested one."""
        study = self
        if k is None:
            stages.begin("Choosing k")
            k, study = (
                min(self.suggestion.k, int((self.hits > 0).sum())),
                replace(self, k_reason=self.suggestion.reason),
            )
        for key, method in methods.items():
            callback = stages.begin(method_named(method).title)
            study = study.adding(fitting.from_method(self.placement, key, method, k, self._seed, callback))
        return study

    def adding(self, partition: Partition, names: list[str] | None = None) -> "Study":
        """Hold a fitted partition, with names, and with the colours of the first one."""
        if not isinstance(partition.key, str) or not partition.key:
            raise InputError(f"A partition's key must be text, not {partition.key!r}.")
        beside = next((one for key, one in self.partitions.items() if key != partition.key), None)
        return self._holding(fitting.dress(partition, beside, names))

    def with_k(self, k: int, progress: ProgressCallback | None = None) -> "Study":
        """Keep the map, and fit the methods again for `k` segments. Their merges and names are given up.

        A partition that was added with a k, a clusterer or labels of its own stays as it is.
        """
        methods = {key: one.segmentation.method for key, one in self.partitions.items()}
        again = {key: method for key, method in methods.items() if method and key in METHODS}
        study = replace(self, partitions={}, options=self.options | {"k": k}, k_reason="")
        study = study.with_methods(again, k, Stages(progress))
        for key, one in self.partitions.items():
            if key not in again:
                study = study.adding(one, list(one.names))
        return replace(study, partitions={key: study.partitions[key] for key in methods})._logged("with_k", k)

    def retrain(self, progress: ProgressCallback | None = None, **changes: Any) -> "Study":
        """`analyze` the same table with some options changed."""
        from somlab.study.analyze import analyze

        return analyze(self.table, **self.options | changes, progress=progress)

    def rename(self, key: str | None, segment: int | str, name: str | None) -> "Study":
        """With None for a name, the segment gets a suggested one."""
        partition = self.partition(key)
        number = partition.number(segment)
        return self._holding(edits.rename(partition, number, name))._logged("rename", partition.key, number, name)

    def merge(self, key: str | None, segments: Iterable[int | str], name: str | None = None) -> "Study":
        """Join segments into the first of them. Later segments move up to keep the numbers gapless."""
        partition = self.partition(key)
        numbers = sorted({partition.number(segment) for segment in segments})
        return self._holding(edits.merge(partition, numbers, name))._logged("merge", partition.key, numbers, name=name)

    def with_cells(self, key: str | None, cells: Iterable[int], name: str | None = None) -> "Study":
        """Make all rows in `cells` a new, last segment."""
        partition, numbers = self.partition(key), selection.cell_numbers(cells, self.grid.n_cells)
        color = 1 + max(slot for one in self.partitions.values() for slot in (-1, *one.colors))
        grown = edits.claim(partition, numbers, name, color, on_training_rows=not self.scored)
        return self._holding(grown)._logged("with_cells", partition.key, numbers.tolist(), name=name)

    def summary(self, progress: ProgressCallback | None = None) -> dict[str, Any]:
        """The segments, the map's quality, the verdicts and the comparisons, as values that JSON can hold."""
        return summarize(self, Stages(progress))

    def to_python(self) -> str:
        """A few lines of Python that give this study again."""
        return "\n".join(["import somlab", "", *self.script]) + "\n"

    def __repr__(self) -> str:
        rows, columns = self.grid.shape
        features = phrases.count(len(self.preparation.features), "feature")
        partitions = ", ".join(f"{key} ({one.n_segments})" for key, one in self.partitions.items())
        size = phrases.count(self.n_rows, "row")
        return f"<Study of {self.table.name}: {size}, {features}, {rows}x{columns} map; partitions: {partitions}>"

    @property
    def _summary(self) -> MapSummary:
        return self.base_model.summary or self.placement.summary()

    @property
    def _seed(self) -> int:
        return self.options.get("random_state", 0)

    @property
    def _sampling(self) -> dict[str, Any]:
        return {"continuous": self.preparation.continuous, "random_state": self._seed}

    def _separation(self, key: str | None) -> dict[str, float]:
        """A scored study has no partition if none of the model's can label new rows."""
        return self.partition(key).separation if key or self.partitions else dict.fromkeys(self.placement.columns, 0.0)

    def _holding(self, partition: Partition) -> "Study":
        return replace(self, partitions=self.partitions | {partition.key: partition})

    def _logged(self, method: str, *arguments: Any, **options: Any) -> "Study":
        given = {name: value for name, value in options.items() if value is not None}
        line = "study = " + script.call(f"study.{method}", *arguments, **given)
        return replace(self, script=(*self.script, *script.imports(arguments[-1]), line))
