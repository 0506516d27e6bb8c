"""`somlab segment`: from a table to segments, a report and a model."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from somlab.cli.options import Scheduler, shared_options
from somlab.errors import InputError


@shared_options
def command(
    file: Annotated[Path, typer.Argument(help="A table: CSV, Excel, Parquet...")],
    out: Annotated[Path, typer.Option(help="The folder to write to.", metavar="DIR")],
    format: Annotated[str, typer.Option(help="Of the labelled table: csv, xlsx or parquet.")] = "csv",
    scheduler: Scheduler = None,
    *,
    reading: dict[str, Any],
    columns: dict[str, Any],
    training: dict[str, Any],
) -> None:
    """Find the segments of a table. Writes segments.csv, report.html, model.somlab and summary.json."""
    import somlab
    from somlab.cli.console import progress_bar, show_notes, show_segments, warnings_as_notes
    from somlab.files import refuse_overwriting, replacing
    from somlab.progress import Stages
    from somlab.table.blocks import large_parquet
    from somlab.table.export import format_of

    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out takes a folder.")
    paths = [out / name for name in (f"segments.{format}", "report.html", "model.somlab", "summary.json")]
    format_of(paths[0])
    for path in paths:
        refuse_overwriting(path, [file])

    with progress_bar() as progress, warnings_as_notes(), ExitStack() as drafts:
        stages = Stages(progress)
        stages.begin("Reading")
        result: Any
        if blocks := file if scheduler else large_parquet(file):
            result = somlab.analyze_blocks(blocks, **columns, **training, scheduler=scheduler, progress=progress)
        else:
            result = somlab.analyze(somlab.read_table(file, **reading), **columns, **training, progress=progress)
        study, summary = getattr(result, "sample", result), result.summary(progress)
        stages.begin("Writing")
        # No earlier output is replaced until all four drafts are whole.
        table, report, model, summary_file = (drafts.enter_context(replacing(path)) for path in paths)
        result.write_assignments(table, progress=progress)
        somlab.write_report(study, report)
        study.model.save(model)
        summary_file.write_text(json.dumps(summary, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")

    show_notes(
        [*study.notes, *filter(None, [study.k_reason]), study.quality.sentence, summary["structure"]["sentence"]]
    )
    show_segments(result.sizes())
    print(f"Wrote {', '.join(path.name for path in paths)} to {out}.")
