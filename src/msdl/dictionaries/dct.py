"""Discrete cosine bases, one atom a row."""

import math

import numpy as np

from msdl.patches.extraction import unit_rows
from msdl.runtime.arrays import Array, Floats, floats


def dct_matrix(size: int) -> Array:
    """The orthonormal 1-D DCT-II."""
    matrix = np.cos(np.pi * np.outer(np.arange(size), np.arange(size) + 0.5) / size)
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))


def _square_by_frequency(lines: Array) -> Floats:
    vertical, horizontal = np.divmod(np.arange(len(lines) ** 2), len(lines))
    return floats(np.kron(lines, lines)[np.argsort(vertical**2 + horizontal**2, kind="stable")])


def orthonormal_dct(size: int) -> Floats:
    """The 2-D DCT of `size` x `size` patches, from low to high frequency."""
    return _square_by_frequency(dct_matrix(size))


def overcomplete_dct(size: int, atoms: int) -> Floats:
    """Elad and Aharon's redundant DCT, from low to high frequency; atom 0 is constant."""
    per_axis = math.isqrt(atoms - 1) + 1
    lines = np.cos(np.pi * np.outer(np.arange(per_axis), np.arange(size)) / per_axis)
    lines[1:] -= lines[1:].mean(axis=1, keepdims=True)
    return unit_rows(_square_by_frequency(lines)[:atoms])
