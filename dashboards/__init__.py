"""The web apps: `somlab explore` and `somlab learn`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .server import Server


def explore(study: Any = None, *, port: int | None = None, browser: bool = True, block: bool | None = None) -> Server:
    """Open the dashboard on a study, or on anything that `analyze` takes. With neither, on a sample.

    In a notebook or at a prompt it returns at once, and serves until `.close()` is called on the result.
    In a script it serves until Ctrl+C, since the script's end would stop it. `block` overrides this.
    """
    from .launch import launch

    server, _ = launch(study, port=port)
    print(f"somlab is at {server.url}", flush=True)
    if browser:
        server.open_browser()
    caller = sys._getframe(1).f_globals
    interactive = hasattr(sys, "ps1") or sys.flags.interactive or "IPython" in sys.modules
    in_script = caller.get("__name__") == "__main__" and "__file__" in caller and not interactive
    if in_script if block is None else block:
        server.wait()
    return server
