"""A study's questions about segments: what they are like, how far to trust them, and how methods compare.

Evidence needs scikit-learn, and is imported when it is asked for, so that scoring starts quickly. It is slow the first
time, and then remembered.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import polars as pl

from somlab.arrays import Floats, Ints
from somlab.progress import ProgressCallback
from somlab.segments import assignments
from somlab.study.base import StudyBase

if TYPE_CHECKING:
    from somlab.comparing.comparison import Comparison
    from somlab.comparing.measures import Silhouettes
    from somlab.evidence.choice import Suggestion
    from somlab.evidence.curves import KEvidence
    from somlab.evidence.stability import Stability
    from somlab.evidence.structure import Structure
    from somlab.segments.cards import Card


class OfSegments(StudyBase):
    def cell_counts(self, key: str | None = None) -> Ints:
        """The number of rows of each segment in each cell.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        array of shape (cells, segments)
        """
        return self.partition(key).cell_counts

    def cell_weights(self, key: str | None = None) -> Floats:
        """`cell_counts`, with each row counted by its weight.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        array of shape (cells, segments)
        """
        return self.partition(key).cell_weights

    def sizes(self, key: str | None = None) -> pl.DataFrame:
        """A row for each segment: its number, name, rows and share. The share is weighted if the rows are.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        polars.DataFrame
        """
        partition = self.partition(key)
        return assignments.sizes(partition.names, partition.sums([]), self.placement.total_weight)

    def profile(self, key: str | None = None, statistic: str = "mean") -> pl.DataFrame:
        """A row for each segment: its size, each number's "mean" or "median", and each category's commonest level.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.
        statistic : {"mean", "median"}, default "mean"
            Medians suit skewed columns such as spend. Both leave gaps out, and use the rows' weights.

        Returns
        -------
        polars.DataFrame
        """
        return assignments.profile(self.partition(key), statistic)

    def cards(
        self, key: str | None = None, total: str | None = None, stability: bool = True, min_rows: int = 1
    ) -> list["Card"]:
        """A card for each segment: its size, traits, rule, typical row and stability.

        Parameters
        ----------
        key : str, optional
        total : str, optional
            The column whose sum is shared out. By default, one that looks like spend.
        stability : bool, default True
            It takes refits, and can be left out.
        min_rows : int, default 1
            A smaller segment's card has no figures but its size. Use 5 for cards that are shared.
        """
        from somlab.segments.cards import cards

        return cards(self.partition(key), total or self.total, self.stability(key) if stability else None, min_rows)

    @property
    def total(self) -> str | None:
        """The column that was given as the `value`, or else the one that looks most like money spent."""
        from somlab.segments.cards import guess_total

        if self.recipe.value in self.placement.column_names:
            return self.recipe.value
        return self.placement.remember("total", lambda: guess_total(self.placement))

    # Evidence

    def stability(self, key: str | None = None, progress: ProgressCallback | None = None) -> "Stability | None":
        """How well refits on resampled rows find each segment again. None for mere labels, or too few rows.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.
        progress : callable, optional
            As for `analyze`.

        Returns
        -------
        Stability or None
            Its `scores` are mean overlaps: from 0.75 a segment is stable, and under 0.6 not to be trusted.
        """
        from somlab.evidence import refitting

        partition = self.partition(key)
        return partition.memory.remember("stability", lambda: refitting.stability(partition, progress))

    def choose_k(self, key: str | None = None, progress: ProgressCallback | None = None) -> "KEvidence":
        """The elbow, silhouette, Davies-Bouldin, gap and stability for each k, with a suggestion and its reason.

        Here None means k-means, which is much the quickest. A `key` tries that partition's method instead.

        Parameters
        ----------
        key : str, optional
        progress : callable, optional
            As for `analyze`.

        Returns
        -------
        KEvidence
        """
        from somlab.evidence import refitting

        partition = None if key is None else self.partition(key)
        if partition is not None and partition.method == "kmeans":  # its curves are those that None gives
            partition = None
        memory = (partition or self.placement).memory
        return memory.remember("k", lambda: refitting.curves(self.placement, partition, progress))

    @property
    def suggestion(self) -> "Suggestion":
        """The k that the data suggest, and why."""
        from somlab.evidence.learning import suggestion

        return suggestion(self.placement)

    @property
    def structure_evidence(self) -> "Structure":
        """The verdict on natural groups, with its sentence and its evidence."""
        from somlab.evidence.learning import findings

        return findings(self.placement).structure

    @property
    def structure(self) -> str:
        """Whether the rows form groups: "distinct", "overlapping", "none" or "untested"."""
        return self.structure_evidence.verdict

    # Comparing

    @property
    def titles(self) -> dict[str, str]:
        """By key, a title that no other partition has."""
        from somlab.comparing.measures import distinct_titles

        return dict(zip(self.partitions, distinct_titles(list(self.partitions.values())), strict=True))

    def compare(self, first: str | None = "som", second: str | None = "kmeans") -> "Comparison":
        """Where two partitions agree, where they do not, and why.

        Parameters
        ----------
        first, second : str or None, default "som" and "kmeans"
            The partitions. None means the lead.

        Returns
        -------
        Comparison
        """
        from somlab.comparing.comparison import compare_partitions

        return compare_partitions(self.partition(first), self.partition(second))

    def silhouettes(self, key: str | None = None) -> "Silhouettes | None":
        """Each row's silhouette, by segment, on at most 10,000 rows. None if there is only one segment.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        Silhouettes or None
        """
        from somlab.comparing.measures import silhouettes

        return silhouettes(self.partition(key))

    def method_table(
        self, keys: str | Iterable[str] | None = None, stability: bool = True, progress: ProgressCallback | None = None
    ) -> pl.DataFrame:
        """A row of measures for each partition, or for those of `keys`. `stability=False` skips the refits.

        Parameters
        ----------
        keys : str or list of str, optional
        stability : bool, default True
        progress : callable, optional
            As for `analyze`.

        Returns
        -------
        polars.DataFrame
        """
        from somlab.comparing.measures import measure_methods

        wanted = self.partitions if keys is None else [keys] if isinstance(keys, str) else keys
        refits = (lambda partition: self.stability(partition.key, progress)) if stability else None
        return measure_methods([self.partition(key) for key in wanted], refits)
