"""All that was learned from a table."""

import hashlib
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.files import PathName, replacing
from somlab.model import cod, file
from somlab.model.clusterers import can_store
from somlab.model.contents import Contents, feature_prototypes, in_own_units
from somlab.table.encodings import CategoryEncoding

if TYPE_CHECKING:
    from somlab.som import SOM


@dataclass(frozen=True, eq=False, repr=False)
class Model(Contents):
    """The preparation, the map, the partitions and summaries of the training rows. It holds no ids and no table.

    Get one from `Study.model` or `load_model`, and apply it to a table with `score`. A map from a SOM_PAK file or a
    bare `SOM` comes with no partitions or summary, and perhaps no preparation. `score` adds them.

    Attributes
    ----------
    som : SOM
        The fitted map, on the prepared scale.
    preparation : Preparation
        Each column's role, scale and weight.
    partitions : dict of str to LearnedPartition
        By key: how rows get their segments, and the segments' names and notes.
    lead : str
        The key of the partition that is handed over.
    recipe : Recipe
        Every setting of reading, preparation and training.
    wording : Wording
        The title, the noun for rows, and the columns' labels and units.

    Examples
    --------
    >>> study = somlab.analyze("march.csv")
    >>> study.model.save("march.somlab")
    >>> somlab.score(somlab.load_model("march.somlab"), "april.csv").assignments()
    """

    @classmethod
    def from_som(cls, som: "SOM", names: Iterable[str] | None = None) -> "Model":
        """Wrap a fitted `SOM`, which takes a table's numbers unscaled: the columns `names`, or else all in order."""
        return cls(**cod.bare_map(som, getattr(som, "feature_names_in_", None) if names is None else names))

    @cached_property
    def identity(self) -> str:
        """Twelve characters that change whenever the map, the lead or its segments' names do."""
        digest = hashlib.sha256(self.map.prototypes_.tobytes())
        if lead := self.partitions.get(self.lead or ""):
            stored = file.encode_partition(lead)
            deciding = [stored[name] for name in ("clusterer", "cell_clusters", "segment_of", "overrides")]
            digest.update(file.as_json([*deciding, lead.names]).encode())
        return digest.hexdigest()[:12]

    def prototypes(self) -> pl.DataFrame:
        """A row for each cell and a column for each feature, in original units. A category shows its top level."""
        if self.preparation is None:
            names = self.conventions.get("features") or [f"c{i + 1}" for i in range(self.map.prototypes_.shape[1])]
            return pl.DataFrame(self.map.prototypes_, schema=names, orient="row")
        columns = {}
        for name in self.preparation.features:
            encoding = self.preparation.encodings[name]
            scaled = feature_prototypes(self.map.prototypes_, encoding)
            if isinstance(encoding, CategoryEncoding):
                columns[name] = pl.Series(encoding.levels).gather(scaled.argmax(axis=1))
            else:
                columns[name] = in_own_units(encoding.unscale(scaled[:, 0]), encoding)
        return pl.DataFrame(columns)

    def to_sql(
        self, table: str, dialect: str = "duckdb", key: str | None = None, columns: Mapping[str, str] | None = None
    ) -> str:
        """One SELECT that gives a database table's columns, `segment` and `segment_name`. See `somlab.sql.to_sql`."""
        from somlab.sql import to_sql

        return to_sql(self, table, dialect, key, columns)

    def save(self, path: PathName) -> None:
        """Write the model file, atomically. A name that ends in .cod gets the map alone, in SOM_PAK's format."""
        inputs = [] if self.source is None or self.source.suffix.lower() in (".somlab", ".cod") else [self.source]
        with replacing(path, inputs) as draft:
            if Path(path).suffix.lower() == ".cod":
                cod.write(self, draft)
            else:
                draft.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of the model file. It warns of any partition that the file cannot hold."""
        if unsaved := self.unsaved():
            reasons = phrases.listing(f"{key!r} ({reason})" for key, reason in unsaved.items())
            warnings.warn(f"Not saved in the model: {reasons}.", stacklevel=3)
        return file.pack(file.encode(self.without(unsaved)))

    def unsaved(self) -> dict[str, str]:
        """The partitions that `save` leaves out, and why."""
        return {
            key: "only pickle could store its clusterer" if one.can_predict else "it cannot label new rows"
            for key, one in self.partitions.items()
            if one.cell_clusters is None and not can_store(one.predictor)
        }

    def without(self, keys: Iterable[str]) -> "Model":
        """Without these partitions. If the lead is among them, the first that is left leads."""
        gone = set(keys)
        kept = {key: one for key, one in self.partitions.items() if key not in gone}
        if self.lead not in gone:
            return replace(self, partitions=kept)
        reason = f"{self.partitions[str(self.lead)].title} led in training, but cannot label new rows."
        return replace(self, partitions=kept, lead=next(iter(kept), None), lead_reason=reason)

    def __repr__(self) -> str:
        rows, columns = self.map.grid_.shape
        partitions = ", ".join(f"{key} ({len(one.segments)})" for key, one in self.partitions.items())
        return f"<Model: {rows}x{columns} {self.map.grid_.cell_shape} map; partitions: {partitions or 'none'}>"


def load_model(path: PathName | bytes, name: str = "model.somlab") -> Model:
    """Read a model file, or a SOM_PAK .cod map. No code in the file is ever run.

    Parameters
    ----------
    path : path or bytes
        The file, or its content.
    name : str, default "model.somlab"
        The file's name, if its content is given. One that ends in .cod is a SOM_PAK map.

    Returns
    -------
    Model

    Raises
    ------
    InputError
        If the file is missing, damaged, or from a newer somlab.

    Examples
    --------
    >>> somlab.score(somlab.load_model("march.somlab"), "april.csv")
    """
    source = None if isinstance(path, bytes) else Path(path)
    if source and not source.is_file():
        raise InputError(f"There is no model file {source}.")
    content, name = (path, name) if isinstance(path, bytes) else (Path(path).read_bytes(), str(path))
    return Model(**(cod.read if name.lower().endswith(".cod") else file.read)(content, name), source=source)
