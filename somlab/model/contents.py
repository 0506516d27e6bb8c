"""What a model holds, apart from how it is saved."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from somlab.arrays import Floats, Ints
from somlab.model.baseline import Baseline
from somlab.model.learned import LearnedPartition
from somlab.model.outcome import OutcomeModel
from somlab.model.recipe import Recipe
from somlab.model.wording import Wording
from somlab.som import FittedMap
from somlab.table.encodings import Encoding, NumberEncoding
from somlab.table.preparation import Preparation

if TYPE_CHECKING:
    from somlab.som import SOM


@dataclass(frozen=True, eq=False)
class MapSummary:
    """The training rows on the map."""

    hits: Ints
    weighted_hits: Floats
    outlier_limit: float
    """A row farther than this from every settled cell is an outlier."""
    usual: dict[str, Baseline]
    """By feature."""


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    """The fields of a `Model`."""

    map: FittedMap
    preparation: Preparation | None = None
    partitions: dict[str, LearnedPartition] = field(default_factory=dict)
    summary: MapSummary | None = None
    conventions: dict[str, Any] = field(default_factory=dict)
    """What was decided in reading the training table, so that the next one is read alike."""
    recipe: Recipe = field(default_factory=Recipe)
    wording: Wording = field(default_factory=Wording)
    lead: str | None = None
    lead_reason: str = ""
    k_reason: str = ""
    outcome: OutcomeModel | None = None
    cell_texts: tuple[str, ...] | None = None
    """The labels that a SOM_PAK file gave its cells."""
    source: Path | None = None
    """The file that this was learned or loaded from. It is not saved."""

    @cached_property
    def som(self) -> "SOM":
        return as_estimator(self.map, self.recipe)


def as_estimator(fitted: FittedMap, recipe: Recipe) -> "SOM":
    """A loaded map as a `SOM` with the settings of its training. Scoring does without, and so without scikit-learn."""
    from somlab.som import SOM

    if isinstance(fitted, SOM):
        return fitted
    settings = recipe.new_map(metric=fitted.metric, missing=fitted.missing).get_params()
    return SOM.from_prototypes(fitted.prototypes_, fitted.grid_).set_params(**settings)


def feature_prototypes(prototypes: Floats, encoding: Encoding) -> Floats:
    """(cells, width): a feature's part of the prototypes without its weight, so on its scale, or as levels' shares."""
    return prototypes[:, encoding.columns] / encoding.weight


def in_own_units(values: Floats, encoding: Encoding) -> pl.Series:
    """Numbers as the user's column has them: NaN is a gap, days since 1970 are dates, and ranks are answers."""
    series = pl.Series(values).fill_nan(None)
    if isinstance(encoding, NumberEncoding) and encoding.kind == "ordered":
        return pl.Series([None if np.isnan(value) else encoding.format(value) for value in values], dtype=pl.String)
    return series.floor().cast(pl.Int32).cast(pl.Date) if encoding.kind == "date" else series
