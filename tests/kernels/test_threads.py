import multiprocessing
import signal
import threading
import time

import pytest
from threadpoolctl import threadpool_limits

from somlab import threads
from somlab.threads import block_slices, map_ordered
from tests.threads import limit_threads


def meet_on_two_threads():
    """Fails unless two threads really run at once."""
    barrier = threading.Barrier(2, timeout=20)
    with limit_threads(2):
        assert sorted(map_ordered(lambda _: barrier.wait(), range(2))) == [0, 1]


def test_nested_calls_keep_their_order():
    with limit_threads(4):
        table = map_ordered(lambda i: map_ordered(lambda j: i * j, range(9)), range(9))
    assert table == [[i * j for j in range(9)] for i in range(9)]


def test_an_error_on_any_thread_reaches_the_caller():
    barrier = threading.Barrier(2, timeout=20)

    def fail_on_the_other_thread(_):
        barrier.wait()
        return 1 / (threading.current_thread() is threading.main_thread())

    with limit_threads(2), pytest.raises(ZeroDivisionError):
        map_ordered(fail_on_the_other_thread, range(2))


def test_after_an_error_no_item_is_left_running():
    barrier, finished = threading.Barrier(2, timeout=20), []

    def fail_first(item):
        barrier.wait()
        time.sleep(0.05 * item)
        finished.append(1 / item)

    with limit_threads(2), pytest.raises(ZeroDivisionError):
        map_ordered(fail_first, range(5))
    assert finished == [1]


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs signals to a thread")
def test_after_ctrl_c_during_the_wait_no_item_is_left_running():
    barrier, finished, caller = threading.Barrier(2, timeout=20), [], threading.get_ident()

    def interrupt_from_second(item):
        barrier.wait()
        if item:
            time.sleep(0.05)
            signal.pthread_kill(caller, signal.SIGINT)
            time.sleep(0.1)
        finished.append(item)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores Ctrl+C
    try:
        with limit_threads(2), pytest.raises(KeyboardInterrupt):
            map_ordered(interrupt_from_second, range(2))
    finally:
        signal.signal(signal.SIGINT, before)
    assert finished == [0, 1]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_the_pool_works_after_fork():
    meet_on_two_threads()
    child = multiprocessing.get_context("fork").Process(target=meet_on_two_threads)
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize("n_rows", [0, 1, 2048, 2049, 100_003])
def test_blocks_cover_every_row_once(n_rows):
    assert [row for rows in block_slices(n_rows) for row in range(n_rows)[rows]] == list(range(n_rows))


def test_the_blas_gets_its_threads_back_when_the_last_user_leaves():
    def counts():
        return {library["num_threads"] for library in threads._blas().select(user_api="blas").info()}

    with threadpool_limits(2, "blas"):
        before, first, second = counts(), threads.serial_blas(), threads.serial_blas()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)  # out of order, as two threads may leave
        assert counts() <= {1}
        second.__exit__(None, None, None)
        assert counts() == before
