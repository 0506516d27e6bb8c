"""Which partition is handed over, and why."""

from collections.abc import Collection
from typing import Any

import numpy as np

from somlab.core.placement import Placement
from somlab.evidence.learning import findings, has_chosen_says, suggestion
from somlab.model import Recipe
from somlab.segments.methods import METHODS


def classes_would_lead(placement: Placement, k: int) -> bool:
    """Where they found the groups, and no weights are asked for that only a distance can follow."""
    recipe, found = placement.recipe, findings(placement)
    if not found.k or found.classes is None or has_chosen_says(placement) or not recipe.learn_weights:
        return False
    return k in found.classes.mixtures and (found.classes.come_back or k != found.k)


def known_fits(placement: Placement, k: int, is_suggested: bool) -> dict[str, Any]:
    """By method: the fit that the evidence on `k` came from. What is handed over must be no worse."""
    fits: dict[str, Any] = {}
    preparation, classes = placement.preparation, findings(placement).classes
    if classes is not None and k in classes.mixtures:
        even = preparation.evenly_weighted().encodings
        multipliers = [preparation.encodings[name].weight / even[name].weight for name in preparation.features]
        fits["classes"] = classes.mixtures[k].rescaled(np.array(multipliers))
    if is_suggested and placement.row_weights is None and (slices := suggestion(placement).slices):
        fits["kmeans"] = slices.fit(k)
    return fits


def choose_lead(placement: Placement, keys: Collection[str], k: int) -> tuple[str, str]:
    """The key, among those of the methods, and the reason in a sentence or two."""
    recipe, first = placement.recipe, next(iter(keys))
    if recipe.lead in keys:
        return str(recipe.lead), f"You chose {METHODS[str(recipe.lead)].title}."
    is_open = first in Recipe().methods and recipe.cut == Recipe().cut and len(keys) > 1
    if is_open and "classes" in keys and classes_would_lead(placement, k):
        return "classes", "Latent classes found the natural groups, and weigh each answer by what it tells of them."
    if not is_open or "kmeans" not in keys:
        return first, "It is the method that you named first."
    found = findings(placement)
    if has_chosen_says(placement):
        giver = "your settings give" if placement.preparation.fixed else "the outcome gives"
        return "kmeans", f"k-means follows the say that {giver} each feature, and cuts the rows themselves."
    if found.k == 0 and found.structure.n_groups > 1:
        return "kmeans", "The natural groups are too broad to work with, so k-means cuts finer, as tightly as it can."
    if found.k == 0:
        return "kmeans", "No natural groups dictate the segments, and k-means makes the tightest slices of the rows."
    if k != found.k:
        return "kmeans", f"The rows suggest {found.k} segments. For {k}, k-means makes the tightest cut."
    return "kmeans", "k-means cuts between the natural groups, row by row, where the map can only cut cell by cell."
