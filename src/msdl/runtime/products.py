"""The inside of a matrix product, for kernels that use its sums while they are in registers."""

import numpy as np

from msdl.runtime.arrays import Floats
from msdl.runtime.compiled import inlined
from msdl.runtime.simd import LANES, Vector, load, splat

ROWS = 6
STRIP = 2 * LANES  # columns; their sums take twelve registers


@inlined
def strip_products(rows: Floats, start: int, strips: Floats, strip: int) -> tuple[Vector, ...]:
    """Six rows, end to end in the flat array `rows` from `start`, times `strips[strip]`."""
    length = strips.shape[1]
    a = b = c = d = e = f = splat(0, STRIP)
    for k in range(length):
        line = load(strips, (strip, k, 0), STRIP)
        a += line * rows[np.uint64(start + k)]
        b += line * rows[np.uint64(start + length + k)]
        c += line * rows[np.uint64(start + 2 * length + k)]
        d += line * rows[np.uint64(start + 3 * length + k)]
        e += line * rows[np.uint64(start + 4 * length + k)]
        f += line * rows[np.uint64(start + 5 * length + k)]
    return a, b, c, d, e, f
