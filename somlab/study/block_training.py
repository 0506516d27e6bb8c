"""Going on from a study of a sample to a model of all the blocks of a table."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from somlab import privacy
from somlab.arrays import Floats
from somlab.core.partition import Partition
from somlab.core.placement import Placement, read_row_weights
from somlab.kernels.gaps import holds_gaps
from somlab.maps.blurring import blur_lone_rows
from somlab.model import Model, SegmentSummary
from somlab.outcomes.learning import learn_outcome
from somlab.progress import Stages
from somlab.segments import fitting
from somlab.study import scoring, training
from somlab.study.study import Study
from somlab.study.workers import Workers
from somlab.table.blocks import Span

PASSES = 2
"""Over all rows. Fits start from the sample's result, which is so close that more would move hardly a row."""
_FITTED_ON_ALL = ("kmeans", "fcm")


def train_on_all(first: Study, workers: Workers, reading: dict[str, Any], stages: Stages) -> Study:
    """The study of the sample, under a model that has gone on to train on all rows."""

    def all_rows(clusterer: Any) -> dict[str, Any]:
        prepare = partial(_prepare, first.model, reading, getattr(clusterer, "missing", None) == "skip")
        return workers.rows(prepare, first.preparation.n_columns, weighted=first.row_weights is not None)

    som = clone(first.som).set_params(shape=first.grid.shape, init=first.som.prototypes_, epochs=PASSES)
    som.set_params(training="batch", learning_rate=None, sigma=first.som.sigma_, decay="constant")
    som.fit(**all_rows(som), callback=stages.begin("Training the map on all rows"))
    # As it was asked for, so that refits for stability start afresh.
    som.set_params(**first.som.get_params())
    placement, partitions = blur_lone_rows(first.placement.on(som), first.n_rows == workers.blocks.n_rows), {}
    placement.memory.update(first.placement.memory.keeping("findings", "suggestion"))
    for key, start in first.partitions.items():
        clusterer = start.clusterer
        if start.cell_labels is not None:
            partitions[key] = fitting.from_method(placement, key, str(start.method), start.n_segments)
            continue
        if start.method in _FITTED_ON_ALL:
            stages.begin(f"{start.title} on all rows")
            clusterer = clusterer.refined(**all_rows(clusterer), passes=PASSES)
            clusterer.cluster_centers_ = _as_vague_as(start, clusterer.cluster_centers_)
        partitions[key] = Partition.of(replace(start.learned, predictor=clusterer), placement)
    model = replace(first.base_model, map=som, summary=training.summarize(placement))
    model = replace(model, outcome=model.outcome and learn_outcome(model.outcome.target, placement))
    partitions = training.name_and_sum(partitions, str(first.lead), on_training_rows=True)
    return replace(first, placement=placement, base_model=model, partitions=partitions)


def with_sums_of_all(study: Study, segments: dict[str, SegmentSummary]) -> Study:
    """Put the sums of all rows in the model. Where the sample's held a segment's values back, they stay back."""
    partitions = {}
    for key, partition in study.partitions.items():
        whole, shared = segments[key], partition.learned.summary.totals
        plain = partition.sums(shared).totals
        sums = {
            name: np.where((shared[name] == plain[name]).all(axis=1, keepdims=True), whole.totals[name], shared[name])
            for name in shared
        }
        partitions[key] = replace(partition, learned=replace(partition.learned, summary=replace(whole, totals=sums)))
    return replace(study, partitions=partitions)


def _as_vague_as(start: Partition, centers: Floats) -> Floats:
    """What the sample's centres held back must not turn into rows again."""
    placement = start.placement
    centers = privacy.without_lone_amounts(centers, placement.gapped, start.clusters, placement.preparation.continuous)
    return np.where(privacy.thin(start.sizes)[:, None], start.clusterer.cluster_centers_, centers)


def _prepare(model: Model, reading: dict[str, Any], keep_gaps: bool, span: Span) -> tuple[Floats, Floats | None]:
    """A block's rows, with their gaps or completed from the sample's map, and their weights."""
    assert model.preparation is not None
    table = scoring.read_for(model, span.read(), **reading)
    rows, weights = model.preparation.transform(table.frame, True), read_row_weights(table, model.recipe.row_weights)
    if keep_gaps or not holds_gaps(rows):
        return rows, weights
    placement = Placement.of(table, model.preparation, model.map, rows)
    return placement.matrix, placement.placed * (1.0 if weights is None else weights)
