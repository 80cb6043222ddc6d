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
    as_floats,
    load_part,
    splat,
    store_part,
    store_whole,
    total,
)

_NORM = 32_000
_BATCH = 10 * ROWS

Workspace = tuple[Array, Array, Floats]


def rounded_columns(matrix: Floats) -> tuple[Array, Floats]:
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
        shorts, units = rounded_columns(matrix)
        strips = in_strips(shorts.view(np.float32).T, STRIP)
        used = strips.view(np.int32).any(axis=2)
        ends = used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)
        return cls(strips, units, np.stack(ends, axis=1))

    def product(self, rows: Floats) -> Floats:
        return _product(rows, *self)


@kernel
def workspace(count: int, strips: Floats) -> Workspace:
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
def round_rows(rows: Floats, count: int, pairs: int, room: Workspace) -> None:
    for n in range(count):
        room[2][n] = round_run(rows[n], rows.shape[1], room[0][2 * pairs * n :])


@inlined
def add_product(
    out: Floats,
    rows: Floats,
    count: int,
    matrix: tuple[Floats, Floats, Ints],
    room: Workspace,
    onto: bool,
) -> None:
    """Add the product of the first `count` rows `onto` what is in `out`, or overwrite that."""
    (strips, column_units, terms), (_, words, row_units) = matrix, room
    pairs = strips.shape[1]
    round_rows(rows, count, pairs, room)
    for strip in range(len(strips)):
        at, used = strip * STRIP, range(terms[strip, 0], terms[strip, 1])
        rest = len(column_units) - at
        units = load_part(column_units, at, STRIP, rest)
        for first in range(0, count, ROWS):
            for k, sums in enumerate(part_products(words, first * pairs, strips, strip, used)):
                if first + k < count:
                    old = load_part(out, (first + k, at), STRIP, rest) if onto else splat(0, STRIP)
                    new = old + as_floats(sums) * units * row_units[first + k]
                    store_part(out, (first + k, at), new, rest)


@kernel
def _product(rows: Floats, strips: Floats, units: Floats, terms: Ints) -> Floats:
    out, room = np.empty((len(rows), len(units)), np.float32), workspace(_BATCH, strips)
    for first in range(0, len(rows), _BATCH):
        count = min(_BATCH, len(rows) - first)
        add_product(out[first:], rows[first:], count, (strips, units, terms), room, False)
    return out
