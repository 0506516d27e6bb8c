"""What the commands show while they work. It goes to standard error, and is never read as markup."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from somlab.progress import Progress, ProgressCallback

COMPILING = "Compiling the kernels for this processor. That takes some seconds, and happens only once."

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        console.print(f"· {note}", style="dim")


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
