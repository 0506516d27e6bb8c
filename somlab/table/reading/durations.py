"""Lengths of time as people and programs write them: 75 days, 1 h 30 min, 3 days 04:00:00, 12:05."""

import polars as pl

SECONDS = {"years": 31_557_600, "months": 2_629_800, "weeks": 604_800, "days": 86_400, "hours": 3_600}
SECONDS |= {"minutes": 60, "seconds": 1}
_SPELLINGS = (
    "years?|yrs?",
    "months?|mos?",
    "weeks?|wks?",
    "days?",
    "hours?|hrs?|h",
    "minutes?|mins?",
    "seconds?|secs?",
)
ANY_UNIT = "|".join(_SPELLINGS)
_WRITTEN = (
    "^(?<minus>-)?"
    + "".join(
        rf"(?:(?<{unit}>\d[\d.,]*) ?(?:{words})\.?,? ?)?" for unit, words in zip(SECONDS, _SPELLINGS, strict=True)
    )
    + r"(?:\+?(?<clock_hours>\d{1,4}):(?<clock_minutes>[0-5]\d)(?::(?<clock_seconds>[0-5]\d(?:\.\d+)?))?)?$"
)


def read_durations(text: pl.Series, unit: str | None = None) -> tuple[pl.Series, str]:
    """The values, null where a cell is no length of time, and their unit.

    Unless it is given, the unit is the one that most cells name, minutes for a bare 12:05, and days for a Duration.
    """
    if text.dtype == pl.Duration:
        unit = unit if unit in SECONDS else "days"
        return text.dt.total_microseconds() / (1e6 * SECONDS[unit]), unit
    parts = (
        text.str.normalize("NFKC")
        .str.strip_chars(" \t\r\n\x00")
        .str.to_lowercase()
        .str.extract_groups(_WRITTEN)
        .struct.unnest()
    )
    if unit not in SECONDS:
        unit = max(reversed(SECONDS), key=lambda name: (parts[name].count(), name == "minutes"))
    whole = pl.all().str.replace_all(r",(\d{3})\b", "$1").str.replace(",", ".", literal=True)
    amounts = parts.drop("minus").select(whole.cast(pl.Float64, strict=False))
    named, clock = (
        pl.sum_horizontal(pl.col(name) * (SECONDS[name.removeprefix("clock_")] / SECONDS[unit]) for name in names)
        for names in (list(SECONDS), amounts.columns[len(SECONDS) :])
    )
    # Python writes minus an hour as "-1 day, 23:00:00".
    has_name, is_negative = pl.any_horizontal(pl.col(*SECONDS).is_not_null()), parts["minus"].is_not_null()
    value = pl.when(~is_negative).then(named + clock).when(has_name).then(clock - named).otherwise(-clock)
    return amounts.select(
        pl.when(pl.any_horizontal(pl.all().is_not_null())).then(value).alias(text.name)
    ).to_series(), unit
