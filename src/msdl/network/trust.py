"""How much of a correction to apply. On exact patterns, BM3D errs less than a network does.

Detail that BM3D lost lies in the residual, so a correction that restores some agrees with that.
One that opposes it only smooths: right in flat areas, and a risk among sharp, repeated edges.
A cell is a square of `MULTIPLE` pixels a side.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msdl.network.unet import MULTIPLE, RESIDUAL
from msdl.runtime.arrays import Floats, floats

_CELLS = 5  # across a neighbourhood
# Chosen on drawn patterns and held-out photographs; the latter lose under 0.01 dB.
_AGREEMENTS, _TRUSTS = (-3, -1), (0.15, 1)
_STEEP = 0.5  # mean squared slope, in sigmas
# Among slopes this sheer, BM3D removes all the noise only from exact patterns. Agreement is docked.
_SHEER, _WARINESS = 8, 3
# A correction with less mean square than this gains little on detail, and can spoil a pattern.
_SLIGHT = 0.005
_QUIET = 0.05  # mean squared residual below which an area holds no noise, and is left alone
# On flat ground the residual is all of the noise. Less, as of a few photons, is new to the network.
_FLAT, _SHORT_OF_SIGMA = 0.05, (0.55, 0.85)


def _nearby(values: Floats) -> Floats:
    """For each cell of the image, the sum over the cells around it."""
    bands = values.reshape(-1, MULTIPLE, values.shape[1]).sum(axis=1)
    cells = np.pad(bands.reshape(len(bands), -1, MULTIPLE).sum(axis=2), _CELLS // 2)
    return floats(sliding_window_view(cells, (_CELLS, _CELLS)).sum(axis=(2, 3)))


def trust(change: Floats, seen: Floats) -> Floats:
    """A factor for each cell of `change`, which was predicted from the features `seen`."""
    inside, residual = floats(seen[..., 0] > 0), seen[..., RESIDUAL]
    pixels = _nearby(inside)
    energy = _nearby(change * change * inside) + 1e-3
    agreement = _nearby(change * residual) / energy
    slopes = _nearby(seen[..., RESIDUAL + 1] ** 2 + seen[..., RESIDUAL + 2] ** 2) / pixels
    noise = _nearby(residual**2) / pixels
    agreement -= _WARINESS * np.minimum(noise, 1) * slopes / (slopes + _SHEER)
    worth = np.interp(agreement, _AGREEMENTS, _TRUSTS) / (1 + (_SLIGHT * pixels / energy) ** 2)
    doubt = (1 - worth) * slopes / (slopes + _STEEP)
    noisy = np.minimum(noise / _QUIET, 1)
    strange = np.interp(noise, _SHORT_OF_SIGMA, (1, 0)) * _FLAT / (_FLAT + slopes)
    return floats((1 - doubt) * (1 - strange) * noisy)


def trusted(change: Floats, factors: Floats) -> Floats:
    """`change` times its cells' factors, in place."""
    height, width = change.shape
    change *= factors.repeat(MULTIPLE, axis=1).repeat(MULTIPLE, axis=0)[:height, :width]
    return change
