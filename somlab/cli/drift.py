"""`somlab drift`: what changed between two tables under one model."""

from pathlib import Path
from typing import Annotated, Any

import typer

from somlab import phrases
from somlab.cli.options import shared_options
from somlab.errors import InputError


@shared_options
def command(
    model: Annotated[Path, typer.Argument(help="A model.somlab.")],
    before: Annotated[Path, typer.Argument(help="The earlier table.")],
    after: Annotated[Path, typer.Argument(help="The later table.")],
    partition: Annotated[str | None, typer.Option(help="Such as kmeans. By default, the model's first.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write who moved to this table.", metavar="FILE")] = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Show how the segments' shares changed, where the map filled or emptied, and who moved."""
    import somlab
    from somlab.cli.console import plain, progress_bar, show_table

    with progress_bar() as progress:
        earlier = somlab.score(somlab.load_model(model), before, progress=progress, **reading)
        drift = earlier.drift(somlab.score(earlier.model, after, progress=progress, **reading), partition)
    shares = drift.shares.select("segment", "name", "share_before", "share_after", "change").iter_rows()
    rows = [(number, name, f"{old:.1%}", f"{new:.1%}", f"{change:+.1%}") for number, name, old, new, change in shares]
    show_table(["", "Segment", "Before", "After", "Change"], rows)
    print(*map(plain, drift.sentences), sep="\n")
    if out is not None:
        if drift.movers is None:
            raise InputError(f"Nothing was written to {out}. {drift.sentences[-1]}")
        somlab.write_table(drift.movers, out, [model, before, after])
        print(f"Wrote {phrases.count(len(drift.movers), 'row')} to {out}.")
