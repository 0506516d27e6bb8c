"""Time and peak memory of each feature through Python, the commands and the dashboard, over sizes and kinds of table.

The whole grid takes over half an hour on two cores. The options pick a part of it. Mixed tables have gaps.
"""

import itertools
import multiprocessing
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import somlab
from benchmarks.harness import parser, print_table
from benchmarks.tables import KINDS, customers, run_command, watch_memory

K = 6
MOST_VALUES = 200_000_000  # a larger table does not fit in memory beside its study
Step = tuple[str, Callable[[], object]]
Figures = dict[str, tuple[float, float]]
"""By feature: seconds, and peak bytes."""


def python_steps(path: Path) -> Iterator[Step]:
    """In order, so that each step is timed with what the earlier ones have left."""
    made = {}
    yield "read_table", lambda: made.update(table=somlab.read_table(path))
    yield "inspect_table", lambda: somlab.inspect_table(made["table"])
    yield "analyze at a given k", lambda: made.update(study=somlab.analyze(made["table"], K))
    study = made["study"]
    yield "suggested k, and the stable ones", lambda: study.suggestion.stable
    yield "assignments", study.assignments
    yield "profile", study.profile
    yield "planes and their readings", lambda: (study.planes(), study.plane_readings())
    yield "all layers and quality", lambda: [study.quality, *map(study.layer, somlab.study.LAYERS)]
    yield "overview figure", lambda: somlab.plots.overview(study).to_json()
    yield "glyphs", lambda: somlab.plots.glyphs(study).to_json()
    yield "select and contrast", lambda: study.contrast(study.select(range(20)))
    yield "find", lambda: study.find(7)
    yield "cards", lambda: study.cards(stability=False)
    yield "outliers", study.outliers
    yield "stability of both", lambda: (study.stability("som"), study.stability("kmeans"))
    yield "choose_k", study.choose_k
    yield "compare", lambda: study.compare().to_dict()
    yield "method_table", study.method_table
    yield "merge", lambda: study.merge("som", [0, 1])
    yield "with_k", lambda: study.with_k(K + 2)
    for method in ("som_ward", "som_connectivity", "kmedians", "kmedoids", "fcm", "soft", "classes"):
        yield method, partial(study.with_method, method)
    yield "report", lambda: somlab.write_report(study, path.with_suffix(".html"))
    yield "save and load", lambda: (study.model.save(saved := path.with_suffix(".somlab")), somlab.load_model(saved))
    yield "score", lambda: made.update(scored=somlab.score(study.model, made["table"]))
    yield "drift", lambda: study.drift(made["scored"])
    yield "write CSV", lambda: study.write_assignments(path.with_stem("written"))
    yield "SQL", lambda: study.model.to_sql("customers")
    frame = made["table"].frame
    chances = (frame["x0"].rank().to_numpy() / len(frame)) ** 4
    with_outcome = frame.with_columns(left=np.random.default_rng(0).random(len(frame)) < chances)
    yield "analyze with an outcome", lambda: made.update(guided=somlab.analyze(with_outcome, K, outcome="left"))
    yield "contact list", lambda: made["guided"].contact_list(0.1)


def dashboard_steps(path: Path) -> Iterator[Step]:
    from playwright.sync_api import sync_playwright

    from benchmarks.dashboard import MAP_DRAWN, TIME_SELECTION, tab
    from somlab.dashboards.launch import launch

    def settle(drawn: str) -> None:
        page.wait_for_selector(drawn)
        page.wait_for_selector(".waiting", state="detached")

    def go(title: str, drawn: str) -> None:
        page.get_by_role("link", name=title, exact=True).click()
        settle(drawn)

    def open_later_file() -> None:
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Open a later file").click()
        chooser.value.set_files(path)
        settle("#change-moves")

    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        tab(browser) as page,
    ):
        page.set_default_timeout(900_000)
        servers = []
        yield (
            "file to drawn map",
            lambda: (
                servers.append(launch(path, port=0, k=K)[0]),
                page.goto(servers[0].url),
                page.wait_for_selector(MAP_DRAWN),
            ),
        )
        with servers[0]:
            settle(MAP_DRAWN)
            yield "selection", lambda: page.evaluate(TIME_SELECTION, list(range(20)))
            yield "Segments page", partial(go, "Segments", ".segment dd b.good, .segment dd b.warn, .segment dd b.bad")
            yield "How many? page", partial(go, "How many?", "#many-curves")
            yield "Compare page", partial(go, "Compare", "#compare-maps .cells-overlay")
            go("Change", "text=Open a later file")
            yield "Change page, from a later file", open_later_file
            yield "Data page", partial(go, "Data", "#page table")


def measure(steps: Callable[[Path], Iterator[Step]], path: Path) -> Figures:
    """Memory is the peak over that of the idle process. A small table has loaded the libraries and kernels."""
    for _, step in steps(path.with_stem("small")):
        step()
    figures, idle = {}, None
    for title, step in steps(path):
        with watch_memory() as memory:
            start = time.perf_counter()
            step()
            seconds = time.perf_counter() - start
        idle = idle or memory.start
        figures[title] = seconds, memory.peak - idle
    return figures


def commands(path: Path) -> Figures:
    """Memory is the whole process's."""
    out = path.with_name("out")
    return {
        "inspect": run_command("inspect", path),
        "segment": run_command("segment", path, "--out", out, "--k", K),
        "score": run_command("score", out / "model.somlab", path, "--out", out / "scored.csv"),
    }


WAYS = {"python": partial(measure, python_steps), "cli": commands, "dashboard": partial(measure, dashboard_steps)}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rows", type=int, nargs="+", default=[500, 100_000, 1_000_000])
    options.add_argument("--features", type=int, nargs="+", default=[2, 20, 200, 768])
    options.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    options.add_argument("--via", nargs="+", choices=WAYS, default=list(WAYS))
    given = options.parse_args()
    for kind, n_features in itertools.product(given.kinds, given.features):
        columns: list[Figures] = []
        sizes = [n_rows for n_rows in given.rows if n_rows * n_features <= MOST_VALUES]
        for n_rows in sizes:
            columns.append({})
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "customers.csv"
                customers(n_rows, n_features, kind).write_csv(path)
                customers(600, 5, "mixed").write_csv(path.with_stem("small"))
                for way in given.via:
                    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                        figures = fresh.submit(WAYS[way], path).result()
                    columns[-1] |= {f"{way}: {title}": measured for title, measured in figures.items()}
        lines = [
            [title, *(f"{column[title][0]:.2f} s, {max(column[title][1], 0) / 1e6:,.0f} MB" for column in columns)]
            for title in columns[0]
        ]
        print_table(f"{n_features} features, {kind}", ["feature", *(f"{n:,} rows" for n in sizes)], lines)


if __name__ == "__main__":
    main()
