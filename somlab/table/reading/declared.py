"""Text formats that declare their columns: ARFF, Databionic's .lrn, Orange's .tab and SOM_PAK's data."""

import re
from collections.abc import Sequence
from itertools import islice

import polars as pl

from somlab.errors import InputError
from somlab.table import limits
from somlab.table.reading.layout import unique_names
from somlab.table.reading.options import Raw
from somlab.table.reading.text import Text
from somlab.table.table import Reading

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_LRN_ROLES = {"9": "id", "3": "describe", "0": "ignored"}
_ORANGE_KINDS = {"c": "number", "continuous": "number", "d": "category", "discrete": "category"}
_ORANGE_TYPES = {*_ORANGE_KINDS, "s", "string", "text", "t", "time"}
_ORANGE_ROLES = {"class": "describe", "c": "describe", "meta": "describe", "m": "describe"}
_ORANGE_ROLES |= {"ignore": "ignored", "i": "ignored", "weight": "ignored", "w": "ignored"}
_SOMPAK_HEAD = re.compile(r"([1-9]\d*)(?:\s+(?:hexa|rect)\s+\d+\s+\d+(?:\s+\w+)?)?")
_COMPONENT = r"(?:x|NaN|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_SOMPAK_OPTIONS = ("weight", "fixed")  # key=value among a vector's labels


def read_declared(text: Text) -> Raw | None:
    """The table, or None if the text is in none of these formats."""
    head = list(islice((line.strip() for line in text.lines() if line.strip() and not line.startswith("#")), 4))
    opening = next((line for line in text.lines() if line.strip() and not line.lstrip().startswith("%")), "")
    if re.match(r"(?i)\s*@relation\b", opening):
        return _read_arff(text)
    if len(head) == 4 and re.fullmatch(r"%\s*\d+\n%\s*\d+\n%[\d\s]+\n%.*", "\n".join(head)):
        return _read_lrn(text, head[2][1:].split(), head[3][1:].strip())
    if _is_orange(rows := [line.rstrip("\r\n").split("\t") for line in text.first_lines(3)]):
        return _read_orange(text, *rows)
    if len(head) > 1 and (first := _SOMPAK_HEAD.fullmatch(head[0])):
        dimension, fields = int(first[1]), head[1].split()
        if len(fields) >= max(dimension, 2) and all(re.fullmatch(_COMPONENT, field) for field in fields[:dimension]):
            return _read_sompak(text, dimension)
    return None


def _lines(text: Text) -> pl.DataFrame:
    """The lines that are not blank, with their numbers."""
    lines = pl.DataFrame({"text": [line.rstrip("\r\n") for line in text.lines()]}).with_row_index("line", 1)
    return lines.filter(pl.col("text").str.contains(r"\S"))


def _columns(lines: pl.DataFrame, fields: pl.Expr, names: Sequence[str]) -> pl.DataFrame:
    rows = lines.select("line", fields=fields)
    if len(broken := rows.filter(pl.col("fields").list.len() != len(names))):
        line, found = broken.row(0)
        raise InputError(f"Line {line:,} has {len(found):,} fields, and the file declares {len(names):,}.")
    return rows.select(pl.col("fields").list.get(i).str.strip_chars().alias(name) for i, name in enumerate(names))


def _unquote(cell: pl.Expr) -> pl.Expr:
    return cell.str.replace(r"""^(?:'(.*)'|"(.*)")$""", "$1$2").str.replace_all(r"""\\(['"\\%])""", "$1")


def _read_arff(text: Text) -> Raw:
    attributes, start = [], None
    for number, line in enumerate(text.lines(), 1):
        if attribute := _ATTRIBUTE.match(line.strip()):
            attributes.append(attribute)
            limits.check_columns(len(attributes))
        elif line.strip().lower().startswith("@data"):
            start = number
            break
    if start is None or not attributes:
        raise InputError("The ARFF file lacks its @attribute lines or its @data.")
    names = unique_names(pl.select(_unquote(pl.lit(pl.Series([a[1] for a in attributes])))).to_series())
    rows = _lines(text).filter(pl.col("line") > start, ~pl.col("text").str.contains(r"^\s*%"))
    if rows["text"].str.contains(r"^\s*\{").any():
        raise InputError("The file is sparse ARFF. Save it with all its values, or as CSV.")
    fields = pl.col("text").str.extract_all(rf"{_QUOTED}|[^,\t\s](?:[^,\t]*[^,\t\s])?")
    frame = _columns(rows, fields, names).select(_unquote(pl.all().replace("?", None)))
    kinds = {name: "category" for name, attribute in zip(names, attributes, strict=True) if attribute[2][:1] == "{"}
    return Raw(frame, Reading("ARFF", decimal="."), kinds=kinds)


