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


def refit(codes: Codes, ridges: Floats, correlations: Floats, gram: Floats) -> Codes:
    """Ridge regression of each signal on the atoms of its code, with a ridge for each of them."""
    longest = int(codes.counts().max(initial=0))
    return codes._replace(values=_refit(*codes[:2], longest, ridges, correlations, gram))


@kernel
def _refit(
    starts: Ints, atoms: Ints, longest: int, ridges: Floats, correlations: Floats, gram: Floats
) -> Floats:
    values = np.empty(len(atoms), np.float32)
    work = aligned_zeros(longest, round_up(longest + WIDE, 2 * LANES) + LANES)
    for n in range(len(correlations)):
        first, size = starts[n], starts[n + 1] - starts[n]
        support, solution = atoms[first:], values[first:]
        for i in range(size):
            own = np.uint64(support[i])
            for j in range(np.uint64(i), np.uint64(size)):
                work[i, j] = gram[own, np.uint64(support[j])]
            work[i, i] += ridges[first + i]
            work[i, size] = correlations[n, own]
        _eliminate(work, size, size + 1)
        for i in range(size - 1, -1, -1):
            rest = work[i, size]
            for j in range(np.uint64(i + 1), np.uint64(size)):
                rest -= work[i, j] * solution[j]
            solution[i] = rest / work[i, i]
    return values
