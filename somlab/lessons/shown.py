"""Values as a student reads them. Answers are judged on these, so that digits that are never shown decide nothing."""

from somlab import phrases


def number(value: float) -> float:
    """The value that `phrases.number` writes, below a million."""
    return float(phrases.number(value).replace(",", ""))


def percent(share: float) -> float:
    """The percentage that `phrases.percent` writes: 30 for a share of 0.296."""
    return float(phrases.percent(share).strip("<>%"))


def decimals(value: float, places: int = 2) -> float:
    """The value that a format such as `.2f` writes. numpy rounds some halves the other way."""
    return round(float(value), places) + 0.0  # adding 0 turns -0.0 into 0.0
