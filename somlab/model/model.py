"""All that was learned from a table."""

import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.files import PathName, replacing
from somlab.model.segmentation import Segmentation
from somlab.som import SOM
from somlab.table.encodings import CategoryEncoding
from somlab.table.preparation import Preparation


@dataclass(frozen=True, eq=False)
class MapSummary:
    """The training rows on the map."""

    hits: Ints
    outlier_limit: float
    """A row farther than this from every settled cell is an outlier."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The preparation, the map, the partitions and summaries of the training rows. It holds no ids and no table.

    A map read from a SOM_PAK file comes with no partitions or summary, and perhaps no preparation.
    `score` adds them.
    """

    som: SOM
    preparation: Preparation | None = None
    segmentations: dict[str, Segmentation] = field(default_factory=dict)
    summary: MapSummary | None = None
    conventions: dict[str, Any] = field(default_factory=dict)
    """How the training table was read, so that the next one is read alike."""
    cell_texts: tuple[str, ...] | None = None
    """The labels that a SOM_PAK file gave its cells."""
    source: Path | None = None
    """The file that this was learned or loaded from. It is not saved."""

    def prototypes(self) -> pl.DataFrame:
        """A row for each cell and a column for each feature, in original units. A category shows its top level."""
        if self.preparation is None:
            names = self.conventions.get("features") or [f"c{i + 1}" for i in range(self.som.n_features_in_)]
            return pl.DataFrame(self.som.prototypes_, schema=names, orient="row")
        columns = {}
        for name in self.preparation.features:
            encoding = self.preparation.encodings[name]
            scaled = self.som.prototypes_[:, encoding.columns] / encoding.weight
            if isinstance(encoding, CategoryEncoding):
                columns[name] = pl.Series(encoding.levels).gather(scaled.argmax(axis=1))
            else:
                columns[name] = from_numbers(encoding.unscale(scaled[:, 0]), encoding.kind)
        return pl.DataFrame(columns)

    def save(self, path: PathName) -> None:
        """Write the model file, atomically. A name that ends in .cod gets the map alone, in SOM_PAK's format."""
        from somlab.model import cod

        inputs = [] if self.source is None or self.source.suffix in (".somlab", ".cod") else [self.source]
        with replacing(path, inputs) as draft:
            if Path(path).suffix.lower() == ".cod":
                cod.write(self, draft)
            else:
                draft.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of the model file. It warns of any partition that the file cannot hold."""
        from somlab.model import file

        unsaved = self.unsaved()
        if unsaved:
            reasons = phrases.listing(f"{key!r} ({reason})" for key, reason in unsaved.items())
            warnings.warn(f"Not saved in the model: {reasons}.", stacklevel=3)
        saved = {key: one for key, one in self.segmentations.items() if key not in unsaved}
        return file.encode(replace(self, segmentations=saved))

    def unsaved(self) -> dict[str, str]:
        """The partitions that `save` leaves out, and why."""
        from somlab.model.clusterers import can_store

        return {
            key: "only pickle could store its clusterer" if one.can_predict else "it cannot label new rows"
            for key, one in self.segmentations.items()
            if one.cell_clusters is None and not can_store(one.clusterer)
        }

    def __repr__(self) -> str:
        rows, columns = self.som.grid_.shape
        partitions = ", ".join(f"{key} ({len(one.names)})" for key, one in self.segmentations.items())
        return f"<Model: {rows}x{columns} {self.som.grid_.cell_shape} map; partitions: {partitions or 'none'}>"


def from_numbers(values: Floats, kind: str) -> pl.Series:
    """Values in original units as a column: NaN is a gap, and days since 1970 are dates."""
    series = pl.Series(values).fill_nan(None)
    return series.floor().cast(pl.Int32).cast(pl.Date) if kind == "date" else series


def load_model(path: PathName) -> Model:
    """Read a model file, or a SOM_PAK .cod map. No code in the file is ever run."""
    from somlab.model import cod, file

    source = Path(path)
    return replace(cod.read(source) if source.suffix.lower() == ".cod" else file.read(source), source=source)
