"""Where a table came from, so that it can be read again and known again."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import somlab

_TELLING_ROWS = 2_000  # of a table that is no file: enough to know it again, and quick at any size


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    content: Any
    """A path, the bytes of an upload, or a table that came from Python."""

    @classmethod
    def of(cls, content: Any, name: str | None = None) -> "Source":
        if isinstance(content, str | PathLike):
            path = Path(content).expanduser().absolute()
            return cls(name or path.name, path)
        if not isinstance(content, bytes):
            content = somlab.read_table(content)
        return cls(name or getattr(content, "name", "table"), content)

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    @property
    def is_file(self) -> bool:
        return isinstance(self.content, Path | bytes)

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same content, under any name, and whether it is uploaded or opened by its path."""
        if isinstance(self.content, bytes):
            return hashlib.sha256(self.content).hexdigest()
        if (path := self.path) and path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        frame = somlab.read_table(self.content).frame
        some = frame.gather_every(len(frame) // _TELLING_ROWS + 1)
        return hashlib.sha256(f"{len(frame)}\n{some.write_csv()}".encode()).hexdigest()
