"""What a reader of a study should be told about its rows."""

from collections.abc import Iterable
from typing import NamedTuple

from somlab import notes, phrases
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.maps.misfits import find_outliers
from somlab.model import MapSummary, Model, Segment
from somlab.model.baseline import Tally, alarms
from somlab.notes import Importance, Note
from somlab.outcomes import words
from somlab.segments.methods import UNWEIGHTED
from somlab.table.preparation import Preparation
from somlab.table.purchases import looks_like_log

LOST_NAMES = "lost names"
_MANY_OUTLIERS = 0.25
"""In training, outliers are a few rows in a hundred at most."""
_ROWS_TO_JUDGE = 20  # among fewer, a handful of true outliers would make that share


class Observations(NamedTuple):
    """What was found in a table's rows. Those of its blocks add up to those of the whole."""

    n_rows: int
    on_reading: list[Note]
    on_rows: list[Note]
    tallies: dict[str, Tally]
    n_outliers: int

    @classmethod
    def of(cls, placement: Placement, training: MapSummary | None) -> "Observations":
        """With the summary of the `training` rows, these rows are compared with them."""
        table, encodings = placement.table, placement.preparation.encodings
        if training is None:
            return cls(len(table), table.remarks, _on_rows(placement), {}, 0)
        tallies = {name: Tally.of(encodings[name], usual, table.frame) for name, usual in training.usual.items()}
        return cls(
            len(table), table.remarks, _on_rows(placement), tallies, len(find_outliers(placement, training).rows)
        )

    def plus(self, other: "Observations") -> "Observations":
        return Observations(
            self.n_rows + other.n_rows,
            notes.merged(self.on_reading + other.on_reading),
            notes.merged(self.on_rows + other.on_rows),
            {name: tally.plus(other.tallies[name]) for name, tally in self.tallies.items()},
            self.n_outliers + other.n_outliers,
        )

    def remarks(self, model: Model, scored: bool) -> list[Note]:
        """A scored table had no part in the preparation, so the notes on fitting that are not about it."""
        assert model.preparation is not None
        own = self._alarms(model) if scored else model.preparation.decisions
        if model.outcome is not None and not scored:
            own = [*own, *words.remarks(model.outcome, model.preparation)]
        return notes.by_importance([*self.on_reading, *own, *self.on_rows, *_on_roles(model.preparation)])

    def _alarms(self, model: Model) -> list[Note]:
        assert model.preparation is not None and model.summary is not None
        encodings, usual = model.preparation.encodings, model.summary.usual
        found = [note for name, tally in self.tallies.items() for note in alarms(encodings[name], usual[name], tally)]
        if found or self.n_rows < _ROWS_TO_JUDGE or self.n_outliers <= _MANY_OUTLIERS * self.n_rows:
            return found
        wording = "{share} of the rows fit no cell of the map, so this table is unlike the one that the model knows."
        details = {"share": phrases.percent(self.n_outliers / self.n_rows)}
        return [Note("outliers", wording, count=self.n_outliers, importance=Importance.ALARM, details=details)]


def on_methods(partitions: Iterable[Partition]) -> list[Note]:
    titles = [one.title for one in partitions if one.method in UNWEIGHTED and one.placement.row_weights is not None]
    wording = "Fitted without the rows' weights, which the method cannot take: {titles}."
    return [Note("row weights", wording, importance=Importance.GUESS, details={"titles": titles})] if titles else []


def on_lost_names(lost: list[Segment]) -> list[Note]:
    names = list(dict.fromkeys(f"{one.name} ({one.note})" if one.note else one.name for one in lost))
    wording = "{count:segment that you named has|segments that you named have} no clear successor: {names:50}."
    return [Note(LOST_NAMES, wording, None, len(names), Importance.GUESS, details={"names": names})] if names else []


def _on_rows(placement: Placement) -> list[Note]:
    table, weights = placement.table, placement.recipe.row_weights
    found = placement.preparation.remarks_on(table.frame)
    if n_blank := int((~placement.placed).sum()):
        wording = "{count:row has|rows have} no value in any feature, and so no segment."
        found.append(Note("nothing known", wording, count=n_blank, importance=Importance.GUESS))
    if weights is not None and placement.row_weights is None:
        wording = "The table lacks {column}, which weighted the training rows, so each row counts once."
        found.append(Note("row weights", wording, weights, importance=Importance.GUESS))
    elif weights is not None:
        found.append(Note("row weights", "Shares and means are weighted by {column}.", weights))
    if looks_like_log(table):
        wording = "This looks like a purchase log. For segments of customers, pass it through `rfm`, or use --rfm."
        found.append(Note("purchase log", wording, importance=Importance.GUESS))
    return found


def _on_roles(preparation: Preparation) -> list[Note]:
    ignored = [f"{name} ({preparation.reasons[name]})" for name, role in preparation.roles.items() if role == "ignored"]
    lists = {"Left out: {names:12}.": ignored, "Described, but not trained on: {names:12}.": preparation.described}
    return [Note("roles", wording, details={"names": names}) for wording, names in lists.items() if names]
