"""What the benchmarks of the map and of k-means share: their tables, their options, and holding all to AVX2."""

import argparse
import os
import subprocess
import sys
from collections.abc import Collection

import numpy as np

from benchmarks.harness import parser

AVX2_ONLY = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def read_options(module: str, description: str | None, cases: Collection[str]) -> argparse.Namespace:
    """With --avx2 the benchmark starts again, since libraries choose their instructions as they load."""
    options = parser(description)
    options.add_argument("--cases", nargs="+", choices=cases, default=list(cases), help="the tables to print")
    options.add_argument("--avx2", action="store_true", help="hold numba, torch, numpy and the BLAS to AVX2")
    arguments = options.parse_args()
    if arguments.avx2 and not AVX2_ONLY.items() <= os.environ.items():
        sys.exit(subprocess.run([sys.executable, "-m", module, *sys.argv[1:]], env=os.environ | AVX2_ONLY).returncode)
    print("All are held to AVX2." if arguments.avx2 else "All use every instruction of this processor.")
    return arguments


def scaled_table(kind: str, n_rows: int, n_features: int) -> np.ndarray:
    """Z-scored rows: ten "groups", an "embedding" whose variances fall off slowly, or Gaussian "noise"."""
    rng = np.random.default_rng(7)
    X, groups = rng.normal(size=(n_rows, n_features)), rng.integers(10, size=n_rows)
    if kind == "groups":
        X += 1.25 * rng.normal(size=(10, n_features))[groups]
    elif kind == "embedding":
        topics = rng.normal(size=(10, 100))[groups] + rng.normal(size=(n_rows, 100))
        X += topics / np.sqrt(np.arange(1, 101)) @ rng.normal(size=(100, n_features))
    return (X - X.mean(axis=0)) / X.std(axis=0)
