"""The model file: one JSON document in a zip archive, whose checksum shows damage. See docs/model-file.md."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from somlab import __version__
from somlab.arrays import Ints
from somlab.errors import InputError
from somlab.model import clusterers
from somlab.model.model import MapSummary, Model
from somlab.model.segmentation import Segmentation, SegmentSummary
from somlab.som import SOM, Grid
from somlab.table.preparation import Preparation

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 1 << 30
_ENTRY = "model.json"


class _NewerFile(Exception):
    pass


def encode(model: Model) -> bytes:
    if model.preparation is None or model.summary is None:
        raise InputError("This map has not met a table yet. Score one with it first, or save it as a .cod file.")
    grid = model.som.grid_
    document = {
        "format": "somlab model",
        "version": FORMAT_VERSION,
        "written_by": f"somlab {__version__}",
        "conventions": model.conventions,
        "preparation": model.preparation.to_dict(),
        "map": {
            "shape": grid.shape,
            "cell_shape": grid.cell_shape,
            "toroidal": grid.toroidal,
            "metric": model.som.metric,
            "prototypes": model.som.prototypes_,
            "hits": model.summary.hits,
            "outlier_limit": model.summary.outlier_limit,
            "cell_texts": model.cell_texts,
        },
        "partitions": [_encode_partition(one) for one in model.segmentations.values()],
    }
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, default=lambda value: value.tolist())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        # The entry has no date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_ENTRY), text, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def read(path: Path) -> Model:
    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    try:
        with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
            if archive.getinfo(_ENTRY).file_size > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MB")
            document = json.loads(archive.read(_ENTRY))
        if document["version"] > FORMAT_VERSION:
            raise _NewerFile
        return _decode(document)
    except _NewerFile:
        raise InputError(
            f"{path} has format version {document['version']}, and this somlab reads up to {FORMAT_VERSION}. "
            "Upgrade somlab to open it."
        ) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not a somlab model ({error}).") from error


def _encode_partition(one: Segmentation) -> dict[str, Any]:
    return {
        "key": one.key,
        "title": one.title,
        "method": one.method,
        "clusterer": None if one.cell_clusters is not None else clusterers.encode(one.clusterer),
        "cell_clusters": one.cell_clusters,
        "segment_of": one.segment_of,
        "claims": one.claims,
        "names": one.names,
        "colors": one.colors,
        "sizes": one.summary.sizes,
        "totals": one.summary.totals,
    }


def _decode(document: dict[str, Any]) -> Model:
    stored = document["map"]
    grid = Grid(stored["shape"], stored["cell_shape"], stored["toroidal"])
    preparation = Preparation.from_dict(document["preparation"])
    prototypes = np.array(stored["prototypes"], dtype=np.float64).reshape(grid.n_cells, preparation.n_columns)
    return Model(
        som=SOM.from_prototypes(prototypes, grid, metric=stored["metric"]),
        preparation=preparation,
        segmentations={one["key"]: _decode_partition(one, grid.n_cells) for one in document["partitions"]},
        summary=MapSummary(np.reshape(stored["hits"], grid.n_cells), float(stored["outlier_limit"])),
        conventions=document["conventions"],
        cell_texts=stored["cell_texts"] and tuple(stored["cell_texts"]),
    )


def _decode_partition(stored: dict[str, Any], n_cells: int) -> Segmentation:
    n_segments = len(stored["names"])

    def numbers(name: str, length: int, below: int) -> Ints:
        values = np.array(stored[name], dtype=np.intp).reshape(length)
        if values.min(initial=0) < -1 or values.max(initial=-1) >= below:
            raise ValueError(f"{name} is out of range")
        return values

    segment_of = numbers("segment_of", -1, n_segments)
    totals = {name: np.array(sums, dtype=float).reshape(n_segments, -1) for name, sums in stored["totals"].items()}
    return Segmentation(
        key=stored["key"],
        title=stored["title"],
        method=stored["method"],
        segment_of=segment_of,
        names=tuple(map(str, stored["names"])),
        colors=tuple(np.reshape(stored["colors"], n_segments).tolist()),
        summary=SegmentSummary(np.reshape(stored["sizes"], n_segments), totals),
        clusterer=stored["clusterer"] and clusterers.decode(stored["clusterer"]),
        cell_clusters=stored["cell_clusters"] and numbers("cell_clusters", n_cells, len(segment_of)),
        claims=stored["claims"] and numbers("claims", n_cells, n_segments),
    )
