"""What the user types into a study, and how it passes on to the next one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

from somlab.arrays import Ints
from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.model import Segment, Wording
from somlab.progress import Stages
from somlab.segments import naming
from somlab.study import remarks, scoring
from somlab.study.base import StudyBase
from somlab.table.names import require_columns

# Slow results that hold no column's label, unit or noun, and so outlast a change of those.
_WORDLESS_OF_PLACEMENT = ("findings", "suggestion", "k", "misfits", "outliers", "matrix")
_WORDLESS_OF_PARTITION = ("stability", "k", "separation")


class OwnWords(StudyBase):
    def with_wording(
        self,
        title: str | None = None,
        noun: str | None = None,
        labels: Mapping[str, str | None] | None = None,
        units: Mapping[str, str | None] | None = None,
    ) -> Self:
        """Put your own words on pages, figures and the report. The model keeps them, and "" takes one away.

        Parameters
        ----------
        title : str, optional
            The report's heading.
        noun : str, optional
            What the rows are, in the plural, such as "customers".
        labels, units : dict, optional
            By column, such as {"amt_12m": "Yearly spend"} and {"amt_12m": "€"}. Exports keep the columns' names.
        """
        require_columns([*(labels or {}), *(units or {})], list(self.preparation.roles), "a label or a unit")
        old, new = self.base_model.wording, self.base_model.wording.updated(title, noun, labels, units)
        given = {"title": title, "noun": noun, "labels": labels and dict(labels), "units": units and dict(units)}
        study = self._with_model(wording=new)._logged("with_wording", **given)
        if replace(old, title=new.title) == new:
            return study
        placement = replace(self.placement, wording=new, memory=self.placement.memory.keeping(*_WORDLESS_OF_PLACEMENT))
        partitions = {
            key: replace(one, placement=placement, memory=one.memory.keeping(*_WORDLESS_OF_PARTITION))
            for key, one in self.partitions.items()
        }
        if self.lead is not None and (new.labels, new.units) != (old.labels, old.units):
            partitions = naming.suggested_again(partitions, self.lead)
        return replace(study, placement=placement, partitions=partitions)

    def with_names_of(self, earlier: StudyBase) -> Self:
        """Take on all that was typed in an `earlier` study, of this table or another with the same features.

        Names and notes follow the segments that clearly live on, and `notes` lists the rest. The title, the noun, the
        labels and the units come too.

        Parameters
        ----------
        earlier : Study
            For a saved model, pass `somlab.score(model, table)`.

        Returns
        -------
        Study
        """
        study = self._worded_as(earlier.base_model.wording)
        # The names of known classes are the column's own, and go only to a partition that takes its place.
        ours = [one for key, one in earlier.partitions.items() if one.method or key in (*self.partitions, earlier.lead)]
        typed = [one for one in ours if any(segment.is_typed for segment in one.learned.segments)]
        labels = self._labels_by(earlier) if typed else {}
        heir = study._with_names_from([(one, labels.get(one.key), one.key) for one in typed], earlier.lead)
        for key, partition in heir.partitions.items():
            before = study.partitions[key].learned.segments
            for number, new in enumerate(partition.learned.segments):
                if new.named_by_user and replace(new, note=before[number].note) != before[number]:
                    heir = heir._logged("rename", key, number, new.name)
                if new.note != before[number].note:
                    heir = heir._logged("annotate", key, number, new.note)
        return heir

    def _worded_as(self, words: Wording) -> Self:
        def here(by_column: dict[str, str]) -> dict[str, str] | None:
            return {name: text for name, text in by_column.items() if name in self.preparation.roles} or None

        if words in (Wording(), self.base_model.wording):
            return self
        noun = None if words.noun == Wording.noun else words.noun
        return self.with_wording(words.title, noun, here(words.labels), here(words.units))

    def _labels_by(self, earlier: StudyBase) -> dict[str, Ints]:
        """The segments that an earlier study gives to this one's rows."""
        old, new = earlier.table.frame, self.table.frame
        same_rows = any(name in new.columns and old[name].equals(new[name]) for name in earlier.preparation.features)
        if not same_rows:
            try:
                earlier = scoring.apply(earlier.model, scoring.read_for(earlier.model, self.table), Stages())
            except InputError:  # other columns, so nothing can follow
                return {}
        return {key: one.labels for key, one in earlier.partitions.items()}

    def _with_names_from(self, sources: Sequence[tuple[Partition, Ints | None, str]], old_lead: str | None) -> Self:
        """Each source is an earlier partition, its labels for these rows, and the key of the one that takes its place.

        What was typed on the lead also goes to the new lead. It goes last, so that it wins.
        """
        study, typed = self, []
        for old, labels, key in sorted(sources, key=lambda source: source[0].key == old_lead):
            typed += [segment for segment in old.learned.segments if segment.is_typed]
            for heir in dict.fromkeys([key, self.lead if old.key == old_lead else key]):
                if heir in study.partitions and labels is not None:
                    study = study._with_stored(
                        naming.pass_on_names(study.partitions[heir], old.learned.segments, labels)
                    )
        return study._reporting_lost(typed)

    def _reporting_lost(self, typed: list[Segment]) -> Self:
        """With a note on those of the earlier segments whose typed name, or else note, no segment has any more."""
        present = [segment for one in self.partitions.values() for segment in one.learned.segments]
        names, notes = {one.name for one in present if one.named_by_user}, {one.note for one in present}
        lost = [one for one in typed if (one.name not in names if one.named_by_user else one.note not in notes)]
        others = [note for note in self.own_remarks if note.topic != remarks.LOST_NAMES]
        return replace(self, own_remarks=(*others, *remarks.on_lost_names(lost)))
