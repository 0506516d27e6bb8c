"""The dashboard in Chromium: start-up, linked hover, selections, payloads, and the drawing of planes."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import plotly.graph_objects as go
import polars as pl
from playwright.sync_api import Browser, Page, sync_playwright
from plotly.offline import get_plotlyjs
from plotly.subplots import make_subplots

import somlab
from benchmarks.harness import blobs, parser, print_table, race
from benchmarks.tables import customers
from somlab.dashboards.launch import launch
from somlab.dashboards.pages.segments import rename
from somlab.dashboards.sources import Source
from somlab.dashboards.states import State
from somlab.dashboards.visitor import Visitor
from somlab.plots import Panel, draw_cells, linking_script
from somlab.som import Grid

SHAPES = [(100_000, 20), (1_000_000, 20), (1_000_000, 200)]
MAP_DRAWN = "#map-planes .cells-overlay"
PAINTED = "const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
TIME_HOVER = f"""async () => {{
  {PAINTED}
  const graph = document.querySelector("#map-maps .cells-figure"), box = graph.getBoundingClientRect(), times = [];
  for (let step = 0; step < 40; step++) {{
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    const place = {{clientX: box.left + 20 + 14 * (step % 10), clientY: box.top + 50 + 2 * step}};
    graph.dispatchEvent(new PointerEvent("pointermove", {{...place, bubbles: true}}));
    await new Promise((done) => setTimeout(done));  // runs once this frame is laid out and painted
    times.push(performance.now() - start);
  }}
  return times;
}}"""
TIME_SELECTION = f"""async (cells) => {{
  {PAINTED}
  const box = document.getElementById("map-profile"), start = performance.now();
  somlab.cells.select(document.getElementById("map-cells"), cells);
  while (!box.textContent.includes(`${{cells.length}} cells, against`)) await painted();
  return performance.now() - start;
}}"""
TIME_DRAWING = f"""async (json) => {{
  {PAINTED}
  const graph = document.body.appendChild(document.createElement("div"));
  await Plotly.newPlot(graph, JSON.parse(json));
  await Promise.all([...graph.querySelectorAll("image")].map((image) => image.decode()));
  await painted();
  await painted();  // the second frame begins only when the first is on the screen
  window.last = graph;
}}"""


@contextmanager
def tab(browser: Browser) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(300_000)
        yield context.new_page()


def start_up(browser: Browser, **environment: str) -> float:
    """Seconds from the command to the drawn map of the sample."""
    command = [sys.executable, "-m", "somlab", "explore", "--no-browser", "--port", "0"]
    with tab(browser) as page:
        start = time.perf_counter()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
            try:
                page.goto(process.stdout.readline().split()[-1], wait_until="commit")
                page.wait_for_selector(MAP_DRAWN)
                return time.perf_counter() - start
            finally:
                process.terminate()


def interaction(browser: Browser, n_rows: int, n_features: int) -> list[object]:
    study = somlab.analyze(customers(n_rows, n_features, "mixed"), k=6, shape=(30, 30))
    with launch(study, port=0)[0] as server, tab(browser) as page:
        sizes: list[int] = []
        page.on(
            "response",
            lambda answer: "api/sync" in answer.url and sizes.append(int(answer.headers.get("content-length", 0))),
        )
        page.goto(server.url)
        page.wait_for_selector(MAP_DRAWN)
        page.wait_for_selector(".waiting", state="detached")
        page_bytes = sum(sizes)
        hover = statistics.median(page.evaluate(TIME_HOVER))
        times, selection_bytes = [], []
        for turn in range(5):
            page.wait_for_timeout(700)
            sizes.clear()
            times.append(page.evaluate(TIME_SELECTION, list(range(100 * turn, 100 * turn + 150 + turn))))
            page.wait_for_selector("#map-rows td")
            page.wait_for_timeout(700)
            selection_bytes.append(sum(sizes))
    figures = [hover, times[0], statistics.median(times[1:]), page_bytes / 1000, max(selection_bytes) / 1000]
    return [f"{n_rows:,} x {n_features}", *(f"{figure:.0f}" for figure in figures)]


def saving(n_rows: int) -> list[object]:
    """A rename, with and without the saving that follows it in the background."""
    study = somlab.analyze(pl.DataFrame(blobs(n_rows, 20)), k=6, shape=(30, 30))
    times: dict[bool, list[float]] = {False: [], True: []}
    written = []
    for turn in range(12):
        saves = bool(turn % 2)
        visitor = Visitor(State(Source.of(study.table) if saves else None).showing(study))
        start = time.perf_counter()
        rename.run(visitor, study.lead, 0, f"Name {turn}")
        times[saves].append(time.perf_counter() - start)
        visitor.saver.wait()
        written += [time.perf_counter() - start] * saves
    return [f"{n_rows:,}", *(f"{1000 * statistics.median(one):.1f}" for one in (times[False], times[True], written))]


def hexagon_markers(grid: Grid, planes: np.ndarray) -> go.Figure:
    """The usual way, a subplot of markers for each plane. Spared are colour bars, borders and values for hovers."""
    figure = make_subplots(4, 6, subplot_titles=[f"Feature {place}" for place in range(len(planes))])
    x, y = grid.positions.T
    for place, shades in enumerate(planes):
        marker = {"symbol": "hexagon", "size": 7, "color": shades, "colorscale": "Viridis"}
        figure.add_scatter(x=x, y=y, mode="markers", marker=marker, row=place // 6 + 1, col=place % 6 + 1)
    return figure.update_layout(width=1400, height=900, showlegend=False)


def drawing(browser: Browser, repeats: int) -> Iterator[list[object]]:
    grid = Grid((30, 30))
    planes = grid.smooth(np.random.default_rng(0).random((grid.n_cells, 24)), 2).T
    planes = (planes - planes.min(axis=1, keepdims=True)) / np.ptp(planes, axis=1, keepdims=True)
    borders, ticks = planes[:5].argmax(axis=0), [(0, "0"), (0.5, "50"), (1, "100")]
    panels = [
        Panel(
            f"Feature {place}",
            shades=shades,
            ticks=ticks,
            borders=borders,
            values=[f"{100 * one:.0f}" for one in shades],
        )
        for place, shades in enumerate(planes)
    ]
    makers = {
        "somlab": lambda: draw_cells(grid, panels, columns=6, width=1400).to_json(),
        "markers": lambda: hexagon_markers(grid, planes).to_json(),
    }
    with tab(browser) as page:
        page.add_script_tag(content=get_plotlyjs())
        page.add_script_tag(content=linking_script())
        page.evaluate("(figures) => { window.figures = figures }", {name: make() for name, make in makers.items()})

        def draw(name: str) -> None:
            page.evaluate(f"() => ({TIME_DRAWING})(figures.{name})")

        def best(name: str) -> float:
            times = []
            for _ in range(repeats + 1):
                start = time.perf_counter()
                draw(name)
                times.append(time.perf_counter() - start)
                page.evaluate("() => { Plotly.purge(last); last.remove() }")
                page.wait_for_timeout(200)
            return min(times[1:])

        in_browser = {name: best(name) for name in makers}
    in_python = race(makers, repeats)
    both = {name: in_browser[name] + in_python[name] for name in makers}
    for part, times, target in (
        ("in the browser", in_browser, "4x"),
        ("in Python", in_python, ""),
        ("both", both, "4x"),
    ):
        yield [part, times["somlab"], times["markers"], f"{times['markers'] / times['somlab']:.1f}x", target]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", choices=["start", "interaction", "saving", "drawing"])
    given = options.parse_args()
    work = tempfile.TemporaryDirectory()
    os.environ["SOMLAB_DATA_DIR"] = work.name
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        if given.only in (None, "start"):
            with tempfile.TemporaryDirectory() as cache:
                first = start_up(browser, NUMBA_CACHE_DIR=cache)
                later = min(start_up(browser, NUMBA_CACHE_DIR=cache) for _ in range(given.repeats))
            rows = [["the first, with compiling", first, "20"], ["later ones", later, "5"]]
            print_table("From `somlab explore` to the drawn sample", ["start", "seconds", "target"], rows)
        if given.only in (None, "interaction"):
            title = "Map page, mixed tables, 30x30. Targets: hover 17 ms; profile 300 ms at 100,000 rows, 500 ms at 1M"
            header = ["table", "hover, ms", "first profile, ms", "later profiles, ms", "page, kB", "selection, kB"]
            print_table(title, header, (interaction(browser, *shape) for shape in SHAPES))
        if given.only in (None, "saving"):
            header = ["rows", "unsaved, ms", "saved, ms", "on disk after, ms"]
            print_table("Renaming a segment", header, [saving(1_000_000)])
        if given.only in (None, "drawing"):
            header = ["time", "somlab, s", "hexagon markers, s", "speed-up", "target"]
            print_table("Drawing 24 planes of 30x30", header, drawing(browser, given.repeats))


if __name__ == "__main__":
    main()
