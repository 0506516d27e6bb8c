"""The model file: one JSON document in a zip archive, whose checksum shows damage."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from somlab import __version__
from somlab.arrays import Ints
from somlab.errors import InputError
from somlab.model import clusterers
from somlab.model.baseline import Baseline
from somlab.model.contents import Contents, MapSummary
from somlab.model.learned import LearnedPartition, Segment, SegmentSummary
from somlab.model.outcome import OutcomeModel
from somlab.model.recipe import Recipe
from somlab.model.wording import Wording
from somlab.som import FittedMap, Grid
from somlab.table.preparation import Preparation

FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 1 << 30  # far above any real model, so that a small file cannot fill the memory
_ENTRY = "model.json"

Document = dict[str, Any]


def as_json(values: Any) -> str:
    return json.dumps(values, ensure_ascii=False, allow_nan=False, default=lambda value: value.tolist())


def pack(document: Document) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        # The entry has no date, so the same model gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_ENTRY), as_json(document), zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def unpack(content: bytes, name: str) -> Document:
    """The document in a file's content, brought up to the present version."""
    with naming_damage(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if archive.getinfo(_ENTRY).file_size > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MB")
        document = json.loads(archive.read(_ENTRY))
        if document["version"] <= FORMAT_VERSION:
            return _from_version_1(document) if document["version"] == 1 else document
    raise InputError(
        f"{name} has format version {document['version']}, and this somlab reads up to {FORMAT_VERSION}. "
        "Upgrade somlab to open it."
    )


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{name} is damaged, or is not a somlab model ({error}).") from error


def read(content: bytes, name: str) -> dict[str, Any]:
    """The fields of the model in a file's content."""
    document = unpack(content, name)
    with naming_damage(name):
        return decode(document)


def encode(model: Contents) -> Document:
    if model.preparation is None or model.summary is None:
        raise InputError("This map has not met a table yet. Score one with it first, or save it as a .cod file.")
    grid, recipe = model.map.grid_, model.recipe
    if not isinstance((recipe.som or {}).get("init", ""), str):  # given prototypes may be rows of the table
        recipe = replace(recipe, som={**(recipe.som or {}), "init": "pca"}, shape=grid.shape)
    return {
        "format": "somlab model",
        "version": FORMAT_VERSION,
        "written_by": f"somlab {__version__}",
        "recipe": asdict(recipe),
        "wording": asdict(model.wording),
        "conventions": model.conventions,
        "preparation": model.preparation.to_dict(),
        "map": {
            "shape": grid.shape,
            "cell_shape": grid.cell_shape,
            "toroidal": grid.toroidal,
            "metric": model.map.metric,
            "prototypes": model.map.prototypes_,
            "cell_texts": model.cell_texts,
            **asdict(model.summary),
        },
        "partitions": [encode_partition(one) for one in model.partitions.values()],
        "lead": model.lead,
        "lead_reason": model.lead_reason,
        "k_reason": model.k_reason,
        "outcome": model.outcome and model.outcome.to_dict(),
    }


def decode(document: Document) -> dict[str, Any]:
    stored = document["map"]
    grid = Grid(stored["shape"], stored["cell_shape"], stored["toroidal"])
    preparation = Preparation.from_dict(document["preparation"])
    prototypes = np.array(stored["prototypes"], dtype=np.float64).reshape(grid.n_cells, preparation.n_columns)
    usual = {name: Baseline.from_scale(preparation.encodings[name]) for name in preparation.features}
    usual |= {name: Baseline(**values) for name, values in stored["usual"].items()}
    hits, weighted_hits = (np.reshape(stored[name], grid.n_cells) for name in ("hits", "weighted_hits"))
    return {
        "map": FittedMap(prototypes, grid, stored["metric"], "skip" if preparation.skips_gaps else "error"),
        "preparation": preparation,
        "partitions": {one["key"]: decode_partition(one, grid.n_cells) for one in document["partitions"]},
        "summary": MapSummary(hits, weighted_hits.astype(float), float(stored["outlier_limit"]), usual),
        "recipe": Recipe.of(**document["recipe"]),
        "wording": Wording().updated(**document["wording"]),
        "outcome": document["outcome"] and OutcomeModel.from_dict(document["outcome"], *prototypes.shape),
        "cell_texts": stored["cell_texts"] and tuple(stored["cell_texts"]),
        **{name: document[name] for name in ("conventions", "lead", "lead_reason", "k_reason")},
    }


def encode_partition(one: LearnedPartition) -> Document:
    return {
        "key": one.key,
        "title": one.title,
        "method": one.method,
        "clusterer": clusterers.encode(one.predictor) if clusterers.can_store(one.predictor) else None,
        "cell_clusters": one.cell_clusters,
        "segment_of": one.segment_of,
        "overrides": one.overrides,
        "segments": [asdict(segment) for segment in one.segments],
        **asdict(one.summary),
    }


def decode_partition(stored: Document, n_cells: int) -> LearnedPartition:
    segments = tuple(Segment(**one) for one in stored["segments"])
    n_segments = len(segments)

    def numbers(name: str, shape: int | tuple[int, int], below: int) -> Ints:
        values = np.array(stored[name], dtype=np.intp).reshape(shape)
        if values.min(initial=0) < -1 or values.max(initial=-1) >= below:
            raise ValueError(f"{name} is out of range")
        return values

    segment_of = numbers("segment_of", -1, n_segments)
    sizes, weights = (np.reshape(stored[name], n_segments) for name in ("sizes", "weights"))
    totals = {name: np.array(sums, dtype=float).reshape(n_segments, -1) for name, sums in stored["totals"].items()}
    return LearnedPartition(
        key=stored["key"],
        title=stored["title"],
        method=stored["method"],
        segment_of=segment_of,
        segments=segments,
        summary=SegmentSummary(sizes, weights.astype(float), totals),
        predictor=stored["clusterer"] and clusterers.decode(stored["clusterer"]),
        cell_clusters=stored["cell_clusters"] and numbers("cell_clusters", n_cells, len(segment_of)),
        overrides=stored["overrides"] and numbers("overrides", (len(segment_of) + 1, n_cells), n_segments),
    )


def _from_version_1(document: Document) -> Document:
    """Version 1 kept no settings but the map's own, and did not tell typed names from suggested ones."""
    stored, partitions = document["map"], document["partitions"]
    for one in partitions:
        pairs = zip(one["names"], one["colors"], strict=True)
        one["segments"] = [{"name": str(name), "color": int(color), "named_by_user": True} for name, color in pairs]
        one["overrides"] = one["claims"] and [one["claims"]] * (len(one["segment_of"]) + 1)
        one["weights"] = one["sizes"]
    stored |= {"weighted_hits": stored["hits"], "usual": {}}
    recipe = {name: stored[name] for name in ("shape", "cell_shape", "toroidal")}
    recipe["som"] = None if stored["metric"] == "euclidean" else {"metric": stored["metric"]}
    lead = partitions[0]["key"] if partitions else None
    unknown: Document = {"wording": {}, "lead_reason": "", "k_reason": "", "outcome": None}
    # Its names and levels were read as a UTF, cp1252 or cp1251, rightly or not. Later files must be read alike.
    words = json.dumps(document["preparation"], ensure_ascii=False)
    pages = [page for page in ("cp1252", "cp1251") if words.encode(page, "replace").decode(page) == words]
    if pages and not words.isascii():
        document["conventions"]["encoding"] = pages[0]
    return document | unknown | {"recipe": recipe, "lead": lead}
