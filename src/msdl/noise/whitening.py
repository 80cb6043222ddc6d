"""Correlated noise, made white at several sizes (after Facciolo, Pierazzo and Morel 2017).

A method sees only as far as its patches, so each smaller size supplies the lowest frequencies.
"""

from collections.abc import Callable

import numpy as np

from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.progress import steps
from msdl.runtime.threads import spans

_SIZES = 3
_MOST = 12  # times that a frequency is raised or lowered
_CENTRE = 0.25  # octaves from the top of an octave's square of frequencies to its mean radius


def _sigma_at(spectrum: Array, octaves: Array | float) -> Array:
    return np.asarray(
        np.exp(np.interp(octaves, np.arange(len(spectrum)) + _CENTRE, np.log(spectrum)))
    )


def _scale(coefficients: Floats, spectrum: Array, size: int, power: int) -> None:
    """In place, whiten the DCT of an image halved `size` times; with a `power` of -1, undo that."""
    down, across = (np.arange(side) / side for side in coefficients.shape)
    for rows in spans(len(down), 64):
        octaves = size - np.log2(np.hypot.outer(down[rows], across) + 1e-9)
        gains = (_sigma_at(spectrum, size + 2) / _sigma_at(spectrum, octaves)).clip(
            1 / _MOST, _MOST
        )
        coefficients[rows] *= (gains / 2**size) ** power


def correlated_noise_in(
    noisy: Floats, spectrum: Array, white_noise_in: Callable[[Floats, float], Floats], min_side: int
) -> Floats:
    """`spectrum` is the noise's sigma in each octave, finest first. `noisy` is overwritten."""
    from scipy.fft import dctn, idctn

    sizes = [size for size in reversed(range(_SIZES)) if min(noisy.shape) >> size >= min_side]
    mean, removed = noisy.mean(), np.zeros((0, 0), np.float32)
    noisy -= mean
    whole = dctn(noisy, norm="ortho", overwrite_x=True)
    for size in steps(sizes, [0.25**size for size in sizes]):
        kept = removed[: len(removed) // 2, : removed.shape[1] // 2].copy()
        small = floats(whole[: len(whole) >> size, : whole.shape[1] >> size])
        _scale(small, spectrum, size, 1)
        small = idctn(small, norm="ortho", overwrite_x=True)
        small += mean
        sigma = float(_sigma_at(spectrum, size + 2)) / 2**size
        removed = dctn(white_noise_in(small, sigma), norm="ortho", overwrite_x=True)
        _scale(removed, spectrum, size, -1)
        removed[: len(kept), : kept.shape[1]] = kept
    removed[0, 0] = 0
    return floats(idctn(removed, norm="ortho", overwrite_x=True))
