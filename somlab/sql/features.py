"""The preparation in SQL: from a row's raw columns to the prepared ones, `x0`, `x1` and so on, with NULL for a gap."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from somlab.sql import durations
from somlab.sql.text import FLOAT, Step, case, is_in, name, number, string, total
from somlab.table.encodings import CategoryEncoding, Encoding, NumberEncoding
from somlab.table.levels import NO, YES
from somlab.table.preparation import Preparation
from somlab.table.reading.cells import PROGRAM_GAPS
from somlab.table.reading.durations import SECONDS
from somlab.table.reading.levels import level_keys
from somlab.table.reading.ordered import nearest_answers
from somlab.table.reading.suffixes import POWERS
from somlab.table.transforms import TAIL_START

# As in `level_key`. Two rounds shorten up to four spaces to one.
_ODD_MARKS = (*zip("–—−‘’“”\xa0", "---''\"\" ", strict=True), ("  ", " "), ("  ", " "))


def prepared(
    preparation: Preparation, conventions: Mapping[str, Any], columns: Mapping[str, str], dialect: str
) -> Step:
    """The row `t` prepared, or no row if nothing is known. Values are read as text, so their types do not matter."""
    features = {f"f{at}": preparation.encodings[column] for at, column in enumerate(preparation.features)}
    sources = {key: f"t.{name(columns.get(one.name, one.name))}" for key, one in features.items()}
    step = Step(dialect).then({key: _text(sources[key], one, conventions, dialect) for key, one in features.items()})
    step = step.then({key: _value(f"r.{key}", one, conventions, dialect) for key, one in features.items()})
    gaps = conventions.get("placeholders", {})
    step = step.then(
        {key: _scaled(f"r.{key}", one, gaps.get(one.name, ()), preparation.skips_gaps) for key, one in features.items()}
    )
    matrix: dict[int, str] = {}
    for key, encoding in features.items():
        assert encoding.columns is not None
        matrix |= dict(enumerate(_weighted(f"r.{key}", encoding, preparation.skips_gaps), encoding.columns.start))
    n_known = total(f"CAST(r.{key} IS NOT NULL AS INTEGER)" for key in features)
    return step.then({f"x{at}": matrix[at] for at in sorted(matrix)}, where=f"{n_known} > 0" * preparation.skips_gaps)


def _text(column: str, encoding: Encoding, conventions: Mapping[str, Any], dialect: str) -> str:
    """A value as text. A number loses its unit, and gets a decimal point and no mark between its thousands."""
    text = f"TRIM(CAST({column} AS TEXT))"
    if encoding.kind != "number":
        return text
    for space in " \xa0\u202f":
        text = f"REPLACE({text}, '{space}', '')"
    if (unit := conventions.get("units", {}).get(encoding.name)) in SECONDS:
        return durations.tidied(text)
    if unit not in (None, "%"):
        text = f"REPLACE({text}, {string(unit.replace(' ', ''))}, '')"
        text = f"RTRIM({text}, {string(unit)})" if unit.isalpha() else text  # what is left of "1 Tag" among "Tage"
    by_point, by_comma = f"REPLACE({text}, ',', '')", f"REPLACE(REPLACE({text}, '.', ''), ',', '.')"
    if encoding.name in conventions.get("years", ()):
        return case({f"{text} LIKE '_.___'": by_comma}, by_point)
    if conventions.get("decimal") != ",":
        return by_point
    # The point of 12.345 parts thousands in a column of text, but not in a column of numbers.
    type_name = f"LOWER(CAST({'PG_TYPEOF' if dialect == 'postgres' else 'TYPEOF'}({column}) AS TEXT))"
    is_text = is_in(type_name, map(string, ("text", "varchar", "character varying")))
    has_thousands = f"{is_text} AND {text} LIKE '%.___' AND LTRIM({text}, '-') NOT LIKE '0%'"
    return case({f"{text} LIKE '%,%' OR {has_thousands}": by_comma}, text)


def _value(text: str, encoding: Encoding, conventions: Mapping[str, Any], dialect: str) -> str:
    """A number in its own units, a date in days since 1970, an answer's step from 1, or a level's index."""
    if isinstance(encoding, CategoryEncoding):
        return _level(text, encoding.levels, 0, encoding.width - 1 if encoding.pooled else "NULL", {})
    if encoding.answers:
        step = _level(text, encoding.answers, 1, "NULL", nearest_answers(encoding.answers))
        return f"CAST({step} AS {FLOAT})"
    if encoding.kind == "date":
        days = f"CAST(EXTRACT(EPOCH FROM CAST({text} AS TIMESTAMP)) AS {FLOAT}) / 86400"
        return case({f"{text} > '0001'": f"JULIANDAY({text}) - 2440587.5" if dialect == "sqlite" else days})
    plain, unit = _number(text, _endings(encoding.name, conventions)), conventions.get("units", {}).get(encoding.name)
    if unit not in SECONDS:
        return plain
    return case({f"LTRIM({text}, '0123456789.e+-()') = ''": plain}, durations.length(text, unit))


def _endings(column: str, conventions: Mapping[str, Any]) -> dict[str, float]:
    """What may end a column's numbers, and the factor that it stands for. Accountants write (45.00) for -45."""
    if "units" not in conventions:  # a model of version 1 knows no sizes
        return {")": -1}
    if (unit := conventions["units"].get(column)) == "%":
        return {")": -1, "%": 0.01}
    return {")": -1} | {letters: 10.0**power for letters, power in POWERS.items() if unit or letters != "m"}


