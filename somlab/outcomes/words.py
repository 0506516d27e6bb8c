"""An outcome's figures as sentences."""

from dataclasses import dataclass

from somlab import phrases
from somlab.core.columns import NumberColumn
from somlab.core.placement import Placement
from somlab.model.outcome import OutcomeModel, Spot
from somlab.notes import Importance, Note
from somlab.outcomes.results import SegmentOutcome, Top
from somlab.outcomes.target import spellings
from somlab.phrases import percent
from somlab.table.preparation import Preparation

_USUAL_TOP = 0.1  # the top decile, by which campaigns are usually judged


@dataclass(frozen=True, eq=False)
class Words:
    model: OutcomeModel
    placement: Placement

    @property
    def label(self) -> str:
        target = self.model.target
        name = self._column_label(target.name)
        # "12% churn" can be read, but "12% y" cannot.
        is_plain = target.event is None or (spellings([target.event], "yes") and len(name) > 2)
        return name if is_plain else f"{name} = {target.event}"

    def _column_label(self, name: str) -> str:
        return self.placement.wording.labels.get(name, name)

    def rate(self, rate: float | None) -> str:
        return self._amount(self.model.target.name, rate) if self.model.target.event is None else percent(rate)

    def headline(self, found: SegmentOutcome) -> str:
        expected = " expected" * (found.low is None)
        return f"{self.rate(found.rate)}{expected} {self._measured}"

    def detail(self, found: SegmentOutcome) -> str:
        parts = [
            found.low is not None and f"likely {self.rate(found.low)} to {self.rate(found.high)}",
            found.share_of_events is not None and self._share(found.share_of_events),
            found.at_stake is not None and self._stake(found.at_stake),
        ]
        return " · ".join(part for part in parts if part)

    def plane(self) -> str:
        overall = self.rate(self.model.rate)
        if not self.model.scorer.varies:
            return f"Flat at {overall}, since no feature tells {self.label} better than chance."
        return f"The mean score of the {self.placement.noun} in and near each cell. Overall: {overall}."

    def evidence(self) -> str:
        evidence = self.model.evidence
        rows = f"On {evidence.n_rows:,} held-out {self.placement.noun}"
        skill = f"({evidence.measure} {evidence.skill:.2f})"
        if not evidence.beats_chance:
            return f"{rows}, the scores told {self.label} no better than chance {skill}."
        return f"{rows}, the {percent(_USUAL_TOP)} with the highest scores had {self._gain(_USUAL_TOP)} {skill}."

    def spot(self, spot: Spot, share: float) -> str:
        interval = f" (likely {self.rate(spot.rate.low)} to {self.rate(spot.rate.high)})"
        found = self._against(spot.rate.rate, spot.share_of_events, interval)
        return f"{percent(share)} of the {self.placement.noun} are here. Those held out had {found}."

    def top(self, top: Top) -> str:
        if not len(top.rows):
            return f"No feature tells {self.label} better than chance, so there is no top to act on."
        noun, n_lost, target = self.placement.noun, len(top.rows) - len(top.contacts), self.model.target
        doubt = "" if self.model.evidence.beats_chance else " That could be chance."
        stake = "" if top.at_stake is None else f", with an expected {self._stake(top.at_stake)}"
        lost = f" It leaves out {n_lost:,} for whom {self._column_label(target.name)} is already {target.event}."
        return (
            f"Among held-out {noun}, the top {percent(top.share)} had {self._gain(top.share)}.{doubt} "
            f"The contact list has {phrases.rows(len(top.contacts), noun)}{stake}.{lost if n_lost else ''}"
        )

    @property
    def _measured(self) -> str:
        """What follows a rate or a mean."""
        return f"{self.label} on average" if self.model.target.event is None else self.label

    def _gain(self, share: float) -> str:
        rate, _, caught = self.model.gain(share)
        return self._against(rate, caught)

    def _against(self, rate: float, share_of_events: float | None, interval: str = "") -> str:
        text = f"{self.rate(rate)} {self._measured}{interval} against {self.rate(self.model.evidence.rate)} overall"
        return text if share_of_events is None else f"{text}, and {self._share(share_of_events)}"

    def _share(self, share: float) -> str:
        return f"{percent(share)} of {'the total' if self.model.target.event is None else 'all cases'}"

    def _stake(self, amount: float) -> str:
        name = str(self.model.target.value)
        return f"{self._amount(name, amount)} of {self._column_label(name)} at stake"

    def _amount(self, name: str, amount: float | None) -> str:
        column = self.placement.column(name) if name in self.placement.column_names else None
        return (
            column.format(amount) if amount is not None and isinstance(column, NumberColumn) else phrases.number(amount)
        )


def remarks(model: OutcomeModel, preparation: Preparation) -> list[Note]:
    """What was guessed about the outcome, and the columns that give it away."""
    name, notes = model.target.name, []
    for column, skill in model.giveaways.items():
        wording = "{column} all but gives {outcome} away ({measure} {skill:.2f} alone). "
        if is_feature := preparation.roles[column] == "feature":
            wording += "If it is only known afterwards, make it describe-only, or the scores will fail on new rows."
        else:
            wording += "It was not trained on, so it does no harm."
        details = {"outcome": name, "measure": model.evidence.measure, "skill": skill}
        importance = Importance.ALARM if is_feature and model.target.named else Importance.DETAIL
        notes.append(Note("giveaway", wording, column, importance=importance, details=details))
    if not model.target.named:
        wording = "{column} looks like an outcome, and is shown as one. If you name it, it also guides the map."
        notes.append(Note("outcome", wording, name))
    elif not model.scorer.varies:
        wording = "No feature tells {column} better than chance, so every row has the same score."
        notes.append(Note("outcome", wording, name, importance=Importance.GUESS))
    return notes
