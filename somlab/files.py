"""Writing files so that nothing is lost."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from somlab.errors import InputError
from somlab.threads import map_ordered

PathName = str | os.PathLike[str]


def refuse_overwriting(target: PathName, inputs: Iterable[PathName | None]) -> None:
    """Raise if `target` is one of `inputs`, under any name or link."""
    if is_among(target, inputs):
        raise InputError(f"{target} is an input, and would be overwritten. Choose another name for the output.")


def is_among(path: PathName, others: Iterable[PathName | None]) -> bool:
    """Whether `path` is one of the other files, under any name or link."""
    return Path(path).exists() and any(
        other and Path(other).exists() and Path(path).samefile(other) for other in others
    )


def require_writable(target: PathName, inputs: Iterable[PathName | None] = ()) -> None:
    """Raise now, before long work, if `target` could not be written after it. Nothing is left on the disk."""
    refuse_overwriting(target, inputs)
    path = _resolved_file(target)
    with _errors_named_after(target):
        if path.exists():
            path.open("r+b").close()  # Windows refuses this while Excel has the file open
        tempfile.TemporaryFile(dir=next(folder for folder in path.parents if folder.exists())).close()


@contextmanager
def replacing(target: PathName, inputs: Iterable[PathName | None] = ()) -> Iterator[Path]:
    """Yield a draft path that takes the place of `target` only if the block succeeds."""
    refuse_overwriting(target, inputs)
    path = _resolved_file(target)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with _draft_path(path) as draft:
            yield draft
            _move_into_place(draft, path)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(target)) from error  # the draft's name would mean nothing


def write_together(writers: Mapping[Path, Callable[[Path], object]], moves: Mapping[Path, Path] | None = None) -> None:
    """Write several files, and move others from their old names to new ones: all of it, or nothing.

    Each writer is given a draft path with its file's suffix. They run side by side, the first on the caller's thread.
    A file may be both moved and written anew.
    """
    moves, drafts = moves or {}, dict[Path, Any]()

    def write(target: Path) -> None:
        with _errors_named_after(target):
            try:
                writers[target](drafts[target])
            except InputError as error:
                error.args = (str(error).replace(str(drafts[target]), str(target)),)
                raise

    with ExitStack() as leftovers, ExitStack() as undo:
        for target in [*moves.values(), *writers]:
            _make_folder(target, undo)
        for old, new in moves.items():
            drafts[new] = leftovers.enter_context(_backup(old))
        drafts |= dict.fromkeys(moves)
        drafts |= {target: leftovers.enter_context(_draft_path(_resolved_file(target))) for target in writers}
        map_ordered(write, writers)
        for target, ready in drafts.items():
            path = _resolved_file(target)
            with _errors_named_after(target):
                earlier = leftovers.enter_context(_backup(path)) if path.exists() else None
                undo.callback(_take_back, ready, earlier, path)  # first, as Ctrl+C may come right after the move
                _move_into_place(ready, path)
        undo.pop_all()


def _make_folder(target: Path, undo: ExitStack) -> None:
    for folder in reversed(target.parents):
        if not folder.exists():
            with _errors_named_after(target):
                folder.mkdir()
            undo.callback(shutil.rmtree, folder)


def _resolved_file(target: PathName) -> Path:
    path = Path(target).resolve()
    if path.is_dir():
        raise InputError(f"{target} is a folder. Give the name of a file.")
    return path


def _move_into_place(draft: Path | None, path: Path) -> None:
    """Give `path` the draft's content in one step, or remove it if there is no draft."""
    if draft is None:
        return path.unlink()
    if path.exists():
        draft.chmod(path.stat().st_mode)
    draft.replace(path)


def _take_back(draft: Path | None, earlier: Path | None, path: Path) -> None:
    """Undo `_move_into_place`, if it took place."""
    if not (draft or path).exists():
        _move_into_place(earlier, path)


@contextmanager
def _draft_path(path: Path) -> Iterator[Path]:
    """A free, hidden name on the same disk. Whatever still has it afterwards is removed."""
    hidden = path.with_name(f".{path.stem}.{secrets.token_hex(4)}{path.suffix}")
    try:
        yield hidden
    finally:
        if hidden.exists():
            hidden.unlink()


@contextmanager
def _backup(path: Path) -> Iterator[Path]:
    """The file's present content under a hidden name, where it outlives the file's replacement."""
    with _draft_path(path) as hidden:
        try:
            hidden.hardlink_to(path)
        except OSError:  # memory sticks and some shared drives have no links
            with _errors_named_after(path):
                shutil.copy2(path, hidden)
        yield hidden


@contextmanager
def _errors_named_after(target: PathName) -> Iterator[None]:
    """Turn the disk's refusal, however deep it arose, into one line with the name that the user knows."""
    try:
        yield
    except Exception as error:
        if (refusal := _system_error(error)) is None:
            raise
        is_held = isinstance(refusal, PermissionError) and Path(target).exists()
        advice = " If it is open in another program, close it." * is_held
        raise InputError(f"{target} cannot be written: {refusal.strerror or refusal}.{advice}") from error


def _system_error(error: BaseException | None) -> OSError | None:
    """The system's own error behind an exception. polars gives just its number, in the message."""
    while error:
        if number := re.search(r"\(os error (\d+)\)", str(error)):
            return OSError(int(number[1]), os.strerror(int(number[1])))
        if isinstance(error, OSError):
            return error
        error = error.__cause__ or error.__context__
    return None