def _read_lrn(text: Text, types: list[str], header: str) -> Raw:
    limits.check_columns(len(types))
    names = unique_names(
        [*map(str.strip, header.split("\t" if "\t" in header else None)), *[""] * len(types)][: len(types)]
    )
    frame = _columns(
        _lines(text).filter(~pl.col("text").str.contains("^[#%]")), pl.col("text").str.extract_all(r"\S+"), names
    )
    roles = {name: _LRN_ROLES[code] for name, code in zip(names, types, strict=True) if code in _LRN_ROLES}
    kinds = {name: {"9": "id", "3": "category"}.get(code, "number") for name, code in zip(names, types, strict=True)}
    return Raw(frame, Reading("LRN", decimal="."), kinds=kinds, roles=roles)


def _is_orange(rows: list[list[str]]) -> bool:
    """Names, then types, then flags. A type may also list its levels."""
    if len(rows) < 3 or len(rows[0]) < 2 or len(rows[1]) != len(rows[0]) or len(rows[2]) > len(rows[0]):
        return False
    has_types = _ORANGE_TYPES & set(rows[1]) and all(word in _ORANGE_TYPES or " " in word for word in rows[1])
    return bool(has_types) and all(word in _ORANGE_ROLES or "=" in word for word in " ".join(rows[2]).split())


def _read_orange(text: Text, header: list[str], types: list[str], flags: list[str]) -> Raw:
    limits.check_columns(len(header))
    names = unique_names(map(str.strip, header))
    frame = _columns(_lines(text).filter(pl.col("line") > 3), pl.col("text").str.split("\t"), names)
    kinds = {
        n: _ORANGE_KINDS.get(t, "category") for n, t in zip(names, types, strict=True) if t in _ORANGE_KINDS or " " in t
    }
    roles = {
        n: _ORANGE_ROLES[w] for n, flag in zip(names, flags, strict=False) for w in flag.split() if w in _ORANGE_ROLES
    }
    return Raw(
        frame.select(pl.all().replace(["", "?", "~"], None)), Reading("Orange", decimal="."), kinds=kinds, roles=roles
    )


def _read_sompak(text: Text, dimension: int) -> Raw:
    """A line with the dimension, then a vector and its labels on each line."""
    limits.check_columns(dimension)
    lines = _lines(text).with_columns(fields=pl.col("text").str.extract_all(r"\S+"))
    # The SOM Toolbox names the components in a comment.
    named = lines.filter(pl.col("text").str.starts_with("#n "), pl.col("fields").list.len() == dimension + 1)
    names = unique_names([*(named["fields"][0][1:] if len(named) else [""] * dimension), "label", *_SOMPAK_OPTIONS])

    rows = lines.filter(~pl.col("fields").list.first().str.starts_with("#")).slice(1)
    vector, words, word = pl.col("fields").list.head(dimension), pl.col("fields").list.slice(dimension), pl.element()
    is_sound = vector.list.eval(word.str.contains(f"^{_COMPONENT}$")).list.sum() == dimension
    if len(broken := rows.filter(~is_sound)):
        raise InputError(
            f"Line {broken['line'][0]:,} does not begin with the {dimension} numbers that the file declares."
        )
    label, weight, fixed = names[dimension:]
    is_option = word.str.contains(f"^(?:{'|'.join(_SOMPAK_OPTIONS)})=")
    after = rows.select(
        words.list.filter(~is_option).list.join(" ").replace("", None).alias(label),
        words.list.join(" ").str.extract(r"\bweight=(\S+)").cast(pl.Float64, strict=False).alias(weight),
        words.list.join(" ").str.extract(r"\bfixed=(\S+)").alias(fixed),
    )
    # A vector with no weight has the weight 1.
    extras = [column.fill_null(1) if column.name == weight else column for column in after if column.count()]
    components = [vector.list.get(i).cast(pl.Float64, strict=False).alias(names[i]) for i in range(dimension)]
    kinds = dict.fromkeys(names, "number") | {label: "category", fixed: "text"}
    return Raw(
        rows.select(*components, *extras), Reading("SOM_PAK"), kinds=kinds, roles={weight: "ignored", fixed: "ignored"}
    )