def _number(text: str, endings: Mapping[str, float]) -> str:
    """What is no number is a gap, as in a file. SQLite would cast it to 0."""

    def value(digits: str) -> str:
        is_number = f"LTRIM({digits}, '0123456789.eE+-') = '' AND LTRIM({digits}, '.eE+-') <> ''"
        return case({is_number: f"CAST({digits} AS {FLOAT})"})

    factor = case(
        {f"SUBSTRING({text}, LENGTH({text}) - {len(end) - 1}) = '{end}'": number(by) for end, by in endings.items()}
    )
    marked = value(f"RTRIM(LTRIM({text}, '('), '{''.join(endings)}')")
    others = case({f"{text} = 'true'": 1, f"{text} = 'false'": 0}, f"{marked} * {factor}")
    return f"COALESCE({value(text)}, {others})"


def _level(text: str, levels: Sequence[str], first: int, new: object, aliases: Mapping[str, int]) -> str:
    """Each level under its likely spellings, and `aliases` with their levels' indices.

    SQLite's LOWER knows no letter beyond ASCII, and it has no NORMALIZE, so cases and Unicode forms are spelled out.
    """
    spellings: dict[str, int] = {}
    keys, tidy = level_keys(levels), f"LOWER({text})"
    marks = [(odd, plain) for odd, plain in _ODD_MARKS if any(plain in key for key in keys)]
    for odd, plain in marks:
        tidy = f"REPLACE({tidy}, {string(odd)}, {string(plain)})"
    own = [[level] for level in levels]
    cased = [
        [key, f"{key}.", level.lower(), level.upper(), level.title()] for level, key in zip(levels, keys, strict=True)
    ]
    saved = [[f"{key}.0", f"0{key}"] if key.isdigit() else [] for key in keys]
    # A database may hold a yes/no column as BOOLEAN or as 0 and 1, whatever the file said.
    typed = [["1", "true"] if key in (*YES, "t") else ["0", "false"] if key in (*NO, "f") else [] for key in keys]
    for variants in (own, cased, saved, typed):
        for index, words in enumerate(variants):
            for word in (unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")):
                tidied = reduce(lambda done, pair: done.replace(*pair), marks, word.encode().lower().decode())
                spellings.setdefault(tidied, index)
    choices = " ".join(
        f"WHEN {string(word)} THEN {first + index}" for word, index in (dict(aliases) | spellings).items()
    )
    gap = f"{text} IS NULL OR {is_in(text, map(string, PROGRAM_GAPS))}"
    return f"CASE {tidy} {choices} ELSE {new if new == 'NULL' else case({gap: 'NULL'}, new)} END"


def _scaled(value: str, encoding: Encoding, placeholders: Sequence[float], skips_gaps: bool) -> str:
    if not isinstance(encoding, NumberEncoding):
        return value
    scale = encoding.scaling
    for placeholder in placeholders:
        value = f"NULLIF({value}, {number(placeholder)})"
    if not skips_gaps:
        value = f"COALESCE({value}, {number(encoding.fill)})"
    if scale.knee:
        value = f"ASINH({value} / {number(scale.knee)})"
    return f"({value} - {number(scale.center)}) / {number(scale.spread)}"


def _weighted(value: str, encoding: Encoding, skips_gaps: bool) -> list[str]:
    weight = number(encoding.weight)
    if isinstance(encoding, CategoryEncoding):
        gaps = ["NULL" if skips_gaps else number(share * encoding.weight) for share in encoding.shares]
        choices = [{f"{value} = {code}": weight, f"{value} >= 0": 0} for code in range(encoding.width)]
        return [f"CAST({case(*pair)} AS {FLOAT})" for pair in zip(choices, gaps, strict=True)]
    scale, start = encoding.scaling, number(TAIL_START)
    if scale.tamed:
        high, low = f"{start} + ASINH({value} - {start})", f"ASINH({value} + {start}) - {start}"
        high = f"LEAST({high}, {number(scale.ceiling)})" if scale.ceiling else high
        low = f"GREATEST({low}, {number(scale.floor)})" if scale.floor else low
        value = case({f"{value} > {start}": high, f"{value} < -{start}": low}, value)
    return [f"{value} * {weight}"]
