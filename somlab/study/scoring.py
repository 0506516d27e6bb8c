"""Applying a model to another table."""

import io
from dataclasses import replace
from typing import Any

from somlab import phrases
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.model import Model
from somlab.notes import Note
from somlab.progress import Stages
from somlab.som import FittedMap
from somlab.study import script
from somlab.study.base import StudyBase
from somlab.table import Table, read_table
from somlab.table.preparation import Preparation
from somlab.table.rfm import LOG_OPTIONS, customers_like


def read_for(model: Model, source: Any, **reading: Any) -> Table:
    """Read `source` as the training table was read, and sum it up likewise if both are purchase logs."""
    settings, options = model.recipe.purchases, {name: reading.pop(name, None) for name in LOG_OPTIONS}
    table = read_table(source, like=settings["conventions"], **reading) if settings else _read(model, source, reading)
    return customers_like(table, settings, model.conventions, **options)


def _read(model: Model, source: Any, reading: dict[str, Any]) -> Table:
    """Only a feature that cannot be read stops this."""
    if model.preparation is None:
        return read_table(source, **reading)
    start = source.tell() if isinstance(source, io.IOBase) and source.seekable() else None
    try:
        return read_table(source, like=model.conventions, **reading)
    except InputError:
        if start is not None:
            source.seek(start)
        return _read_features_first(model.conventions, model.preparation, source, reading)


def apply(model: Model, table: Table, stages: Stages, cut: bool = True) -> StudyBase:
    """Place the table's rows on the model's map and in its segments. A bare map is `cut` by these rows."""
    if not len(table):
        raise InputError("The table has no rows.")
    stages.begin("Preparing")
    preparation = model.preparation or _as_they_are(model, table)
    gapped = preparation.transform(table.frame, keep_gaps=preparation.skips_gaps)
    if preparation.skips_gaps and model.map.missing != "skip":
        model = replace(model, map=FittedMap(model.map.prototypes_, model.map.grid_, model.map.metric, "skip"))
    stages.begin("Placing rows on the map")
    placement = Placement.of(table, preparation, model.map, gapped, recipe=model.recipe, wording=model.wording)
    lines = script.score_call(table, model.source)
    if model.summary is None:
        from somlab.study import training

        summary = training.summarize(placement)
        model = replace(model, preparation=preparation, summary=summary, conventions=table.conventions())
        study = StudyBase(placement, model, {}, lines)
        return training.fit_partitions(study, {"som": "som", "kmeans": "kmeans"}, stages) if cut else study

    stages.begin("Assigning segments")
    model = model.without(key for key, one in model.partitions.items() if not one.can_predict)
    partitions = {key: Partition.of(learned, placement) for key, learned in model.partitions.items()}
    return StudyBase(placement, model, partitions, lines, scored=True)


def _read_features_first(like: dict[str, Any], preparation: Preparation, source: Any, reading: dict[str, Any]) -> Table:
    """The features as the model knows them, and then each other column that allows it."""
    kinds = like.get("kinds", {})
    loose = {name: kind if name in preparation.features else "text" for name, kind in kinds.items()}
    table = read_table(source, like=like | {"kinds": loose}, **reading)
    for name in [name for name in table.frame.columns if loose.get(name) != kinds.get(name)]:
        try:
            table = read_table(table, like=like | {"kinds": {name: kinds[name]}})
        except InputError:
            wording = "{column} cannot be read as it was in training. It is no feature, so the segments are sound."
            if (note := Note("unreadable", wording, name)) not in table.remarks:  # a command reads before it scores
                table = replace(table, remarks=[*table.remarks, note])
    return table


def _as_they_are(model: Model, table: Table) -> Preparation:
    """A foreign map takes the columns of its features' names, or else the table's numbers in order."""
    n_features = model.map.prototypes_.shape[1]
    names = [name for name, kind in table.kinds.items() if kind == "number"]
    has_header = names != [f"c{number + 1}" for number in range(len(names))]
    if has_header and (wanted := model.conventions.get("features")):
        columns = {"_".join(name.split()): name for name in table.kinds}
        columns |= {name: name for name in table.kinds}  # only a .cod file has underscores for spaces
        if missing := [repr(name) for name in wanted if name not in columns]:
            raise InputError(f"The table lacks {phrases.listing(missing)}, which the map was trained on.")
        names = [columns[name] for name in wanted]
    if len(names) != n_features:
        raise InputError(f"The map has {n_features} features, and the table has {len(names)} columns of numbers.")
    return Preparation.unchanged(table, names)
