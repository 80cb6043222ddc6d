"""A Wiener filter whose signal is each patch's group of similar patches."""

from typing import NamedTuple

import numpy as np

from msdl.patches.aggregation import Estimates, aggregate
from msdl.patches.extraction import energies, extract, remove_means
from msdl.patches.grid import Grid
from msdl.patches.grouping import Search, group_finder
from msdl.runtime.arrays import Floats, Ints, floats
from msdl.sparse.cholesky import whiteners

# Tuned on held-out training images.
_SIZE, _GROUP, _RIDGE, _COPIES, _MUCH_NOISE = 6, 32, 0.7, 3, 0.3
_SINGLE_PRECISION = 1e4  # the largest condition number to trust float32 with


class Pass(NamedTuple):
    step: int  # between references
    radius: int
    alike: float  # patches whose mean squared difference is below this many sigma^2 are copies


def _scaled_inverses(groups: Floats, ridge: float) -> Floats:
    """ridge (ZZ' + ridge I)^-1, in float64 wherever float32 would lose the ridge in ZZ'."""
    grams = groups @ floats(groups.mT)
    steep = np.linalg.trace(grams) > _SINGLE_PRECISION * ridge
    grams[steep] = 0
    whiten = whiteners(grams, ridge)
    inverses = ridge * (floats(whiten.mT) @ whiten)
    if steep.any():
        exact = groups[steep].astype(float)
        inverses[steep] = np.linalg.inv(exact @ exact.mT / ridge + np.eye(_GROUP))
    return floats(inverses)


def nonlocal_wiener(noisy: Floats, pilot: Floats, sigma: float, kind: Pass) -> Floats:
    """Rebuild each noisy patch from its group, by the ridge regression that rebuilds the pilot's.

    With the pilot's group as the rows of Z, the weights are ZZ'(ZZ' + ridge I)^-1. A patch with
    several copies, as on flat or repeated ground, keeps its pilot: their mean would be noisier.
    So does one that is like no other. With `alike` at 0, every patch is rebuilt.
    """
    step, radius, alike = kind
    find = group_finder(pilot, Search(_SIZE, step, radius, _GROUP))
    energy = (_SIZE * float(sigma)) ** 2
    ridge = _RIDGE * energy

    def estimate(rows: Ints, columns: Ints) -> Estimates:
        matches = find(rows, columns)
        places = matches.rows.ravel(), matches.columns.ravel()
        guides, patches = (
            extract(v, *places, _SIZE).reshape(len(rows), -1) for v in (pilot, noisy)
        )
        means = remove_means(patches)
        groups = floats(guides - means[:, None]).reshape(len(rows), _GROUP, -1)
        weights = np.eye(_GROUP, dtype=np.float32) - _scaled_inverses(groups, ridge)
        filtered = weights @ patches.reshape(groups.shape)
        passed = energies(weights)  # the share of the noise that each patch keeps
        if alike:
            apart = energies(groups[:, _COPIES] - groups[:, 0]).astype(float) / (alike * energy)
            used = (1 - 1 / (1 + apart**2))[:, None] / (1 + (passed / _MUCH_NOISE) ** 2)
            filtered += floats(1 - used)[..., None] * (groups - filtered)
        trust = floats(1 / np.maximum(passed.ravel(), 1 / _GROUP))
        return Estimates(filtered.reshape(-1, _SIZE**2), *places, means.repeat(_GROUP), trust)

    grid = Grid.square(step)
    return aggregate(noisy.shape, _SIZE, grid, estimate, reach=radius, batch=128).average()
