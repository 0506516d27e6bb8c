"""What the commands show while they work. Users' text is never read as markup."""

import warnings
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Table
from rich.text import Text

from somlab import phrases
from somlab.notes import Importance, Note
from somlab.progress import Progress, ProgressCallback

COMPILING = "Compiling the kernels for this processor. That takes some seconds, and happens only once."
_MARKS = {
    Importance.ALARM: ("Warning:", "bold red"),
    Importance.GUESS: ("Check:", "yellow"),
    Importance.DETAIL: ("·", "dim"),
}
_MOST_COLUMNS = 5  # more would push the alarms and the guesses off a small screen

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def plain(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def show_notes(notes: Iterable[Note]) -> None:
    """Alarms first, then guesses, then the routine ones. Where many columns have the same, the rest are counted."""
    ordered, n_columns = sorted(notes, key=lambda note: -note.importance), Counter[str]()
    for note in ordered:
        if note.column and note.importance == Importance.DETAIL:
            n_columns[note.topic] += 1
            if n_columns[note.topic] > _MOST_COLUMNS:
                continue
        mark, style = _MARKS[note.importance]
        console.print(f"{mark} {plain(str(note))}", style=style)
    for topic, count in n_columns.items():
        if count > _MOST_COLUMNS:
            console.print(
                f"· And notes on {topic} in {phrases.count(count - _MOST_COLUMNS, 'more column')}.", style="dim"
            )
    if ordered:
        console.print()


def say(*sentences: str, heading: str = "") -> None:
    """A paragraph of the result, on standard output."""
    if text := " ".join(plain(sentence) for sentence in sentences if sentence):
        results_console().print(Text.assemble((heading and plain(f"{heading}: "), "bold"), text), end="\n\n")


def results_console() -> Console:
    results = Console(markup=False, highlight=False, emoji=False)
    if not results.is_terminal:
        results.width = 100_000  # a file or a pipe gets whole lines
    return results


def show_table(columns: Mapping[str, Iterable[object]], words: Container[str] = ()) -> None:
    """A result, on standard output. The columns in `words` are set to the left, and the figures to the right."""
    table = Table(box=None)
    for title in columns:
        table.add_column(plain(title), justify="left" if title in words else "right", overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*(plain(str(value)) for value in row))
    results_console().print(table, "")


def show_written(what: str, notes: Iterable[Note]) -> None:
    """The last line. An alarm may have scrolled out of sight by now, so it is called to mind."""
    print(plain(f"Wrote {what}."))
    if any(note.importance == Importance.ALARM for note in notes):
        console.print("Do not rely on this until the warning above is settled.", style=_MARKS[Importance.ALARM][1])


@contextmanager
def warnings_as_notes() -> Iterator[list[Note]]:
    """A list that is filled, when the block ends, with the warnings that it gave."""
    notes: list[Note] = []
    with warnings.catch_warnings(record=True) as caught:
        yield notes
    for words in dict.fromkeys(str(warning.message) for warning in caught):
        notes.append(Note("warning", "{words}", importance=Importance.GUESS, details={"words": words}))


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
