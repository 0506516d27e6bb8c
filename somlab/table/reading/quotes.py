"""Quotation marks within bare cells, as in 24" screen, put in a form that the quick parser takes."""

import re
from codecs import BOM_UTF8

_CELLS_AT_ONCE = 1_000  # the pattern holds memory for each that it passes


def quote_bare_cells(data: bytes, separator: str, first_line: int) -> bytes | None:
    """The lines from `first_line` on as strict CSV. None if a quoted cell does not end where a cell may."""
    data = data.removeprefix(BOM_UTF8)
    start = 0
    for _ in range(first_line):
        start = data.index(b"\n", start) + 1
    mark = separator.encode()
    ends = re.escape(mark) + rb"\r\n"
    strict = re.compile(rb'(?:[^"]*(?<![^%b])"[^"]*(?:""[^"]*)*"(?![^%b])){0,%d}' % (ends, ends, _CELLS_AT_ONCE))
    rest_of_cell = re.compile(rb"[^%b]*" % ends)
    parts, at = [], start
    while (quote := data.find(b'"', at)) >= 0:
        first = max(data.rfind(mark, at, quote), data.rfind(b"\n", at, quote), at - 1) + 1
        is_bare = bool(data[first:quote].strip(b" "))
        found = (rest_of_cell if is_bare else strict).match(data, quote)
        if found is None or (at := found.end()) == quote:
            return None
        if is_bare:
            parts += [data[start:first], b'"%b"' % data[first:at].lstrip(b" ").replace(b'"', b'""')]
            start = at
    return b"".join([*parts, data[start:]])
