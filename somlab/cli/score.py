"""`somlab score`: another table's rows in a saved model's segments."""

from pathlib import Path
from typing import Annotated, Any

import typer

from somlab import phrases
from somlab.cli.options import Scheduler, shared_options


@shared_options
def command(
    model: Annotated[Path, typer.Argument(help="A model.somlab, or a SOM_PAK .cod map.")],
    file: Annotated[Path, typer.Argument(help="A table with the model's features.")],
    out: Annotated[Path, typer.Option(help="The table to write: .csv, .xlsx or .parquet.", metavar="FILE")],
    forecast: Annotated[
        list[str] | None,
        typer.Option(help="Add each segment's training mean of this describe-only column.", metavar="COLUMN"),
    ] = None,
    scheduler: Scheduler = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Give each row of a table its cell, segments, distance and outlier flag under a saved model."""
    import somlab
    from somlab.cli.console import progress_bar, show_notes, show_segments
    from somlab.files import refuse_overwriting
    from somlab.table.blocks import large_parquet
    from somlab.table.export import format_of

    format_of(out)
    refuse_overwriting(out, [model, file])
    with progress_bar() as progress:
        study: Any
        if blocks := file if scheduler else large_parquet(file):
            study = somlab.score_blocks(somlab.load_model(model), blocks, scheduler=scheduler)
        else:
            study = somlab.score(somlab.load_model(model), file, progress=progress, **reading)
        study.write_assignments(out, forecast or (), progress)
    show_notes(study.notes)
    show_segments(study.sizes())
    print(f"Wrote {phrases.count(study.n_rows, 'row')} to {out}.")
