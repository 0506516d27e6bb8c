"""What a visitor is looking at. Nothing here changes once it is made."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from somlab.errors import InputError

from .sources import Source

if TYPE_CHECKING:
    from somlab.model import Model
    from somlab.study import Study
    from somlab.table import Table


@dataclass(frozen=True, eq=False)
class State:
    """A source, how it is to be read and analysed, and what came of that. Without a study, `problem` says why."""

    source: Source | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    """For `read_table`."""
    log: Mapping[str, Any] | None = None
    """For `rfm`, if the source is a purchase log that is turned into customers."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """For `analyze`."""
    model: Model | None = None
    """A saved model. Tables are then placed on its map, and nothing is trained."""
    table: Table | None = None
    study: Study | None = None
    problem: str | None = None
    earlier: Study | None = None
    """While there is no study: the last one, whose names the next is to take."""

    work: str = field(default_factory=lambda: secrets.token_hex(6))
    """Names one line of work, from the opening of a file on."""
    origin: str = ""
    """Tells the options and the model that the file was opened with. Only work of the same origin is resumed."""
    edited: bool = False
    """Whether there is anything to save."""
    remark: str | None = None
    """A word on how this state came about, shown until the next step."""
    instead: State | None = None
    """If saved work was resumed: the file as it would have been opened without it."""
    saved_choices: Mapping[str, Any] = field(default_factory=dict)
    awaits: str | None = None
    """The saved work whose `model` this is, while its file has yet to be opened again."""
    label: str = ""
    """The step that led here, for the undo button."""

    @property
    def file(self) -> Source:
        """The source, where there has to be one."""
        if self.source is None:
            raise InputError("Open a table first.")
        return self.source

    def showing(self, study: Study) -> State:
        """The same file's next study."""
        model, options = study.model if study.scored else self.model, study.options
        return replace(self, table=study.table, study=study, model=model, options=options, problem=None, earlier=None)

    def again(self, **changes: Any) -> State:
        """The same work, with its file yet to be read again."""
        return replace(self, table=None, study=None, problem=None, earlier=self.study or self.earlier, **changes)

    @cached_property
    def edition(self) -> str:
        """The same for two states in which a cell's or a segment's number means the same rows, as after a rename."""
        if self.study is None:
            return self.work
        digest = hashlib.blake2s(self.study.hits.tobytes(), digest_size=8)
        for key, partition in self.study.partitions.items():
            digest.update(key.encode() + partition.cell_counts.tobytes())
        return digest.hexdigest()

    def sizes(self) -> dict[int, int]:
        """The bytes of each large thing held, by its identity, since states share most of them."""
        content = self.source and self.source.content
        sizes = {id(content): len(content)} if isinstance(content, bytes) else {}
        if self.table is not None:
            sizes[id(self.table)] = int(self.table.frame.estimated_size())
        if self.study is not None:
            # Beside the matrix, a study comes to hold each column in original units and scaled.
            sizes[id(self.study.cells)] = self.study.n_rows * self.study.preparation.n_columns * 8 * 5 // 2
            sizes |= {id(one.labels): one.labels.nbytes for one in self.study.partitions.values()}
        return sizes
