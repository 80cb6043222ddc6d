"""Pixels that a method must not see: missing ones, and lone spikes such as hot pixels."""

import numpy as np

from msdl.runtime.arrays import Array

_FAINT = 1e-3  # a weight below which the next coarser scale takes over


def thinned(image: Array) -> Array:
    """A regular sample of about a million pixels, which is plenty for a quantile."""
    step = int((image.size / 1e6) ** 0.5) + 1
    return image[::step, ::step]


def _mirrored(indices: Array, length: int) -> Array:
    return np.asarray(length - 1 - np.abs(length - 1 - np.abs(indices)))


def _spikes(plane: Array, sigma: float) -> tuple[Array, Array, Array]:
    """Where a pixel stands out by over half the image's range, and its neighbours' median.

    One such pixel would outweigh all others in whatever a method learns from the image.
    """
    low, high = np.percentile(thinned(plane).astype(float), [0.5, 99.5])
    span = high - low + 5 * sigma
    rows, columns = np.nonzero((plane < low - span / 2) | (plane > high + span / 2))
    down, across = np.mgrid[-1:2, -1:2].reshape(2, 9)
    near = (
        _mirrored(rows[:, None] + down, len(plane)),
        _mirrored(columns[:, None] + across, plane.shape[1]),
    )
    usual = np.median(plane[near].astype(float), axis=1)
    beyond = np.abs(usual - usual.clip(low, high))  # on the slope of a star, steps are large
    lone = np.abs(plane[rows, columns] - usual) > span / 2 + 2 * beyond
    return rows[lone], columns[lone], usual[lone]


def _spread(values: Array, weights: Array) -> Array:
    """Normalised convolution, at ever coarser scales where nothing is near. Values are weighted."""
    from scipy.ndimage import gaussian_filter

    values, weights = gaussian_filter(values, 0.8), gaussian_filter(weights, 0.8)
    if weights.min() > _FAINT or weights.size == 1:
        return np.asarray(values / weights)
    coarse = _spread(4 * values[::2, ::2], 4 * weights[::2, ::2]).repeat(2, 0).repeat(2, 1)
    return np.asarray(
        (values + _FAINT * coarse[: len(values), : values.shape[1]]) / (weights + _FAINT)
    )


def _fill(plane: Array, gaps: Array, sigma: float, random: np.random.Generator) -> None:
    """In place, with their surroundings and noise like theirs, so that a method sees no edge."""
    plane[gaps] = 0
    if not gaps.all():
        plane[gaps] = _spread(plane, (~gaps).astype(float))[gaps]
    plane[gaps] += random.normal(0, sigma, np.count_nonzero(gaps))


def without_gaps(colours: Array, gaps: Array, sigma: float) -> Array:
    """Add the spikes to `gaps`, and return the channels with all of them filled."""
    random = np.random.default_rng(1_000_033)
    usable = colours.astype(float) if gaps.any() else colours
    for channel in range(colours.shape[2]):
        if gaps[..., channel].any():
            _fill(usable[..., channel], gaps[..., channel], sigma, random)
        rows, columns, usual = _spikes(usable[..., channel], sigma)
        if usual.size:
            usable = usable.copy() if usable is colours else usable
            usable[rows, columns, channel], gaps[rows, columns, channel] = usual, True
    return usable
