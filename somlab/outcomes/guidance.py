"""More say in the map for the features that bear on the outcome."""

import numpy as np

from somlab.arrays import Floats
from somlab.model.outcome import Target
from somlab.outcomes.holdout import Holdout
from somlab.outcomes.regression import fit_scorer
from somlab.outcomes.target import check_enough
from somlab.table import Table
from somlab.table.preparation import Preparation

GUIDED_SHARE = 0.7
"""The share of the say that goes by the outcome. More hardly sharpens its plane, and makes segments of one column."""


def guide(target: Target, table: Table, preparation: Preparation, row_weights: Floats | None, seed: int) -> Preparation:
    """`preparation`, with each feature's weight multiplied by how much it bears on the outcome.

    A weight that the user gave stays as it is. If no feature beats chance, nothing changes.
    """
    holdout = Holdout.of(target, table, preparation, row_weights, seed)
    check_enough(target, holdout.outcome)
    features = holdout.features
    _, examples = holdout.examples(
        holdout.learning, preparation.n_columns, lambda rows: preparation.transform(features[rows], keep_gaps=True)
    )
    curves = fit_scorer(examples, seed).curves

    def bearing(place: slice) -> float:
        """The variance of what a feature adds to the scores, beside the others."""
        own = [curve for curve in curves if place.start <= curve.column < place.stop]
        return float(np.var(sum(curve.at(examples.gapped[:, curve.column]) for curve in own)))

    names, bearings = preparation.features, np.array([*map(bearing, preparation.places)])
    if not bearings.any():
        return preparation
    says = np.array([*preparation.influence.values()])
    gains = bearings / bearings.sum() / np.maximum(says, 1e-12)
    multipliers = dict(zip(names, np.sqrt(1 - GUIDED_SHARE + GUIDED_SHARE * gains).tolist(), strict=True))
    reasons = {
        name: f"{'More say, as it bears' if multiplier > 1 else 'Less say, as others bear more'} on {target.name}."
        for name, multiplier in multipliers.items()
    }
    return preparation.reweighted(multipliers, reasons)
