"""Speed of the map: batch and online training against the peers, and the search against the BLAS."""

import contextlib
import io
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.engine import read_options, scaled_table
from benchmarks.harness import blobs, geometric_mean, print_table, race
from somlab import SOM
from somlab.kernels.block import Block
from somlab.kernels.rows import MemoryRows

EPOCHS = 10
SIZES = [(10_000, 8, 20, 3.5), (200_000, 16, 30, 8.0), (50_000, 64, 30, 3.5)]  # rows, features, side, target
WIDTHS = [(40_000, 50, 4.0), (25_000, 150, 3.0), (12_000, 384, 3.0), (6_000, 700, 3.0)]  # rows, features, target
WIDE_SIDE = 27


def batch_peers(X: np.ndarray, side: int) -> dict[str, Callable[[], object]]:
    """Those that are installed."""

    def train_fastersom() -> None:
        import fastersom

        fastersom.SOM(side, side, EPOCHS, random_state=0, device="cpu").fit(X)

    def train_python_som() -> None:
        import python_som

        som = python_som.SOM(side, side, X.shape[1], neighborhood_radius=side / 4, random_seed=0)
        som.train(X, EPOCHS, mode="batch")

    def train_xpysom() -> None:
        with contextlib.redirect_stdout(io.StringIO()):  # it warns that there is no GPU
            from xpysom import XPySom

        XPySom(side, side, X.shape[1], random_seed=0, xp=np).train(X, EPOCHS)

    peers = {"fastersom": train_fastersom, "python_som": train_python_som, "xpysom": train_xpysom}
    return {name: train for name, train in peers.items() if find_spec(name)}


def bare_search(X: np.ndarray, side: int) -> Callable[[], object]:
    """The float32 products and minima of every epoch, and nothing else: the least that a peer on the BLAS needs."""
    rows = X.astype(np.float32)
    prototypes, scores = rows[: side * side].T.copy(), np.empty((2_000, side * side), np.float32)

    def search() -> None:
        for _ in range(EPOCHS):
            for start in range(0, len(rows), len(scores)):
                part = rows[start : start + len(scores)]
                np.matmul(part, prototypes, out=scores[: len(part)]).argmin(axis=1)

    return search


def against_fastersom(X: np.ndarray, side: int, repeats: int) -> list[object]:
    """The work, our time, and the time and gain for the bare search and for fastersom, if it is installed."""
    ours = SOM((side, side), cell_shape="rectangular", epochs=EPOCHS)
    peer = {name: train for name, train in batch_peers(X, side).items() if name == "fastersom"}
    times = race({"somlab": partial(ours.fit, X), "bare": bare_search(X, side), **peer}, repeats)
    row: list[object] = [f"{len(X):,} x {X.shape[1]}, {side}x{side}", times["somlab"]]
    for name in "bare", "fastersom":
        row += [times[name], times[name] / times["somlab"]] if name in times else ["", ""]
    return row


def wide_rows(kind: str, repeats: int) -> Iterator[list[object]]:
    for n_rows, n_features, target in WIDTHS:
        row = against_fastersom(scaled_table(kind, n_rows, n_features), WIDE_SIDE, repeats)
        yield [*row, target if kind == "groups" else 1.0]
    if kind == "noise":
        yield [*against_fastersom(scaled_table(kind, 200_000, 16), 30, repeats), 1.0]


def gap_rows(repeats: int) -> Iterator[list[object]]:
    X, rng = scaled_table("groups", 100_000, 20), np.random.default_rng(0)
    gaps = {
        "none": np.zeros(X.shape, bool),
        "5% of two columns": (rng.random(X.shape) < 0.05) & (np.arange(20) < 2),
        "ten columns of 30% of the rows": (rng.random((len(X), 1)) < 0.3) & (np.arange(20) < 10),
        "10% of every column": rng.random(X.shape) < 0.1,
    }
    som = SOM(missing="skip")
    times = race({name: partial(som.fit, np.where(mask, np.nan, X)) for name, mask in gaps.items()}, repeats)
    yield from ([name, seconds, seconds / times["none"]] for name, seconds in times.items())


def batch_rows(repeats: int, avx2: bool) -> Iterator[list[object]]:
    gains = []
    for n_rows, n_features, side, target in SIZES:
        X = blobs(n_rows, n_features)
        # The slow peers would take minutes, so the fastest is picked on at most 10,000 rows.
        trial = race(batch_peers(X[:10_000], side) or {"bare search": bare_search(X[:10_000], side)}, repeats=1)
        peer = min(trial, key=trial.__getitem__)
        ours = SOM((side, side), cell_shape="rectangular", epochs=EPOCHS)
        turns = repeats * (4 if n_rows <= 10_000 else 1)  # hundredths of a second are easily disturbed
        times = race(
            {"somlab": partial(ours.fit, X), peer: batch_peers(X, side).get(peer) or bare_search(X, side)}, turns
        )
        gains.append(times[peer] / times["somlab"])
        others = ", ".join(f"{name} {trial[name] / trial[peer]:.1f}x" for name in trial if name != peer)
        work = f"{n_rows:,} x {n_features}, {side}x{side}"
        yield [work, times["somlab"], peer, times[peer], gains[-1], 2.0 if avx2 else target, others]
    yield ["geometric mean", "", "", "", geometric_mean(gains), 2.0 if avx2 else 6.0, ""]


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
    cases = "narrow", "groups", "embedding", "noise", "gaps", "online", "search"
    options = read_options("benchmarks.som", __doc__, cases)
    work, repeats, title = "rows x features, map", options.repeats, f"Batch map, {EPOCHS} epochs, whole fit"
    wide = [work, "somlab (s)", "bare search (s)", "gain", "fastersom (s)", "gain", "target"]
    tables = {
        "narrow": (
            title,
            [work, "somlab (s)", "fastest peer", "its time (s)", "gain", "target", "other peers' times"],
            batch_rows(repeats, options.avx2),
        ),
        **{kind: (f"{title}, by width: {kind}", wide, wide_rows(kind, repeats)) for kind in cases[1:4]},
        "gaps": ("The default map of 100,000 x 20 with gaps", ["gaps", "seconds", "times as long"], gap_rows(repeats)),
        "online": (
            "Online map, 50,000 steps, 30x30, 16 features",
            ["peer", "somlab (s)", "peer (s)", "gain", "target"],
            online_rows(repeats),
        ),
        "search": (
            "Exact search of every prototype, against a float32 product of 2,048 x 2,048 matrices",
            [work, "search (GFLOP/s)", "BLAS (GFLOP/s)", "share", "target"],
            search_rows(repeats),
        ),
    }
    for case in options.cases:
        print_table(*tables[case])


if __name__ == "__main__":
    main()
