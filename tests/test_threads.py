"""Sharing pieces of work among threads."""

import threading
import time
import weakref

import numpy as np
import pytest

from msdl.runtime.threads import ordered_map, thread_count

pytestmark = pytest.mark.quick


@pytest.fixture(autouse=True, params=[2, 5])
def threads(request, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", str(request.param))
    return request.param


@pytest.mark.parametrize("seed", range(5))
def test_each_piece_is_done_once_and_returned_in_order(seed):
    waits, done = np.random.default_rng(seed).exponential(3e-4, 40), []

    def work(n):
        time.sleep(waits[n])
        done.append(n)
        return n * n

    assert list(ordered_map(work, range(40))) == [n * n for n in range(40)]
    assert sorted(done) == list(range(40))


def test_the_caller_is_one_of_the_threads_and_no_piece_starts_more(threads):
    all_there = threading.Barrier(threads, timeout=60)

    def work(_):
        all_there.wait()
        return threading.get_ident(), thread_count()

    workers, counts = zip(*ordered_map(work, range(threads)), strict=True)
    assert threading.get_ident() in workers
    assert set(counts) == {1}
    assert thread_count() == threads


def test_an_error_reaches_the_caller_and_drops_the_pieces_that_wait():
    begun, release = [], threading.Event()
    caller = threading.get_ident()

    def work(n):
        begun.append(n)
        if threading.get_ident() == caller:
            raise ValueError("bad piece")
        release.wait(60)

    with pytest.raises(ValueError, match="bad piece"):
        list(ordered_map(work, range(100)))
    release.set()
    list(ordered_map(time.sleep, [0.01] * 10))  # these queue behind whatever was left
    assert len(begun) <= 5


def test_results_that_were_handed_over_are_not_kept():
    results = ordered_map(lambda n: np.zeros(n), range(50))
    handed = [weakref.ref(next(results)) for _ in range(40)]
    assert sum(result() is not None for result in handed) <= 8  # each thread may hold its last
