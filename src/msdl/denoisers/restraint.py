"""A limit on what a method takes out of an image: no more than noise can account for.

The methods are made for the contrast of photographs. Far above it, one that codes down to an
error bound removes that much whether or not it is noise, and one that runs out of atoms far more.
"""

from collections.abc import Callable

import numpy as np

from msdl.dictionaries.dct import dct_matrix
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.errors import InputError
from msdl.runtime.progress import share
from msdl.runtime.threads import spans

_SIDE = 8
_MOST = 2  # times the noise's energy in a block: five standard deviations above it
_STEEP = 40  # a block's deviation over sigma that no 8-bit photograph has at sigma 4
_WIDE = 500  # a range over sigma at which a few pixels can mislead a method everywhere
_ROUGH = 0.55  # a share of small coefficients below which there is little to gain
_TOLERATED = 1 / 3  # of the energy removed: harm in so little is outweighed by the gain elsewhere
_PROBE = 0.3  # times sigma
_CLEAR = 0.65  # a share of noise in what was removed, above which the probe is no better a judge


def _blocks(image: Floats, rows: slice) -> Floats:
    """Those of one band. At the image's end a block overlaps the one before."""
    starts = np.minimum(np.arange(0, image.shape[1], _SIDE), image.shape[1] - _SIDE)
    band = image[rows.stop - _SIDE : rows.stop, np.add.outer(starts, np.arange(_SIDE))]
    return band.swapaxes(0, 1).reshape(-1, _SIDE**2)


def _removed(denoise: Callable[[Floats], Floats], noisy: Floats, sigma: float) -> Floats:
    removed = denoise(noisy)
    if not np.isfinite(np.subtract(noisy, removed, out=removed)).all():
        raise InputError("the method gave values that are not finite")
    for rows in reversed(spans(len(noisy), _SIDE)):
        energy = np.square(_blocks(removed, rows) / sigma).mean(axis=1)
        removed[rows] *= ((_MOST / np.maximum(energy, _MOST)) ** 2).repeat(_SIDE)[: noisy.shape[1]]
    return removed


def _small_coefficients(noisy: Floats, sigma: float) -> Array:
    """Their share of each block's DCT, band by band."""
    transform = floats(np.kron(*[dct_matrix(_SIDE)] * 2).T)
    bands = (_blocks(noisy, rows) / sigma for rows in spans(len(noisy), _SIDE))
    return np.array([(np.abs(blocks @ transform) < 2).mean(axis=1) for blocks in bands])


def _doubtful(noisy: Floats, removed: Floats, sigma: float, shares: Array) -> Array:
    """Blocks that are steep, or that lost more than their `shares` of small coefficients hold."""
    doubtful = np.empty(noisy.shape, bool)
    for rows, small in zip(spans(len(noisy), _SIDE), shares, strict=True):
        blocks, energy = _blocks(noisy, rows) / sigma, np.square(_blocks(removed, rows) / sigma)
        found = (energy.mean(axis=1) > _MOST * small**2) | (blocks.std(axis=1) > _STEEP)
        doubtful[rows] = found.repeat(_SIDE)[: noisy.shape[1]]
    return doubtful


def noise_in(
    noisy: Floats, sigma: float, denoise: Callable[[Floats], Floats], trusted: bool
) -> Floats:
    """What `denoise` removes, scaled down where it is not noise.

    Unless the method is `trusted`, a wide, rough or doubtful image gets a second run.
    That gives the scale of least expected error, by Monte Carlo SURE (Ramani, Blu and Unser 2008).
    """
    if trusted:
        return _removed(denoise, noisy, sigma)
    small = _small_coefficients(noisy, sigma)
    risky = small.mean() < _ROUGH or np.ptp(noisy) > _WIDE * sigma
    # Only the first run shows whether other images need a second. Few do, so little is kept for it.
    with share(0.5 if risky else 0.9):
        removed = _removed(denoise, noisy, sigma)
    doubtful, energies = _doubtful(noisy, removed, sigma, small), np.square(removed)
    at_stake = energies.sum(where=doubtful, dtype=float) > _TOLERATED * energies.sum(dtype=float)
    if risky or at_stake:
        probe = np.random.default_rng(1_000_003).standard_normal(noisy.shape, np.float32)
        change = _removed(denoise, noisy + np.float32(_PROBE * sigma) * probe, sigma) - removed
        change *= probe * np.float32(sigma / _PROBE)
        for part in (doubtful, ~doubtful):
            # The sum estimates the product of `removed` with the noise; take its lower bound.
            terms, energy = change[part], energies[part].sum(dtype=float)
            shared = terms.sum(dtype=float) - 2 * np.square(terms).sum(dtype=float) ** 0.5
            if shared < _CLEAR * energy:
                removed[part] *= max(shared, 0) / (energy or 1)
    return removed
