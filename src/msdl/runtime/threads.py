"""Threads that never change a result.

Work is cut into pieces that do not depend on the thread count, BLAS runs on one thread inside
each piece, and pieces are combined in order.
"""

import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import Context, ContextVar
from functools import lru_cache, partial
from typing import Any

from threadpoolctl import ThreadpoolController

from msdl.runtime.progress import steps

_in_piece = ContextVar("in_piece", default=False)


def thread_count() -> int:
    """Obey OMP_NUM_THREADS, which Snakemake sets from a rule's `threads`; else use every core."""
    if _in_piece.get():  # a piece that waited for its own pool would never end
        return 1
    limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0]
    if limit.isdigit() and int(limit) > 0:
        return int(limit)
    return os.process_cpu_count() or 1


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import loads another."""
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[Any]:
    found = _libraries(len(sys.modules))
    limits: AbstractContextManager[Any] = found.limit(limits=1, user_api="blas")
    return limits


@lru_cache(1)
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so it needs a pool of its own."""
    return ThreadPoolExecutor(threads, initializer=partial(_in_piece.set, True))


def _shared_map[Item, Result](
    helpers: int, work: Callable[[Item], Result], pieces: list[Item]
) -> Iterator[Result]:
    """The caller takes pieces too: waking a thread can take as long as a small piece does."""
    pool, context, tried = _pool(helpers, os.getpid()), Context(), 0
    context.run(_in_piece.set, True)
    futures = {n: pool.submit(work, piece) for n, piece in enumerate(pieces)}
    try:
        for due in range(len(pieces)):
            while (tried := max(tried, due)) < len(pieces) and not futures[due].done():
                if futures[tried].cancel():  # no helper has begun it
                    futures[tried] = Future()
                    futures[tried].set_result(context.run(work, pieces[tried]))
                tried += 1
            yield futures.pop(due).result()
    finally:
        for future in futures.values():
            future.cancel()


def ordered_map[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `map`, on several threads. Each item is one of the caller's `steps`."""
    pieces, threads = list(items), thread_count()
    apply = partial(_shared_map, threads - 1) if min(threads, len(pieces)) > 1 else map
    for _, result in zip(steps(pieces), apply(work, pieces), strict=True):
        yield result


def for_each[Item](work: Callable[[Item], object], items: Iterable[Item]) -> None:
    """For pieces that write to separate parts of an array."""
    list(ordered_map(work, items))


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Run different jobs side by side, and return their results."""
    return list(ordered_map(operator.call, jobs))


def spans(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
