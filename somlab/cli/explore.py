"""`somlab explore`: the dashboard."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from somlab.cli.options import shared_options
from somlab.errors import InputError


@shared_options
def command(
    file: Annotated[Path | None, typer.Argument(help="A table: CSV, Excel, Parquet... Without one, a sample.")] = None,
    model: Annotated[
        Path | None, typer.Option(help="Show this saved model or SOM_PAK .cod map, and train nothing.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="By default 8050, or any that is free.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the link in a browser.")] = True,
    *,
    reading: dict[str, Any],
    columns: dict[str, Any],
    training: dict[str, Any],
    outcome: dict[str, Any],
) -> None:
    """Open the dashboard: the map of a table, its segments, and k-means beside them."""
    sys.setswitchinterval(0.001)  # so that the server's threads get their turns between the imports

    import somlab
    from somlab.cli.console import COMPILING, console, progress_bar, show_notes
    from somlab.dashboards.launch import launch
    from somlab.table.blocks import large_parquet

    saved = None if model is None else somlab.load_model(model)
    source: Any = file
    if blocks := file and large_parquet(file):
        with progress_bar() as progress:
            source = blocks.sample(
                progress, training.get("random_state", 0), like=saved and saved.conventions, **reading
            )
    server, job = launch(source, saved, port, reading=reading, **columns, **training, **outcome)
    with server:
        print(f"somlab is at {server.url}", flush=True)
        console.print("Press Ctrl+C to stop.", style="dim")
        if browser:
            server.open_browser()
        if job:
            while not job.finished.wait(0.1) and not job.compiling:
                pass
            if job.compiling:
                console.print(COMPILING)
            while not job.finished.wait(0.5):  # in steps, so that Ctrl+C is heard on Windows too
                pass
            if problem := job.problem or (job.result and job.result.problem):
                raise InputError(problem)
            if job.result and job.result.study:
                show_notes(job.result.study.remarks)
        server.wait()
