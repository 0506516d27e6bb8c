"""Work, saved as it goes in the user's own data folder.

A piece of work is one zip archive: work.json says which file it is about and how that was read, and model.somlab is the
model with its recipe, names and notes. Neither holds the table. A change to work.json needs a new `FORMAT_VERSION`, a
migration, and a fixture beside tests/dashboards/fixtures/version1.work.
"""

from __future__ import annotations

import json
import os
import tempfile
import threading
import zipfile
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

import somlab
from somlab.errors import InputError

from .jobs import explain
from .states import State

if TYPE_CHECKING:
    from somlab.model import Model
    from somlab.study import Study
    from somlab.table import Table

FORMAT_VERSION = 1
_RECORD, _MODEL = "work.json", "model.somlab"
# One thread, so that a later save never lands first. Python waits for it before it exits.
_writer = ThreadPoolExecutor(1, "somlab-saving")


@dataclass(frozen=True)
class Work:
    """The fields after `file` are those of work.json. Most are `State`'s."""

    file: Path
    name: str
    path: Path | None
    fingerprint: str
    origin: str
    saved: datetime
    segments: list[str]
    reading: dict[str, Any]
    log: dict[str, Any] | None
    scored: bool
    choices: dict[str, Any]

    @property
    def id(self) -> str:
        return self.file.stem

    def model(self) -> Model:
        return somlab.load_model(self._study_bytes(), name=_MODEL)

    def study(self, table: Table) -> Study:
        from somlab.study import resume

        return resume(self._study_bytes(), table)

    def _study_bytes(self) -> bytes:
        try:
            with zipfile.ZipFile(self.file) as archive:
                return archive.read(_MODEL)
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(f"{self.file} cannot be read ({error}).") from error


def folder() -> Path:
    return Path(os.environ.get("SOMLAB_DATA_DIR") or platformdirs.user_data_path("somlab", appauthor=False)) / "work"


def recent() -> list[Work]:
    """The latest first. A file that is damaged, or from a newer somlab, is passed over and left alone."""
    found = []
    for file in folder().glob("*.work"):
        with (
            suppress(OSError, zipfile.BadZipFile, LookupError, TypeError, ValueError),
            zipfile.ZipFile(file) as archive,
        ):
            record = json.loads(archive.read(_RECORD))
            if record.pop("version") <= FORMAT_VERSION:
                path, saved = record.pop("path"), datetime.fromisoformat(record.pop("saved"))
                found.append(Work(file, path=path and Path(path), saved=saved, **record))
    return sorted(found, key=lambda work: work.saved, reverse=True)


def find(id: str) -> Work:
    for work in recent():
        if work.id == id:
            return work
    raise InputError("That work has been deleted.")


def changed_at() -> int:
    """Moves on whenever `recent` may give something else."""
    try:
        return folder().stat().st_mtime_ns
    except OSError:
        return 0


def when(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local.day} {local:%B %Y, %H:%M}"


class Saver:
    """One visitor's. It writes in the background, and to files of its own, so no tab overwrites another's work."""

    def __init__(self, owner: str) -> None:
        self.problem: str | None = None
        self.written: set[str] = set()
        """Each `State.work` that has a file."""
        self._owner, self._folder = owner, folder()
        self._due: dict[str, tuple[State, Mapping[str, Any]]] = {}
        self._latest: Future[None] | None = None
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def wait(self) -> None:
        if self._latest is not None:
            self._latest.result()

    def save(self, state: State, choices: Mapping[str, Any]) -> None:
        with self._lock:
            self._due[state.work] = state, choices
        self.written.add(state.work)
        self._latest = _writer.submit(self._write_due)

    def _write_due(self) -> None:
        """Of several quick edits, only the last is written."""
        with self._lock:
            due, self._due = self._due, {}
        for work, (state, choices) in due.items():
            try:
                write(self._folder / f"{work}-{self._owner}.work", state, choices)
                self.problem = None
            except OSError as error:
                self.problem = f"{self._folder}: {error.strerror}."
            except Exception as error:
                self.problem = explain(error)


def write(file: Path, state: State, choices: Mapping[str, Any]) -> None:
    study, source = state.study, state.file
    assert study is not None
    record = {
        "version": FORMAT_VERSION,
        "name": source.name,
        "path": source.path and str(source.path),
        "fingerprint": source.fingerprint,
        "origin": state.origin,
        "saved": datetime.now().astimezone().isoformat(),
        "segments": study.partition().names if study.partitions else [],
        "reading": state.reading,
        "log": state.log,
        "scored": study.scored,
        "choices": choices,
    }
    entries = {_RECORD: json.dumps(record).encode(), _MODEL: study.saved_work()}
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=file.parent)  # which its owner alone can read
    try:
        with os.fdopen(handle, "wb") as stream:
            with zipfile.ZipFile(stream, "w") as archive:
                for name, content in entries.items():
                    archive.writestr(name, content)
            stream.flush()
            os.fsync(handle)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
