"""Values as a student reads them. Answers are judged on these, so that digits that are never shown decide nothing."""

from somlab import phrases
from somlab.arrays import Ints
from somlab.comparing.agreement import adjusted_rand
from somlab.core.matching import crosstab


def number(value: float) -> float:
    """The value that `phrases.number` writes: three figures, but every whole digit below a million."""
    return float(f"{value:.0f}" if 99.95 <= abs(value) < 999_500 else f"{value:.3g}")


def percent(share: float) -> float:
    """The percentage that `phrases.percent` writes: 30 for a share of 0.296."""
    return float(phrases.percent(share).strip("<>%"))


def decimals(value: float, places: int = 2) -> float:
    """The value that a format such as `.2f` writes. numpy rounds some halves the other way."""
    return round(float(value), places) + 0.0  # adding 0 turns -0.0 into 0.0


def ari(first: Ints, second: Ints) -> float:
    """The adjusted Rand index of two labellings, to two decimals. Noise counts as one more group."""
    return decimals(adjusted_rand(crosstab(first, second, noise=True)))
