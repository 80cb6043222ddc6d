"""The coarse solve: banded Cholesky on overlapping vertical strips (additive Schwarz).

One band over a whole image costs the fourth power of its side. Strips of bounded width keep
time and memory proportional to the pixel count; an image up to 512 pixels wide is one strip.
"""

from itertools import pairwise

import numpy as np

from msdl.emd.banded import BandFactor
from msdl.runtime.arrays import Floats, Ints, floats

_WHOLE = 64  # tiles across that are solved at once
_STRIP, _OVERLAP = 40, 8


class CoarseSolver:
    def __init__(self, across: Ints, rows: Ints, columns: Ints, values: Floats) -> None:
        """From each unknown's column of tiles, and the matrix's upper triangle."""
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
            factor = BandFactor.of(*local, values[kept])
            taper = floats(np.sin(np.pi / 4 * (depth[inside] + 1)))
            self.strips.append((np.flatnonzero(inside), taper, factor))

    def solve(self, loads: Floats) -> Floats:
        solution = np.zeros_like(loads)
        for inside, taper, factor in self.strips:
            solution[inside] += taper * factor.solve(taper * loads[inside])
        return solution
