"""The coarse space of the envelope solver: smoothed aggregates of like pixels in small tiles.

The slow modes of Eq. 4 are nearly constant on clusters of similar intensity. Each cluster's
indicator, smoothed once by W, is a basis vector: a small dense patch around its tile.
"""

from typing import NamedTuple

import numpy as np

from msdl.emd.bilateral import MARGIN, RADIUS, SPAN, TAPS
from msdl.runtime.aligned import aligned_empty, aligned_zeros
from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import (
    Vector,
    first_packed,
    load,
    load_part,
    prefetch,
    second_packed,
    splat,
    store,
    store_part,
    total,
    where,
)
from msdl.runtime.threads import for_each, ordered_map, spans

TILE = 8
_BASIS = TILE + 2 * RADIUS  # side of a basis vector
_ROUGH = TILE + 4 * RADIUS  # side of (I - W) times it
_ROW = 32
_REACH = (_ROUGH - 1) // TILE
_MOST_A_TILE = 8
_PIECE, _RUN = 256, 64  # aggregates that a thread multiplies, or smooths, at a time


class Aggregates(NamedTuple):
    starts: Ints  # of each tile's aggregates, tiles in reading order
    tiles: Ints  # rows of (tile row, tile column)
    basis: Floats
    rough: Floats

    @classmethod
    def of(cls, image: Floats, weights: Floats, tonal: float | Floats) -> Aggregates:
        pixels, widths = _tiled(image), _tiled(np.broadcast_to(tonal, image.shape))
        height, width = pixels.shape[:2]
        ordered = np.sort(pixels.reshape(-1, TILE**2))
        starts, floors = _cut(ordered, widths.reshape(-1, TILE**2).min(axis=1))
        ranges = np.stack([floors, np.roll(floors, -1)], axis=1)
        ranges[starts[1:] - 1, 1] = np.inf
        tiles = np.indices((height, width)).reshape(2, -1).T.repeat(np.diff(starts), axis=0)
        basis = np.empty((len(floors), _BASIS, _BASIS), np.float32)
        rough = aligned_empty(len(floors) * _ROUGH, _ROW).reshape(len(floors), _ROUGH, _ROW)

        def smooth(part: slice) -> None:
            _smooth(weights, pixels, ranges[part], tiles[part], basis[part], rough[part])

        for_each(smooth, spans(len(tiles), _RUN))
        return cls(starts, tiles, basis, rough)

    def system(self, pins: Floats, smoothness: float) -> tuple[Ints, Ints, Floats]:
        """The upper triangle of both envelopes' coarse matrices, as rows, columns and values."""
        pieces = spans(len(self.tiles), _PIECE)
        parts = ordered_map(lambda p: _galerkin(*self, pins, smoothness, p.start, p.stop), pieces)
        rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
        return rows, columns, values


