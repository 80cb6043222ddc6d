"""Products inside kernels, which may use the sums while they are in registers."""

import numpy as np

from msdl.runtime.arrays import Array, Floats
from msdl.runtime.compiled import inlined
from msdl.runtime.simd import LANES, Vector, load, multiply_add, splat, store

ROWS = 6
STRIP = 2 * LANES  # columns; their sums take twelve registers


@inlined
def dot(first: Floats, second: Floats) -> float:
    """In float64. A kernel with Numba's `dot` or `sum` imports SciPy whenever it is loaded."""
    result = 0.0
    for i in range(len(first)):
        result += np.float64(first[i]) * second[i]
    return result


@inlined
def strip_products(rows: Array, start: int, strips: Floats, strip: int) -> tuple[Vector, ...]:
    """Six rows, end to end in the flat array `rows` from `start`, times `strips[strip]`."""
    return part_products(rows, start, strips, strip, range(strips.shape[1]))


@inlined
def part_products(
    rows: Array, start: int, strips: Floats, strip: int, terms: range
) -> tuple[Vector, ...]:
    length = strips.shape[1]
    a = b = c = d = e = f = splat(0, STRIP)
    for k in terms:
        line = load(strips, (strip, k, 0), STRIP)
        a = multiply_add(a, line, rows[np.uint64(start + k)])
        b = multiply_add(b, line, rows[np.uint64(start + length + k)])
        c = multiply_add(c, line, rows[np.uint64(start + 2 * length + k)])
        d = multiply_add(d, line, rows[np.uint64(start + 3 * length + k)])
        e = multiply_add(e, line, rows[np.uint64(start + 4 * length + k)])
        f = multiply_add(f, line, rows[np.uint64(start + 5 * length + k)])
    return a, b, c, d, e, f


@inlined
def add_exact_product(out: Floats, rows: Floats, count: int, strips: Floats) -> None:
    """Both arrays must have room for whole strips, and for `count` rounded up to ROWS."""
    for strip in range(len(strips)):
        for first in range(0, count, ROWS):
            products = strip_products(rows, first * strips.shape[1], strips, strip)
            for k, sums in enumerate(products):
                at = first + k, strip * STRIP
                store(out, at, load(out, at, STRIP) + sums)
