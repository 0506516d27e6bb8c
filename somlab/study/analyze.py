"""From a table to a study."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sklearn.base import clone

from somlab import phrases
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.model import Model
from somlab.progress import ProgressCallback, Stages
from somlab.segments import fitting
from somlab.segments.methods import CUTS, method_named
from somlab.segments.references import check_size
from somlab.som import SOM
from somlab.study import script
from somlab.study.study import Study
from somlab.table import read_table
from somlab.table.preparation import Preparation

_PREPARATION_OPTIONS = ("features", "describe", "id", "ignore", "weights", "scaling", "kinds")
_MAP_OPTIONS = ("shape", "cell_shape", "toroidal")


def analyze(
    source: Any,
    k: int | None = None,
    *,
    features: Iterable[str] | None = None,
    describe: Iterable[str] | None = None,
    id: str | None = None,
    ignore: Iterable[str] | None = None,
    weights: Mapping[str, float] | None = None,
    scaling: str | Mapping[str, str] | None = None,
    kinds: Mapping[str, str] | None = None,
    shape: tuple[int, int] | None = None,
    cell_shape: str | None = None,
    toroidal: bool | None = None,
    som: SOM | None = None,
    methods: Sequence[str] = ("som", "kmeans"),
    cut: str = "kmeans",
    random_state: int = 0,
    progress: ProgressCallback | None = None,
) -> Study:
    """Prepare a table, train a map on it, and split its rows into segments by each method.

    source: a path, a pandas or polars frame, an array, or a `Table` from `read_table`.
    k: the number of segments. By default it is suggested from the data.
    features, describe, id, ignore, weights, scaling, kinds: see `Preparation.fit`. By default they are guessed.
    shape, cell_shape, toroidal: the map. By default it is flat, of hexagons, and sized to the data.
    som: a `SOM` whose other parameters are to be used, such as `SOM(training="online")`.
    methods: any of `somlab.study.METHODS`. Each gives a partition of that name.
    cut: how the partition "som" cuts the map: "kmeans", "ward" or "connectivity".
    progress: called as the work goes on. If it returns True, `Stopped` is raised.
    """
    options = script.given_options(analyze, locals())
    stages = Stages(progress)
    methods = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    if not [method_named(method) for method in methods]:
        raise InputError("Name at least one method, such as 'som' or 'kmeans'.")
    if cut not in CUTS:
        raise InputError(f"There is no cut {cut!r}. The cuts are {phrases.listing(CUTS)}.")
    if k is not None:
        fitting.check_k(k)

    stages.begin("Reading")
    table = read_table(source, kinds=kinds)
    stages.begin("Preparing")
    preparation = Preparation.fit(table, **{name: options[name] for name in _PREPARATION_OPTIONS if name in options})
    matrix = preparation.transform(table.frame)
    for method in methods:
        check_size(method, matrix.shape, k or 1)

    som = (SOM() if som is None else clone(som)).set_params(random_state=random_state)
    som.set_params(**{name: options[name] for name in _MAP_OPTIONS if name in options})
    som.fit(matrix, callback=stages.begin("Training the map"))
    placement = Placement.of(table, preparation, som, matrix)

    model = Model(som, preparation, {}, placement.summary(), table.conventions(), source=table.path)
    study = Study(placement, model, {}, options, script.analyze_call(table, options))
    return study.with_methods({method: CUTS[cut] if method == "som" else method for method in methods}, k, stages)
