"""BM3D's collaborative filter: transform a group of blocks, shrink it, and transform it back.

A block's spectrum is held as tiles of 8 by 8, a tile a row, so that one tile is one vector.
"""

from typing import NamedTuple

import numpy as np

from msdl.patches.aggregation import Estimates
from msdl.patches.grouping import Groups
from msdl.runtime.aligned import aligned_zeros, padded
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import absolute, load, outer, splat, store, total, where

_SIDE = 8
_TILE = _SIDE * _SIDE
_HALF_POWER = 0.5**0.5


class Transform(NamedTuple):
    """A separable transform and its inverse, transposed and filled up to whole tiles."""

    forward: Floats
    inverse: Floats

    @classmethod
    def of(cls, matrix: Array) -> Transform:
        return cls(*(padded(floats(m.T), _SIDE) for m in (matrix, np.linalg.inv(matrix))))


def with_margin(image: Floats) -> Floats:
    """The filter reads whole tiles, and so a little past the last block."""
    return np.pad(image, ((0, 0), (0, _SIDE)))


def filter_groups(
    noisy: Floats, pilot: Floats | None, groups: Groups, transform: Transform, level: float
) -> Estimates:
    """Threshold at `level` or, given a pilot, Wiener-filter at that noise level.

    Only the matches under the bound are used, cut down to a power of two.
    """
    sizes = 1 << np.log2(groups.close).astype(np.int64)
    images = noisy, noisy if pilot is None else pilot, pilot is not None
    patches, rows, columns, weights = _filter(
        *images, groups.rows, groups.columns, sizes, *transform, np.float32(level)
    )
    return Estimates(patches, rows, columns, weights=weights)


@inlined
def _turn(
    source: Floats, starts: Ints, pitch: int, strip: int, matrix: Floats, out: Floats
) -> None:
    """Write (M X)' for each block X. Twice over, that is M X M'.

    In the flat `source`, a block's rows are `pitch` apart, and its strips of 8 columns `strip`.
    """
    size, side = matrix.shape
    for left in range(0, side, _SIDE):
        for right in range(0, side, _SIDE):
            for n in range(len(starts)):
                sums, at = splat(0, _TILE), starts[n] + left // _SIDE * strip
                for k in range(size):
                    row = load(source, at + k * pitch, _SIDE)
                    sums += outer(row, load(matrix, (k, right), _SIDE))
                store(out, (n * side + right) * side + left * _SIDE, sums)


@inlined
def _haar_level(group: Floats, length: int, members: int, gap: int) -> None:
    """One level of the orthonormal Haar transform, in place; it is its own inverse."""
    for member in range(0, members, 2 * gap):
        for i in range(member * length, (member + 1) * length, _TILE):
            first, second = load(group, i, _TILE), load(group, i + gap * length, _TILE)
            store(group, i, (first + second) * _HALF_POWER)
            store(group, i + gap * length, (first - second) * _HALF_POWER)


@inlined
def _shrink(group: Floats, guide: Floats, count: int, level: np.float32, wiener: bool) -> float:
    """Shrink `count` coefficients in place, and return the sum of their squared gains."""
    kept = splat(0, _TILE)
    for i in range(0, count, _TILE):
        coefficients = load(group, i, _TILE)
        if wiener:
            power = load(guide, i, _TILE) * load(guide, i, _TILE)
            gain = power / (power + level * level)
        else:
            gain = where(absolute(coefficients) > level, 1, 0)
        kept += gain * gain
        store(group, i, coefficients * gain)
    return float(total(kept))


@kernel
def _filter(
    noisy: Floats,
    pilot: Floats,
    wiener: bool,
    rows: Ints,
    columns: Ints,
    sizes: Ints,
    forward: Floats,
    inverse: Floats,
    level: np.float32,
) -> tuple[Floats, Ints, Ints, Floats]:
    (size, side), width, count = forward.shape, noisy.shape[1], sum(sizes)
    length, strip = side * side, side * _SIDE
    buffers = aligned_zeros(3, rows.shape[1] * length)
    group, guide, halfway = buffers[0], buffers[1], buffers[2]
    tiled, corners = np.arange(rows.shape[1]) * length, np.empty(rows.shape[1], np.int64)
    patches = np.empty(count * size * size + _SIDE, np.float32)
    places, weights, done = np.empty((2, count), np.int64), np.empty(count, np.float32), 0
    for n, members in enumerate(sizes):
        for i in range(members):
            places[0, done + i], places[1, done + i] = rows[n, i], columns[n, i]
            corners[i] = rows[n, i] * width + columns[n, i]
        for which in range(1 + wiener):
            image, spectra = (pilot if which else noisy).ravel(), buffers[which]
            _turn(image, corners[:members], width, _SIDE, forward, halfway)
            _turn(halfway, tiled[:members], _SIDE, strip, forward, spectra)
            gap = 1
            while gap < members:
                _haar_level(spectra, length, members, gap)
                gap *= 2
        kept = _shrink(group, guide, members * length, level, wiener)
        gap = members // 2
        while gap:
            _haar_level(group, length, members, gap)
            gap //= 2
        _turn(group, tiled[:members], _SIDE, strip, inverse, halfway)
        _turn(halfway, tiled[:members], _SIDE, strip, inverse, group)
        for i in range(members):
            # A row's last strip runs into the next row, so the strips go from right to left.
            for left in range(side - _SIDE, -1, -_SIDE):
                for y in range(size):
                    row = load(group, i * length + left * side + y * _SIDE, _SIDE)
                    store(patches, ((done + i) * size + y) * size + left, row)
            weights[done + i] = 1 / max(kept, 1)
        done += members
    return patches[:-_SIDE].reshape(count, size * size), places[0], places[1], weights
