"""What a visitor is looking at, and the work that leads there. Nothing here changes once it is made."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import somlab
from somlab.errors import InputError
from somlab.progress import Progress, ProgressCallback

if TYPE_CHECKING:
    from somlab.model import Model
    from somlab.study import Study
    from somlab.table import Table


@dataclass(frozen=True, eq=False)
class State:
    """A table, and its study if there is one. Without a study, `problem` says why."""

    table: Table | None = None
    study: Study | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """What `analyze` was given, or is to be given."""
    source: Any = None
    """The path or the uploaded bytes, for reading the table again in another way."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """What `read_table` was given."""
    model: Model | None = None
    """A saved model that was opened. An uploaded table is then placed on its map, and nothing is trained."""
    problem: str | None = None
    label: str = ""
    """The step that led here, for the undo button."""

    def showing(self, study: Study) -> State:
        """The same file's next study."""
        model = study.model if study.scored else None
        return State(study.table, study, study.options, self.source, self.reading, model)

    def sizes(self) -> dict[int, int]:
        """The bytes of each large thing held, by its identity, since states share most of them."""
        sizes = {id(self.source): len(self.source)} if isinstance(self.source, bytes) else {}
        if self.table is not None:
            sizes[id(self.table)] = int(self.table.frame.estimated_size())
        if self.study is not None:
            # Beside the matrix, a study comes to hold each column in original units and scaled.
            sizes[id(self.study.matrix)] = self.study.matrix.nbytes * 5 // 2
            sizes |= {id(one.labels): one.labels.nbytes for one in self.study.partitions.values()}
        return sizes


Work = Callable[[ProgressCallback], State]


def training(state: State) -> Work:
    """Analyse the state's table with its options."""

    def work(progress: ProgressCallback) -> State:
        progress(Progress("Starting the engine", 0, 0))
        return state.showing(somlab.analyze(state.table, **state.options, progress=progress))

    return work


def opening(source: Any, reading: Mapping[str, Any], options: Mapping[str, Any]) -> Work:
    """Read a table and analyse it. If either fails, what there is is kept, so that it can be put right."""

    def work(progress: ProgressCallback) -> State:
        progress(Progress("Reading", 0, 0))
        state = State(None, None, options, source if isinstance(source, bytes | PathLike) else None, reading)
        try:
            state = replace(state, table=somlab.read_table(source, **reading))
            return training(state)(progress)
        except InputError as error:
            return replace(state, problem=str(error))

    return work


def scoring(model: Model, source: Any, reading: Mapping[str, Any]) -> Work:
    """Place a table's rows on a saved model's map."""

    def work(progress: ProgressCallback) -> State:
        progress(Progress("Reading", 0, 0))
        try:
            return State().showing(somlab.score(model, source, progress=progress, **reading))
        except InputError as error:
            return State(source=source, reading=reading, model=model, problem=str(error))

    return work
