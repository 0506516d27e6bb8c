"""Whole commands, from their first moment, in multiples of the time that `import sklearn.cluster` takes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import parser, print_table
from benchmarks.tables import customers

N_FEATURES, SMALL, LARGE = 20, 10_000, 1_000_000
YARDSTICK = "import sklearn.cluster"


def seconds(arguments: list[str], folder: str) -> tuple[float, float]:
    """Of a fresh Python: on the clock, and of all its threads on the processor."""
    start, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, used


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--small", action="store_true", help=f"leave out the table of {LARGE:,} rows")
    chosen = options.parse_args()
    # By title: the command, and its target. The first run of each is not timed, since it may compile kernels.
    commands = {
        f"segment, {SMALL:,} x {N_FEATURES}": ("segment small.csv --out small", 3.5),
        f"score, {SMALL:,} rows": ("score small/model.somlab small.csv --out scored.csv", 1.0),
        "--help": ("--help", None),
    }
    with tempfile.TemporaryDirectory() as folder:
        customers(SMALL, N_FEATURES).write_csv(Path(folder) / "small.csv")
        if not chosen.small:
            customers(LARGE, N_FEATURES).write_csv(Path(folder) / "large.csv")
            commands[f"segment, {LARGE:,} x {N_FEATURES}"] = ("segment large.csv --out large", 7.0)
        runs = {YARDSTICK: ["-c", YARDSTICK]}
        runs |= {title: ["-m", "somlab", *command.split()] for title, (command, _) in commands.items()}
        turns = [{title: seconds(run, folder) for title, run in runs.items()} for _ in range(chosen.repeats + 1)]
    wall, cpu = ({title: min(turn[title][at] for turn in turns[1:]) for title in runs} for at in (0, 1))
    rows = [
        [
            title,
            wall[title],
            wall[title] / wall[YARDSTICK],
            target or "",
            cpu[title],
            cpu[title] / (cpu[YARDSTICK] or 1),
        ]
        for title, (_, target) in ({YARDSTICK: ("", None)} | commands).items()
    ]
    print_table(
        "Commands on a CSV file", ["somlab", "seconds", "imports", "target", "CPU seconds", "CPU imports"], rows
    )


if __name__ == "__main__":
    main()
