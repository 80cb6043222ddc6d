"""The strength of white noise, measured from a noisy image."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError

_SIDE = 7
_PATCHES = 70_000
_ROUNDS, _ROUGHEST = 4, 2


def _tail_variance(patches: Array) -> float:
    """The mean of the covariance's flat tail of eigenvalues (Chen, Zhu and Heng 2015)."""
    powers = np.linalg.eigvalsh(np.cov(patches.T))
    while powers.mean() > np.median(powers) and len(powers) > 2:
        powers = powers[:-1]
    return max(float(powers.mean()), 0)


def _whole_patches(plane: Array, missing: Array) -> Array:
    """Of the larger side if the image holds enough of them."""
    step = int((np.count_nonzero(~missing) / _PATCHES) ** 0.5) + 1
    for side in (_SIDE, 4):
        windows, holes = (
            sliding_window_view(v, (side, side))[::step, ::step] for v in (plane, missing)
        )
        patches = windows[~holes.any(axis=(2, 3))].reshape(-1, side**2)
        if len(patches) >= (65 - _SIDE) ** 2:
            break
    if len(patches) < 2 * side**2 and np.count_nonzero(~missing) > 32**2:
        raise InputError("too many scattered pixels are missing to estimate the noise: give sigma")
    return np.asarray(patches)


def estimate_sigma(plane: Array, missing: Array) -> float:
    """Estimate from the patches that noise alone could explain (Liu, Tanaka and Okutomi 2013).

    Patches that are mostly one value, such as borders and saturated areas, hold no noise and are
    left out.
    """
    patches = _whole_patches(plane, missing)
    side, present = math.isqrt(patches.shape[1]), plane[~missing]
    clipped = ((patches == present.min()) | (patches == present.max())).mean(axis=1)
    flat = (patches[:, 1:] == patches[:, :-1]).mean(axis=1)
    patches = patches[(clipped < 0.5) & (flat < 0.5)].astype(float)
    if len(patches) < 2 * side**2:
        return 0
    squares = patches.reshape(-1, side, side)
    # Its expectation under noise alone is the noise's variance.
    roughness = sum(np.square(np.diff(squares, axis=a)).mean(axis=(1, 2)) for a in (1, 2)) / 4
    variance = _tail_variance(patches)
    for _ in range(_ROUNDS):
        weak = roughness <= _ROUGHEST * variance
        if np.count_nonzero(weak) < max(10 * side**2, len(patches) / 50):
            break
        variance = _tail_variance(patches[weak])
    return float(variance**0.5)
