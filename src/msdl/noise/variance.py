"""The variance of white noise, from the patches of a noisy image."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msdl.runtime.arrays import Array
from msdl.runtime.errors import InputError

_SIDE = 7
_PATCHES = 20_000
_DENSE = 124**2  # pixels, below which every patch is needed
_ROUNDS, _ROUGHEST = 4, 2
_BINS, _IN_A_BIN = 12, 800


class Points(NamedTuple):
    """The noise's variance at some levels of brightness, and how many patches each rests on."""

    levels: Array
    variances: Array
    counts: Array


def noisy_patches(channels: Array, missing: Array) -> Array:
    """As (channel, patch, pixel), without those that hold a gap, a border or a saturated area."""
    present = np.count_nonzero(~missing.any(axis=2))
    step = max(int((present / _PATCHES) ** 0.5) + 1, 1 if present < _DENSE else 2)
    for side in (_SIDE, 4):
        windows, holes = (
            sliding_window_view(v, (side, side), (0, 1))[::step, ::step]
            for v in (channels, missing)
        )
        patches = windows[~holes.any(axis=(2, 3, 4))].reshape(-1, channels.shape[2], side**2)
        if len(patches) >= (65 - _SIDE) ** 2:
            break
    if len(patches) < 2 * side**2 and present > 32**2:
        raise InputError("too many scattered pixels are missing to estimate the noise: give sigma")
    repeats = (patches[..., 1:] == patches[..., :-1]).mean(axis=(1, 2))
    usual = np.median(repeats[repeats < 1]) if (repeats < 1).any() else 0  # high with few photons
    return np.ascontiguousarray(patches[repeats < 0.5 + usual].swapaxes(0, 1), float)


def _tail_variance(patches: Array) -> float:
    """The mean of the covariance's flat tail of eigenvalues (Chen, Zhu and Heng 2015).

    A tail is flat if its mean is at most its median, as that of the two least always is.
    """
    powers = np.linalg.eigvalsh(patches.T @ patches / len(patches))[1:]  # the means are gone
    lengths = np.arange(2, len(powers) + 1)
    means = np.cumsum(powers)[1:] / lengths
    flat = means[means <= (powers[(lengths - 1) // 2] + powers[lengths // 2]) / 2]
    # Chance spreads the eigenvalues, so the longest flat tail lacks some of the noise's own.
    return max(float(flat[-1]), 0) * (1 + 0.25 * math.sqrt(patches.shape[1] / len(patches)))


def weak_variance(patches: Array, quantum: float = 0) -> tuple[float, Array]:
    """The variance in the patches that noise alone could explain (Liu, Tanaka and Okutomi 2013).

    Also returns which those are. `quantum` is the least step between two values.
    """
    size, side = patches.shape[1], math.isqrt(patches.shape[1])
    if len(patches) < 2 * size:
        return 0, np.zeros(len(patches), bool)
    patches = patches - patches.mean(axis=1, keepdims=True)
    steps = (np.diff(patches.reshape(-1, side, side), axis=axis) for axis in (1, 2))
    # Its expectation under noise alone is the noise's variance.
    roughness = sum(np.einsum("nij,nij->n", s, s) for s in steps) / (4 * side * (side - 1))
    variance, before = _tail_variance(patches), len(patches)
    for _ in range(_ROUNDS):
        weak = roughness <= _ROUGHEST * variance + 4 * quantum**2 / size
        count = int(weak.sum())
        if count == before or count < max(4 * size, len(patches) / 50):
            break
        variance, before = _tail_variance(patches[weak]), count
    return variance, weak


def brightness_bins(levels: Array, count: int) -> list[Array]:
    """Indices by brightness, in bins that are halfway between equally full and equally wide."""
    order = np.argsort(levels)
    ordered = levels[order].clip(*np.quantile(levels, [0.01, 0.99]))
    places = np.linspace(0, 1, len(order)) + (ordered - ordered[0]) / (np.ptp(ordered) or 1)
    edges = np.searchsorted(places, np.linspace(0, places[-1], count + 1)[1:-1])
    return [part for part in np.split(order, edges) if part.size]


def variance_by_level(patches: Array, quantum: float) -> Points:
    """Levels at which no noise shows are left out."""
    levels, found = patches.mean(axis=1), []
    for part in brightness_bins(levels, int(np.clip(len(patches) // _IN_A_BIN, 1, _BINS))):
        variance, weak = weak_variance(patches[part], quantum)
        if variance and weak.any():
            found.append((levels[part][weak].mean(), variance, np.count_nonzero(weak)))
    return Points(*np.array(found).reshape(-1, 3).T)
