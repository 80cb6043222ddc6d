"""Exhaustive block matching: the nearest patches to each reference within a square window."""

from typing import NamedTuple

import numpy as np

from msdl.runtime.aligned import aligned_zeros, round_up
from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import (
    LANES,
    bits,
    count,
    largest,
    load,
    lowest_bit,
    minimum,
    splat,
    store,
    where,
)

_OFFSETS = 32  # horizontal offsets compared at once
_RUN = 16  # neighbouring references that share column sums
_OUTSIDE = 1e9  # the padding's value, which makes a patch that leaves the image far from all
_FAR = 1e15
_SLACK = 16  # candidates beyond the wanted number that are cheaper to rank than to exclude


class Matches(NamedTuple):
    """A row a reference, nearest first, itself first of all. Missing matches are at infinity."""

    rows: Ints
    columns: Ints
    distances: Floats


class Matcher:
    """Finds patches of `guide` by their summed squared difference."""

    def __init__(self, guide: Floats, size: int, radius: int) -> None:
        self.size, self.radius = size, radius
        side = 2 * radius + 1
        width = round_up(side, _OFFSETS)
        margins = ((radius, radius), (radius, width - radius))
        self.padded = np.pad(guide, margins, constant_values=_OUTSIDE)
        # A relative penalty of at most 1e-4 settles ties, as in flat areas, for the nearer patch.
        dy, dx = np.ogrid[-radius : radius + 1, -radius : width - radius]
        penalty = 5e-5 * (dy**2 + dx**2) / max(radius, 1) ** 2
        self.penalty = np.where(dx <= radius, penalty, _FAR).astype(np.float32)

    def nearest(self, rows: Ints, columns: Ints, wanted: int) -> Matches:
        """Positions must come row by row, from left to right."""
        return Matches(*_match(self.padded, self.penalty, rows, columns, self.size, wanted))


@kernel
def _distances(
    padded: Floats, penalty: Floats, row: int, columns: Ints, size: int, sums: Floats, out: Floats
) -> None:
    side, width = penalty.shape
    radius, left = side // 2, columns[0]
    for dy in range(side):
        for dx in range(0, width, _OFFSETS):
            for x in range(columns[-1] + size - left):
                column_sum = splat(0, _OFFSETS)
                for i in range(size):
                    here = padded[np.uint64(row + radius + i), np.uint64(left + radius + x)]
                    gap = load(padded, (row + dy + i, left + x + dx), _OFFSETS) - here
                    column_sum += gap * gap
                store(sums, (x, 0), column_sum)
            tie_break = load(penalty, (dy, dx), _OFFSETS)
            for n in range(len(columns)):
                distance, first = splat(0, _OFFSETS), columns[n] - left
                for x in range(first, first + size):
                    distance += load(sums, (x, 0), _OFFSETS)
                store(out, (n, dy * width + dx), distance + (distance + 1) * tie_break)


@inlined
def _count_within(distances: Floats, bound: float) -> int:
    found = 0
    for i in range(0, len(distances), _OFFSETS):
        found += count(load(distances, i, _OFFSETS) <= bound)
    return found


@inlined
def _cutoff(distances: Floats, wanted: int) -> float:
    """Bisect for a bound that admits the wanted number, and few more."""
    least = splat(_FAR, _OFFSETS)
    for i in range(0, len(distances), _OFFSETS):
        least = minimum(least, load(distances, i, _OFFSETS))
    low, high = 0.0, max(float(largest(where(least < _FAR, least, 0))), 1e-6)
    found = _count_within(distances, high)
    while found < wanted and high < _FAR / 4:
        low, high = high, 2 * high
        found = _count_within(distances, high)
    while found > wanted + _SLACK and high - low > 1e-6 * high:
        middle = (low + high) / 2
        within = _count_within(distances, middle)
        if within < wanted:
            low = middle
        else:
            high, found = middle, within
    return high


@inlined
def _rank(distances: Floats, wanted: int, values: Floats, places: Ints, ranked: Ints) -> None:
    """Fill `ranked` with the places of the smallest distances, or -1."""
    bound, found = _cutoff(distances, wanted), 0
    for i in range(0, len(distances), _OFFSETS):
        within = bits(load(distances, i, _OFFSETS) <= bound)
        while within:
            place = i + lowest_bit(within)
            values[found], places[found] = distances[place], place
            found += 1
            within &= within - 1
    store(values, found, splat(np.inf, LANES))
    ranked[:] = -1
    for candidate in range(found):
        rank = 0
        for i in range(0, found, LANES):
            rank += count(load(values, i, LANES) < values[candidate])
        while rank < wanted and ranked[rank] >= 0:
            rank += 1
        if rank < wanted:
            ranked[rank] = places[candidate]


@kernel
def _match(
    padded: Floats, penalty: Floats, rows: Ints, columns: Ints, size: int, wanted: int
) -> tuple[Ints, Ints, Floats]:
    radius, width = len(penalty) // 2, penalty.shape[1]
    found_rows = np.empty((len(rows), wanted), np.int64)
    found_columns = np.empty_like(found_rows)
    found_distances = np.empty((len(rows), wanted), np.float32)
    distances = aligned_zeros(_RUN, penalty.size)
    sums = aligned_zeros((_RUN + 1) * size, _OFFSETS)
    values, places = np.empty(penalty.size + LANES, np.float32), np.empty(penalty.size, np.int64)
    ranked = np.empty(wanted, np.int64)
    down, across = np.divmod(np.arange(penalty.size), width)
    start = 0
    while start < len(rows):
        stop = start + 1
        while stop < min(start + _RUN, len(rows)) and rows[stop] == rows[start]:
            if not 0 <= columns[stop] - columns[stop - 1] <= size:
                break
            stop += 1
        _distances(padded, penalty, rows[start], columns[start:stop], size, sums, distances)
        for n in range(start, stop):
            _rank(distances[n - start], wanted, values, places, ranked)
            for k in range(wanted):
                place = ranked[k] if ranked[k] >= 0 else radius * width + radius
                found_rows[n, k] = rows[n] + down[place] - radius
                found_columns[n, k] = columns[n] + across[place] - radius
                found_distances[n, k] = distances[n - start, place] if ranked[k] >= 0 else np.inf
        start = stop
    return found_rows, found_columns, found_distances
