"""From rows on a map to all that a model keeps of their outcome."""

import numpy as np

from somlab.arrays import Ints
from somlab.core.placement import Placement
from somlab.model.outcome import OutcomeModel, Scorer, Target
from somlab.outcomes import measures
from somlab.outcomes.giveaways import find_giveaways
from somlab.outcomes.holdout import Holdout
from somlab.outcomes.regression import fit_scorer
from somlab.outcomes.spots import find_spots


def learn_outcome(target: Target, placement: Placement) -> OutcomeModel:
    """Fit a scorer on two thirds of the rows and measure it on the rest. The one that is kept is then fitted on all."""
    seed, gapped, cells, grid = placement.seed, placement.gapped, placement.cells, placement.map.grid_
    holdout = Holdout.of(target, placement.table, placement.preparation, placement.row_weights, seed)

    def fit(rows: Ints) -> Scorer:
        picked, examples = holdout.examples(rows, gapped.shape[1], gapped.__getitem__)
        return fit_scorer(examples, seed, grid, cells[picked])

    scorer, held_out, known = fit(holdout.known), holdout.held_out, holdout.known
    scores = fit(holdout.learning).scores(gapped, cells)
    outcome, weights = holdout.outcome, holdout.weights
    evidence = measures.evidence_of(scores[held_out], outcome[held_out], weights[held_out], holdout.yes_no)
    spots = find_spots(grid, cells, scores[holdout.learning], holdout, scorer.has_shares)
    return OutcomeModel(
        target=target,
        rate=float(np.average(outcome[known], weights=weights[known])),
        scorer=scorer,
        evidence=evidence,
        spots=spots if evidence.beats_chance else [],
        giveaways=find_giveaways(placement, target.name, holdout),
    )
