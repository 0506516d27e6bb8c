"""Running somlab on a given number of threads."""

import os
from contextlib import contextmanager
from unittest import mock

from somlab.threads import thread_count


@contextmanager
def limit_threads(count):
    try:
        with mock.patch.dict(os.environ, SOMLAB_THREADS=str(count)):
            thread_count.cache_clear()
            yield
    finally:
        thread_count.cache_clear()
