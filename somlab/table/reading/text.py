"""Bytes as text."""

import io
import math
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from somlab.errors import InputError

_CANDIDATES = ["ascii", "utf_8", "utf_16", "cp1252", "cp1251"]
_EVIDENCE_BYTES = 8 << 20  # enough to tell the encoding; the whole of a large file would take as long as parsing it


def open_bytes(source: Path | bytes) -> BinaryIO:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def _evidence(source: Path | bytes) -> bytes:
    """Whole characters from where the file stops being ASCII, which says nothing of its encoding."""
    with open_bytes(source) as file:
        start = next((block for block in iter(partial(file.read, 1 << 17), b"") if not block.isascii()), b"")
        part = start + file.read(_EVIDENCE_BYTES) + file.readline()
    return part[:-1] if len(part) % 2 and part.endswith(b"\n") else part


def _find_encoding(source: Path | bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(
        _evidence(source),
        steps=16,
        chunk_size=2048,
        threshold=math.inf,
        cp_isolation=_CANDIDATES,
        preemptive_behaviour=False,
    )
    if not matches:
        raise InputError("The file is not text in UTF-8, UTF-16, cp1252 or cp1251. If it is text, set its encoding.")
    # Tables have too few words for the library's ranking by language, which takes some UTF-8 for cp1251.
    best = min(matches, key=lambda match: (match.encoding[:2] == "cp", match.chaos, _CANDIDATES.index(match.encoding)))
    return best.encoding.replace("ascii", "utf_8").replace("_", "-")


class Text:
    """A file or an upload, with its encoding."""

    def __init__(self, source: Path | bytes, encoding: str | None) -> None:
        self.source = source
        self.encoding = encoding or _find_encoding(source)

    def first_lines(self, n_lines: int | None) -> list[str]:
        """Lines with their own ends, whichever system wrote them."""
        try:
            with io.TextIOWrapper(open_bytes(self.source), self.encoding, newline="") as file:
                lines = list(islice(file, n_lines))
        except UnicodeError:
            raise InputError(f"The file is not all {self.encoding}. Set its encoding, such as cp1252.") from None
        return [line.removeprefix("\ufeff") for line in lines[:1]] + lines[1:]

    def whole(self) -> str:
        return "".join(self.first_lines(None))

    def utf8(self) -> Path | bytes:
        return self.source if self.encoding == "utf-8" else self.whole().encode()
