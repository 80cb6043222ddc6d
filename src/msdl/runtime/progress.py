"""How much of a job is done, for whoever listens.

Code holds a share of the job, and hands parts of it to the code that it calls. `steps` spends all
that is left of the share, so whatever comes before another loop belongs in a `share` block.
"""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate
from threading import get_ident


class _Job:
    def __init__(self, listener: Callable[[float], object]) -> None:
        self.listener, self.thread = listener, get_ident()
        self.done = 0.0
        self.ends = {object(): 1.0}  # of the shares now held, outermost first

    @property
    def end(self) -> float:
        return next(reversed(self.ends.values()))

    @contextmanager
    def until(self, end: float) -> Iterator[None]:
        self.ends[holder := object()] = end
        try:
            yield
        finally:
            # An abandoned loop may be closed long after, so the share around it drops it too.
            while holder in self.ends:
                self.ends.popitem()
        self.done = max(self.done, end)
        self.listener(self.done)


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


def _own_job() -> _Job | None:
    """A worker thread may inherit the context, but its pieces finish in no set order."""
    job = _job.get()
    return job if job and job.thread == get_ident() else None


@contextmanager
def reporting_to(listener: Callable[[float], object]) -> Iterator[None]:
    """Make the block one job. After each step `listener` gets the fraction done, from 0 to 1."""
    token = _job.set(_Job(listener))
    try:
        yield
    finally:
        _job.reset(token)


def steps[Item](items: Iterable[Item], weights: Iterable[float] | None = None) -> Iterator[Item]:
    """Yield the items, dividing what is left of the caller's share equally or by `weights`.

    Items that have neither a length nor weights are all read first, to count them.
    """
    if not (job := _own_job()):
        yield from items
        return
    if weights is None:
        items = items if isinstance(items, Sized) else list(items)
        weights = [1] * len(items)
    sums, start, end = list(accumulate(weights)), job.done, job.end
    for item, reached in zip(items, sums, strict=True):
        with job.until(end - (end - start) * (sums[-1] - reached) / (sums[-1] or 1)):
            yield item


@contextmanager
def share(fraction: float) -> Iterator[None]:
    """Give the block this fraction of what is left of the caller's share."""
    if job := _own_job():
        with job.until(job.end - (job.end - job.done) * (1 - fraction)):
            yield
    else:
        yield
