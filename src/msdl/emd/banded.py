"""Cholesky's U'U = A for a band matrix, without the GIL, which SciPy's LAPACK calls hold.

Row j is stored from column j // STRIP * STRIP on, so that all vectors lie on the same columns.
The diagonal is kept apart, inverted.
"""

from typing import NamedTuple

import numpy as np

from msdl.runtime.aligned import aligned_empty, aligned_zeros, round_up
from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import STRIP
from msdl.runtime.simd import lane_numbers, load, splat, store, total, where

_BLOCK = 4  # rows that are eliminated together
_FILL = 1e-14  # in place of zero, it stops the factor's entries from decaying into slow denormals


class BandFactor(NamedTuple):
    upper: Floats
    inverse_pivots: Floats

    @classmethod
    def of(cls, rows: Ints, columns: Ints, values: Floats) -> BandFactor:
        """From the upper triangle. The diagonal is raised until float32 can factor the matrix."""
        size = round_up(int(rows.max()) + 1, _BLOCK)
        width = round_up((columns - rows).max() + STRIP, 2 * STRIP) + STRIP  # odd, to share no set
        factor = cls(aligned_empty(size, width), np.empty(size, np.float32))
        for lift in 2e-6 * 10.0 ** np.arange(8):
            if _factor(*factor, rows, columns, values, lift):
                return factor
        raise ArithmeticError("the matrix is not positive definite")

    def solve(self, loads: Floats) -> Floats:
        return _solve(*self, loads)


@inlined
def _start(row: int) -> int:
    return row & -STRIP


@kernel
def _factor(
    upper: Floats, inverse_pivots: Floats, rows: Ints, columns: Ints, values: Floats, lift: float
) -> bool:
    size, width = upper.shape
    for j in range(size):
        for x in range(0, width, STRIP):
            store(upper, (j, x), splat(_FILL, STRIP))
        upper[j, j - _start(j)] = 1e-9
    for k, row in enumerate(rows):
        upper[row, columns[k] - _start(row)] += values[k] * (1 + lift * (row == columns[k]))
    above = np.empty((width, _BLOCK), np.float32)
    for j in range(0, size, _BLOCK):
        _subtract_earlier(upper, j, above)
        for row in range(j, j + _BLOCK):
            own = row - _start(row)
            if not upper[row, own] > 0:
                return False
            inverse_pivots[row] = scale = np.float32(1) / np.sqrt(upper[row, own])
            for x in range(0, width, STRIP):
                line = load(upper, (row, x), STRIP) * scale
                store(upper, (row, x), where(lane_numbers(STRIP) > own - x, line, 0))
            for later in range(row + 1, j + _BLOCK):
                factor = upper[row, own + later - row]
                for x in range(0, width, STRIP):
                    line = load(upper, (later, x), STRIP) - load(upper, (row, x), STRIP) * factor
                    store(upper, (later, x), line)
    return True


@inlined
def _subtract_earlier(upper: Floats, j: int, above: Floats) -> None:
    """Eliminate all rows before `j` from the block of rows that starts there."""
    width, start = upper.shape[1], _start(j)
    first = max(start + STRIP - width, 0)
    for i in range(first, j):
        store(above, (i - first, 0), load(upper, (i, j - _start(i)), _BLOCK))
    for x in range(0, width, STRIP):
        a = b = c = d = splat(0, STRIP)
        for i in range(max(start + x + STRIP - width, 0), j):
            line, k = load(upper, (i, start + x - _start(i)), STRIP), np.uint64(i - first)
            a, b = a + line * above[k, 0], b + line * above[k, 1]
            c, d = c + line * above[k, 2], d + line * above[k, 3]
        for r, sums in enumerate((a, b, c, d)):
            store(upper, (j + r, x), load(upper, (j + r, x), STRIP) - sums)


@kernel
def _solve(upper: Floats, inverse_pivots: Floats, loads: Floats) -> Floats:
    size, width = upper.shape
    work = aligned_zeros(2, round_up(size, STRIP) + width)
    rest, solution = work[0], work[1]
    for j, value in enumerate(loads):
        rest[j] = value
    for j in range(size):
        start, known = _start(j), rest[j] * inverse_pivots[j]
        for x in range(0, width, STRIP):
            line = load(rest, start + x, STRIP) - load(upper, (j, x), STRIP) * known
            store(rest, start + x, line)
    for j in range(size - 1, -1, -1):
        start, sums = _start(j), splat(0, STRIP)
        for x in range(width - STRIP, -1, -STRIP):  # the values just found come last
            sums += load(upper, (j, x), STRIP) * load(solution, start + x, STRIP)
        found = (rest[j] * inverse_pivots[j] - total(sums)) * inverse_pivots[j]
        old = load(solution, start, STRIP)
        store(solution, start, where(lane_numbers(STRIP) != j - start, old, found))
    return work[1, : len(loads)]
