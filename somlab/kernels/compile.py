"""The one way to compile a kernel: lazily, without the GIL, and cached on disk.

This file and simd.py use parts of numba that it does not promise to keep, which is why its version is bounded.
"""

import hashlib
import inspect
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numpy.typing import ArrayLike, DTypeLike, NDArray

_IMPORT = re.compile(r"^(?:from|import) (?:somlab|\.)(?:[^(\n]*\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Callable[..., Any] | None = None, *, fastmath: bool = False, inline: bool = False) -> Any:
    """Compile `function` on its first call. Division by zero gives inf or NaN, as in numpy.

    A kernel cannot allocate or return arrays: pass in its working space and its results.
    `fastmath` lets sums be reordered, so that they vectorise; NaN and inf keep their meaning.
    `inline` is for helpers of other kernels. Python cannot call them, which saves compiling their wrappers.
    """
    if function is None:
        return partial(kernel, fastmath=fastmath, inline=inline)
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "nsz"} if fastmath else False,
        "forceinline": inline,
        "no_cpython_wrapper": inline,
        "no_cfunc_wrapper": True,
        "_nrt": False,  # counting references to arrays would put calls in the inner loops
    }
    compiled = numba.njit(**options)(function)
    if not inline:
        with suppress(RuntimeError, OSError):  # no folder can be written: compile in every process
            compiled._cache = _Cache(function)
    return compiled


def frozen(array: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """A C-ordered, read-only view or copy. Every other layout would compile a kernel again."""
    view = np.asarray(array, dtype, order="C")
    if view.flags.writeable:
        view = view.view()
        view.setflags(write=False)
    return view


def aligned(*shape: int, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    spare = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + 64, np.uint8)
    return np.ndarray(shape, dtype, spare, -spare.ctypes.data % 64)


@contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Call `callback` once, if a kernel has to be compiled rather than read from the cache."""
    with event.install_listener("numba:compile", _FirstCompile(callback)):
        yield


class _FirstCompile(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self._pending = [callback]

    def on_start(self, event: event.Event) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, event: event.Event) -> None:
        pass


class _Cache(FunctionCache):
    """numba's cache, which here also goes out of date when a file that the kernel imports changes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_stamp(Path(inspect.getfile(function)))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Without numba's first step, which imports all its implementations and takes a quarter of a second.

        Compiling needs those and loads them itself. Kernels that allocate nothing run without them.
        """
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next start's time
            super().save_overload(sig, data)


@cache
def _source_stamp(path: Path) -> str:
    """A digest of a file and of the files beside it that it imports, directly or not."""
    sources = [path]
    digest = hashlib.sha256()
    for source in sources:
        text = source.read_text(encoding="utf-8")
        digest.update(text.encode())
        for name in re.findall(r"\w+", " ".join(_IMPORT.findall(text))):
            sibling = path.with_name(f"{name}.py")
            if sibling not in sources and sibling.exists():
                sources.append(sibling)
    return digest.hexdigest()
