"""Starting the dashboard: the page is served first, and the engine loads and trains behind it."""

import sys
from typing import Any

import somlab
from somlab import datasets

from .app import create_app
from .jobs import Job
from .server import Server
from .states import State, Work, scoring, training


def launch(source: Any = None, model: Any = None, port: int | None = None) -> tuple[Server, Job[State] | None]:
    """Serve a study, or a table to analyse or to place on `model`. With neither, the default sample."""
    first, work = _starting_point(source, model)
    job = None if work is None else Job(f"Opening {getattr(first.table, 'name', 'the table')}", work, start=False)
    server = Server(create_app(first, job).server, port)
    if job:
        job.start()
    return server, job


def _starting_point(source: Any, model: Any) -> tuple[State, Work | None]:
    # Asked this way round so as not to import the engine for a path.
    if "somlab.study" in sys.modules and isinstance(source, somlab.Study):
        return State().showing(source), None
    if model is not None:
        return State(model=model), None if source is None else scoring(model, source)
    if source is None:
        sample = datasets.SAMPLES[datasets.DEFAULT_SAMPLE]
        table, options = somlab.read_table(datasets.path(datasets.DEFAULT_SAMPLE), name=sample.title), sample.options
    else:
        table, options = somlab.read_table(source), {}
    state = State(table, None, options, table.path)
    return state, training(state)
