"""A study without its table: the model, and what else it takes to go on where one left off.

It is a model file with one more key. That key holds what a model to be shared must not: the levels of a column of known
classes, and the lines of the script.
"""

import base64
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.model import Model, file
from somlab.progress import Stages
from somlab.study import scoring
from somlab.study.base import StudyBase

_NAME = "The saved work"


def save(study: StudyBase) -> bytes:
    unsaved = study.model.unsaved()
    work = {
        "script": study.script,
        "scored": study.scored,
        "rows": study.n_rows,
        "keys": list(study.partitions),
        "lead": [study.lead, study.lead_reason],
        "partitions": [_encode(study.partitions[key]) for key in unsaved],
    }
    return file.pack(file.encode(study.model.without(unsaved)) | {"work": work})


def restore(content: bytes, source: Any, stages: Stages) -> StudyBase:
    document = file.unpack(content, _NAME)
    with file.naming_damage(_NAME):
        model, work = Model(**file.decode(document)), document["work"]
    stages.begin("Reading")
    table = scoring.read_for(model, source)
    if len(table) != work["rows"]:
        raise InputError(f"{_NAME} is of a table with {work['rows']:,} rows, and this one has {len(table):,}.")
    study = scoring.apply(model, table, stages)
    partitions = dict(study.partitions)
    for stored in work["partitions"]:
        clusters = np.frombuffer(zlib.decompress(base64.b64decode(stored["clusters"])), "<i2").astype(np.intp)
        learned = file.decode_partition(stored, len(study.hits))
        partitions[learned.key] = Partition(learned, study.placement, clusters)
    lead, lead_reason = work["lead"]
    model = replace(study.base_model, lead=lead, lead_reason=lead_reason, source=table.path)
    return StudyBase(
        study.placement, model, {key: partitions[key] for key in work["keys"]}, tuple(work["script"]), work["scored"]
    )


def _encode(partition: Partition) -> dict[str, Any]:
    """A partition that cannot label rows again keeps each row's cluster, packed once for all later saves."""

    def pack() -> str:
        return base64.b64encode(zlib.compress(partition.clusters.astype("<i2").tobytes(), 1)).decode()

    return file.encode_partition(partition.learned) | {"clusters": partition.memory.remember("packed", pack)}
