"""The preparation in SQL: from a row's raw columns to the prepared ones, `x0`, `x1` and so on, with NULL for a gap."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from somlab.sql.text import FLOAT, Step, case, is_in, name, number, string, total
from somlab.table.encodings import CategoryEncoding, Encoding, NumberEncoding
from somlab.table.preparation import Preparation
from somlab.table.reading.levels import PROGRAM_GAPS, level_keys
from somlab.table.transforms import TAIL_START

# A database may hold a yes/no column as BOOLEAN or as 0 and 1, whatever the file said.
_SAME_ANSWERS = (("1", "true", "yes", "y", "t"), ("0", "false", "no", "n", "f"))
# As in `level_key`. Two rounds shorten up to four spaces to one.
_ODD_MARKS = (*zip("–—−‘’“”\xa0", "---''\"\" ", strict=True), ("  ", " "), ("  ", " "))


def prepared(
    preparation: Preparation, conventions: Mapping[str, Any], columns: Mapping[str, str], dialect: str
) -> Step:
    """The row `t` prepared, or no row if nothing is known. Values are read as text, so their types do not matter."""
    features = {f"f{at}": preparation.encodings[column] for at, column in enumerate(preparation.features)}
    texts = {
        key: _text(f"t.{name(columns.get(one.name, one.name))}", one, conventions) for key, one in features.items()
    }
    step = Step(dialect).then(texts)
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


def _text(column: str, encoding: Encoding, conventions: Mapping[str, Any]) -> str:
    text = f"TRIM(CAST({column} AS TEXT))"
    unit = conventions.get("units", {}).get(encoding.name)
    return (
        f"TRIM(REPLACE({text}, {string(unit)}, ''))" if encoding.kind == "number" and unit not in (None, "%") else text
    )


def _value(text: str, encoding: Encoding, conventions: Mapping[str, Any], dialect: str) -> str:
    """A number in its own units, a date in days since 1970, an answer's step from 1, or a level's index."""
    if isinstance(encoding, CategoryEncoding):
        return _level(text, encoding.levels, 0, encoding.width - 1 if encoding.pooled else "NULL")
    if encoding.answers:
        return f"CAST({_level(text, encoding.answers, 1, 'NULL')} AS {FLOAT})"
    if encoding.kind == "date":
        days = f"CAST(EXTRACT(EPOCH FROM CAST({text} AS TIMESTAMP)) AS {FLOAT}) / 86400"
        return case({f"{text} > '0001'": f"JULIANDAY({text}) - 2440587.5" if dialect == "sqlite" else days})
    return _number(text, conventions.get("decimal"), conventions.get("units", {}).get(encoding.name) == "%")


def _number(text: str, decimal: str | None, is_percent: bool) -> str:
    """What is no number is a gap, as in a file. SQLite would cast it to 0."""
    digits = f"REPLACE({text}, '%', '')" if is_percent else text
    if decimal == ",":
        digits = case({f"{text} LIKE '%,%'": f"REPLACE(REPLACE({digits}, '.', ''), ',', '.')"}, digits)
    else:
        digits = f"REPLACE({digits}, ',', '')"
    value = f"CAST({digits} AS {FLOAT})"
    if is_percent:
        value += " / " + case({f"SUBSTRING({text}, LENGTH({text})) = '%'": 100}, 1)
    is_number = f"LTRIM({digits}, '0123456789.eE+- ') = '' AND LTRIM({digits}, '.eE+- ') <> ''"
    return case({is_number: value, f"{text} = 'true'": 1, f"{text} = 'false'": 0})


def _level(text: str, levels: Sequence[str], first: int, new: object) -> str:
    """Each level under its likely spellings. LOWER knows no letter beyond ASCII in SQLite, so those are spelled out."""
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
    typed = [next((words for words in _SAME_ANSWERS if key in words), ())[:2] for key in keys]
    for variants in (own, cased, saved, typed):
        for index, words in enumerate(variants):
            for word in words:
                tidied = reduce(lambda done, pair: done.replace(*pair), marks, word.encode().lower().decode())
                spellings.setdefault(tidied, index)
    choices = " ".join(f"WHEN {string(word)} THEN {first + index}" for word, index in spellings.items())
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
