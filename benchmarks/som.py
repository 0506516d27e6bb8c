"""Speed of the map: batch and online training against the peers, and the search against the BLAS."""

import contextlib
import io
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks.harness import blobs, geometric_mean, parser, print_table, race
from somlab import SOM
from somlab.kernels.block import Block
from somlab.kernels.rows import MemoryRows

EPOCHS = 10
SIZES = [(10_000, 8, 20, 3.5), (200_000, 16, 30, 8.0), (50_000, 64, 30, 3.5)]  # rows, features, side, target
AVX2_ONLY = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def batch_peers(X: np.ndarray, side: int) -> dict[str, Callable[[], object]]:
    import fastersom
    import python_som

    with contextlib.redirect_stdout(io.StringIO()):  # XPySom warns that there is no GPU
        from xpysom import XPySom

    def train_python_som() -> None:
        som = python_som.SOM(side, side, X.shape[1], neighborhood_radius=side / 4, random_seed=0)
        som.train(X, EPOCHS, mode="batch")

    return {
        "fastersom": lambda: fastersom.SOM(side, side, EPOCHS, random_state=0, device="cpu").fit(X),
        "python-som": train_python_som,
        "XPySom": lambda: XPySom(side, side, X.shape[1], random_seed=0, xp=np).train(X, EPOCHS),
    }


def batch_rows(repeats: int, avx2: bool) -> Iterator[list[object]]:
    gains = []
    for n_rows, n_features, side, target in SIZES:
        X = blobs(n_rows, n_features)
        # The slow peers would take minutes, so the fastest is picked on at most 10,000 rows.
        trial = race(batch_peers(X[:10_000], side), repeats=1)
        peer = min(trial, key=trial.__getitem__)
        ours = SOM((side, side), cell_shape="rectangular", epochs=EPOCHS)
        turns = repeats * (4 if n_rows <= 10_000 else 1)  # hundredths of a second are easily disturbed
        times = race({"somlab": partial(ours.fit, X), peer: batch_peers(X, side)[peer]}, turns)
        gains.append(times[peer] / times["somlab"])
        others = ", ".join(f"{name} {trial[name] / trial[peer]:.1f}x" for name in trial if name != peer)
        work = f"{n_rows:,} x {n_features}, {side}x{side}"
        yield [work, times["somlab"], peer, times[peer], gains[-1], 2.0 if avx2 else target, others]
    yield ["geometric mean", "", "", "", geometric_mean(gains), 2.0 if avx2 else 6.0, ""]


def shapeless_rows(repeats: int) -> Iterator[list[object]]:
    """Without groups, bounds on distances can skip nothing."""
    X = np.random.default_rng(0).normal(size=(200_000, 16))
    ours = SOM((30, 30), cell_shape="rectangular", epochs=EPOCHS)
    times = race({"somlab": partial(ours.fit, X), "fastersom": batch_peers(X, 30)["fastersom"]}, repeats)
    yield ["200,000 x 16, 30x30", times["somlab"], times["fastersom"], times["fastersom"] / times["somlab"]]


def online_rows(repeats: int) -> Iterator[list[object]]:
    import numbasom
    from minisom import MiniSom

    X = blobs(50_000, 16)

    def train_numbasom() -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            numbasom.SOM((30, 30)).train(X, len(X))

    contenders = {
        "somlab": partial(SOM((30, 30), cell_shape="rectangular", training="online", epochs=1).fit, X),
        "numbasom": train_numbasom,
        "minisom": lambda: MiniSom(30, 30, 16, sigma=7.5, random_seed=0).train(X, len(X) // 20),
    }
    times = race(contenders, repeats)
    yield ["numbasom", times["somlab"], times["numbasom"], times["numbasom"] / times["somlab"], 2.0]
    scaled = 20 * times["minisom"]
    yield ["minisom (scaled from 2,500 steps)", times["somlab"], scaled, scaled / times["somlab"], ""]


def search_rows(repeats: int) -> Iterator[list[object]]:
    square = np.random.default_rng(0).normal(size=(2048, 2048)).astype(np.float32)
    for n_rows, n_features, side, _ in SIZES[1:]:
        rows = MemoryRows(blobs(n_rows, n_features))
        prototypes = SOM((side, side), cell_shape="rectangular", epochs=EPOCHS).fit(rows.X).prototypes_
        # Not in turns: the BLAS's threads go on spinning into a search this short.
        times = race({"search": partial(rows.map, Block.search, prototypes)}, 2 * repeats)
        times |= race({"BLAS": partial(np.matmul, square, square)}, 2 * repeats)
        ours, blas = 2e-9 * n_rows * prototypes.size / times["search"], 2e-9 * len(square) ** 3 / times["BLAS"]
        yield [f"{n_rows:,} x {n_features}, {side}x{side}", ours, blas, f"{ours / blas:.0%}", "70%"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--avx2", action="store_true", help="hold numba, torch, numpy and the BLAS to AVX2")
    arguments = options.parse_args()
    if arguments.avx2 and not AVX2_ONLY.items() <= os.environ.items():
        command = [sys.executable, "-m", "benchmarks.som", *sys.argv[1:]]
        sys.exit(subprocess.run(command, env=os.environ | AVX2_ONLY).returncode)
    print_table(
        f"Batch map, {EPOCHS} epochs, whole fit" + ", all held to AVX2" * arguments.avx2,
        ["rows x features, map", "somlab (s)", "fastest peer", "its time (s)", "gain", "target", "other peers' times"],
        batch_rows(arguments.repeats, arguments.avx2),
    )
    print_table(
        "The same on Gaussian noise",
        ["rows x features, map", "somlab (s)", "fastersom (s)", "gain"],
        shapeless_rows(min(arguments.repeats, 2)),
    )
    print_table(
        "Online map, 50,000 steps, 30x30, 16 features",
        ["peer", "somlab (s)", "peer (s)", "gain", "target"],
        online_rows(arguments.repeats),
    )
    print_table(
        "Exact search of every prototype, against a float32 product of 2,048 x 2,048 matrices",
        ["rows x features, map", "search (GFLOP/s)", "BLAS (GFLOP/s)", "share", "target"],
        search_rows(arguments.repeats),
    )


if __name__ == "__main__":
    main()
