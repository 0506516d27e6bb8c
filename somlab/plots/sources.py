"""What figures take: anything that has a map, as a study to draw, or else a study alone."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar, cast

import numpy as np

import somlab
from somlab.errors import InputError

if TYPE_CHECKING:
    from somlab.model import Model
    from somlab.som import FittedMap
    from somlab.study import Study


class MiniSom(Protocol):
    def get_weights(self) -> Any: ...


Map: TypeAlias = "Study | Model | FittedMap | MiniSom"
Draw = TypeVar("Draw", bound=Callable[..., Any])


def needs_study(draw: Draw) -> Draw:
    """For a figure of rows and their segments, which neither a bare map nor a model has."""

    @wraps(draw)
    def checked(study: Study, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(study, somlab.Study):
            raise InputError(
                f"plots.{draw.__name__} needs a Study, not this {type(study).__name__}. "
                "Make one with somlab.analyze(table), or with somlab.score(model, table)."
            )
        return draw(study, *args, **kwargs)

    return cast(Draw, checked)


def as_study(source: Map, rows: Any = None) -> Study:
    """A study of `rows` on the map. Where there are neither rows nor a study, the prototypes stand in for rows."""
    if isinstance(source, somlab.Study):
        return source if rows is None else somlab.score(source.model, rows)
    if isinstance(source, somlab.Model):
        return somlab.score(source, source.prototypes() if rows is None else rows, cut=False)
    return _bare_study(_fitted_map(source), rows)


def _fitted_map(source: Any) -> FittedMap:
    from somlab.som import FittedMap

    if hasattr(source, "get_weights"):
        return somlab.SOM.from_minisom(source)
    som = getattr(source, "som_", source)
    if not isinstance(som, FittedMap):
        raise InputError(f"A map figure takes a study, a model or a fitted map, not this {type(source).__name__}.")
    return som


def _bare_study(som: Any, rows: Any) -> Study:
    import polars as pl

    model = somlab.Model.from_som(som)
    if not hasattr(rows, "columns"):
        n_features = som.prototypes_.shape[1]
        matrix = np.asarray(som.prototypes_ if rows is None else rows)
        if matrix.shape[1:] != (n_features,) or matrix.dtype.kind not in "biuf":
            raise InputError(
                f"rows must be numbers for {n_features} features, not {matrix.dtype.name} of shape {matrix.shape}."
            )
        names = getattr(som, "feature_names_in_", [f"Feature {number}" for number in range(n_features)])
        rows = pl.DataFrame(matrix.astype(float, copy=False), schema=list(names), orient="row")
    return somlab.score(model, rows, cut=False)
