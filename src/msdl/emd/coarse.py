"""The coarse solve: banded Cholesky on overlapping vertical strips (additive Schwarz).

One band over a whole image costs the fourth power of its side. Strips of bounded width keep
time and memory proportional to the pixel count; an image up to 512 pixels wide is one strip.
"""

from functools import partial
from itertools import pairwise

import numpy as np
from scipy.linalg import lapack

from msdl.emd.aggregates import Aggregates
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.threads import ordered_map

_WHOLE = 64  # tiles across that are solved at once
_STRIP, _OVERLAP = 40, 8


class CoarseSolver:
    def __init__(self, aggregates: Aggregates, pins: Floats, smoothness: float) -> None:
        rows, columns, values = aggregates.system(pins, smoothness)
        across = aggregates.tiles[:, 1]
        width = int(across.max()) + 1
        count = 1 if width <= _WHOLE else -(-width // _STRIP)
        edges = np.linspace(0, width, count + 1)
        edges[[0, -1]] = -np.inf, np.inf
        self.strips = []
        for left, right in pairwise(edges):
            # Tapers whose squares sum to one keep the preconditioner symmetric and unbiased.
            depth = np.clip(np.minimum(across + 0.5 - left, right - across - 0.5) / _OVERLAP, -1, 1)
            inside = depth > -1
            number, kept = np.cumsum(inside) - 1, inside[rows] & inside[columns]
            local = number[rows[kept]], number[columns[kept]]
            factors = list(ordered_map(partial(_factor, *local), values[kept].T))
            taper = floats(np.sin(np.pi / 4 * (depth[inside] + 1)))
            self.strips.append((np.flatnonzero(inside), taper, factors))

    def solve(self, loads: Floats) -> Floats:
        solution = np.zeros_like(loads)
        for inside, taper, factors in self.strips:
            for e, factor in enumerate(factors):
                solution[e, inside] += taper * lapack.spbtrs(factor, taper * loads[e, inside], 1)[0]
        return solution


def _factor(rows: Array, columns: Array, values: Floats) -> Array:
    """Raise the diagonal until float32 can factor the nearly singular matrix."""
    depths = rows - columns
    for lift in 2e-6 * 10.0 ** np.arange(8):
        # A tiny fill stops the factor's entries from decaying into slow denormals.
        band = np.full((rows.max() + 1, depths.max() + 1), 1e-14, np.float32)
        band[columns, depths] += values
        band[:, 0] += lift * band[:, 0] + 1e-9
        factor, failed = lapack.spbtrf(band.T, lower=1, overwrite_ab=1)
        if not failed:
            return np.asarray(factor)
    raise ArithmeticError("the coarse envelope matrix is not positive definite")
