"""Changing one thing about one column in the options of `Preparation.fit` or `analyze`."""

from collections.abc import Mapping
from typing import Any

from somlab.table.preparation import Preparation

COLUMN_OPTIONS = ("features", "describe", "id", "ignore", "weights", "scaling", "kinds")


def choose(options: Mapping[str, Any], preparation: Preparation, column: str, **choices: Any) -> dict[str, Any]:
    """The options that gave `preparation`, with the `role`, `kind`, `scaling` or `weight` of `column` changed.

    A weight of None leaves the column's say to be learned.
    """
    changed = dict(options)
    if "role" in choices:
        changed |= _with_role(options, preparation, column, choices["role"])
    if "kind" in choices:
        changed["kinds"] = {**options.get("kinds", {}), column: choices["kind"]}
        if choices["kind"] in ("id", "text"):  # which cannot be trained on, so the role is guessed again
            changed |= _with_role(changed, preparation, column, None)
    if "scaling" in choices:
        scalings = {name: scaling_of(options, name) for name in preparation.roles} | {column: choices["scaling"]}
        changed["scaling"] = {name: scaling for name, scaling in scalings.items() if scaling != "auto"}
    if "weight" in choices:
        weights = {**options.get("weights", {}), column: choices["weight"]}
        changed["weights"] = {name: weight for name, weight in weights.items() if weight is not None}
    unset = [name for name in COLUMN_OPTIONS if name != "features" and not changed.get(name)]
    return {name: value for name, value in changed.items() if name not in unset}


def scaling_of(options: Mapping[str, Any], column: str) -> str:
    scaling = options.get("scaling") or {}
    return scaling if isinstance(scaling, str) else scaling.get(column, "auto")


def _with_role(options: Mapping[str, Any], preparation: Preparation, column: str, role: str | None) -> dict[str, Any]:
    changed: dict[str, Any] = {"id": column if role == "id" else options.get("id") != column and options.get("id")}
    for option, its_role in (("describe", "describe"), ("ignore", "ignored")):
        names = options.get(option) or []
        others = [name for name in ([names] if isinstance(names, str) else names) if name != column]
        changed[option] = [*others, column] if role == its_role else others
    if role == "feature" or options.get("features"):
        features = {*preparation.features} - {column} | ({column} if role == "feature" else set())
        changed["features"] = [name for name in preparation.roles if name in features]
    if role != "feature":
        changed["weights"] = {name: weight for name, weight in options.get("weights", {}).items() if name != column}
    return changed
