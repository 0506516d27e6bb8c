"""A study's edits. Each gives a new study, and adds its line to the script."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from somlab.core import selection
from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.progress import ProgressCallback, Stages
from somlab.segments import edits, limits, naming
from somlab.segments.methods import METHODS, method_named
from somlab.study import script
from somlab.study.own_words import OwnWords
from somlab.table.names import free_name


class Editing(OwnWords):
    # Partitions

    def with_partition(self, key: str, source: Any) -> Self:
        """Add a partition: from any clusterer, which is fitted on the prepared rows; from labels; or from a column.

        Parameters
        ----------
        key : str
            What to call it. One that is in use is replaced.
        source : estimator, array or str
            An unfitted clusterer, a label for each row (gaps and -1 are noise), or the name of a column.

        Returns
        -------
        Study

        Examples
        --------
        >>> study.with_partition("plans", "plan").compare(None, "plans")
        """
        from somlab.segments import fitting

        code = source
        if hasattr(source, "fit") or hasattr(source, "fit_predict"):
            partition = fitting.from_clusterer(self.placement, key, source)
        elif isinstance(source, str):
            if source not in self.table.frame.columns:
                raise InputError(f"The table has no column {source!r}.")
            partition = fitting.from_labels(self.placement, key, self.table.frame[source], named=True)
        else:
            partition, code = fitting.from_labels(self.placement, key, source), script.Name("labels")
        return self._with_new(partition)._logged("with_partition", key, code)

    def label_columns(self) -> list[str]:
        """The columns that may be known classes, for `with_partition`: those with 2 to 50 distinct values."""
        return self.placement.remember("label columns", lambda: selection.label_columns(self.placement))

    def with_method(
        self, method: str, k: int | None = None, key: str | None = None, progress: ProgressCallback | None = None
    ) -> Self:
        """Add a partition by one of `somlab.study.METHODS`. With a `k` of its own, its key is like "kmeans7".

        Parameters
        ----------
        method : str
            Such as "fcm", "ward" or "classes".
        k : int, optional
            By default the lead's, and the partition then follows `with_k`.
        key : str, optional
            Another name for the partition.
        progress : callable, optional
            As for `analyze`.

        Returns
        -------
        Study

        Examples
        --------
        >>> study.with_method("ward").compare("kmeans", "ward")
        """
        from somlab.segments import fitting

        name = key or (method if k is None else f"{method}{k}")
        callback = Stages(progress).begin(method_named(method).title)
        partition = fitting.from_method(self.placement, name, method, self.k if k is None else k, callback)
        return self._with_new(partition)._logged("with_method", method, k=k, key=key)

    def key_of(self, method: str, k: int | None = None) -> str:
        """The key of the partition by `method` with `k` segments or, if the study has none, a free key for it.

        Parameters
        ----------
        method : str
            One of `somlab.study.METHODS`.
        k : int, optional
            By default the lead's.

        Returns
        -------
        str
        """
        k = self.k if k is None else k
        same = (one for one in self.partitions.values() if one.method == method)
        found = next((one.key for one in same if one.n_segments == k or method == "hdbscan"), None)
        usual = method if k == self.k and method not in self.partitions else f"{method}{k}"
        return found or free_name(usual, self.partitions)

    def refusal(self, method: str) -> str | None:
        """Why `method` cannot take this table, if it cannot.

        Parameters
        ----------
        method : str
            One of `somlab.study.METHODS`. Ward, the mixture and HDBSCAN have limits on the table's size.

        Returns
        -------
        str or None
        """
        return limits.refusal(method, self.placement.gapped.shape)

    def with_k(self, k: int, progress: ProgressCallback | None = None) -> Self:
        """Keep the map, and fit the methods again for `k` segments.

        Merges and splits are given up. Names and notes follow the segments that clearly live on, and `notes` lists the
        rest. A partition with a k, a clusterer or labels of its own stays, unless it would now be there twice.

        Parameters
        ----------
        k : int
            From 1 to 500. `choose_k` shows the evidence for each.
        progress : callable, optional
            As for `analyze`.

        Returns
        -------
        Study
        """
        from somlab.study import training

        again = {key: one.method for key, one in self.partitions.items() if one.method and key in METHODS}
        study = self._with_model(recipe=replace(self.recipe, k=limits.check_k(k)))
        if again:
            study = self.of(training.fit_partitions(study, again, Stages(progress)))
        heirs = {key: key for key in again}  # by earlier partition: the new one that takes its place
        for key, one in self.partitions.items():
            if key in again:
                continue
            is_unedited = one.learned.overrides is None and one.n_segments == len(one.learned.segment_of)
            twin = next((other for other, method in again.items() if method == one.method), None)
            if twin and is_unedited and one.n_segments == k:
                heirs[key] = twin
            else:
                study = study._with_stored(naming.name_and_color(one, study.partition()) if again else one)
        keys = [key for key in {**self.partitions, **study.partitions} if key in study.partitions]
        study = replace(study, partitions={key: study.partitions[key] for key in keys})
        if self.lead not in again:
            study = study._with_model(lead=heirs.get(str(self.lead), self.lead), lead_reason=self.lead_reason)
        sources = [(self.partitions[key], self.labels(key), heir) for key, heir in heirs.items()]
        return study._with_names_from(sources, self.lead)._logged("with_k", k)

    def with_lead(self, key: str) -> Self:
        """Hand over this partition: on the cards, in the report, and as the column `segment`.

        Parameters
        ----------
        key : str

        Returns
        -------
        Study
        """
        partition = self.partition(key)
        recipe = replace(self.recipe, lead=partition.key if partition.key in METHODS and partition.method else None)
        study = self._with_model(lead=partition.key, lead_reason=f"You chose {partition.title}.", recipe=recipe)
        return study._logged("with_lead", partition.key)

    # Segments

    def rename(self, key: str | None, segment: int | str, name: str | None) -> Self:
        """Name a segment. With None for a name, it gets a suggested one.

        Parameters
        ----------
        key : str or None
            The partition. None means the lead.
        segment : int or str
            Its number or its name.
        name : str or None
            Up to 120 characters, and unlike the others.

        Returns
        -------
        Study

        Examples
        --------
        >>> study = study.rename(None, 0, "Regulars")
        """
        partition = self.partition(key)
        number = partition.number(segment)
        return self._with_stored(edits.rename(partition, number, name))._logged("rename", partition.key, number, name)

    def annotate(self, key: str | None, segment: int | str, text: str | None) -> Self:
        """Write a note on a segment, for its card. It follows the segment as its name does.

        Parameters
        ----------
        key : str or None
            The partition. None means the lead.
        segment : int or str
            Its number or its name.
        text : str or None
            Up to 2,000 characters. None takes the note away.

        Returns
        -------
        Study
        """
        partition = self.partition(key)
        number = partition.number(segment)
        study = self._with_stored(edits.annotate(partition, number, text))
        return study._logged("annotate", partition.key, number, text)

    def merge(self, key: str | None, segments: Iterable[int | str], name: str | None = None) -> Self:
        """Join segments into the first of them. Later segments move up to keep the numbers gapless.

        Without a `name`, one that you typed stays if its segment makes up most of the whole.

        Parameters
        ----------
        key : str or None
            The partition. None means the lead.
        segments : list of int or str
            At least two.
        name : str, optional

        Returns
        -------
        Study

        Examples
        --------
        >>> study = study.merge(None, [3, 4], "Occasional")
        """
        partition = self.partition(key)
        numbers = sorted({partition.number(segment) for segment in segments})
        study = self._with_stored(edits.merge(partition, numbers, name))
        study = study._logged("merge", partition.key, numbers, name=name)
        parts = [replace(partition.learned.segments[number], note="") for number in numbers]  # their notes are joined
        return study._reporting_lost([part for part in parts if part.named_by_user and name is None])

    def split(self, key: str | None, segment: int | str, name: str | None = None) -> Self:
        """Cut a segment in two along the map. The smaller part becomes a new, last segment, called `name`.

        Parameters
        ----------
        key : str or None
            The partition. None means the lead.
        segment : int or str
            Its number or its name. Its rows must lie in at least two cells.
        name : str, optional

        Returns
        -------
        Study
        """
        partition = self.partition(key)
        number = partition.number(segment)
        grown = edits.with_sums(edits.split(partition, number, name, self._free_color()), not self.scored)
        return self._with_stored(grown)._logged("split", partition.key, number, name=name)

    def with_cells(self, key: str | None, cells: Iterable[int], name: str | None = None) -> Self:
        """Make all rows in `cells` a new, last segment.

        Parameters
        ----------
        key : str or None
            The partition. None means the lead.
        cells : list of int
            Numbered row by row. Scored rows that fall in them get the new segment too.
        name : str, optional

        Returns
        -------
        Study
        """
        partition, numbers = self.partition(key), selection.cell_numbers(cells, self.grid.n_cells)
        grown = edits.with_sums(edits.pick_cells(partition, numbers, name, self._free_color()), not self.scored)
        return self._with_stored(grown)._logged("with_cells", partition.key, numbers.tolist(), name=name)

    def _free_color(self) -> int:
        return 1 + max(slot for one in self.partitions.values() for slot in (-1, *one.colors))

    def _with_new(self, partition: Partition) -> Self:
        """Hold a new partition, with names, and with the lead's colours."""
        others = [key for key in (self.lead, *self.partitions) if key and key != partition.key]
        named = naming.name_and_color(partition, self.partitions[others[0]] if others else None)
        return self._with_stored(edits.with_sums(named, on_training_rows=not self.scored))
