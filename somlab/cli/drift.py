"""`somlab drift`: what changed under one model."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from somlab import phrases
from somlab.cli.options import Partition, shared_options
from somlab.errors import InputError
from somlab.files import require_writable, write_together
from somlab.notes import Importance, Note

if TYPE_CHECKING:
    from somlab.comparing.drift import Drift
    from somlab.study import Study


@shared_options
def command(
    model: Annotated[Path, typer.Argument(help="A model.somlab.")],
    before: Annotated[Path, typer.Argument(help="The earlier table. Alone, it is set against the training rows.")],
    after: Annotated[Path | None, typer.Argument(help="The later table.")] = None,
    since: Annotated[
        str | None,
        typer.Option(help="Cut a purchase log at this day too, and show what changed since.", metavar="YYYY-MM-DD"),
    ] = None,
    partition: Partition = None,
    out: Annotated[Path | None, typer.Option(help="Write who moved or left to this table.", metavar="FILE")] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write a report with the change in it.", metavar="FILE.html")
    ] = None,
    *,
    reading: dict[str, Any],
    log: dict[str, Any],
) -> None:
    """Show how the segments' shares changed, where the map filled or emptied, and who moved, left or joined."""
    import somlab
    from somlab.cli import console
    from somlab.table.export import format_of

    if out:
        format_of(out)
        if not (after or since):
            raise InputError("A model holds no ids, so --out needs both tables, or a purchase log and --since.")
    for path in filter(None, (out, report)):
        require_writable(path, [model, before, after])

    saved, writers = somlab.load_model(model), dict[Path, Callable[[Path], object]]()
    with console.progress_bar() as progress:
        later = somlab.score(saved, after or before, progress=progress, **reading, **log)
        notes = _notes(later, "After" if after or since else "")
        if after or since:
            then: dict[str, Any] = log | {"as_of": since} if log or since else {}
            earlier = somlab.score(later.model, before, progress=progress, **reading, **then)
            drift, notes = earlier.drift(later, partition), notes + _notes(earlier, "Before")
        else:
            drift = later.drift(key=partition)
        if out:
            if (movers := drift.movers) is None:
                raise InputError(f"Nothing was written to {out}. {drift.why_no_moves}")
            writers[out] = lambda draft: somlab.write_table(movers, draft)
        if report:
            writers[report] = lambda draft: somlab.write_report(later, draft, key=partition, drift=drift)
        write_together(writers)
    console.show_notes(notes)
    _show(drift)
    if writers:
        console.show_written(phrases.listing(writers), notes)


def _notes(study: "Study", side: str) -> list[Note]:
    """The guesses and the alarms, each with the table that it is about."""
    shown = [note for note in study.remarks if note.importance >= Importance.GUESS]
    return [replace(note, wording=f"{side}: {note.wording}") for note in shown] if side else shown


def _show(drift: "Drift") -> None:
    from somlab.cli import console

    shares, share = drift.shares, "{:.1%}".format
    columns: dict[str, Iterable[object]] = {
        "": shares["segment"],
        "Segment": shares["name"],
        "Before": map(share, shares["share_before"]),
        "After": map(share, shares["share_after"]),
        "Change": (f"{100 * change:+z.1f} points" for change in shares["change"]),
    }
    console.show_table(columns, words=["Segment"])
    console.say(*drift.sentences[len(drift.remarks) :])
    if (from_to := drift.from_to) is not None:
        names, *counts = from_to
        # Numbers head the columns, since the names would not fit side by side.
        titles = [f"To {at}" if at < len(drift.names) else column.name for at, column in enumerate(counts)]
        numbers = [at if at < len(drift.names) else "" for at in range(len(names))]
        moves = {title: map("{:,}".format, column) for title, column in zip(titles, counts, strict=True)}
        console.show_table({"": numbers, "From": names, **moves}, words=["From"])
