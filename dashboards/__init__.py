"""The web apps: `somlab explore` and `somlab learn`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .server import Server


def explore(
    study: Any = None,
    *,
    port: int | None = None,
    browser: bool = True,
    block: bool | None = None,
    proxy: str | None = None,
) -> Server:
    """Open the dashboard on a study or a table.

    The server listens on this computer alone, and answers only to the link that it prints. What is changed on the pages
    is saved as it goes, in the user's data folder or in ``SOMLAB_DATA_DIR``. It never changes the study passed in.

    Parameters
    ----------
    study : Study, or anything that `analyze` takes, default=None
        A study is shown as it is. A table is analysed with the defaults, unless there is saved work on it to resume.
        None opens a sample.
    port : int, default=None
        None takes 8050, or any free port if that is in use.
    browser : bool, default=True
        Whether to open the link in this computer's browser. Behind a proxy it is only printed.
    block : bool, default=None
        Whether to serve until Ctrl+C. None does so in a script, whose end would stop the server, and returns at once in
        a notebook or at a prompt.
    proxy : str, default=None
        The address at which a proxy shows the port, such as ``"https://hub.example.org/user/ann/proxy/{port}/"``, or
        its path alone. None finds it on JupyterHub, which needs jupyter-server-proxy, and follows Dash's own settings:
        ``dash.jupyter_dash.infer_jupyter_proxy_config()`` and ``DASH_REQUESTS_PATHNAME_PREFIX``.

    Returns
    -------
    Server
        Its ``url`` is the link, and ``close()`` stops it. A notebook shows it as a link.

    Examples
    --------
    >>> import somlab
    >>> study = somlab.analyze(somlab.datasets.load("penguins"))
    >>> dashboard = somlab.explore(study, browser=False, block=False)  # doctest: +ELLIPSIS
    somlab is at http://127.0.0.1:...
    >>> dashboard.close()
    """
    from .launch import launch, notebook_proxy

    proxy = proxy or notebook_proxy()
    server, _ = launch(study, port=port, proxy=proxy)
    print(f"somlab is at {server.url}", flush=True)
    if browser and not proxy:
        server.open_browser()
    caller = sys._getframe(1).f_globals
    interactive = hasattr(sys, "ps1") or sys.flags.interactive or "IPython" in sys.modules
    in_script = caller.get("__name__") == "__main__" and "__file__" in caller and not interactive
    if in_script if block is None else block:
        server.wait()
    return server
