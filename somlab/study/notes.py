"""What a reader of a study should be told about its rows."""

from somlab import phrases
from somlab.core.placement import Placement
from somlab.table import Table
from somlab.table.blocks import SAMPLE_NOTE
from somlab.table.purchases import looks_like_log


def collect_notes(placement: Placement, scored: bool) -> list[str]:
    """A scored table had no part in the preparation, so the notes on fitting that are not about it."""
    table, preparation = placement.table, placement.preparation
    notes = [*table.notes, *([] if scored else preparation.notes), *preparation.remarks(table.frame)]
    if looks_like_log(table):
        notes.append("This looks like a purchase log. For segments of customers, pass it through `rfm` first.")
    ignored = [name for name, role in preparation.roles.items() if role == "ignored"]
    if ignored:
        notes.append(f"Left out: {phrases.listing((f'{name} ({preparation.reasons[name]})' for name in ignored), 12)}.")
    if preparation.described:
        notes.append(f"Described, but not trained on: {phrases.listing(preparation.described, 12)}.")
    return notes


def without_cells(notes: list[str], table: Table) -> list[str]:
    """Hold back the notes on reading, which may quote the table's cells."""
    private = [note for note in table.notes if not note.startswith(SAMPLE_NOTE)]
    held_back = f"{phrases.count(len(private), 'note')} on reading may quote cells: `somlab inspect` shows them."
    return [note for note in notes if note not in private] + [held_back] * bool(private)
