"""Small Cholesky solves by the hundred thousand, where a LAPACK call each would dominate."""

import numpy as np

from msdl.runtime.aligned import aligned_zeros, round_up
from msdl.runtime.arrays import Floats, Ints
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import LANES, WIDE, load, load_part, store
from msdl.sparse.codes import Codes


@inlined
def _eliminate(work: Floats, size: int, columns: int) -> None:
    """Turn [A | B] into [U | U'^-1 B], where U'U = A. Reads and keeps the upper triangle."""
    for j in range(size):
        scale, first = np.float32(1), j // LANES * LANES
        for start in range(first, columns, WIDE):
            row = load_part(work, (j, start), WIDE, columns - start)
            for i in range(j):
                row -= load(work, (i, start), WIDE) * work[i, j]
            if start == first:
                floor = np.float32(1e-6) * work[j, j]
                store(work, (j, start), row)
                work[j, j] = max(work[j, j], floor)
                scale = np.float32(1) / np.sqrt(work[j, j])
                row = load(work, (j, start), WIDE)
            store(work, (j, start), row * scale)


@kernel
def whiteners(matrices: Floats, ridge: float) -> Floats:
    """For each matrix A, return the triangular W with W'W = (A + ridge I)^-1."""
    count, size, _ = matrices.shape
    work = aligned_zeros(size, round_up(2 * size + WIDE, LANES))
    result = np.zeros_like(matrices)
    for n in range(count):
        for i in range(size):
            for j in range(size):
                work[i, j], work[i, np.uint64(size + j)] = matrices[n, i, j], i == j
            work[i, i] += ridge
        _eliminate(work, size, 2 * size)
        for i in range(size):
            for j in range(size):
                result[n, i, j] = work[i, np.uint64(size + j)]
    return result


def refit(ridges: Floats, correlations: Floats, gram: Floats) -> Codes:
    """Ridge regression of each signal on the atoms whose entry in `ridges` is positive."""
    return Codes(*_refit(ridges, correlations, gram))


@kernel
def _refit(ridges: Floats, correlations: Floats, gram: Floats) -> tuple[Ints, Ints, Floats]:
    count, atom_count = ridges.shape
    starts = np.zeros(count + 1, np.int64)
    atoms, values = np.empty(ridges.size + 1, np.int64), np.empty(ridges.size, np.float32)
    work = aligned_zeros(atom_count, round_up(atom_count + WIDE, 2 * LANES) + LANES)
    for n in range(count):
        first, size = starts[n], 0
        support, solution = atoms[first:], values[first:]
        for atom in range(atom_count):
            support[size] = atom
            size += ridges[n, atom] > 0
        for i in range(size):
            own = np.uint64(support[i])
            for j in range(np.uint64(i), np.uint64(size)):
                work[i, j] = gram[own, np.uint64(support[j])]
            work[i, i] += ridges[n, own]
            work[i, size] = correlations[n, own]
        _eliminate(work, size, size + 1)
        for i in range(size - 1, -1, -1):
            rest = work[i, size]
            for j in range(np.uint64(i + 1), np.uint64(size)):
                rest -= work[i, j] * solution[j]
            solution[i] = rest / work[i, i]
        starts[n + 1] = first + size
    return starts, atoms[: starts[-1]].copy(), values[: starts[-1]].copy()
