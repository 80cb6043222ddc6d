"""Pixels that a method must not see: missing ones, and lone spikes such as hot pixels."""

import numpy as np

from msdl.runtime.arrays import Array

_FAINT = 1e-3  # a weight below which the next coarser scale takes over


def thinned(image: Array) -> Array:
    """A regular sample of about a million pixels, which is plenty for a quantile."""
    step = int((image.size / 1e6) ** 0.5) + 1
    return image[::step, ::step]


def spikes(plane: Array, sigma: float) -> tuple[Array, Array]:
    """Where a pixel stands out from its neighbours by more than the image's whole range.

    One such pixel would outweigh all others in whatever a method learns from the image.
    """
    low, high = np.percentile(thinned(plane).astype(float), [0.5, 99.5])
    span = high - low + 5 * sigma
    rows, columns = np.nonzero((plane < low - span / 2) | (plane > high + span / 2))
    near = [
        np.abs(
            plane.shape[axis] - 1 - np.abs(plane.shape[axis] - 1 - np.abs(at[:, None] + offsets))
        )
        for axis, (at, offsets) in enumerate(
            zip((rows, columns), np.mgrid[-1:2, -1:2].reshape(2, 9), strict=True)
        )
    ]
    usual = np.median(plane[*near].astype(float), axis=1)
    lone = np.abs(plane[rows, columns] - usual) > span / 2 + 2 * np.abs(
        usual - usual.clip(low, high)
    )
    return rows[lone], columns[lone]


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


def fill(plane: Array, gaps: Array, sigma: float, random: np.random.Generator) -> None:
    """In place, with their surroundings and noise like theirs, so that a method sees no edge."""
    plane[gaps] = 0
    if not gaps.all():
        plane[gaps] = _spread(plane, (~gaps).astype(float))[gaps]
    plane[gaps] += random.normal(0, sigma, np.count_nonzero(gaps))


def without_gaps(colours: Array, missing: Array, sigma: float) -> tuple[Array, Array]:
    """Return the channels with their gaps filled, copied only if need be, and all the gaps."""
    usable, gaps, random = colours, missing.copy(), np.random.default_rng(1_000_033)
    for channel in range(colours.shape[2]):
        if missing[..., channel].any():
            usable = usable.astype(float, copy=usable is colours)
            fill(usable[..., channel], missing[..., channel], sigma, random)
        if (found := spikes(usable[..., channel], sigma))[0].size:
            usable = usable.astype(float, copy=usable is colours)
            gaps[*found, channel] = True
            fill(usable[..., channel], gaps[..., channel], sigma, random)
    return usable, gaps
