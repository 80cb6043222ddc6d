"""Matrix products in 16-bit integers, which x86 runs at up to twice the rate of float32.

Each row and column is scaled to a norm that fits 16 bits, so that no sum can overflow 32. An
entry of the product is then off by about 1e-5 times the norms of its row and its column.
"""

from typing import NamedTuple

import numpy as np

from msdl.runtime.aligned import in_strips, padded, round_up
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import ROWS, STRIP, part_products
from msdl.runtime.simd import (
    WIDE,
    Vector,
    as_floats,
    load,
    load_part,
    multiply_add,
    slid,
    splat,
    store_part,
    store_whole,
    total,
    zipped,
)

_NORM = 32_000
_BATCH = 10 * ROWS


def _rounded_columns(matrix: Floats) -> tuple[Array, Floats]:
    """Each column as a row of int16, and its unit."""
    columns = padded(matrix.T, WIDE)
    units = floats(np.sqrt(np.vecdot(columns, columns)) / _NORM + 1e-30)
    return np.rint(columns / units[:, None]).astype(np.int16), units


class Rounded(NamedTuple):
    """The right-hand matrix."""

    strips: Floats  # each value's bits are the int16 of two neighbouring rows
    units: Floats  # of each column
    terms: Ints  # for each strip, the pairs of rows from and up to which it is not zero

    @classmethod
    def of(cls, matrix: Floats) -> Rounded:
        shorts, units = _rounded_columns(matrix)
        strips = in_strips(shorts.view(np.float32).T, STRIP)
        used = strips.view(np.int32).any(axis=2)
        ends = used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)
        return cls(strips, units, np.stack(ends, axis=1))

    def product(self, rows: Floats) -> Floats:
        return _product(rows, *self)


@kernel
def workspace(count: int, strips: Floats) -> tuple[Array, Array, Floats]:
    """Room to round `count` rows: as int16, the same memory as int32, and their units."""
    words = np.zeros(round_up(count, ROWS) * strips.shape[1], np.int32)
    return words.view(np.int16), words, np.zeros(count, np.float32)


@inlined
def round_run(values: Floats, length: int, shorts: Array) -> np.float32:
    """Round the first `length` values, with zeros up to a multiple of WIDE. Return their unit."""
    squares = splat(1e-30, WIDE)
    for i in range(0, length, WIDE):
        part = load_part(values, i, WIDE, length - i)
        squares += part * part
    unit: np.float32 = np.sqrt(total(squares)) / np.float32(_NORM)
    for i in range(0, length, WIDE):
        store_whole(shorts, i, load_part(values, i, WIDE, length - i) * (np.float32(1) / unit))
    return unit


@inlined
def add_product(
    out: Floats,
    rows: Floats,
    count: int,
    matrix: tuple[Floats, Floats, Ints],
    room: tuple[Array, Array, Floats],
) -> None:
    """Add the product of the first `count` rows to `out`."""
    (strips, column_units, terms), (shorts, words, row_units) = matrix, room
    length, pairs = rows.shape[1], strips.shape[1]
    for n in range(count):
        row_units[n] = round_run(rows[n], length, shorts[2 * pairs * n :])
    for strip in range(len(strips)):
        at, used = strip * STRIP, range(terms[strip, 0], terms[strip, 1])
        rest = len(column_units) - at
        units = load_part(column_units, at, STRIP, rest)
        for first in range(0, count, ROWS):
            for k, sums in enumerate(part_products(words, first * pairs, strips, strip, used)):
                if first + k < count:
                    old = load_part(out, (first + k, at), STRIP, rest)
                    new = old + as_floats(sums) * units * row_units[first + k]
                    store_part(out, (first + k, at), new, rest)


@kernel
def _product(rows: Floats, strips: Floats, units: Floats, terms: Ints) -> Floats:
    out, room = np.empty((len(rows), len(units)), np.float32), workspace(_BATCH, strips)
    for first in range(0, len(rows), _BATCH):
        count = min(_BATCH, len(rows) - first)
        out[first : first + count] = 0
        add_product(out[first:], rows[first:], count, (strips, units, terms), room)
    return out


def for_sparse_rows(matrix: Floats) -> tuple[Floats, Floats]:
    """Strips and units for `sparse_product`, with the columns in the order that `zipped` undoes."""
    shorts, units = _rounded_columns(matrix)
    rows = shorts.T.reshape(shorts.shape[1], -1, 2, STRIP // 4, 4).swapaxes(2, 3)
    return in_strips(rows.reshape(len(rows), -1).copy().view(np.float32), STRIP), units


@inlined
def sparse_product(
    strips: Floats, strip: int, support: Array, words: Array, start: int, end: int
) -> Vector:
    """WIDE columns of a sparse row's product, without units. `start` and `end` are even."""
    low = high = splat(0, STRIP)
    for k in range(np.uint64(start // 2), np.uint64(end // 2)):
        first = load(strips, (strip, support[k + k], 0), STRIP)
        pairs = zipped(first, load(strips, (strip, support[k + k + np.uint64(1)], 0), STRIP))
        low, high = multiply_add(low, pairs[0], words[k]), multiply_add(high, pairs[1], words[k])
    return as_floats(slid(slid(splat(0, WIDE), low), high))
