"""A comparison in a few sentences, built from its figures."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from somlab.arrays import Ints, Mask
from somlab.comparing.agreement import Agreement, adjusted_rand
from somlab.comparing.disputes import Flow, Pull
from somlab.comparing.measures import compactness, distinct_titles
from somlab.core.columns import ratio
from somlab.core.matching import best_overlaps
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.phrases import listing, percent, rows

_VERDICTS = {
    0.9: "are nearly the same partition",
    0.65: "tell much the same story",
    0.35: "agree in part",
    0.1: "have little in common",
    -np.inf: "are all but unrelated",
}
"""By the least ARI."""
_NESTED = 0.85
"""Borders that were found apart never match exactly, so a subdivision may leave some rows on the wrong side."""
_NOTABLE_PULL = 0.05
"""A feature with a smaller share of all pulls together does not decide a dispute."""


def describe(
    pair: tuple[Partition, Partition],
    agreement: Agreement,
    disputed: Mask,
    largest: tuple[Flow, list[Pull]] | None,
) -> list[str]:
    """The verdict, and then its details. `largest` is the largest dispute between two segments, with its pulls."""
    titles, table = distinct_titles(pair), agreement.table
    noun = pair[0].placement.noun
    both, everyone = " and ".join(titles), rows(len(pair[0].labels), noun)
    if not disputed.any():
        return [f"{both} split the {everyone} in exactly the same way.", *_noise(table, titles, noun)]
    verdict = next(words for least, words in _VERDICTS.items() if agreement.ari >= least)
    headline = (
        f"{both} {verdict}: {percent(agreement.share)} of the {everyone} "
        f"lie in matching segments (ARI {agreement.ari:z.2f})."
    )
    if not all(partition.sizes.any() for partition in pair):
        return [headline, *_noise(table, titles, noun)]
    details = chain(
        _noise(table, titles, noun),
        _nesting(table[:-1, :-1], titles, noun),
        _best_and_worst_match(table, pair[0].names),
        [_dispute(pair, titles, *largest)] if largest else [],
        _whereabouts(pair[0], titles[0], disputed),
        _tighter(pair, titles),
    )
    return [headline, *details]


def describe_pulls(pulls: list[Pull], first: str, second: str, placement: Placement) -> str:
    """Which features side with each of two segments, given the words for those."""
    least = _NOTABLE_PULL * sum(abs(pull.strength) for pull in pulls)
    clauses = []
    for sign, name in ((1, first), (-1, second)):
        if features := [placement.column(pull.feature).label for pull in pulls if sign * pull.strength > least][:2]:
            clauses.append(f"{listing(features)} {'pull' if features[1:] else 'pulls'} them towards {name}")
    return "; ".join(clauses) + "." if clauses else "No single feature decides it."


def _noise(table: Ints, titles: list[str], noun: str) -> Iterator[str]:
    outside = zip(titles, (table[-1].sum(), table[:, -1].sum()), strict=True)
    if shares := [f"{percent(size / table.sum())} of the {noun} in {title}" for title, size in outside if size]:
        placed = table[:-1, :-1]
        rest = f" Without it, the ARI is {adjusted_rand(placed):z.2f}." if placed.any() else ""
        yield f"Noise, in no segment, makes up {listing(shares)}.{rest}"


def _nesting(table: Ints, titles: list[str], noun: str) -> Iterator[str]:
    if table.shape[0] > table.shape[1]:
        table, titles = table.T, titles[::-1]
    coarse, fine = table.shape
    if 1 < coarse < fine and table.any():
        inside = table.max(axis=0).sum() / table.sum()
        how = "mostly subdivide" if inside >= _NESTED else "cut across"
        yield (
            f"The {fine} segments of {titles[1]} {how} the other {coarse}: "
            f"merged to fit, they would agree on {percent(inside)} of the {noun}."
        )


def _best_and_worst_match(table: Ints, names: Sequence[str]) -> Iterator[str]:
    overlaps = best_overlaps(table)
    best, worst = int(np.nanargmax(overlaps)), int(np.nanargmin(overlaps))
    if overlaps[best] - overlaps[worst] >= 0.05:  # a smaller gap is not worth a sentence
        yield (
            f"They agree most on “{names[best]}” ({percent(overlaps[best])} overlap with its best match) "
            f"and least on “{names[worst]}” ({percent(overlaps[worst])})."
        )


def _dispute(pair: tuple[Partition, Partition], titles: list[str], flow: Flow, pulls: list[Pull]) -> str:
    here, there = (f"“{pair[side].names[flow[side]]}” in {titles[side]}" for side in (0, 1))
    sides = describe_pulls(pulls, "the first", "the second", pair[0].placement)
    return f"The largest dispute is over {rows(flow.rows, pair[0].placement.noun)}: {here}, but {there}. {sides}"


def _whereabouts(partition: Partition, title: str, disputed_rows: Mask) -> Iterator[str]:
    placement, leading = partition.placement, partition.leading_segments
    pairs = placement.map.grid_.neighbor_pairs(diagonals=False)
    border = np.unique(pairs[leading[pairs[:, 0]] != leading[pairs[:, 1]]])
    by_cell = placement.cell_sums(disputed_rows.astype(np.float32)), placement.weighted_hits
    disputed, everyone = (float(ratio(sums[border].sum(), sums.sum())) for sums in by_cell)
    # On a small map most cells lie on a border, so disputes must gather there more than rows do.
    if disputed >= max(0.6, 1.2 * everyone):
        yield (
            f"Most disputes are border cases: {percent(disputed)} lie in cells on a border of {title}, "
            f"against {percent(everyone)} of all {placement.noun}."
        )
    elif disputed < 0.5:
        yield (
            f"They differ over whole areas of the map: {percent(1 - disputed)} of the disputes lie away from "
            f"the borders of {title}."
        )


def _tighter(pair: tuple[Partition, Partition], titles: list[str]) -> Iterator[str]:
    first, second = pair
    # SSE falls with more segments and with rows left out, so only like is set against like.
    if first.n_segments == second.n_segments and np.array_equal(first.labels < 0, second.labels < 0):
        (low, tighter), (high, _) = sorted(zip((compactness(one).sse for one in pair), titles, strict=True))
        if low < 0.995 * high:  # a smaller difference is under 1% even when rounded
            yield (
                f"SSE is {percent(1 - low / high)} lower for {tighter}: its segments are more compact, "
                "which is better only where the true groups are round."
            )
