"""Exhaustive block matching: the nearest patches to each reference within a square window."""

from typing import NamedTuple

import numpy as np

from msdl.patches.ranking import FAR, STRIDE, nearest_first, workspace
from msdl.runtime.aligned import aligned_zeros, round_up
from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import kernel
from msdl.runtime.simd import LANES, load, slid, splat, store

# A tile of offsets is compared at once. Its rows share their loads, and fill the registers.
_ROWS = LANES // 2
_TILE = _ROWS * LANES
_RUN = 32  # neighbouring references that share column sums
_RING = 16  # column sums that are kept, so the largest side of a patch
_OUTSIDE = 1e9  # the padding's value, which makes a patch that leaves the image far from all


class Matches(NamedTuple):
    """A row a reference, nearest first, itself first of all. Missing matches are at infinity."""

    rows: Ints
    columns: Ints
    distances: Floats


class Matcher:
    """Finds patches of `guide` by their summed squared difference."""

    def __init__(self, guide: Floats, size: int, radius: int) -> None:
        self.size, self.radius = size, radius
        height, width = (-(-(2 * radius + 1) // side) * side for side in (_ROWS, LANES))
        margins = ((radius, height - radius), (radius, width - radius))
        self.padded = np.pad(guide, margins, constant_values=_OUTSIDE)
        tiles = np.indices((height, width)).reshape(2, -1, _ROWS, width // LANES, LANES)
        self.offsets = tiles.swapaxes(2, 3).reshape(2, -1) - radius
        # A relative penalty of at most 1e-4 settles ties, as in flat areas, for the nearer patch.
        penalty = 5e-5 * np.square(self.offsets).sum(axis=0) / max(radius, 1) ** 2
        self.penalty = np.where(self.offsets.max(axis=0) <= radius, penalty, FAR).astype(np.float32)

    def nearest(self, rows: Ints, columns: Ints, wanted: int) -> Matches:
        """Positions must come row by row, from left to right."""
        window = self.offsets, self.penalty, self.radius
        return Matches(*_match(self.padded, *window, rows, columns, self.size, wanted))


@kernel
def _distances(
    padded: Floats,
    offsets: Ints,
    penalty: Floats,
    row: int,
    columns: Ints,
    size: int,
    sums: Floats,
    out: Floats,
) -> None:
    for tile in range(0, len(penalty), _TILE):
        top, shift, x = row + offsets[0, tile], offsets[1, tile], 0
        for n in range(len(columns)):
            x = max(x, columns[n])
            while x < columns[n] + size:
                there = column_sum = splat(0, _TILE)
                for i in range(_ROWS - 1):
                    there = slid(there, load(padded, (top + i, x + shift), LANES))
                for i in range(size):
                    there = slid(there, load(padded, (top + _ROWS - 1 + i, x + shift), LANES))
                    gap = there - padded[np.uint64(row + i), np.uint64(x)]
                    column_sum += gap * gap
                store(sums, (x & (_RING - 1), 0), column_sum)
                x += 1
            distance = splat(0, _TILE)
            for column in range(x - size, x):
                distance += load(sums, (column & (_RING - 1), 0), _TILE)
            store(out, (n, tile), distance + (distance + 1) * load(penalty, tile, _TILE))


@kernel
def _match(
    padded: Floats,
    offsets: Ints,
    penalty: Floats,
    radius: int,
    rows: Ints,
    columns: Ints,
    size: int,
    wanted: int,
) -> tuple[Ints, Ints, Floats]:
    found_rows = np.empty((len(rows), wanted), np.int64)
    found_columns = np.empty_like(found_rows)
    found_distances = np.empty((len(rows), wanted), np.float32)
    distances, sums = (
        aligned_zeros(_RUN, round_up(len(penalty), STRIDE)),
        aligned_zeros(_RING, _TILE),
    )
    distances[:, len(penalty) :] = FAR
    room, ranked = workspace(distances.shape[1]), np.empty(wanted, np.int64)
    start = 0
    while start < len(rows):
        stop = start + 1
        while stop < min(start + _RUN, len(rows)) and rows[stop] == rows[start]:
            stop += 1
        run = rows[start] + radius, columns[start:stop] + radius
        _distances(padded, offsets, penalty, *run, size, sums, distances)
        for n in range(start, stop):
            own = distances[n - start]
            found = nearest_first(own, ranked, room)
            for k in range(found):
                place = np.uint64(ranked[k])
                found_rows[n, k] = rows[n] + offsets[0, place]
                found_columns[n, k] = columns[n] + offsets[1, place]
                found_distances[n, k] = own[place]
            for k in range(found, wanted):
                found_rows[n, k], found_columns[n, k] = rows[n], columns[n]
                found_distances[n, k] = np.inf
        start = stop
    return found_rows, found_columns, found_distances
