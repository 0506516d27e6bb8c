"""Applying a model to another table."""

from dataclasses import replace
from typing import Any

from somlab import phrases
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.model import Model
from somlab.progress import ProgressCallback, Stages
from somlab.study import script
from somlab.study.study import Study
from somlab.table import Table, read_table
from somlab.table.preparation import Preparation


def score(model: Model, source: Any, *, progress: ProgressCallback | None = None, **reading: Any) -> Study:
    """Place the rows of `source` on the model's map and in its segments. Nothing is trained.

    Columns are matched by name, and read as the model knows them. Partitions that cannot label new rows are left out.
    A map from a SOM_PAK file has no segments, so it is cut here, by these rows.
    `reading` takes the overrides of `read_table`.
    """
    if not isinstance(model, Model):
        raise InputError("score takes a model first: study.model, or somlab.load_model(path).")
    stages = Stages(progress)
    stages.begin("Reading")
    table = read_table(source, like=model.conventions if model.preparation else None, **reading)
    if not len(table):
        raise InputError("The table has no rows.")
    stages.begin("Preparing")
    preparation = model.preparation or _as_they_are(model, table)
    matrix = preparation.transform(table.frame)
    stages.begin("Placing rows on the map")
    placement = Placement.of(table, preparation, model.som, matrix)
    lines = script.score_call(table, model.source)
    if model.summary is None:
        model = replace(model, preparation=preparation, summary=placement.summary(), conventions=table.conventions())
        return Study(placement, model, {}, {}, lines).with_methods({"som": "som", "kmeans": "kmeans"}, None, stages)

    stages.begin("Assigning segments")
    partitions = {
        key: Partition(segmentation, placement, segmentation.clusters(matrix, placement.cells))
        for key, segmentation in model.segmentations.items()
        if segmentation.can_predict
    }
    return Study(placement, model, partitions, {}, lines, scored=True)


def _as_they_are(model: Model, table: Table) -> Preparation:
    """A foreign map takes the columns of its features' names, or else the table's numbers in order."""
    n_features = model.som.prototypes_.shape[1]
    names = [name for name, kind in table.kinds.items() if kind == "number"]
    has_header = names != [f"c{number + 1}" for number in range(len(names))]
    if has_header and (wanted := model.conventions.get("features")):
        columns = {"_".join(name.split()): name for name in table.kinds}
        if missing := [repr(name) for name in wanted if name not in columns]:
            raise InputError(f"The table lacks {phrases.listing(missing)}, which the map was trained on.")
        names = [columns[name] for name in wanted]
    if len(names) != n_features:
        raise InputError(f"The map has {n_features} features, and the table has {len(names)} columns of numbers.")
    return Preparation.unchanged(table, names)
