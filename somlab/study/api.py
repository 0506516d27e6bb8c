"""The ways to a study: training a model, applying one, and taking up saved work."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from somlab.errors import InputError
from somlab.model import Model, Recipe
from somlab.progress import ProgressCallback, Stages
from somlab.study import saved_work, scoring
from somlab.study.study import Study
from somlab.table import Preparation, read_table

if TYPE_CHECKING:
    from somlab.som import SOM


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
    kinds: Mapping[str, str | Sequence[str]] | None = None,
    row_weights: str | None = None,
    learn_weights: bool = True,
    outcome: str | None = None,
    event: str | float | None = None,
    value: str | None = None,
    shape: tuple[int, int] | None = None,
    cell_shape: str | None = None,
    toroidal: bool | None = None,
    som: "SOM | None" = None,
    methods: Sequence[str] = ("som", "kmeans"),
    lead: str | None = None,
    cut: str = "kmeans",
    random_state: int = 0,
    progress: ProgressCallback | None = None,
) -> Study:
    """Prepare a table, train a map on it, and split its rows into segments.

    Start with no options, read the study's `notes`, and then set only what came out wrong.

    Parameters
    ----------
    source : path, pandas or polars frame, array, or Table
        One row for each customer, or whatever is to be grouped. For options on reading, pass `read_table(...)`.
    k : int, optional
        The number of segments, up to 500. By default it is suggested from the data.
    features : list of str, optional
        Train on these columns alone. Other usable ones are then described. By default roles are guessed.
    describe : list of str, optional
        Columns that are shown in profiles and planes, but have no say in the segments.
    id : str, optional
        The column that names the rows.
    ignore : list of str, optional
        Columns to leave out. They still come back in `assignments`.
    weights : dict of str to float, optional
        Multiplies a feature's part in every distance. See `study.preparation.influence` for the result.
    scaling : {"auto", "standard", "log", "range", "none"} or dict, default "auto"
        For all numbers, or by column. Use "none" for coordinates that share one unit.
    kinds : dict, optional
        By column: "number", "category", "ordered", "date", "id" or "text", or a list of answers from low to high.
    row_weights : str, optional
        A column of survey weights or counts. A row of weight 3 counts as three in training, shares and profiles.
    learn_weights : bool, default True
        Turn down the features that do not tell the rows' groups apart or, in one cloud, that go with no other.
    outcome : str, optional
        A yes or no, such as churn, or a number. Features that bear on it get more say, and each row gets an
        `outcome_score`. It is never a feature itself. See `Study.outcome`. By default a column that is named like an
        outcome is shown as one, but guides nothing.
    event : str or number, optional
        The outcome's level that counts as a yes. By default the rarer of two.
    value : str, optional
        A column that says what a row is worth, such as spend, to measure what is at stake.
    shape : (int, int), optional
        The map's rows and columns of cells. By default it has about 5 times the root of the number of rows.
    cell_shape : {"hexagonal", "rectangular"}, default "hexagonal"
    toroidal : bool, default False
        Join the map's opposite sides.
    som : SOM, optional
        A map whose other parameters are to be used, such as `SOM(training="online")`.
    methods : list of str, default ("som", "kmeans")
        Any of `somlab.study.METHODS`. Each gives a partition of that name. By default "classes" is added where
        latent classes find the groups best.
    lead : str, optional
        The method whose segments are handed over. By default that is k-means or latent classes, by the evidence,
        or else the first of your own `methods`. `study.lead_reason` says why.
    cut : {"kmeans", "ward", "connectivity"}, default "kmeans"
        How the partition "som" cuts the map. "ward" gives connected regions, and "connectivity" follows odd shapes.
    random_state : int, default 0
        The same seed gives the same study, on any number of threads.
    progress : callable, optional
        Called with `Progress(stage, done, total, som)` as the work goes on.

    Returns
    -------
    Study

    Raises
    ------
    InputError
        For a mistake in the table or the options. The message names the cause and the fix.
    Stopped
        If `progress` returns True.

    Examples
    --------
    >>> study = somlab.analyze(somlab.datasets.load("wholesale"), k=4)
    >>> study.sizes()["rows"].sum()
    440
    >>> study.assignments()  # every row, with its segment and segment_name
    """
    settings = {name: value for name, value in locals().items() if name not in ("source", "progress")}
    from somlab.study.training import train

    return Study.of(train(source, Recipe.of(**settings), Stages(progress)))


def prepare(source: Any, **options: Any) -> Preparation:
    """The preparation that `analyze` would make, with each feature's learned say, but without training a map.

    Parameters
    ----------
    source : path, frame, array or Table
    **options
        Those of `analyze`.

    Returns
    -------
    Preparation
    """
    from somlab.study import training

    recipe = Recipe.of(**options)
    return training.prepare(read_table(source, kinds=recipe.kinds), recipe, Stages())[0]


def score(
    model: Model, source: Any, *, cut: bool = True, progress: ProgressCallback | None = None, **reading: Any
) -> Study:
    """Place the rows of another table on a model's map and in its segments. Nothing is trained.

    Look at the result's `alarms` before you use it: they name a column that has changed its unit or gone empty.

    Parameters
    ----------
    model : Model
        From `Study.model` or `load_model`. Partitions that cannot label new rows are left out.
    source : path, pandas or polars frame, array, or Table
        Columns are matched by name, and read as the model knows them. Only the features are needed. A model that was
        made from a purchase log also takes a log.
    cut : bool, default True
        A map from a SOM_PAK file or `Model.from_som` has no segments, so it is cut by these rows. False skips that.
    progress : callable, optional
        As for `analyze`.
    **reading
        Options of `read_table`, such as `sheet`, and for a purchase log `as_of`.

    Returns
    -------
    Study

    Examples
    --------
    >>> april = somlab.score(somlab.load_model("march.somlab"), "april.csv")
    >>> april.write_assignments("april_segments.csv")
    """
    if not isinstance(model, Model):
        raise InputError("score takes a model first: study.model, or somlab.load_model(path).")
    stages = Stages(progress)
    stages.begin("Reading")
    return Study.of(scoring.apply(model, scoring.read_for(model, source, **reading), stages, cut))


def resume(saved: bytes, source: Any, *, progress: ProgressCallback | None = None) -> Study:
    """Take up a study again, without training.

    Parameters
    ----------
    saved : bytes
        From `Study.saved_work`.
    source : path, frame or Table
        The table that the study had.
    progress : callable, optional
        As for `analyze`.

    Returns
    -------
    Study
    """
    return Study.of(saved_work.restore(saved, source, Stages(progress)))
