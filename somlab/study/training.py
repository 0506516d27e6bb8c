"""From a table and a recipe to a trained map with its partitions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from somlab import phrases, privacy
from somlab.core.partition import Partition
from somlab.core.placement import Placement, read_row_weights
from somlab.errors import InputError
from somlab.evidence.findings import Findings
from somlab.evidence.lead import choose_lead, classes_would_lead, known_fits
from somlab.evidence.learning import learn, suggestion
from somlab.kernels.block import weigh_labels
from somlab.maps.blurring import blur_lone_rows
from somlab.maps.misfits import training_limit
from somlab.model import MapSummary, Model, Recipe
from somlab.model.baseline import Baseline
from somlab.model.outcome import Target
from somlab.outcomes.guidance import guide
from somlab.outcomes.learning import learn_outcome
from somlab.outcomes.target import as_described, guessed_target, named_target
from somlab.progress import Stages
from somlab.sampling import even_rows
from somlab.segments import edits, fitting, naming
from somlab.segments.limits import check_k, check_size
from somlab.segments.methods import CUTS, method_named
from somlab.study import script
from somlab.study.base import StudyBase
from somlab.table import Table, read_table
from somlab.table.preparation import FIT_ROWS, Preparation
from somlab.threads import map_ordered


def train(source: Any, recipe: Recipe, stages: Stages) -> StudyBase:
    methods = _methods(recipe)
    stages.begin("Reading")
    table = read_table(source, kinds=recipe.kinds)
    recipe = replace(recipe, reading=script.reading_options(table), purchases=table.overrides.get("purchases"))

    preparation, found, target = prepare(table, recipe, stages)
    weights = read_row_weights(table, recipe.row_weights)
    gapped = preparation.transform(table.frame, keep_gaps=True)

    som = recipe.new_map(missing="skip").fit(gapped, sample_weight=weights, callback=stages.begin("Training the map"))
    placement = blur_lone_rows(Placement.of(table, preparation, som, gapped, recipe=recipe))
    placement.remember("findings", lambda: found)
    model = Model(som, preparation, {}, summarize(placement), table.conventions(), recipe, source=table.path)
    if target is not None:
        stages.begin("Learning the outcome")
        model = replace(model, outcome=learn_outcome(target, placement))
    return fit_partitions(StudyBase(placement, model, {}, script.analyze_call(table, recipe.options)), methods, stages)


def prepare(table: Table, recipe: Recipe, stages: Stages) -> tuple[Preparation, Findings, Target | None]:
    """The preparation with its learned weights, what was found on the way, and the outcome if there is one."""
    stages.begin("Preparing")
    options, weights = recipe.preparation_options, read_row_weights(table, recipe.row_weights)
    if weights is not None and not weights.any():
        raise InputError(f"The rows' weights in {recipe.row_weights!r} are all 0.")
    target = named_target(table, recipe)
    preparation = Preparation.fit(table, **options if target is None else as_described(target, options))
    for method in _methods(recipe).values():
        check_size(method, (len(table), preparation.n_columns), recipe.k or 1)
    stages.begin("Looking for natural groups")
    preparation, found = learn(preparation, table.frame, recipe.learn_weights, recipe.random_state)
    if target is not None:
        preparation = guide(target, table, preparation, weights, recipe.random_state)
    return preparation, found, target or guessed_target(table, preparation, recipe, weights)


def fit_partitions(study: StudyBase, methods: Mapping[str, str], stages: Stages) -> StudyBase:
    """With new partitions by `methods`, given by key, for the recipe's k or the suggested one, and with a lead."""
    placement, k, k_reason = study.placement, study.recipe.k, ""
    if k is None:
        stages.begin("Choosing k")
        suggested = suggestion(placement)
        k, k_reason = min(suggested.k, int((placement.hits > 0).sum())), suggested.reason
    may_add_classes = study.recipe.methods == Recipe().methods and "classes" not in {*methods, *study.partitions}
    if may_add_classes and classes_would_lead(placement, k):
        methods = {**methods, "classes": "classes"}
    known = known_fits(placement, k, is_suggested=study.recipe.k is None)
    fitted = {
        key: fitting.from_method(placement, key, method, k, stages.begin(method_named(method).title), known.get(method))
        for key, method in methods.items()
    }
    # Edits leave the placement alone, so only the study's recipe has the user's latest choice of lead.
    lead, lead_reason = choose_lead(replace(placement, recipe=study.recipe), fitted, k)
    model = replace(study.base_model, lead=lead, lead_reason=lead_reason, k_reason=k_reason)
    return replace(study, base_model=model, partitions=name_and_sum(fitted, lead, on_training_rows=not study.scored))


def name_and_sum(partitions: Mapping[str, Partition], lead: str, on_training_rows: bool) -> dict[str, Partition]:
    """With sums, names and colours. The lead gets its own, and the others take theirs from it where they match."""
    first = naming.name_and_color(partitions[lead], None)
    named = {key: first if key == lead else naming.name_and_color(one, first) for key, one in partitions.items()}
    return {key: edits.with_sums(one, on_training_rows) for key, one in named.items()}


def summarize(placement: Placement) -> MapSummary:
    """What a model keeps of the rows that it was trained on."""
    features, encodings = placement.preparation.features, placement.preparation.encodings
    sample = placement.table.frame[features][even_rows(len(placement.cells), FIT_ROWS, placement.seed)]
    usual = dict(zip(features, map_ordered(lambda name: Baseline.of(encodings[name], sample), features), strict=True))
    weights = privacy.weights(placement.row_weights, placement.cells)
    weighted_hits = weigh_labels(placement.cells, weights, len(placement.hits)).astype(float)
    return MapSummary(placement.hits, weighted_hits, training_limit(placement), usual)


def _methods(recipe: Recipe) -> dict[str, str]:
    """The methods by key. Bad options are refused here, before any work is done."""
    keys = list(dict.fromkeys([*recipe.methods, *filter(None, [recipe.lead])]))
    if not keys:
        raise InputError("Name at least one method, such as 'som' or 'kmeans'.")
    for key in keys:
        method_named(key)
    if recipe.cut not in CUTS:
        raise InputError(f"There is no cut {recipe.cut!r}. The cuts are {phrases.listing(CUTS)}.")
    if recipe.k is not None:
        check_k(recipe.k)
    return {key: CUTS[recipe.cut] if key == "som" else key for key in keys}
