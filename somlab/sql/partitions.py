"""A partition in SQL: from a prepared row to its segment."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np

from somlab.arrays import Floats
from somlab.classes.mixture import Mixture
from somlab.errors import InputError
from somlab.sql.classes import class_odds
from somlab.sql.text import FLOAT, Step, case, is_in, require_narrow, total

if TYPE_CHECKING:
    from somlab.model import LearnedPartition, Model

_CELLS, _CLUSTERS = "somlab_cells", "somlab_clusters"
_TERMS = {"euclidean": "({0} - {1}) * ({0} - {1})", "manhattan": "ABS({0} - {1})"}
_DECIMALS = 12  # of the largest value. Without rounding, the square of a tiny one is an error in PostgreSQL


@runtime_checkable
class _HasState(Protocol):
    """One of somlab's own clusterers. Importing their classes would bring in scikit-learn."""

    def fitted_state(self) -> dict[str, Any]: ...


def segment_of(row: Step, model: "Model", partition: "LearnedPartition") -> tuple[str, list[str]]:
    """A SELECT of the prepared row's segment, which is empty if nothing is known, and the tables that it needs."""
    assert model.preparation is not None
    skips_gaps, predictor, cells = model.preparation.skips_gaps, partition.predictor, _columns(model.map.prototypes_)

    def distance(metric: str) -> str:
        if metric not in _TERMS:
            raise _refusal(model, partition, f"it measures by the {metric} distance")
        terms = (_TERMS[metric].format(f"r.{column}", f"p.{column}") for column in cells)
        return total(f"COALESCE({term}, 0)" if skips_gaps else term for term in terms)

    if (labels := partition.cell_labels) is not None:
        found = row.least(distance(model.map.metric), "p.n", {"segment": "p.segment"}, _CELLS)
        return found.sql, [_table(_CELLS, {"segment": labels} | cells)]
    if not isinstance(predictor, _HasState):
        why = (
            "its segments are not the rows nearest to a centre" if partition.can_predict else "it cannot label new rows"
        )
        raise _refusal(model, partition, why)

    tables, must_fill = [], skips_gaps and getattr(predictor, "missing", None) != "skip"
    if must_fill or partition.overrides is not None:
        kept = {column: f"COALESCE(r.{column}, p.{column})" if must_fill else f"r.{column}" for column in cells}
        row = row.least(distance(model.map.metric), "p.n", kept | {"cell": "p.n"}, _CELLS)
        tables.append(_table(_CELLS, cells))

    if isinstance(predictor, Mixture):
        row, clusters = class_odds(row, predictor, _CLUSTERS, ["cell"] * len(tables))
        found = row.least("-r.odds", "r.n", {"segment": _segment("r.n", partition)})
        return found.sql, [*tables, _table(_CLUSTERS, clusters)]

    state = predictor.fitted_state()
    cost = distance(getattr(predictor, "metric", "euclidean"))
    clusters = _columns(np.array(state["centers"]))
    if "weights" in state:  # soft k-means leans towards its larger clusters
        cost += " + p.penalty"
        clusters["penalty"] = -2 * state["scale"] ** 2 * np.log(np.maximum(state["weights"], 1e-300))
    found = row.least(cost, "p.n", {"segment": _segment("p.n", partition)}, _CLUSTERS)
    return found.sql, [*tables, _table(_CLUSTERS, clusters)]


def _refusal(model: "Model", partition: "LearnedPartition", why: str) -> InputError:
    others = [repr(key) for key, one in model.partitions.items() if one is not partition and one.can_predict]
    advice = f"Try the partition {' or '.join(others)}" if others else "Use `somlab score`"
    return InputError(f"{partition.title} ({partition.key!r}) cannot be written as SQL: {why}. {advice}.")


def _segment(cluster: str, partition: "LearnedPartition") -> str:
    """The cluster's segment after merges, unless the user gave its rows in this cell to another."""
    clusters_by_choice = defaultdict(list)
    for number, given in enumerate([] if partition.overrides is None else partition.overrides[:-1]):
        for segment in np.unique(given[given >= 0]):
            clusters_by_choice[segment, is_in("r.cell", np.flatnonzero(given == segment))].append(number)
    picked = {f"{is_in(cluster, these)} AND {cells}": to for (to, cells), these in clusters_by_choice.items()}
    merged = {f"{cluster} = {number}": to for number, to in enumerate(partition.segment_of) if to != number}
    return case(picked | merged, cluster)


def _columns(points: Floats) -> dict[str, Floats]:
    rounded = points.round(_DECIMALS - int(np.log10(np.abs(points).max() or 1)))
    return {f"x{at}": column for at, column in enumerate(rounded.T)}


def _table(title: str, columns: Mapping[str, np.ndarray]) -> str:
    """A table of constants, whose rows are numbered by `n`. It scales where one expression a row would not."""
    require_narrow(columns)
    rows = [list(map(repr, row)) for row in zip(*(column.tolist() for column in columns.values()), strict=True)]
    # The first row settles each column's type.
    rows[0] = [value if value.isdigit() else f"CAST({value} AS {FLOAT})" for value in rows[0]]
    values = ", ".join(f"({n}, {', '.join(row)})" for n, row in enumerate(rows))
    return f"{title} (n, {', '.join(columns)}) AS (VALUES {values})"
