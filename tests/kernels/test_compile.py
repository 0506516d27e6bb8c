import importlib
import sys

import numpy as np
import pytest
from numba.core import caching

from somlab.kernels import compile as compiling
from somlab.kernels.compile import aligned, frozen, kernel, on_compile


@pytest.fixture
def run_afresh(tmp_path, monkeypatch):
    """Import a kernel as a new process would, whose callee in another file adds `number`. Gives (result, compiled)."""
    package = tmp_path / "two_kernels"
    package.mkdir()
    header = "from somlab.kernels.compile import kernel\n"
    (package / "outer.py").write_text(f"{header}from .inner import callee\n@kernel\ndef caller(x): return callee(x)\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(number):
        (package / "inner.py").write_text(f"{header}@kernel\ndef callee(x): return x + {number}\n")
        compiling._source_stamp.cache_clear()
        calls = []
        with on_compile(lambda: calls.append(True)):
            result = importlib.import_module("two_kernels.outer").caller(0)
        for name in ("two_kernels", "two_kernels.outer", "two_kernels.inner"):
            del sys.modules[name]
        return result, len(calls)

    return run


def test_the_cache_is_used_until_a_callee_changes(run_afresh):
    assert [run_afresh(1), run_afresh(1), run_afresh(2)] == [(1, 1), (1, 0), (2, 1)]


@pytest.mark.parametrize("step", ["_CacheLocator.ensure_cache_path", "IndexDataCacheFile.save"])
def test_kernels_run_where_nothing_can_be_written(step, run_afresh, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(f"{caching.__name__}.{step}", refuse)
    assert [run_afresh(1), run_afresh(1)] == [(1, 1), (1, 1)]


def test_frozen_arrays_share_one_signature():
    first = kernel(lambda a: a[0, 1])
    table = np.arange(6.0).reshape(2, 3)
    layouts = table, np.asfortranarray(table), table.astype(np.uint8), table[:, :2], table.tolist()
    assert {first(frozen(layout)) for layout in layouts} == {1}
    assert len(first.signatures) == 1 and table.flags.writeable


def test_aligned_arrays_start_on_a_cache_line():
    assert {aligned(n, 3, dtype=np.float32).ctypes.data % 64 for n in range(1, 20)} == {0}
