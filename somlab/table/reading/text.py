"""Bytes as text."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

import chardet

from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table import limits
from somlab.table.reading.cells import excerpt
from somlab.table.reading.options import Options

Source = Path | bytes | Callable[[], IO[bytes]]
"""A file, an upload, or a way to open what an archive holds."""

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp932", "gb18030", "cp949")
# Letters in any of these encodings, and the control bytes that give a binary file away. gb18030 writes its rarer
# letters with digits among their four bytes.
_WORD = re.compile(rb"(?:[\x81-\xfe]\d[\x81-\xfe]\d|[@-\xff\x02-\x08\x0e-\x19])+")
_WIDE_START = re.compile(rb"[^\n\r]*[\n\r]?\0")  # UTF-16 and UTF-32 have no such words, and are sampled whole
_BLOCK_BYTES = 1 << 18
_SAMPLED_BLOCKS = 8  # of those that are not ASCII: more than the detector looks at


def open_bytes(source: Source) -> IO[bytes]:
    return (
        io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") if isinstance(source, Path) else source()
    )


class Text:
    """A source of text, with its encoding. Making one refuses a line or an archive that is past its limit."""

    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.n_quotes = source, 0
        self.notes: list[Note] = []
        sample = self._scan()
        self.encoding = options.encoding or self._detect(sample, options)

    def _scan(self) -> bytes:
        """The words that are not ASCII, each once and between bars. All else would drown what these say.

        After a space, the detector would take a sign such as £ for a word's first letter.
        """
        sample: dict[bytes, None] = {}
        line, size, n_sampled = b"", 0, 0
        with open_bytes(self.source) as file:
            for block in chain(iter(partial(file.read, _BLOCK_BYTES), b""), [b"\n"]):
                size += len(block)
                self.n_quotes += b'"' in block and block.count(b'"')
                end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
                if size == len(block) and _WIDE_START.match(block):
                    sample[block], n_sampled = None, _SAMPLED_BLOCKS
                if end and n_sampled < _SAMPLED_BLOCKS and not (line.isascii() and block.isascii()):
                    lines, n_sampled = (line + block[:end]).splitlines(), n_sampled + 1
                    words = _WORD.findall(b"\n".join(one for one in lines if not one.isascii()))
                    sample |= dict.fromkeys(b"|" + word + b"|" for word in words if not word.isascii())
                line = block[end:] if end else line + block
                limits.check_line(len(line))
                limits.check_unpacked(size if callable(self.source) else 0)
        return b"".join(sample)

    def _detect(self, sample: bytes, options: Options) -> str:
        known = options.like.get("encoding") or "utf-8"
        is_open = known.startswith("utf")
        pages = _CODE_PAGES if is_open else (known,)
        encoding = chardet.detect(
            sample,
            include_encodings=(*_UNICODE, *pages),
            no_match_encoding="cp1252" if is_open else known,  # signs alone speak for no language
            compat_names=False,
        )["encoding"]
        if encoding is None:
            raise InputError("The file is not text, or needs its encoding set, such as to cp1252.")
        if encoding in _UNICODE:
            return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding
        words = re.findall(r"[\w'’]*[^\x00-\x7f]+[\w'’]*", sample.decode(encoding, "replace"))
        wording = (
            "The file is not UTF-8. It was read as {encoding}, which gives {cells}. If that is wrong, set the encoding."
        )
        importance = Importance.GUESS if is_open else Importance.DETAIL
        quoted = tuple(map(excerpt, islice(dict.fromkeys(words), 4)))
        self.notes.append(Note("encoding", wording, None, None, importance, quoted, {"encoding": encoding}))
        return encoding

    def lines(self) -> Iterator[str]:
        """Lines with their own ends, whichever system wrote them."""
        try:
            with io.TextIOWrapper(open_bytes(self.source), self.encoding, newline="") as file:
                yield from (line.removeprefix("\ufeff") for line in islice(file, 1))
                yield from file
        except UnicodeError:
            raise InputError(f"The file is not all {self.encoding}. Set its encoding, such as cp1252.") from None

    def first_lines(self, n_lines: int) -> list[str]:
        return list(islice(self.lines(), n_lines))

    def utf8(self) -> Path | bytes:
        if self.encoding == "utf-8" and not callable(self.source):
            return self.source
        recoded = io.BytesIO()
        recoded.writelines(line.encode() for line in self.lines())
        return recoded.getvalue()
