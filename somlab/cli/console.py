"""What the commands show while they work. Users' text is never read as markup."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Table

from somlab.phrases import percent
from somlab.progress import Progress, ProgressCallback

if TYPE_CHECKING:
    import polars as pl

COMPILING = "Compiling the kernels for this processor. That takes some seconds, and happens only once."

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def plain(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        console.print(f"· {plain(note)}", style="dim")


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A result, on standard output. The second column is a name, and the others are figures."""
    table = Table(box=None)
    for position, title in enumerate(header):
        table.add_column(plain(title), justify="left" if position == 1 else "right")
    for row in rows:
        table.add_row(*(plain(str(value)) for value in row))
    Console(markup=False, highlight=False, emoji=False).print(table)


def show_segments(sizes: "pl.DataFrame") -> None:
    """From `Study.sizes()`."""
    rows = [(number, name, f"{size:,}", percent(share)) for number, name, size, share in sizes.iter_rows()]
    show_table(["", "Segment", "Rows", "Share"], rows)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        yield
    show_notes(dict.fromkeys(str(warning.message) for warning in caught))


@contextmanager
def progress_bar() -> Iterator[ProgressCallback]:
    """A bar for the stages of a job, and word of any compiling. A log gets a line for each stage."""
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)

        def show(progress: Progress) -> None:
            if not console.is_terminal and progress.stage != bar.tasks[task].description:
                console.print(progress.stage)
            bar.update(task, description=progress.stage, completed=progress.done, total=progress.total + 0.01)

        from somlab.kernels.compile import on_compile

        with on_compile(lambda: console.print(COMPILING)):
            yield show
