"""A learned outcome, applied to the rows of a table."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from somlab import phrases, privacy
from somlab.arrays import Floats, Ints
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.maps.shading import Plane, shaded_plane
from somlab.model.outcome import HeldOutSkill, OutcomeModel
from somlab.notes import Importance, Note
from somlab.outcomes import measures
from somlab.outcomes.holdout import Holdout
from somlab.outcomes.results import HotSpot, SegmentOutcome, Top
from somlab.outcomes.spots import cell_rates
from somlab.outcomes.target import outcome_values
from somlab.outcomes.words import Words, remarks
from somlab.segments.rules import find_rule
from somlab.table.encodings import as_numbers

if TYPE_CHECKING:
    from somlab.evidence.curves import KEvidence


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """Who has an outcome such as churn, and whom to act on. It is `study.outcome`.

    The segments' rates describe the table. All that claims to predict (`evidence`, `hot_spots`, `top`, `by_k`) was
    measured on a third of the training rows, whose outcomes shaped neither the weights nor the scores in question.

    Examples
    --------
    >>> study = somlab.analyze("customers.csv", outcome="churn", value="spend")
    >>> print(study.outcome.sentence)
    >>> spot = study.outcome.hot_spots[0]
    >>> study = study.with_cells(None, spot.cells, spot.name)
    >>> study.write_contact_list("contacts.csv", 0.1)
    """

    model: OutcomeModel
    placement: Placement

    @property
    def name(self) -> str:
        """The outcome's column."""
        return self.model.target.name

    @property
    def event(self) -> str | None:
        """The level that counts as a yes, or None if the outcome is a number."""
        return self.model.target.event

    @property
    def value(self) -> str | None:
        """The column that says what a row is worth, if this table has it."""
        name = self.model.target.value
        return name if name in self.placement.table.frame.columns else None

    @property
    def guided(self) -> bool:
        """Whether the outcome was named, and so had a say in the features' weights."""
        return self.model.target.named

    @property
    def rate(self) -> float:
        """The training rows' share of events, or their mean."""
        return self.model.rate

    @property
    def evidence(self) -> HeldOutSkill:
        """How the scores did on held-out rows."""
        return self.model.evidence

    @cached_property
    def _words(self) -> Words:
        return Words(self.model, self.placement)

    @property
    def label(self) -> str:
        """What pages call the outcome, such as "churn" or "status = lost"."""
        return self._words.label

    def format(self, rate: float | None) -> str:
        """A rate or a score in words."""
        return self._words.rate(rate)

    @property
    def sentence(self) -> str:
        """How well the scores predict."""
        return self._words.evidence()

    @property
    def remarks(self) -> list[Note]:
        """What was guessed about the outcome, and the columns that give it away."""
        return remarks(self.model, self.placement.preparation) + self.remarks_on_rows

    @property
    def remarks_on_rows(self) -> list[Note]:
        """Whether this table words the outcome otherwise than the training table did."""
        frame = self.placement.table.frame
        if self.model.target.other is None or self.name not in frame.columns:
            return []
        n_rows = int(np.isnan(outcome_values(self.model.target, frame, None)).sum()) - frame[self.name].null_count()
        wording = "{column} is neither {event} nor {other} in {count:row}, which count as unknown."
        details = {"event": self.event, "other": self.model.target.other}
        return [Note("outcome", wording, self.name, n_rows, Importance.GUESS, details=details)] if n_rows else []

    @property
    def scores(self) -> Floats:
        """Each row's chance of the event, or expected number. NaN for a row with nothing known."""

        def compute() -> Floats:
            scores = self.model.scorer.scores(self.placement.gapped, self.placement.cells)
            return np.where(self.placement.placed, scores, np.nan)

        return self.placement.remember("outcome scores", compute)

    @property
    def observed(self) -> bool:
        """Whether this table holds the outcome. If not, the segments' figures are those that the scores expect."""
        return not np.isnan(self._holdout.outcome).all()

    @cached_property
    def plane(self) -> Plane:
        """The mean score in and near each cell. Unlike a plane of the column itself, it has no hills of chance."""
        rates = self._near_cells(np.nan_to_num(self.scores, nan=self.rate))
        plane = shaded_plane(self.name, f"Expected {self.label}", rates, format=self.format)
        return replace(plane, how_to_read=self._words.plane(), source="smoothed", column=self.name, trained=False)

    def segments(self, partition: Partition, min_rows: int = 0) -> list[SegmentOutcome]:
        """Each segment's rate, share of events and value at stake.

        Parameters
        ----------
        partition : Partition
            Such as `study.partition()`.
        min_rows : int, default 0
            A figure that rests on fewer rows is withheld. Use 5 for what will be shared.

        Returns
        -------
        list of SegmentOutcome
        """
        weights, yes_no = self._holdout.weights, self._holdout.yes_no
        outcome = self._holdout.outcome if self.observed else self.scores
        known = ~np.isnan(outcome) & (weights > 0)
        total, size = float(weights[known] @ outcome[known]), float(weights[known].sum())
        has_shares = self.model.scorer.has_shares and total > 0
        stakes = self._values * np.nan_to_num(np.where(known, outcome, self.scores))

        values, summands = self._values, np.nan_to_num(outcome)
        if min_rows > 1:
            groups = partition.groups, partition.n_segments + 1
            values, stakes, summands = (privacy.summable(one, *groups) for one in (values, stakes, summands))

        def added_up(amounts: Floats, rows: Ints) -> float | None:
            return None if self.value is None or np.isnan(amounts[rows]).any() else float(weights[rows] @ amounts[rows])

        def figures(members: Ints) -> SegmentOutcome:
            rows = members[known[members]]
            if len(rows) < max(min_rows, 1) or np.isnan(summands[rows]).any():
                return SegmentOutcome()
            rate = measures.rate_of(outcome[rows], weights[rows], yes_no)
            found = SegmentOutcome(
                rate=rate.rate,
                low=rate.low if self.observed else None,
                high=rate.high if self.observed else None,
                lift=rate.rate * size / total if has_shares else None,
                share_of_events=float(weights[rows] @ outcome[rows]) / total if has_shares else None,
                value=added_up(values, members),
                at_stake=added_up(stakes, members) if yes_no else None,
            )
            return replace(found, headline=self._words.headline(found), detail=self._words.detail(found))

        def compute() -> list[SegmentOutcome]:
            return [figures(np.flatnonzero(partition.labels == segment)) for segment in range(partition.n_segments)]

        return partition.memory.remember(("outcome", min_rows, repr(self.placement.wording)), compute)

    @property
    def hot_spots(self) -> list[HotSpot]:
        """Up to three areas where the outcome is high, the highest peak first."""
        return self.placement.remember(("hot spots", repr(self.placement.wording)), self._describe_spots)

    def top(self, share: float = 0.1) -> Top:
        """The rows with the highest scores, and what acting on them would catch.

        Parameters
        ----------
        share : float, default 0.1
            Of all rows, above 0 and up to 1. With row weights, it is a share of the weight.

        Returns
        -------
        Top
            It has no rows if nothing tells the outcome, since all rows then have the same score.
        """
        if not (isinstance(share, Real) and 0 < share <= 1):
            raise InputError(f"The top is a share above 0 and up to 1, such as 0.1 for 10%, not {share!r}.")
        weights, rows = self._holdout.weights, _first_share(self._ranking, self._holdout.weights, share)
        contacts = rows if self.event is None else rows[self._holdout.outcome[rows] != 1]
        thickness = self._near_cells(np.bincount(rows, minlength=len(weights)).astype(float))
        cells = _first_share(np.argsort(-thickness), self.placement.weighted_hits, share) if len(rows) else rows
        rate, lift, caught = self.model.gain(share)
        at_stake = None
        if self.value and self.event is not None:
            at_stake = float((weights * self._values)[contacts] @ self.scores[contacts])
        top = Top(share, rows, contacts, np.sort(cells), rate, lift, caught, at_stake, "")
        return replace(top, sentence=self._words.top(top))

    def by_k(self, evidence: "KEvidence") -> pl.DataFrame:
        """How well each number of segments separates the outcome.

        Parameters
        ----------
        evidence : KEvidence
            From `study.choose_k()`.

        Returns
        -------
        DataFrame
            `k`, and the `skill` (the AUC, or the R² for a number) with which the segments' rates tell the outcome of
            held-out rows. It has no rows if this table holds too few outcomes.
        """
        holdout, rows = self._holdout, evidence.rows
        sides = np.flatnonzero(np.isin(rows, holdout.held_out)), np.flatnonzero(np.isin(rows, holdout.learning))
        ks = evidence.ks.tolist() if min(map(len, sides)) >= privacy.MIN_ROWS else []
        skills = [
            measures.skill_of_groups(labels, holdout.outcome[rows], holdout.weights[rows], *sides, holdout.yes_no)
            for labels in evidence.labels[: len(ks)]
        ]
        return pl.DataFrame({"k": ks, "skill": skills}, schema={"k": pl.Int64, "skill": pl.Float64})

    def summary(self, partition: Partition) -> dict[str, Any]:
        """The figures that may be shared, with those of `partition`, as values that JSON can hold."""
        spots = [vars(spot) | {"cells": spot.cells.tolist(), "rule": spot.rule.text} for spot in self.hot_spots]
        return asdict(self.model.target) | {
            "rate": self.rate,
            "sentence": self.sentence,
            "evidence": asdict(self.evidence),
            "segments": list(map(asdict, self.segments(partition, privacy.MIN_ROWS))),
            "hot_spots": spots,
        }

    def __repr__(self) -> str:
        rate, skill = self.format(self.rate), f"{self.evidence.measure} {self.evidence.skill:.2f}"
        return f"<Outcome {self.label}: {rate}; held-out {skill}; {phrases.count(len(self.model.spots), 'hot spot')}>"

    @property
    def _holdout(self) -> Holdout:
        placement = self.placement
        parts = self.model.target, placement.table, placement.preparation, placement.row_weights
        return placement.remember("outcomes", lambda: Holdout.of(*parts, placement.seed))

    @cached_property
    def _values(self) -> Floats:
        frame = self.placement.table.frame
        return np.zeros(len(frame)) if self.value is None else np.nan_to_num(as_numbers(frame[self.value]))

    @property
    def _ranking(self) -> Ints:
        """The rows that have a score, from the highest down."""
        n_rows = int(self.placement.placed.sum()) if self.model.scorer.varies else 0
        return self.placement.remember("outcome ranking", lambda: np.argsort(-self.scores, kind="stable")[:n_rows])

    def _describe_spots(self) -> list[HotSpot]:
        placement, found = self.placement, []
        features = [placement.column(name) for name in placement.preparation.features]
        for number, spot in enumerate(self.model.spots, start=1):
            members = np.isin(placement.cells, spot.cells)
            if not (weight := float(self._holdout.weights @ members)):
                continue
            share = weight / placement.total_weight
            rule = find_rule(features, members, placement.row_weights, placement.seed)
            figures = spot.rate.rate, spot.rate.low, spot.rate.high, spot.lift, spot.share_of_events
            name, sentence = f"Hot spot {number}", self._words.spot(spot, share)
            found.append(HotSpot(np.array(spot.cells), name, rule, share, *figures, sentence))
        return found

    def _near_cells(self, values: Floats) -> Floats:
        return cell_rates(self.placement.map.grid_, self.placement.cells, values, self._holdout.weights)


def _first_share(order: Ints, weights: Floats, share: float) -> Ints:
    """The first of `order`, until they have `share` of its weight."""
    before = weights[order].cumsum() - weights[order]
    return order[before < share * weights[order].sum() * (1 - 1e-12)]
