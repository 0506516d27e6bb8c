"""Starting the dashboard: the page is served first, and the engine loads and trains behind it."""

import sys
from collections.abc import Mapping
from typing import Any

import somlab
from somlab import datasets, phrases
from somlab.errors import InputError

from .app import create_app
from .jobs import Job
from .server import Server
from .states import State, Work, scoring, training


def launch(
    source: Any = None,
    model: Any = None,
    port: int | None = None,
    reading: Mapping[str, Any] | None = None,
    **options: Any,
) -> tuple[Server, Job[State] | None]:
    """Serve a study, or a table to analyse or to place on `model`. With neither, the default sample.

    `reading` goes to `read_table`, and `options` to `analyze`.
    """
    first, work = _starting_point(source, model, dict(reading or {}), options)
    job = None if work is None else Job(f"Opening {getattr(first.table, 'name', 'the table')}", work, start=False)
    server = Server(create_app(first, job).server, port)
    if job:
        job.start()
    return server, job


def _starting_point(
    source: Any, model: Any, reading: dict[str, Any], options: dict[str, Any]
) -> tuple[State, Work | None]:
    # Asked this way round so as not to import the engine for a path.
    if "somlab.study" in sys.modules and isinstance(source, somlab.Study):
        return State(source=source.table.path).showing(source), None
    if model is not None:
        if options:
            raise InputError(f"A saved model is shown as it is, so leave out: {phrases.listing(options)}.")
        return State(model=model), None if source is None else scoring(model, source, reading)
    if source is None:
        sample = datasets.SAMPLES[datasets.DEFAULT_SAMPLE]
        source, reading, options = sample.path, {"name": sample.title, **reading}, {**sample.options, **options}
    table = somlab.read_table(source, **reading)
    state = State(table, None, options, table.path, reading)
    return state, training(state)
