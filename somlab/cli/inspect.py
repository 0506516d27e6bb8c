"""`somlab inspect`: how a file is read, and what would be done with each column."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from somlab import phrases
from somlab.cli.console import plain, results_console
from somlab.cli.options import shared_options

_ROLE_STYLES = {"feature": "green", "describe": "cyan", "id": "magenta", "ignored": "dim"}
_BLOCKS = " ▁▂▃▄▅▆▇█"


@shared_options
def command(
    file: Annotated[Path, typer.Argument(help="A table: CSV, Excel, Parquet...")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")] = False,
    *,
    reading: dict[str, Any],
    columns: dict[str, Any],
) -> None:
    """Show how a file is read, the role of each column and why, and any duplicates or absurd values."""
    from somlab.table import read_table
    from somlab.table.summary import inspect_table

    table = read_table(file, **reading)
    report = inspect_table(table, **columns)
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _print(report, file)


def _print(report: dict[str, Any], file: Path) -> None:
    from rich.table import Table
    from rich.text import Text

    console = results_console()
    size = f"{phrases.count(report['rows'], 'row')}, {phrases.count(len(report['columns']), 'column')}"
    console.print(plain(f"{report['name']}: {size}"), style="bold")
    console.print(
        plain("; ".join(f"{title}: {word}" for title, word in report["reading_in_words"].items())), end="\n\n"
    )

    is_wide = console.width >= 140 and console.encoding.startswith("utf")
    grid = Table(box=None, pad_edge=False)
    for title in ("Column", "Kind", "Role", "Say", "Gaps", *([""] if is_wide else []), "Values", "Preparation"):
        is_short = title in ("Kind", "Role", "Say", "Gaps", "")
        grid.add_column(
            title, justify="right" if title in ("Say", "Gaps") else "left", no_wrap=is_short, overflow="fold"
        )
    for column in report["columns"]:
        say = "" if column["influence"] is None else phrases.percent(column["influence"])
        weight = "" if column["weight"] in (None, 1) else f"; weight {column['weight']:g}"
        grid.add_row(
            plain(column["name"]),
            column["kind"],
            Text(column["role"], _ROLE_STYLES[column["role"]]),
            say,
            f"{column['gaps']:,}" if column["gaps"] else "",
            *([Text(_sparkline(column["bars"]), "blue")] if is_wide else []),
            plain(column["values"]),
            plain(column["verdict"] + weight),
        )
    console.print(grid)
    on_say = "Say: a feature's share in the distances before learning, which turns down those that part no groups."
    console.print(on_say, style="dim")

    findings = [f"{finding['message']} {finding['examples']}".strip() for finding in report["findings"]]
    if report["purchase_log"]:
        findings.insert(
            0, f"This looks like a purchase log. For one row a customer: somlab rfm {shlex.quote(str(file))}"
        )
    sections = {
        "Check": [note["text"] for note in report["remarks"] if note["importance"] != "detail"],
        "Notes": [note["text"] for note in report["remarks"] if note["importance"] == "detail"],
        "Worth a look": findings or ["No duplicates, near-copies or absurd values."],
        "Problem": [report["problem"]] if report["problem"] else [],
    }
    for title, lines in sections.items():
        if lines:
            console.print(f"\n{title}", style="bold")
            for line in lines:
                console.print(f"· {plain(line)}", soft_wrap=True)


def _sparkline(bars: list[tuple[str, int]]) -> str:
    tallest = max((size for _, size in bars), default=0) or 1
    return "".join(_BLOCKS[-(-8 * size // tallest)] for _, size in bars[:24])
