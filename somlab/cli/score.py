"""`somlab score`: another table's rows in a saved model's segments."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from somlab import phrases
from somlab.cli.options import Scheduler, Slim, Top, shared_options
from somlab.files import require_writable, write_together
from somlab.progress import Stages


@shared_options
def command(
    model: Annotated[Path, typer.Argument(help="A model.somlab, or a SOM_PAK .cod map.")],
    file: Annotated[Path, typer.Argument(help="A table with the model's features, or a purchase log like its own.")],
    out: Annotated[Path, typer.Option(help="The table to write: .csv, .xlsx or .parquet.", metavar="FILE")],
    forecast: Annotated[
        list[str] | None,
        typer.Option(help="Add each segment's training mean of this describe-only column.", metavar="COLUMN"),
    ] = None,
    slim: Slim = False,
    top: Top = None,
    scheduler: Scheduler = None,
    *,
    reading: dict[str, Any],
    log: dict[str, Any],
) -> None:
    """Give each row of a table its segment, cell, distance and outlier flag under a saved model."""
    import somlab
    from somlab.cli import console, results
    from somlab.study import is_large, read_for
    from somlab.table.export import format_of

    format_of(out)
    contacts = out.with_stem(f"{out.stem}_contacts")
    for path in (out, *[contacts] * (top is not None)):
        require_writable(path, [model, file])
    saved = somlab.load_model(model)
    blocks = results.blocks_of(file, scheduler, bool(log or saved.recipe.purchases))
    results.check_top(top, saved.outcome is not None, bool(blocks))
    with console.progress_bar() as progress:
        study: Any
        if blocks:
            study = somlab.score_blocks(saved, blocks, scheduler=scheduler, **reading)
        else:
            Stages(progress).begin("Reading")
            table = read_for(saved, file, **reading, **log)
            is_split = is_large(table) and saved.partitions and not top
            study = somlab.score_blocks(saved, table) if is_split else somlab.score(saved, table, progress=progress)
        writers = {out: partial(study.write_assignments, forecast=forecast or (), progress=progress, slim=slim)}
        if top:
            writers[contacts] = partial(study.write_contact_list, share=top / 100)
        write_together(writers)
    console.show_notes(study.remarks)
    results.show_scored(study if isinstance(study, somlab.Study) else None, study.sizes(), saved.wording.noun, top)
    also = f", and the contact list to {contacts}" if top else ""
    console.show_written(f"{phrases.count(study.n_rows, 'row')} to {out}{also}", study.remarks)
