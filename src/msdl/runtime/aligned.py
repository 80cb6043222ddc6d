"""Buffers whose rows start on cache lines; a vector load that straddles two costs double."""

import numpy as np

from msdl.runtime.arrays import Floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import LANES


@inlined
def round_up(length: int, multiple: int) -> int:
    return (length + multiple - 1) // multiple * multiple


@kernel
def aligned_empty(rows: int, columns: int) -> Floats:
    """`columns` should be a multiple of the vector width."""
    raw = np.empty(rows * columns + LANES, np.float32)
    skip = (-np.int64(raw.ctypes.data // 4)) % LANES
    return raw[skip : skip + rows * columns].reshape(rows, columns)


@kernel
def aligned_zeros(rows: int, columns: int) -> Floats:
    zeros = aligned_empty(rows, columns)
    zeros.fill(0)
    return zeros


def padded(matrix: Floats, multiple: int) -> Floats:
    """Copy `matrix` into aligned rows, filled with zeros up to a multiple of `multiple`."""
    result = aligned_zeros(len(matrix), round_up(matrix.shape[1], multiple))
    result[:, : matrix.shape[1]] = matrix
    return result


def in_strips(matrix: Floats, width: int) -> Floats:
    """Copy `matrix` as (strip, row, column), so that a pass down a strip reads memory in order."""
    strips = padded(matrix, width).reshape(len(matrix), -1, width).swapaxes(0, 1)
    return padded(strips.reshape(-1, width), width).reshape(strips.shape)
