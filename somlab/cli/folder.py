"""The folder that `somlab segment` writes to, which may hold an earlier run."""

from collections.abc import Collection
from datetime import datetime
from itertools import count
from pathlib import Path

from somlab.files import is_among

MODEL, REPORT, SUMMARY, SLIDES, EARLIER = "model.somlab", "report.html", "summary.json", "slides", "earlier"
_OPTIONAL = ("segments.*", "contacts.*", f"{SLIDES}/overview.png", f"{SLIDES}/segment-*.png")
_SUFFIXES = (".csv", ".xlsx", ".parquet", ".png")


def set_aside(folder: Path, written: Collection[Path], source: Path) -> dict[Path, Path]:
    """Where to move an earlier run's model, and those of its files that this run does not write again.

    They go to a folder that is named after the time of that run. Nothing is deleted, and the input stays where it is.
    """
    model = folder / MODEL
    if not model.is_file():
        return {}
    found = [path for pattern in _OPTIONAL for path in folder.glob(pattern) if path.suffix in _SUFFIXES]
    stale = [path for path in found if path not in written and path.is_file() and not is_among(path, [source])]
    time = f"{datetime.fromtimestamp(model.stat().st_mtime):%Y-%m-%d_%H%M%S}"
    names = (folder / EARLIER / (f"{time}_{copy}" if copy > 1 else time) for copy in count(1))
    place = next(name for name in names if not name.exists())
    return {path: place / path.relative_to(folder) for path in [model, *stale]}
