"""The coarse solve: banded Cholesky on overlapping vertical strips (additive Schwarz).

One band over a whole image costs the fourth power of its side. Strips of bounded width keep
time and memory proportional to the pixel count; an image up to 512 pixels wide is one strip.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from msdl.emd.banded import BandFactor
from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.threads import ordered_map

_WHOLE = 64  # tiles across that are solved at once
_STRIP, _OVERLAP = 40, 8


class CoarseSolver(NamedTuple):
    strips: list[tuple[Ints, Floats, BandFactor]]  # each one's unknowns, taper and factor

    def solve(self, loads: Floats) -> Floats:
        solution = np.zeros_like(loads)
        for inside, taper, factor in self.strips:
            solution[inside] += taper * factor.solve(taper * loads[inside])
        return solution


def coarse_solvers(across: Ints, rows: Ints, columns: Ints, values: Floats) -> list[CoarseSolver]:
    """From each unknown's column of tiles, and upper triangles: a column of `values` for each."""
    width = int(across.max()) + 1
    count = 1 if width <= _WHOLE else -(-width // _STRIP)
    edges = np.linspace(0, width, count + 1)
    edges[[0, -1]] = -np.inf, np.inf

    def strip(ends: tuple[float, float]) -> list[tuple[Ints, Floats, BandFactor]]:
        # Tapers whose squares sum to one keep the preconditioner symmetric and unbiased.
        depth = np.minimum(across + 0.5 - ends[0], ends[1] - across - 0.5) / _OVERLAP
        inside = depth > -1
        number, kept = np.cumsum(inside) - 1, np.flatnonzero(inside[rows] & inside[columns])
        local = number[rows[kept]], number[columns[kept]]
        taper = floats(np.sin(np.pi / 4 * (np.minimum(depth[inside], 1) + 1)))
        factors = ordered_map(lambda own: BandFactor.of(*local, own[kept]), values.T)
        return [(np.flatnonzero(inside), taper, factor) for factor in factors]

    strips = ordered_map(strip, pairwise(edges))
    return [CoarseSolver(list(own)) for own in zip(*strips, strict=True)]
