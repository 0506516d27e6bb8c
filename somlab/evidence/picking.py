"""The rules that turn natural groups and silhouettes into one number of segments, each with its reason."""

from collections.abc import Callable

import numpy as np

from somlab.evidence.candidates import Candidate
from somlab.evidence.structure import Structure
from somlab.phrases import count

FEWEST, MOST = 3, 8
"""The numbers of segments that people can work with, where the data does not dictate one."""
TESTABLE_ROWS = 70
MIN_KEPT = 0.93
"""If tiny segments leave the others less than this share, they hold no outliers: k is too large."""
TIE = 0.005
MIN_HALF = 0.03
"""The smaller of only two segments must hold this share, or it is a few outliers against the rest."""


def pick_k(
    candidates: list[Candidate], structure: Structure, measured: float, is_stable: Callable[[int], bool]
) -> tuple[int, str]:
    """`measured` is the share of the variance in the columns where groups were looked for, as against categories.

    `is_stable(k)` takes refits, so it is asked only where nothing else decides.
    """
    usable = [c for c in candidates if c.n_segments > 2 or (c.n_segments == 2 and c.shares.min() >= MIN_HALF)]
    usable = [
        c for c in usable if np.isfinite(c.silhouette) and (c.k <= c.n_segments + 1 or c.shares.sum() >= MIN_KEPT)
    ]
    if not usable:
        return 2, "No cut gives two segments of more than a few rows each, so 2 is the simplest."
    chosen, reason = (
        _by_groups(usable, structure, measured)
        or _by_clear_lead(usable, measured)
        or _by_convenience(usable, structure, is_stable)
    )
    if spare := chosen.k - chosen.n_segments:
        reason += f" That makes {chosen.k} with {count(spare, 'segment')} for a few rows that lie far from the rest."
    return chosen.k, reason


def _by_groups(usable: list[Candidate], structure: Structure, measured: float) -> tuple[Candidate, str] | None:
    """The count of natural groups is a lower bound: the test leaves small or close ones joined."""
    n_groups = max(structure.n_groups, structure.n_peaks)
    if n_groups == 1 or measured < 0.5:
        return None
    distinct = structure.verdict == "distinct" and n_groups == structure.n_groups
    enough = [c for c in usable if c.n_segments >= n_groups] or usable[-1:]
    own, best = enough[0], _before_the_fall(enough) if n_groups > 2 else _best(enough)
    found = f"{'Gaps' if distinct else 'Dips'} in density part the rows into {n_groups} groups"
    if n_groups > own.n_segments:
        return own, f"{found}; {own.n_segments} is the most that is tried."
    # If the finer segments are large enough for the test to have seen gaps between them, they need a strong case.
    seen = best.shares.min() * structure.n_rows >= TESTABLE_ROWS and (distinct or n_groups == 2)
    lead = 1.15 if seen else 0.97
    if best.n_segments > n_groups and (n_groups > MOST or _stands_out(best, own, usable, lead)):
        return best, f"{found}, and some divide again: the silhouette holds up to {_scored(best)}."
    # Two segments say little, so the two groups must be what the table is mainly about.
    dominant = measured >= 0.9 and (own.silhouette >= 0.35 or (distinct and best is own))
    if own.n_segments > n_groups or (n_groups == 2 and not dominant):
        return None
    return own, f"{found}{'' if distinct else ' that overlap'}, so each gets a segment."


def _by_clear_lead(usable: list[Candidate], measured: float) -> tuple[Candidate, str] | None:
    """Two segments, or many, need a silhouette well ahead of the handy numbers."""
    best, handy = _best(usable), _handy(usable)
    if not handy:
        return None
    rival = _best(handy)
    if best.n_segments == 2:
        far_ahead = measured >= 0.9 and best.silhouette > max(0.25, 1.4 * rival.silhouette)
        clear = far_ahead or best.silhouette > max(0.55, rival.silhouette + 0.05)
    else:
        clear = measured >= 0.5 and best.n_segments > MOST and _stands_out(best, rival, usable, 1.1)
    return (best, f"The silhouette is clearly best at {_scored(best)}.") if clear else None


def _by_convenience(
    usable: list[Candidate], structure: Structure, is_stable: Callable[[int], bool]
) -> tuple[Candidate, str]:
    handy = _handy(usable)
    if not handy:
        return _best(usable), f"The silhouette is best at {_scored(_best(usable))}."
    best = _best(handy)
    opening = "No gap in density dictates a number" if structure.verdict == "none" else "No number is clear-cut"
    reason = f"{opening}. Of {FEWEST} to {MOST}, a range that people can work with, the silhouette is best at "
    reason += f"{_scored(best)}."
    runners_up = sorted((c for c in handy if c is not best), key=lambda c: -c.silhouette)[:2]
    if not is_stable(best.k) and (steady := next((c for c in runners_up if is_stable(c.k)), None)):
        return steady, f"{reason} But those change when the rows are resampled, and {_scored(steady)} hold."
    if usable[0].n_segments == 2 and round(usable[0].silhouette, 2) > round(best.silhouette, 2):
        reason += f" Two score higher ({usable[0].silhouette:.2f}), as they often do, but would say little."
    return best, reason


def _stands_out(peak: Candidate, rival: Candidate, usable: list[Candidate], lead: float) -> bool:
    """Ahead of its rival, and a true peak: on a curved or even cloud the silhouette creeps up and stays there."""
    after = [c.silhouette for c in usable if peak.k < c.k <= peak.k + 6]
    falls = np.mean(after) <= 0.95 * peak.silhouette if after else peak.silhouette >= 0.65
    return bool(falls and peak.silhouette >= lead * rival.silhouette)


def _handy(usable: list[Candidate]) -> list[Candidate]:
    return [c for c in usable if FEWEST <= c.n_segments <= MOST]


def _best(candidates: list[Candidate]) -> Candidate:
    """The fewest segments whose silhouette is as good as any."""
    top = max(c.silhouette for c in candidates)
    return next(c for c in candidates if c.silhouette >= top - TIE * abs(top))


def _before_the_fall(candidates: list[Candidate]) -> Candidate:
    """A high silhouette that one more segment spoils, as cutting through a real group does."""
    values = np.array([c.silhouette for c in candidates])
    return candidates[int(np.argmax(values - np.diff(values, append=values[-1]) / 2))]


def _scored(candidate: Candidate) -> str:
    return f"{candidate.n_segments} segments ({candidate.silhouette:.2f})"
