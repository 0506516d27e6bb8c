"""A comparison in a few sentences, built from its figures."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from somlab.comparing.agreement import adjusted_rand
from somlab.comparing.disputes import Pull
from somlab.comparing.measures import leading_segments, sse
from somlab.core.matching import best_jaccard
from somlab.phrases import count, listing, percent

if TYPE_CHECKING:
    from somlab.comparing.comparison import Comparison

_VERDICTS = {
    0.9: "are nearly the same partition",
    0.65: "tell much the same story",
    0.35: "agree in part",
    0.1: "have little in common",
    -np.inf: "are all but unrelated",
}
"""By the least ARI."""
_NESTED = 0.85
_NOTABLE_PULL = 0.05  # of all pulls together


def describe(comparison: Comparison) -> list[str]:
    first, second = comparison.titles
    n_rows, disputes = int(comparison.counts().sum()), comparison.disputes()
    if not disputes:
        return [f"{first} and {second} split the {count(n_rows, 'row')} in exactly the same way.", *_noise(comparison)]
    verdict = next(words for least, words in _VERDICTS.items() if comparison.ari >= least)
    headline = (
        f"{first} and {second} {verdict}: {percent(comparison.agreement)} of the {count(n_rows, 'row')} "
        f"lie in matching segments (ARI {comparison.ari:z.2f})."
    )
    if not (comparison.first.sizes.any() and comparison.second.sizes.any()):
        return [headline, *_noise(comparison)]
    details = _noise(comparison), _nesting(comparison), _matches(comparison), _largest(comparison), _where(comparison)
    return [headline, *chain(*details, _fit(comparison))]


def describe_pulls(pulls: list[Pull], first: str, second: str) -> str:
    """Which features side with each of two segments, given the words for those."""
    least = _NOTABLE_PULL * sum(abs(pull.strength) for pull in pulls)
    clauses = []
    for sign, name in ((1, first), (-1, second)):
        if features := [pull.feature for pull in pulls if sign * pull.strength > least][:2]:
            clauses.append(f"{listing(features)} {'pull' if features[1:] else 'pulls'} them towards {name}")
    return "; ".join(clauses) + "." if clauses else "No single feature decides it."


def _noise(comparison: Comparison) -> Iterator[str]:
    counts = comparison.counts()
    outside = zip(comparison.titles, (counts[-1].sum(), counts[:, -1].sum()), strict=True)
    if shares := [f"{percent(rows / counts.sum())} of the rows in {title}" for title, rows in outside if rows]:
        placed = counts[:-1, :-1]
        rest = f" On the other {count(int(placed.sum()), 'row')}, the ARI is {adjusted_rand(placed):z.2f}."
        yield f"Noise, in no segment, makes up {listing(shares)}." + rest * bool(placed.any())


def _nesting(comparison: Comparison) -> Iterator[str]:
    table, titles = comparison.counts()[:-1, :-1], comparison.titles
    if table.shape[0] > table.shape[1]:
        table, titles = table.T, titles[::-1]
    coarse, fine = table.shape
    if 1 < coarse < fine and table.any():
        inside = table.max(axis=0).sum() / table.sum()
        how = "mostly subdivide" if inside >= _NESTED else "cut across"
        yield (
            f"The {fine} segments of {titles[1]} {how} the other {coarse}: "
            f"merged to fit, they would agree on {percent(inside)} of the rows."
        )


def _matches(comparison: Comparison) -> Iterator[str]:
    first = comparison.first
    overlaps = best_jaccard(first.labels, comparison.second.labels, first.n_segments)
    best, worst = int(np.nanargmax(overlaps)), int(np.nanargmin(overlaps))
    if overlaps[best] - overlaps[worst] >= 0.05:
        yield (
            f"They agree most on “{first.names[best]}” ({percent(overlaps[best])} overlap with its best match) "
            f"and least on “{first.names[worst]}” ({percent(overlaps[worst])})."
        )


def _largest(comparison: Comparison) -> Iterator[str]:
    for flow in [flow for flow in comparison.disputes() if min(flow.first, flow.second) >= 0][:1]:
        here, there = (
            f"“{comparison.names[side][flow[side]]}” in {title}" for side, title in enumerate(comparison.titles)
        )
        pulls = describe_pulls(comparison.pulls(flow.first, flow.second), "the first", "the second")
        yield f"The largest dispute is over {count(flow.rows, 'row')}: {here}, but {there}. {pulls}"


def _where(comparison: Comparison) -> Iterator[str]:
    placement, leading = comparison.first.placement, leading_segments(comparison.first)
    pairs = placement.som.grid_.neighbor_pairs(diagonals=False)
    border = np.unique(pairs[leading[pairs[:, 0]] != leading[pairs[:, 1]]])
    disputed, everyone = (rows[border].sum() / rows.sum() for rows in (comparison.cell_disputes, placement.hits))
    if disputed >= max(0.6, 1.2 * everyone):
        yield (
            f"Most disputes are border cases: {percent(disputed)} lie in cells on a border of {comparison.titles[0]}, "
            f"against {percent(everyone)} of all rows."
        )
    elif disputed < 0.5:
        yield (
            f"They differ over whole areas of the map: {percent(1 - disputed)} of the disputed rows lie away from "
            f"the borders of {comparison.titles[0]}."
        )


def _fit(comparison: Comparison) -> Iterator[str]:
    first, second = comparison.first, comparison.second
    # SSE falls with more segments and with rows left out, so only like is set against like.
    if comparison.crosstab.shape == (first.n_segments, second.n_segments) == (second.n_segments, first.n_segments):
        (low, tighter), (high, _) = sorted(zip((sse(first), sse(second)), comparison.titles, strict=True))
        if low < 0.999 * high:
            yield (
                f"SSE is {percent(1 - low / high)} lower for {tighter}: its segments are more compact, "
                "which is better only where the true groups are round."
            )
