"""The natural groups of a table, by two tests: valleys in the density of its numbers, and latent classes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats
from somlab.cluster.kmeans import KMeans
from somlab.evidence.borders import TESTABLE_ROWS, Classes, fit_classes, judge_classes
from somlab.evidence.candidates import Candidate, judge_partitions
from somlab.evidence.narrowing import narrowed
from somlab.evidence.structure import (
    SAMPLE_ROWS,
    Structure,
    assess_structure,
    measured_columns,
    structure_of_classes,
    untested,
)
from somlab.evidence.sweep import LEAST_COMPLETE, sweep
from somlab.phrases import count
from somlab.sampling import draw_sample
from somlab.threads import map_ordered

MAX_K = 20

_FULLY_SEARCHED = 8  # above this k, the quick sweep is as good
_VISIBLE_ROWS = 70  # the valleys round a group of this size would have been seen
_FALL = 0.95  # the silhouettes of a cloud vary by less than this from one k to the next
_HIGH_SILHOUETTE = 0.65  # no cloud reaches it, so it counts as a peak even at the last k
_STRONG_CASE, _NO_WORSE = 1.15, 0.97  # a peak over the silhouette at the valleys' count: beyond noise, and within it
_MAIN_SILHOUETTE = 0.35  # two groups say little, unless they are what the table is mainly about


class Findings(NamedTuple):
    structure: Structure
    k: int = 0
    """The number of segments that the groups dictate, or 0."""
    reason: str = ""
    classes: Classes | None = None
    """The latent classes, if the verdict is theirs."""
    rows: Floats | None = None
    """Some of the prepared rows, if there is a `k`."""
    memberships: Floats | None = None
    """(groups, those rows)."""


def find_groups(
    X: Floats, features: Sequence[slice] | None, continuous: ArrayLike | None, n_rows: int, seed: int
) -> Findings:
    """The test that sees more groups decides. `X` is `n_rows` or a sample of them, shuffled, with NaN for gaps.

    Classes are looked for only if the `features` are given.
    """
    rng = np.random.default_rng(seed)
    searches: list[Callable[[], Any]] = [
        lambda: _by_valleys(X, continuous, seed),
        lambda: features and fit_classes(X, features, rng),
    ]
    valleys, fits = map_ordered(lambda search: search(), searches)
    # On a tie, empty gaps are the plainer evidence, and classes draw better borders between groups that overlap.
    least = valleys.k and valleys.k + (valleys.structure.verdict == "distinct")
    if fits and (classes := _by_classes(X, judge_classes(fits, least, rng), n_rows)).k >= least:
        if classes.structure.valleys or valleys.structure.n_groups > 1:
            return classes
        return classes._replace(structure=replace(classes.structure, valleys=valleys.structure.valleys))
    spreads = np.nan_to_num(np.fmax.reduce(X) - np.fmin.reduce(X))
    if features and valleys.structure.verdict == "none" and spreads[~measured_columns(X, continuous)].any():
        why = f"under {TESTABLE_ROWS} rows or three features are too few to find groups in categories"
        return Findings(untested(f"the numbers show none, but {why}"))
    return valleys


def _by_classes(X: Floats, classes: Classes, n_rows: int) -> Findings:
    structure = structure_of_classes(classes, n_rows)
    if not classes.are_main:
        return Findings(structure, classes=classes)
    reason = f"The rows fall into {classes.k} natural groups, so each gets a segment."
    return Findings(structure, classes.k, reason, classes, X[classes.rows], classes.memberships)


def _by_valleys(X: Floats, continuous: ArrayLike | None, seed: int) -> Findings:
    measured = measured_columns(X, continuous)
    if np.isnan(X).any():
        complete = ~np.isnan(X[:, measured]).any(axis=1)
        if complete.mean() < LEAST_COMPLETE:
            return Findings(untested("most rows have a gap among their numbers"))
        X = X[complete]
    numbers = np.ascontiguousarray(X[:, measured]) if measured.any() else np.zeros((len(X), 1))
    structure = assess_structure(numbers, None, seed)
    if structure.n_groups == 1:
        return Findings(structure)
    sample = draw_sample(numbers, SAMPLE_ROWS, seed)
    rows = narrowed(numbers[sample.rows])
    models = sweep(rows, sample.weights, MAX_K, seed)
    for k in range(2, min(_FULLY_SEARCHED, len(models)) + 1):  # as `KMeans` will make them
        models[k] = KMeans(k, random_state=seed).fit(rows, sample_weight=sample.weights)
    candidates = judge_partitions(rows, sample.weights, {k: model.labels_ for k, model in models.items()}, seed)
    if not (counted := _count_groups(structure, [one for one in candidates if one.is_usable])):
        return Findings(structure)
    chosen, reason = counted
    if spare := chosen.k - chosen.n_segments:
        reason += f" That makes {chosen.k} with {count(spare, 'segment')} for a few rows that lie far from the rest."
    memberships = (models[chosen.k].labels_ == np.arange(chosen.k)[:, None]) * sample.weights
    return Findings(structure, chosen.k, reason, None, X[sample.rows], memberships)


def _count_groups(structure: Structure, candidates: list[Candidate]) -> tuple[Candidate, str] | None:
    """Valleys give a lower bound, as they leave small or close groups joined. A later peak of the silhouette adds them.

    It must be a true peak: on a curved or even cloud, the silhouette creeps up and stays there.
    """
    n_groups = max(structure.n_groups, structure.n_peaks)
    enough = [one for one in candidates if one.n_segments >= n_groups] or candidates[-1:]
    if not enough:
        return None
    distinct = structure.verdict == "distinct" and n_groups == structure.n_groups
    found = f"{'Gaps' if distinct else 'Dips'} in density part the rows into {n_groups} groups"
    own, silhouettes = enough[0], np.array([one.silhouette for one in enough])
    if n_groups > own.n_segments:
        return own, f"{found}; {own.n_segments} is the most that is tried."
    # Cutting through a real group spoils the silhouette, so the fall after a peak counts for it.
    place = int(np.argmax(silhouettes - (n_groups > 2) * np.diff(silhouettes, append=silhouettes[-1]) / 2))
    peak, after = enough[place], silhouettes[place + 1 : place + 7]
    falls = after.mean() <= _FALL * peak.silhouette if len(after) else peak.silhouette >= _HIGH_SILHOUETTE
    # Segments so large that the test would have seen gaps between them need a strong case.
    seen = peak.shares.min() * structure.n_rows >= _VISIBLE_ROWS and (distinct or n_groups == 2)
    stands_out = falls and peak.silhouette >= (_STRONG_CASE if seen else _NO_WORSE) * own.silhouette
    if peak.n_segments > n_groups and (stands_out or n_groups > _FULLY_SEARCHED):
        return peak, f"{found}, and some divide again: the silhouette peaks at {peak.n_segments} segments."
    is_main = n_groups > 2 or own.silhouette >= _MAIN_SILHOUETTE or (distinct and peak is own)
    if own.n_segments > n_groups or not is_main:
        return None
    return own, f"{found}{'' if distinct else ' that overlap'}, so each gets a segment."
