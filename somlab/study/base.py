"""What a study is made of. The other modules of this package each add one kind of question to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from somlab import phrases, privacy
from somlab.arrays import Floats, Ints
from somlab.core.columns import Column
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.model import MapSummary, Model, Recipe
from somlab.notes import Importance, Note, by_importance
from somlab.outcomes.outcome import Outcome
from somlab.segments.sharing import learned_together
from somlab.som import Grid
from somlab.study import remarks, script
from somlab.table import Table
from somlab.table.preparation import Preparation

if TYPE_CHECKING:
    from somlab.som import SOM


@dataclass(frozen=True, eq=False, repr=False)
class StudyBase:
    placement: Placement
    base_model: Model
    """The model, but for its partitions."""
    partitions: dict[str, Partition]
    script: tuple[str, ...]
    scored: bool = False
    """Whether the model was trained on another table."""
    own_remarks: tuple[Note, ...] = ()
    """Those that the table and the model do not give again."""

    @classmethod
    def of(cls, parts: "StudyBase") -> Self:
        return cls(parts.placement, parts.base_model, parts.partitions, parts.script, parts.scored, parts.own_remarks)

    @cached_property
    def model(self) -> Model:
        """All that was learned, to save or to `score` another table with."""
        if self.scored:
            return replace(self.base_model, partitions={key: one.learned for key, one in self.partitions.items()})
        return replace(self.base_model, partitions=learned_together(self.partitions, self.base_model.lead))

    @property
    def recipe(self) -> Recipe:
        """Every setting of reading, preparation and training."""
        return self.base_model.recipe

    @property
    def options(self) -> dict[str, Any]:
        """The options of `analyze` that were not left at their defaults, as far as they apply to this table."""
        return self.recipe.for_columns(self.table.frame.columns).options

    @property
    def seed(self) -> int:
        """The seed of all that is random in this study."""
        return self.placement.seed

    @property
    def title(self) -> str | None:
        """The heading from `with_wording`, if there is one."""
        return self.base_model.wording.title

    @property
    def noun(self) -> str:
        """What the rows are, in the plural."""
        return self.placement.noun

    @property
    def table(self) -> Table:
        """The rows as they were read."""
        return self.placement.table

    @property
    def preparation(self) -> Preparation:
        """Each column's role, scale and say."""
        return self.placement.preparation

    @property
    def columns(self) -> dict[str, Column]:
        """The features and the describe-only columns, each with its `label`, `kind`, and `values` or `levels`."""
        return self.placement.columns

    @property
    def som(self) -> "SOM":
        """The fitted map, on the prepared scale."""
        return self.placement.som

    @property
    def grid(self) -> Grid:
        """The map's cells, and where they lie."""
        return self.placement.map.grid_

    @property
    def n_rows(self) -> int:
        return len(self.table)

    @property
    def matrix(self) -> Floats:
        """The prepared rows. A gap holds the value of its row's prototype."""
        return self.placement.matrix

    def prepared(self, rows: Ints) -> Floats:
        """These rows of `matrix`, without making all of it.

        Parameters
        ----------
        rows : array of int or bool

        Returns
        -------
        array of shape (rows, prepared columns)
        """
        return self.placement.complete(rows)

    @property
    def known(self) -> Floats:
        """The share of each row's features that have a value."""
        return self.placement.known

    @property
    def row_weights(self) -> Floats | None:
        """Each row's weight, or None if all count once."""
        return self.placement.row_weights

    @property
    def cells(self) -> Ints:
        """Each row's cell, or -1 if nothing is known of it."""
        return self.placement.cells

    @property
    def distances(self) -> Floats:
        """Each row's distance to its prototype, over its known features."""
        return self.placement.distances

    @property
    def hits(self) -> Ints:
        """Each cell's number of rows."""
        return self.placement.hits

    @property
    def weighted_hits(self) -> Floats:
        """`hits`, with each row counted by its weight."""
        return self.placement.weighted_hits

    @cached_property
    def outcome(self) -> Outcome | None:
        """The outcome's rates, scores, hot spots and top rows. None if no outcome was named or guessed."""
        learned = self.base_model.outcome
        return None if learned is None else Outcome(learned, self.placement)

    # Partitions

    @property
    def lead(self) -> str | None:
        """The key of the partition that is handed over. It is what a key of None means."""
        lead = self.base_model.lead
        return lead if lead in self.partitions else next(iter(self.partitions), None)

    @property
    def lead_reason(self) -> str:
        """Why the lead is handed over."""
        return self.base_model.lead_reason

    @property
    def k(self) -> int:
        """The lead's number of segments."""
        return self.partition().n_segments

    @property
    def k_reason(self) -> str:
        """Why k was chosen, if it was not given."""
        return self.base_model.k_reason

    def partition(self, key: str | None = None) -> Partition:
        """The partition with this key. One such as "kmeans7" also finds k-means under another key, if its k is 7.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        Partition
            With the segments' `names`, `sizes` and `shares`, and the rows' `labels`.
        """
        key = self.lead if key is None else key
        if key in self.partitions:
            return self.partitions[key]
        for one in self.partitions.values():
            if key == f"{one.method}{one.n_segments}":
                return one
        raise InputError(
            f"There is no partition {key!r}. The study has {phrases.listing(self.partitions, 20) or 'none'}."
        )

    def labels(self, key: str | None = None) -> Ints:
        """Each row's segment, or -1 for noise and for a row with nothing known.

        Parameters
        ----------
        key : str, optional
            The partition. By default the lead.

        Returns
        -------
        array of shape (rows,)
        """
        return self.partition(key).labels

    # Notes

    @property
    def remarks(self) -> list[Note]:
        """All that was guessed, left out or found on the way from the file to the map. Alarms come first."""

        def collect() -> list[Note]:
            observed = remarks.Observations.of(self.placement, self._training if self.scored else None)
            on_outcome = self.outcome.remarks_on_rows if self.outcome else []
            return observed.remarks(self.base_model, self.scored) + on_outcome

        methods = remarks.on_methods(self.partitions.values())
        return by_importance([*self.own_remarks, *self.placement.remember("remarks", collect), *methods])

    @property
    def alarms(self) -> list[Note]:
        """The reasons not to believe the result, such as a scored column that has changed its unit."""
        return [note for note in self.remarks if note.importance == Importance.ALARM]

    @property
    def notes(self) -> list[str]:
        """`remarks`, as sentences."""
        return list(map(str, self.remarks))

    @property
    def shareable_notes(self) -> list[str]:
        """`notes`, but for those that quote the table's cells or recall earlier work."""
        return list(map(str, privacy.notes(note for note in self.remarks if note.topic != remarks.LOST_NAMES)))

    @property
    def _training(self) -> MapSummary:
        assert self.base_model.summary is not None
        return self.base_model.summary

    # The steps of every edit

    def _with_stored(self, partition: Partition) -> Self:
        return replace(self, partitions=self.partitions | {partition.key: partition})

    def _with_model(self, **changes: Any) -> Self:
        return replace(self, base_model=replace(self.base_model, **changes))

    def _logged(self, method: str, *arguments: Any, **options: Any) -> Self:
        given = {name: value for name, value in options.items() if value is not None}
        imports = [line for argument in arguments for line in script.imports(argument)]
        return replace(
            self, script=(*self.script, *imports, "study = " + script.call(f"study.{method}", *arguments, **given))
        )
