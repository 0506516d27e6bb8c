"""Starting the dashboard: the page is served first, and the engine loads and trains behind it."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import dash._jupyter

import somlab
from somlab import datasets, phrases
from somlab.errors import InputError

from . import steps
from .app import create_app
from .jobs import Job
from .server import LOOPBACK, Server, listen
from .sources import Source
from .states import State


def launch(
    source: Any = None,
    model: Any = None,
    port: int | None = None,
    reading: Mapping[str, Any] | None = None,
    proxy: str | None = None,
    **options: Any,
) -> tuple[Server, Job[State] | None]:
    """Serve a study, or a table to analyse or to place on `model`. With neither, the default sample.

    `reading` goes to `read_table`, and `options` to `analyze`. `proxy` is as in `explore`.
    """
    first, job = _first_state(source, model, dict(reading or {}), options), None
    if first.study is None and first.source is not None:
        job = Job(f"Opening {first.source.name}", partial(steps.open_source, first), start=False)
    listener = listen(LOOPBACK, port)
    address = proxy and proxy.replace("{port}", str(listener.getsockname()[1])).rstrip("/") + "/"
    server = Server(create_app(first, job, address and urlsplit(address).path).server, listener, proxy=address)
    if job:
        job.start()
    return server, job


def notebook_proxy() -> str | None:
    """Where a notebook's server shows a port, by the settings that Dash itself goes by, or else by JupyterHub's."""
    if prefix := os.environ.get("DASH_REQUESTS_PATHNAME_PREFIX"):
        return prefix
    found = getattr(dash._jupyter, "_jupyter_config", {})  # filled by dash.jupyter_dash.infer_jupyter_proxy_config()
    base = found.get("base_subpath") or os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    return base and f"{found.get('server_url', '').rstrip('/')}{base.rstrip('/')}/proxy/{{port}}/"


def _first_state(source: Any, model: Any, reading: dict[str, Any], options: dict[str, Any]) -> State:
    # Asked this way round so as not to import the engine for a path.
    if "somlab.study" in sys.modules and isinstance(source, somlab.Study):
        return _showing(source)
    if model is not None:
        if options:
            raise InputError(f"A saved model is shown as it is, so leave out: {phrases.listing(options)}.")
        return State(None if source is None else Source.of(source), reading, model=model)
    if source is None:
        sample = datasets.SAMPLES[datasets.DEFAULT_SAMPLE]
        state = State(Source.of(sample.path, sample.title), reading, options={**sample.options, **options})
    else:
        state = State(Source.of(source), reading, options=options)
    return replace(state, table=steps.read(state))


def _showing(study: Any) -> State:
    """A study from Python, with its file if reading that again gives the same table."""
    table = study.table
    if table.path is None or not table.path.exists() or any(note.topic == "sample" for note in table.remarks):
        return State(Source.of(table)).showing(study)
    log = table.overrides.get("rfm")
    source = Source.of(table.path, None if log else table.name)
    return State(source, table.overrides["log"] if log else table.overrides, log).showing(study)
