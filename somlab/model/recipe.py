"""Every setting that made a model, so that a reloaded one is tested and retrained as the first was."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab.cluster.validation import check_seed
from somlab.errors import InputError

if TYPE_CHECKING:
    from somlab.som import SOM

_OF_PREPARATION = ("features", "describe", "id", "ignore", "weights", "scaling", "kinds")
_OF_MAP = ("shape", "cell_shape", "toroidal")
_NAMING_COLUMNS = (*_OF_PREPARATION, "row_weights", "outcome", "value")


@dataclass(frozen=True)
class Recipe:
    """The options of `analyze`, which explains them, and how the table was read. All are values that JSON can hold."""

    k: int | None = None
    features: list[str] | None = None
    describe: list[str] | None = None
    id: str | None = None
    ignore: list[str] | None = None
    weights: dict[str, float] | None = None
    scaling: str | dict[str, str] | None = None
    kinds: dict[str, Any] | None = None
    row_weights: str | None = None
    learn_weights: bool = True
    outcome: str | None = None
    event: Any = None
    value: str | None = None
    shape: tuple[int, int] | None = None
    cell_shape: str | None = None
    toroidal: bool | None = None
    som: dict[str, Any] | None = None
    """The parameters of the given `SOM` that are not at their defaults."""
    methods: list[str] = field(default_factory=lambda: ["som", "kmeans"])
    lead: str | None = None
    cut: str = "kmeans"
    random_state: int = 0
    reading: dict[str, Any] = field(default_factory=dict)
    """The options that `read_table` was given."""
    purchases: dict[str, Any] | None = None
    """If the table came from `rfm`: the settings that turn another log into the same columns."""

    @classmethod
    def of(cls, **settings: Any) -> "Recipe":
        """From the settings as users give them, or as a file holds them."""
        som: Any = settings.get("som")
        if hasattr(som, "get_params"):
            settings["som"] = given_arguments(type(som), som.get_params())
        if not isinstance(settings.get("row_weights"), str | None):
            raise InputError("row_weights takes the name of a column, so add the weights to the table first.")
        generator = check_seed(seed := settings.get("random_state", 0))
        if not isinstance(seed, Integral):  # None or a generator: the recipe keeps a seed drawn from it
            settings["random_state"] = generator.integers(2**31)
        values = plain(settings)
        for name in ("features", "describe", "ignore", "methods"):
            if isinstance(values.get(name), str):
                values[name] = [values[name]]
        if isinstance(values.get("shape"), list):
            values["shape"] = tuple(values["shape"])
        return cls(**values)

    @property
    def options(self) -> dict[str, Any]:
        """The options of `analyze` that are not at their defaults."""
        names = [one.name for one in fields(self) if one.name not in ("reading", "purchases")]
        given = {name: getattr(self, name) for name in names if getattr(self, name) != getattr(Recipe(), name)}
        return given | ({"som": self._given_map()} if "som" in given else {})

    @property
    def preparation_options(self) -> dict[str, Any]:
        """For `Preparation.fit`."""
        return {name: getattr(self, name) for name in (*_OF_PREPARATION, "row_weights", "random_state")}

    def new_map(self, **parameters: Any) -> "SOM":
        """An unfitted map with these settings."""
        own = {name: getattr(self, name) for name in _OF_MAP if getattr(self, name) is not None}
        return self._given_map().set_params(**own | {"random_state": self.random_state} | parameters)

    def for_columns(self, columns: Collection[str]) -> "Recipe":
        """Without what it says of other columns. A scored table may lack all but the features."""

        def kept(name: str, value: Any) -> Any:
            if isinstance(value, dict):
                return {column: choice for column, choice in value.items() if column in columns}
            if isinstance(value, list):
                return [column for column in value if column in columns]
            return value if name == "scaling" or value in columns else None

        changes = {name: kept(name, getattr(self, name)) for name in _NAMING_COLUMNS}
        return replace(self, **changes, event=self.event if changes["outcome"] == self.outcome else None)

    def _given_map(self) -> "SOM":
        from somlab.som import SOM

        given = dict(self.som or {})
        for name in ("shape", "sigma", "learning_rate"):  # JSON has no tuples
            if isinstance(given.get(name), list):
                given[name] = tuple(given[name])
        return SOM(**given)


def given_arguments(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of a call that differ from their defaults, as plain values."""
    defaults = inspect.signature(function).parameters
    return {name: value for name, value in plain(arguments).items() if value != plain(defaults[name].default)}


def plain(value: Any) -> Any:
    """`value` in Python's own types, whose `repr` is code."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [plain(item) for item in value]
    return value
