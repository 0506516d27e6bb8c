"""`somlab segment`: from a table to segments, a report and a model."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from somlab import phrases
from somlab.cli import folder
from somlab.cli.options import Scheduler, Slim, Top, shared_options
from somlab.errors import InputError
from somlab.files import require_writable, write_together
from somlab.progress import Stages

if TYPE_CHECKING:
    from somlab.study import Study


@shared_options
def command(
    file: Annotated[Path, typer.Argument(help="A table: CSV, Excel, Parquet...")],
    out: Annotated[Path, typer.Option(help="The folder to write to. An earlier model there is kept.", metavar="DIR")],
    format: Annotated[str, typer.Option(help="Of the labelled table: csv, xlsx or parquet.")] = "csv",
    slim: Slim = False,
    top: Top = None,
    slides: Annotated[bool, typer.Option("--slides", help="Also write the overview and cards as pictures.")] = False,
    names_from: Annotated[
        Path | None, typer.Option(help="Take on the names and words that were typed into this model.", metavar="MODEL")
    ] = None,
    rfm: Annotated[bool, typer.Option("--rfm", help="The table is a purchase log: segment its customers.")] = False,
    scheduler: Scheduler = None,
    *,
    reading: dict[str, Any],
    columns: dict[str, Any],
    training: dict[str, Any],
    outcome: dict[str, Any],
    wording: dict[str, Any],
    log: dict[str, Any],
    measures: dict[str, Any],
) -> None:
    """Find the segments of a table. Writes segments.csv, report.html, model.somlab and summary.json."""
    import somlab
    from somlab.cli import console, results
    from somlab.study import is_large, read_for
    from somlab.table.export import format_of
    from somlab.table.names import require_columns

    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out takes a folder.")
    segments, model = out / f"segments.{format}", out / folder.MODEL
    format_of(segments)
    contacts = segments.with_stem("contacts")
    optional = [contacts] * (top is not None) + [out / folder.SLIDES / "overview.png"] * slides
    for path in (segments, model, out / folder.REPORT, out / folder.SUMMARY, *optional):
        require_writable(path, [file])
    earlier = names_from and somlab.load_model(names_from)
    is_log, training = rfm or bool(log or measures), training | outcome
    blocks = results.blocks_of(file, scheduler, is_log)
    results.check_top(top, bool(outcome.get("outcome")), bool(blocks))

    with console.progress_bar() as progress, console.warnings_as_notes() as warned:
        stages = Stages(progress)
        stages.begin("Reading")
        source: Any = blocks
        if blocks:  # Parquet states the rest itself
            training |= {name: reading[name] for name in ("decimal", "date_order") if name in reading}
        else:
            source = somlab.read_table(file, **reading)
            if is_log:
                source = somlab.rfm(source, **log, **measures)
                columns.pop("kinds", None)  # they are the log's
                wording.setdefault("noun", "customers")
            named = [*wording.get("labels", ()), *wording.get("units", ())]
            require_columns(named, source.frame.columns, "a label or a unit")  # now, and not after the training
            if earlier and earlier.preparation:
                earlier.preparation.require_features(read_for(earlier, source).frame.columns)
        result: Any
        if blocks or (is_large(source) and not top):
            cluster = scheduler if blocks else None
            result = somlab.analyze_blocks(source, **columns, **training, scheduler=cluster, progress=progress)
            result = result.with_sample(study := _worded(result.sample, earlier, wording))
        else:
            result = study = _worded(somlab.analyze(source, **columns, **training, progress=progress), earlier, wording)
        for key, partition in study.partitions.items():
            study.stability(key, stages.begin(f"Testing stability: {partition.title}"))
        stages.begin("Writing")
        writers: dict[Path, Callable[[Path], object]] = {
            segments: lambda draft: result.write_assignments(draft, progress=progress, slim=slim),
            out / folder.REPORT: partial(somlab.write_report, study),
            model: study.model.save,
            out / folder.SUMMARY: lambda draft: _write_json(result.summary(), draft),
        }
        if top:
            writers[contacts] = partial(study.write_contact_list, share=top / 100)
        if slides:
            writers |= _slides(study, out / folder.SLIDES)
        moves = folder.set_aside(out, writers, file)
        write_together(writers, moves)

    notes = list(dict.fromkeys([*result.remarks, *study.own_remarks, *warned]))
    console.show_notes(notes)
    results.show_found(study, result.sizes(), top)
    if moves:
        kept = phrases.listing(path.name for path in moves)
        print(console.plain(f"Kept the earlier run's {kept} in {moves[model].parent}."))
    written = dict.fromkeys(path.relative_to(out).parts[0] for path in writers)
    console.show_written(f"{', '.join(written)} to {out}", notes)


def _worded(study: "Study", earlier: Any, wording: dict[str, Any]) -> "Study":
    import somlab

    if earlier:
        study = study.with_names_of(somlab.score(earlier, study.table))
    return study.with_wording(**wording) if wording else study


def _write_json(values: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(values, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _slides(study: "Study", place: Path) -> dict[Path, Callable[[Path], object]]:
    from somlab.report import slides

    return {place / f"{slide.name}.png": partial(Path.write_bytes, data=slide.png()) for slide in slides(study)}
