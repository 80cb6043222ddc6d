"""A batch's sparse codes as lists, and their products with the atoms, in 16 bits or in float32."""

import numpy as np

from msdl.runtime.aligned import in_strips, round_up
from msdl.runtime.arrays import Array, Floats, Ints
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import STRIP
from msdl.runtime.rounded import round_run, rounded_columns
from msdl.runtime.simd import WIDE, Vector, as_floats, load, multiply_add, slid, splat, zipped
from msdl.sparse.codes import list_nonzeros

# Where each row's list starts; its atoms and values; those as int16, and in pairs; its unit.
Lists = tuple[Ints, Array, Floats, Array, Array, Floats]


def for_lists(atoms: Floats) -> tuple[Floats, Floats]:
    """Strips of int16, in the order that `zipped` undoes, and their units."""
    shorts, units = rounded_columns(atoms)
    rows = shorts.T.reshape(shorts.shape[1], -1, 2, STRIP // 4, 4).swapaxes(2, 3)
    words = rows.reshape(len(rows), -1).copy().view(np.float32)
    return in_strips(words, STRIP), units


@kernel
def row_lists(rows: int, columns: int) -> Lists:
    starts, room = np.zeros(rows + 1, np.int64), rows * columns + WIDE
    atoms, values = np.empty(room, np.uint32), np.empty(room, np.float32)
    shorts = np.empty(room, np.int16)
    return starts, atoms, values, shorts, shorts.view(np.int32), np.empty(rows, np.float32)


@inlined
def list_row(lists: Lists, codes: Floats, n: int) -> None:
    """Rows are listed in order. A zero fills each list up to an even length."""
    starts, atoms, values, shorts, _, units = lists
    start, end = starts[n], list_nonzeros(codes, n, atoms, values, starts[n])
    atoms[end], values[end], starts[n + 1] = 0, 0, round_up(end, 2)
    units[n] = round_run(values[start:], end - start, shorts[start:])


@inlined
def listed_product(
    lists: Lists, n: int, matrix: tuple[Floats, Floats], floating: Floats, i: int, exact: bool
) -> Vector:
    """WIDE columns from `i` of row `n`'s product with a matrix from `for_lists`, or its strips."""
    (starts, atoms, values, _, pairs, units), strip = lists, i // WIDE
    (rounded, column_units), sums = matrix, splat(0, WIDE)
    if exact:
        for k in range(np.uint64(starts[n]), np.uint64(starts[n + 1])):
            sums += load(floating, (strip, atoms[k], 0), WIDE) * values[k]
        return sums
    low = high = splat(0, STRIP)
    for k in range(np.uint64(starts[n] // 2), np.uint64(starts[n + 1] // 2)):
        first = load(rounded, (strip, atoms[k + k], 0), STRIP)
        both = zipped(first, load(rounded, (strip, atoms[k + k + np.uint64(1)], 0), STRIP))
        low, high = multiply_add(low, both[0], pairs[k]), multiply_add(high, both[1], pairs[k])
    return as_floats(slid(slid(sums, low), high)) * load(column_units, i, WIDE) * units[n]
