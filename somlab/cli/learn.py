"""`somlab learn`: serve the course, or write a practice worksheet."""

from pathlib import Path
from typing import Annotated

import typer

from somlab.errors import InputError


def command(
    lesson: Annotated[str | None, typer.Argument(help="The lesson to open, such as k-means or practice.")] = None,
    seed: Annotated[int | None, typer.Option(help="The number of a practice map.")] = None,
    worksheet: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write that map's worksheet and key here, and serve nothing.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="By default 8050, or any free one.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the link in a browser.")] = True,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="This computer's address on the class's network, to serve a class.")
    ] = "127.0.0.1",
) -> None:
    """Open an interactive course in reading maps and clusters."""
    from somlab.cli.console import COMPILING, console

    if worksheet is not None:
        return _write_worksheet(seed, worksheet)

    from somlab.dashboards.learn import create_app, link, teacher_link, warm_up
    from somlab.dashboards.server import LOOPBACK, Server
    from somlab.kernels.compile import on_compile

    path, app = link(lesson, seed), create_app().server
    with Server(app, port, host) as server, on_compile(lambda: console.print(COMPILING)):
        server.url = f"{server.origin}{path}{'&' if '?' in path else '?'}token={server.token}"
        print(f"somlab is at {server.url}", flush=True)
        if host != LOOPBACK:
            console.print("Give this link to your class. It opens the lessons, and nothing else on this computer.")
        server.url = teacher_link(app, server.url)
        print(f"The teacher's own link, which also opens the answer keys, is {server.url}", flush=True)
        console.print("Press Ctrl+C to stop.", style="dim")
        if browser:
            server.open_browser()
        warm_up()
        server.wait()


def _write_worksheet(seed: int | None, folder: Path) -> None:
    from somlab.files import replacing
    from somlab.lessons.worksheet import worksheet

    if seed is None:
        raise InputError("A worksheet needs a map's number, such as --seed 7.")
    for name in ("worksheet", "key"):
        page, target = worksheet(seed, key=name == "key"), folder / f"map-{seed}-{name}.html"
        with replacing(target) as draft:
            draft.write_text(page, encoding="utf-8")
        print(target)