def _tiled(image: Floats) -> Floats:
    """As (tile row, tile column, row, column), with infinity beyond the image."""
    height, width = -(-np.array(image.shape) // TILE)
    filled = np.full((height * TILE, width * TILE), np.inf, np.float32)
    filled[: image.shape[0], : image.shape[1]] = image
    return floats(filled.reshape(height, TILE, width, TILE).swapaxes(1, 2))


@kernel
def _cut(ordered: Floats, tonal: Floats) -> tuple[Ints, Floats]:
    """Cut each tile's sorted intensities at gaps and after long runs; return each run's least."""
    starts = np.zeros(len(ordered) + 1, np.int64)
    floors = np.empty(ordered.size, np.float32)
    for tile, values in enumerate(ordered):
        first, width = starts[tile], tonal[tile]
        while True:
            floors[first], end = values[0], first + 1
            for i in range(1, len(values)):
                apart = values[i] - values[i - 1] > width or values[i] - floors[end - 1] > 3 * width
                if apart and values[i] < np.inf:
                    floors[end] = values[i]
                    end += 1
            if end - first <= _MOST_A_TILE:
                break
            width *= 1.25
        starts[tile + 1] = end
    return starts, floors[: starts[-1]]


@inlined
def _filtered_rows(
    weights: Floats, tiles: Ints, windows: Floats, a: int, row: int, inset: int
) -> tuple[Vector, Vector]:
    """Two rows of W times an aggregate's window, whose top and bottom `inset` rows are zero."""
    y, x = tiles[a, 0] * TILE - 2 * RADIUS + row, MARGIN + tiles[a, 1] * TILE - 2 * RADIUS
    first = second = splat(0, _ROW)
    if 0 <= y < 2 * len(weights):
        for i in range(max(0, inset + RADIUS - row), min(SPAN, _ROUGH - inset + RADIUS - row)):
            for j in range(TAPS):
                neighbours = load(windows, (a, row + i - RADIUS, j), _ROW)
                prefetch(weights, (y // 2, i * TAPS + j, x + 3 * _ROW // 2))
                word = load(weights, (y // 2, i * TAPS + j, x), _ROW)
                first += first_packed(word) * neighbours
                second += second_packed(word) * neighbours
    return first, second


@kernel
def _smooth(
    weights: Floats, pixels: Floats, ranges: Floats, tiles: Ints, basis: Floats, rough: Floats
) -> None:
    """Aggregates take turns at each pair of rows, so that neighbours share what is read of W."""
    count = len(tiles)
    indicators = aligned_zeros(count * _ROUGH, 48).reshape(count, _ROUGH, 48)
    smoothed = aligned_zeros(count * _ROUGH, 48).reshape(count, _ROUGH, 48)
    for a in range(count):
        for row in range(TILE):
            line = load(pixels, (tiles[a, 0], tiles[a, 1], row, 0), TILE)
            inside = where(line >= ranges[a, 0], where(line < ranges[a, 1], 1, 0), 0)
            store(indicators, (a, 2 * RADIUS + row, 3 * RADIUS), inside)
    for row in range(RADIUS - 1, RADIUS + _BASIS, 2):
        for a in range(count):
            for r, line in enumerate(
                _filtered_rows(weights, tiles, indicators, a, row, 2 * RADIUS)
            ):
                store(smoothed, (a, row + r, RADIUS), line)
    for row in range(0, _ROUGH, 2):
        for a in range(count):
            for r, line in enumerate(_filtered_rows(weights, tiles, smoothed, a, row, RADIUS)):
                store(rough, (a, row + r, 0), load(smoothed, (a, row + r, RADIUS), _ROW) - line)
    for a in range(count):
        for row in range(_BASIS):
            line = load(smoothed, (a, RADIUS + row, 2 * RADIUS), _ROW)
            store_part(basis, (a, row, 0), line, _BASIS)


@inlined
def _overlap(first: Floats, a: int, second: Floats, b: int, down: int, across: int) -> float:
    """The dot product of two square patches, the second `down` and `across` from the first."""
    side, sums = first.shape[1], splat(0, _ROW)
    shared = side - abs(across)
    for row in range(side - down if shared > 0 else 0):
        ours = load_part(first, (a, row + down, max(across, 0)), _ROW, shared)
        sums += ours * load_part(second, (b, row, max(-across, 0)), _ROW, shared)
    return total(sums)  # type: ignore[no-any-return]


@inlined
def _corner(tiles: Ints, a: int) -> tuple[int, int]:
    return MARGIN + tiles[a, 0] * TILE - RADIUS, MARGIN + tiles[a, 1] * TILE - RADIUS


@kernel
def _galerkin(
    starts: Ints,
    tiles: Ints,
    basis: Floats,
    rough: Floats,
    pins: Floats,
    smoothness: float,
    start: int,
    stop: int,
) -> tuple[Ints, Ints, Floats]:
    height, width = tiles[-1] + 1
    capacity = (stop - start) * (_REACH + 1) * (2 * _REACH + 1) * _MOST_A_TILE
    rows, columns = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    values, pinned = np.empty((capacity, 2), np.float32), np.empty((2, _BASIS, _BASIS), np.float32)
    found = 0
    for a in range(start, stop):
        (tile_row, tile_column), (top, left) = tiles[a], _corner(tiles, a)
        for e in range(2):
            for row in range(_BASIS):
                line = load_part(basis, (a, row, 0), _ROW, _BASIS) * load(
                    pins, (e, top + row, left), _ROW
                )
                store_part(pinned, (e, row, 0), line, _BASIS)
        for row in range(tile_row, min(tile_row + _REACH + 1, height)):
            first = starts[row * width + max(tile_column - _REACH, 0)]
            for b in range(
                max(first, a), starts[row * width + min(tile_column + _REACH + 1, width)]
            ):
                down, across = (row - tile_row) * TILE, (tiles[b, 1] - tile_column) * TILE
                shared = smoothness * _overlap(rough, a, rough, b, down, across)
                for e in range(2):
                    values[found, e] = shared + _overlap(pinned, e, basis, b, down, across)
                rows[found], columns[found] = a, b
                found += 1
    return rows[:found].copy(), columns[:found].copy(), values[:found].copy()


@kernel
def restrict(tiles: Ints, basis: Floats, frame: Floats) -> Floats:
    coarse = np.empty(len(tiles), np.float32)
    for a in range(len(tiles)):
        (top, left), sums = _corner(tiles, a), splat(0, _ROW)
        for row in range(_BASIS):
            sums += load_part(basis, (a, row, 0), _ROW, _BASIS) * load(
                frame, (top + row, left), _ROW
            )
        coarse[a] = total(sums)
    return coarse


@kernel
def add_prolonged(tiles: Ints, basis: Floats, coarse: Floats, frame: Floats) -> None:
    for a in range(len(tiles)):
        top, left = _corner(tiles, a)
        for row in range(_BASIS):
            at, line = (top + row, left), load_part(basis, (a, row, 0), _ROW, _BASIS)
            store(frame, at, load(frame, at, _ROW) + line * coarse[a])
