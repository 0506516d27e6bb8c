"""SOM_PAK's data files: a line with the dimension, then a vector and its labels on each line."""

import re

import polars as pl

from somlab.errors import InputError
from somlab.table import limits
from somlab.table.reading.layout import HEAD_ROWS, unique_names
from somlab.table.reading.options import Raw
from somlab.table.reading.text import Text
from somlab.table.table import Reading

_FIRST_LINE = re.compile(r"([1-9]\d*)(?:\s+(?:hexa|rect)\s+\d+\s+\d+(?:\s+\w+)?)?")
_COMPONENT = r"(?:x|NaN|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"


def sompak_dimension(text: Text) -> int | None:
    """The number of components, if the text is SOM_PAK's."""
    lines = [line.strip() for line in text.first_lines(HEAD_ROWS) if line.strip() and not line.startswith("#")]
    first = _FIRST_LINE.fullmatch(lines[0]) if len(lines) > 1 else None
    if not first:
        return None
    dimension, fields = int(first[1]), lines[1].split()
    is_vector = len(fields) >= max(dimension, 2) and all(re.fullmatch(_COMPONENT, f) for f in fields[:dimension])
    return dimension if is_vector else None


def read_sompak(text: Text, dimension: int) -> Raw:
    limits.check_columns(dimension)
    lines = pl.DataFrame({"text": text.first_lines(None)}).with_row_index("line", 1)
    lines = lines.with_columns(fields=pl.col("text").str.extract_all(r"\S+"))
    # The SOM Toolbox names the components in a comment.
    named = lines.filter(pl.col("text").str.starts_with("#n "), pl.col("fields").list.len() == dimension + 1)
    names = unique_names([*(named["fields"][0][1:] if len(named) else [""] * dimension), "label"])

    rows = lines.filter(~pl.col("fields").list.first().str.starts_with("#")).slice(1)
    vector = pl.col("fields").list.head(dimension)
    is_sound = vector.list.eval(pl.element().str.contains(f"^{_COMPONENT}$")).list.sum() == dimension
    if len(broken := rows.filter(~is_sound)):
        raise InputError(
            f"Line {broken['line'][0]:,} does not begin with the {dimension} numbers that the file declares."
        )
    components = [vector.list.get(i).cast(pl.Float64, strict=False).alias(names[i]) for i in range(dimension)]
    labels = pl.col("fields").list.slice(dimension).list.join(" ").replace("", None).alias(names[-1])
    frame = rows.select(*components, labels)
    kinds = dict.fromkeys(names[:-1], "number") | {names[-1]: "category"}
    if frame[names[-1]].count() == 0:
        frame = frame[:, :-1]
    return Raw(frame, Reading("SOM_PAK", text.encoding), kinds=kinds)
