"""Groups of similar patches. As in CBM3D (Dabov et al. 2007), colour takes those of brightness."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple

import numpy as np

from msdl.patches.matching import Matcher
from msdl.runtime.arrays import Array, Floats, Ints

_MOST_TABULATED = 13_000_000  # pixels; BM3D's groups then take up to 140 MB
_MOST_BYTES = 8  # a pixel, in one search's table


class Search(NamedTuple):
    size: int
    step: int  # of the square grid of references
    radius: int
    wanted: int
    bound: float = math.inf  # on a close match's mean squared difference


class Groups(NamedTuple):
    """A row a reference, nearest first."""

    rows: Ints
    columns: Ints
    close: Ints  # how many of each row are within the bound


Finder = Callable[[Ints, Ints], Groups]


class SharedGroups:
    """The searches made in one image's brightness, which is its first plane, and its estimates.

    A small image's groups are kept in tables. A large one's, or a dense search's, are matched
    again in the same guides, at 4 bytes a pixel, and only for the two last searches at each size.
    """

    def __init__(self, pixels: int, planes: int) -> None:
        self.finders: dict[tuple[tuple[int, ...], Search], Finder] = {}
        self.estimates: dict[tuple[int, ...], tuple[Floats, Floats]] = {}
        self.filling, self.tabulating = planes > 1, pixels <= _MOST_TABULATED

    @contextmanager
    def plane(self) -> Iterator[None]:
        token = _shared.set(self)
        try:
            yield
        finally:
            _shared.reset(token)
        self.filling = False


_shared: ContextVar[SharedGroups | None] = ContextVar("shared_groups", default=None)


def keep_for_colour(estimate: Floats, trust: Floats) -> None:
    """In the brightness of a colour image, keep these. They are not copied."""
    if (shared := _shared.get()) and shared.filling:
        shared.estimates[estimate.shape] = estimate, trust


def from_brightness(shape: tuple[int, ...]) -> tuple[Floats, Floats] | None:
    """In a colour plane, what brightness kept at this size."""
    shared = _shared.get()
    return shared.estimates.get(shape) if shared and not shared.filling else None


def group_finder(guide: Floats, search: Search) -> Finder:
    """Return what gives a batch of references their groups. Only that may run in worker threads.

    If brightness made the same search at this size, the groups are its own, not those of `guide`.
    """
    shared, key = _shared.get(), (guide.shape, search)
    if shared and not shared.filling and key in shared.finders:
        return shared.finders[key]
    find = partial(_matched, Matcher(guide, search.size, search.radius), search)
    if not (shared and shared.filling):
        return find
    if not shared.tabulating or 2 * search.wanted + 1 > _MOST_BYTES * search.step**2:
        for older in [other for other in shared.finders if other[0] == guide.shape][:-1]:
            del shared.finders[older]
        shared.finders[key] = find
        return find
    shape = [_index(side - search.size, search.step) + 1 for side in guide.shape]
    table = np.zeros(shape, [("offsets", np.int8, (2, search.wanted)), ("close", np.uint8)])
    shared.finders[key] = partial(_recalled, table, search.step)
    return partial(_recorded, find, table, search.step)


def _index(position: Ints | int, step: int) -> Array:
    """Rounds up, which gives the outermost references a place of their own."""
    return np.asarray(-(-position // step))


def _matched(matcher: Matcher, search: Search, rows: Ints, columns: Ints) -> Groups:
    matches = matcher.nearest(rows, columns, search.wanted)
    close = (matches.distances <= search.bound * search.size**2).sum(axis=1)
    return Groups(matches.rows, matches.columns, close)


def _recorded(find: Finder, table: Array, step: int, rows: Ints, columns: Ints) -> Groups:
    groups, at = find(rows, columns), (_index(rows, step), _index(columns, step))
    table["offsets"][*at, 0] = groups.rows - rows[:, None]
    table["offsets"][*at, 1] = groups.columns - columns[:, None]
    table["close"][at] = groups.close
    return groups


def _recalled(table: Array, step: int, rows: Ints, columns: Ints) -> Groups:
    found = table[_index(rows, step), _index(columns, step)]
    down, across = found["offsets"].swapaxes(0, 1)
    return Groups(rows[:, None] + down, columns[:, None] + across, found["close"].astype(np.int64))
