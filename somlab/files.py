"""Writing files so that nothing is lost."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from somlab.errors import InputError

PathName = str | PathLike[str]


def refuse_overwriting(target: PathName, inputs: Iterable[PathName | None]) -> None:
    """Raise if `target` is one of `inputs`, under any name or link."""
    path = Path(target)
    if path.exists() and any(source and Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Choose another name for the output.")


@contextmanager
def replacing(target: PathName, inputs: Iterable[PathName | None] = ()) -> Iterator[Path]:
    """Yield a draft path that takes the place of `target` only if the block succeeds."""
    refuse_overwriting(target, inputs)
    path = Path(target).resolve()
    if path.is_dir():
        raise InputError(f"{target} is a folder. Give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.stem}.{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
