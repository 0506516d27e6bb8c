"""What a table's own rows say before a map is trained: whether they hold groups, and which features should count."""

from dataclasses import replace

import numpy as np
import polars as pl

from somlab import phrases
from somlab.arrays import Floats
from somlab.core.placement import Placement
from somlab.evidence.choice import Suggestion, suggest
from somlab.evidence.findings import Findings, find_groups
from somlab.evidence.structure import SAMPLE_ROWS
from somlab.sampling import rows_by_content
from somlab.table.preparation import Preparation, sample_rows
from somlab.table.weights import MOST_RELATED_COLUMNS, Relations

_SAMPLED_VALUES = 2_000_000  # in 20 columns, a group of one row in 5,000 is still in the sample
_FEW_FEATURES = 3
_HALF_SAY = 0.15  # the share of its variance that the groups must explain for a feature to keep half its say
_CRISP = 0.7  # past this share, little of a feature is noise, and it gets more than the full say
_LEAST_SAY = 0.02  # of the strongest feature's: enough for a plane, and too little to move a row
_LONE_SAY = 0.12  # in one cloud, of a feature that goes with no other. It may still matter, so it is not silenced
_WELL_RELATED = 0.6  # the overlap with all other features at which one has about half the full say


def learn(preparation: Preparation, frame: pl.DataFrame, reweigh: bool, seed: int) -> tuple[Preparation, Findings]:
    """Look for groups, and turn down the features that do not tell them apart or, in one cloud, go with no other."""
    found = _search_table(preparation, frame, seed)
    preparation = replace(preparation, holds_groups=found.k > 0)
    if not reweigh or _are_coordinates(preparation):
        return preparation, found
    if found.rows is not None and found.memberships is not None:
        preparation = preparation.evenly_weighted()  # columns that go together because of the groups are no repeats
        says, reasons = _by_groups(preparation, found.rows, found.memberships)
    elif (found.classes or found.structure.n_groups == 1) and preparation.can_relate(frame):
        says, reasons = _by_relations(preparation, frame, seed)
    else:
        return preparation, found
    names = preparation.features
    multipliers = np.sqrt(np.maximum(says / says.max(), _LEAST_SAY)).round(2).tolist()
    reweighted = preparation.reweighted(
        dict(zip(names, multipliers, strict=True)), dict(zip(names, reasons, strict=True))
    )
    return reweighted, found


def findings(placement: Placement) -> Findings:
    """Those of training, or else those of the placed rows."""
    return placement.remember(
        "findings", lambda: _search_table(placement.preparation, placement.table.frame, placement.seed)
    )


def suggestion(placement: Placement) -> Suggestion:
    def choose() -> Suggestion:
        found = findings(placement)
        if found.k and has_chosen_says(placement):
            guide = "The outcome guides" if placement.recipe.outcome is not None else "Your settings guide"
            reason = f"The natural groups suggest {found.k} segments. {guide} the cut, so it may cross them."
            found = found._replace(reason=reason)
        return suggest(placement.gapped[placement.placed_rows], found, placement.seed)

    return placement.remember("suggestion", choose)


def has_chosen_says(placement: Placement) -> bool:
    """Whether the user's weights, scaling or outcome set how much each feature counts."""
    return bool(placement.preparation.fixed) or placement.recipe.outcome is not None


def _search_table(preparation: Preparation, frame: pl.DataFrame, seed: int) -> Findings:
    """On even weights, since learned ones would sharpen noise too."""
    preparation, size = preparation.evenly_weighted(), max(_SAMPLED_VALUES // preparation.n_columns, SAMPLE_ROWS)
    X = preparation.transform(sample_rows(frame[preparation.features], size, seed), keep_gaps=True)
    rows = rows_by_content(X, len(X), seed)
    X = X[rows[np.isfinite(X).sum(axis=1)[rows] > 0]]
    features = None if _are_coordinates(preparation) and not np.isnan(X).any() else preparation.places
    return find_groups(X, features, preparation.continuous, len(frame), seed)


def _are_coordinates(preparation: Preparation) -> bool:
    """In two or three numbers, groups can have any shape, and the plain geometry shows them best."""
    return len(preparation.features) <= _FEW_FEATURES and bool(preparation.continuous.all())


def _by_groups(preparation: Preparation, X: Floats, memberships: Floats) -> tuple[Floats, list[str]]:
    known, starts = np.isfinite(X), [place.start for place in preparation.places]
    X, widths = np.where(known, X, 0), np.diff([*starts, X.shape[1]])
    X /= np.repeat(np.maximum.reduceat(np.abs(X).max(axis=0), starts) + 1e-300, widths)
    counts = memberships @ known + 1e-9
    X = (X - memberships.sum(axis=0) @ X / counts.sum(axis=0)) * known
    between = np.add.reduceat(((memberships @ X) ** 2 / counts).sum(axis=0), starts)
    explained = between / np.maximum(np.add.reduceat(memberships.sum(axis=0) @ X**2, starts), 1e-300)
    counted = 1.0
    if preparation.n_columns <= MOST_RELATED_COLUMNS:
        residuals = np.where(known, X - (memberships @ X / counts)[memberships.argmax(axis=0)], np.nan)
        counted += Relations.of(residuals, preparation.places).repeats.sum(axis=1)
    # A category spreads its say over its levels, so each of the groups' differences gets only a part.
    directions = np.maximum(widths - 1, 1)
    reasons = [
        f"It tells the groups apart: they explain {phrases.percent(share)} of it."
        if share >= _HALF_SAY / 2
        else f"It is turned down: the groups explain only {phrases.percent(share)} of it."
        for share in explained
    ]
    crispness = np.sqrt((1 - _CRISP) / np.clip(1 - explained, 0.03, 1 - _CRISP))
    return np.sqrt(directions) * crispness * (explained + 1e-9) / (explained + _HALF_SAY) / counted, reasons


def _by_relations(preparation: Preparation, frame: pl.DataFrame, seed: int) -> tuple[Floats, list[str]]:
    relations, names = preparation.relations(frame, seed), preparation.features
    overlaps = relations.overlaps / (1 + relations.repeats.sum(axis=1))
    related = overlaps.sum(axis=1)
    says = (related + _LONE_SAY * _WELL_RELATED) / (related + _WELL_RELATED)

    def reason(say: float, own: Floats) -> str:
        if say < says.max() / 2:
            return "It is turned down, as it goes little with the other features."
        if own.max() >= 0.02:
            return f"It goes most with {names[int(own.argmax())]}."
        if says.max() < 2 * _LONE_SAY:
            return "No feature goes with another."
        return "It goes a little with many features."

    return says, list(map(reason, says, overlaps))
