"""The `somlab` command. Each subcommand is a module that imports what is heavy only when it runs."""

import atexit
import gc
import io
import sys
from importlib import import_module

import typer

from somlab import __version__
from somlab.errors import InputError

_COMMANDS = ["explore", "segment", "score", "drift", "sql", "inspect", "rfm", "learn"]


def build_app(asked: str | None = None) -> typer.Typer:
    """With every command, or just the one that is `asked` for, since each option takes time to set up."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Kohonen maps and clustering: from a customer table to named segments.")(_options)
    for name in [asked] if asked in _COMMANDS else _COMMANDS:
        app.command(name)(import_module(f"somlab.cli.{name}").command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a redirect on Windows cannot hold every letter
    # Start-up is mostly imports, whose objects live to the end: look for garbage less often, and not at all on exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        build_app(next(iter(sys.argv[1:]), None))()
    except InputError as error:
        if error.__cause__:  # a half-written workbook would print a traceback of its own as it is cleared away
            sys.unraisablehook = lambda failure: None
        sys.exit(f"somlab: {' '.join(str(error).splitlines())}")
    except OSError as error:
        sys.exit(f"somlab: {error.strerror}: {error.filename}" if error.filename else f"somlab: {error}")
    except MemoryError:
        sys.exit("somlab: There is not enough memory for this table.")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"somlab {__version__}")
        raise typer.Exit


def _options(
    version: bool = typer.Option(False, "--version", help="Print the version.", callback=_print_version, is_eager=True),
) -> None:
    pass
