"""Lengths of time in SQL, as `read_durations` reads them. SQLite has no regular expressions, so this trims instead."""

from somlab.sql.text import FLOAT, case, number, total
from somlab.table.reading.durations import SECONDS

# How each unit's spellings begin. Larger units are written first, so the y of "day" or the d of "second" hides nothing.
_STEMS = dict(zip(SECONDS, ("y", "mo", "w", "d", "h", "mi", "se"), strict=True))
_DIGITS = "0123456789."


def tidied(text: str) -> str:
    """In lower case, with no comma, and without the h of "month", which would hide that of the hours."""
    after_comma = f"SUBSTRING({text}, POSITION(',' IN {text}) + 1)"
    parts_thousands = f"LENGTH({after_comma}) - LENGTH(LTRIM({after_comma}, '0123456789')) = 3"
    text = f"REPLACE(LOWER({text}), 'month', 'mo')"
    return case({parts_thousands: f"REPLACE({text}, ',', '')"}, f"REPLACE({text}, ',', '.')")


def length(text: str, unit: str) -> str:
    """The length in `unit` of a `tidied` text without spaces, or NULL if it is none."""
    named = total(f"{_before(stem, text)} * {number(SECONDS[name])}" for name, stem in _STEMS.items())
    colon = f"POSITION(':' IN {text})"
    minutes, seconds = _amount(f"SUBSTRING({text}, {colon} + 1, 2)"), _amount(f"SUBSTRING({text}, {colon} + 4)")
    clock = case({f"{colon} > 0": f"{_before(':', text)} * 3600 + {minutes} * 60 + {seconds}"}, 0)
    # Python writes minus an hour as "-1 day, 23:00:00".
    after_amount = f"LTRIM({text}, '-{_DIGITS}')"
    named_sign = case({f"{text} LIKE '-%'": -1}, 1)
    clock_sign = case({f"{text} LIKE '-%' AND {after_amount} LIKE ':%'": -1}, 1)
    has_unit = " OR ".join(f"{after_amount} LIKE '{stem}%'" for stem in (*_STEMS.values(), ":"))
    is_length = f"{after_amount} <> LTRIM({text}, '-') AND ({has_unit})"
    return case({is_length: f"({named_sign} * ({named}) + {clock_sign} * {clock}) / {number(SECONDS[unit])}"})


def _before(stem: str, text: str) -> str:
    """The amount that stands before the first `stem`, or 0."""
    head = f"SUBSTRING({text}, 1, POSITION('{stem}' IN {text}) - 1)"
    digits = f"LTRIM(SUBSTRING({head}, LENGTH(RTRIM({head}, '{_DIGITS}')) + 1), '.')"  # the point of "1 hr. 30 min"
    amount = f"CAST('0' || {digits} AS {FLOAT})"
    return case({f"POSITION('{stem}' IN {text}) = 0": 0, f"{digits} NOT LIKE '%.%.%'": amount})


def _amount(digits: str) -> str:
    is_number = f"LTRIM({digits}, '{_DIGITS}') = '' AND {digits} NOT LIKE '%.%.%'"
    return case({is_number: f"CAST('0' || {digits} AS {FLOAT})"})
