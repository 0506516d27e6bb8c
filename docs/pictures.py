"""Draw the manual's pictures again: `uv run python -m docs.pictures [NAME...]`.

It needs Chromium, and the font Inter to look its best.
A picture that follows a block of Python on its page is that block's `figure`. The others are screenshots.
"""

import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import somlab
from somlab.dashboards import learn
from somlab.dashboards.launch import launch
from somlab.dashboards.server import Server

DOCS = Path(__file__).parent
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n!\[[^\]]*\]\(pictures/([\w-]+)\.webp\))?", re.DOTALL | re.MULTILINE)
FIGURE_WIDTH = 960
SHARPNESS = 1.25  # a page shows a picture at about 800 pixels, so this is enough for a dense screen

Shots = Iterator[tuple[str, bytes]]


def figures(page: Page, wanted: set[str]) -> Shots:
    for source in sorted(DOCS.glob("*.md")):
        blocks = BLOCK.findall(source.read_text(encoding="utf-8"))
        if not wanted & {name for _, name in blocks}:
            continue
        scope = {"__name__": "docs"}
        for code, name in blocks:
            exec(code, scope)
            if name in wanted:
                figure = scope["figure"].update_layout(width=scope["figure"].layout.width or FIGURE_WIDTH)
                figure.write_html("figure.html", include_plotlyjs="directory", config={"displayModeBar": False})
                page.goto(Path("figure.html").resolve().as_uri(), wait_until="networkidle")
                yield name, page.locator(".main-svg").first.screenshot()


def visit(page: Page, server: Server, path: str, height: int) -> None:
    page.set_viewport_size({"width": 1360, "height": height})
    page.goto(f"{server.origin}/{path}?token={server.token}")
    settle(page)


def settle(page: Page) -> None:
    page.wait_for_selector("html[data-sync=idle]", state="attached")
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(3000)  # plotly draws after the page has its answer


def households(page: Page) -> Shots:
    with launch(port=0)[0] as server:
        visit(page, server, "", 860)
        page.wait_for_selector("#map-planes .cells-overlay")
        settle(page)
        yield "dashboard", page.screenshot()


def bank(page: Page) -> Shots:
    """The tutorial's steps."""
    study = somlab.analyze(somlab.datasets.path("bank"), outcome="Subscribed", value="Balance")
    with launch(study, port=0)[0] as server:
        visit(page, server, "data", 860)
        page.get_by_role("heading", name="Columns").evaluate("heading => scrollBy(0, heading.offsetTop - 80)")
        yield "data", page.screenshot()
        visit(page, server, "", 1060)
        yield "map", page.screenshot()
    rates = [segment.rate for segment in study.outcome.segments(study.partition())]
    study = study.rename(None, rates.index(max(rates)), "Warm leads")
    with launch(study, port=0)[0] as server:
        visit(page, server, "segments", 1440)
        yield "segments", page.screenshot()
        visit(page, server, "outcome", 720)
        page.get_by_label("Show on the map").check()
        settle(page)
        yield "outcome", page.screenshot()
    somlab.write_report(study.with_wording(title="Who takes a term deposit?", noun="clients"), "report.html")
    page.set_viewport_size({"width": 1000, "height": 1300})
    page.goto(Path("report.html").resolve().as_uri())
    yield "report", page.screenshot()


def lesson(page: Page) -> Shots:
    with Server(learn.create_app().server, 0) as server:
        page.set_viewport_size({"width": 1280, "height": 720})
        page.goto(f"{server.origin}/how-a-map-learns/2?token={server.token}")
        page.wait_for_selector(".main-svg")
        for _ in range(8):
            page.keyboard.press("ArrowRight")
        page.wait_for_timeout(3000)
        yield "lesson", page.screenshot()


SCREENS = {households: {"dashboard"}, bank: {"data", "map", "segments", "outcome", "report"}, lesson: {"lesson"}}


def shown() -> set[str]:
    texts = (source.read_text(encoding="utf-8") for source in DOCS.glob("*.md"))
    return {name for text in texts for name in re.findall(r"\(pictures/([\w-]+)\.webp\)", text)}


def main() -> None:
    wanted = set(sys.argv[1:]) or shown()
    with tempfile.TemporaryDirectory() as folder, chdir(folder), sync_playwright() as driver:
        os.environ["SOMLAB_DATA_DIR"] = folder  # or the dashboard would resume your own work
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=SHARPNESS)
        page.set_default_timeout(180_000)
        for shots in [figures(page, wanted), *(take(page) for take, names in SCREENS.items() if names & wanted)]:
            for name, png in shots:
                target = DOCS / "pictures" / f"{name}.webp"
                Image.open(io.BytesIO(png)).convert("RGB").save(target, quality=80, method=6)
                print(f"{target.name}: {target.stat().st_size // 1000} kB", flush=True)


if __name__ == "__main__":
    main()
