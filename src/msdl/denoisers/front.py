"""In front of every method: colour, range and any noise become planes with white noise."""

from collections.abc import Callable

import numpy as np

from msdl.images.gaps import thinned
from msdl.images.scale import Scale
from msdl.noise.profile import Noise, stable_axes
from msdl.noise.response import Response
from msdl.noise.whitening import correlated_noise_in
from msdl.patches.grouping import SharedGroups
from msdl.runtime.arrays import Array, Floats
from msdl.runtime.progress import steps
from msdl.runtime.threads import spans

_REACH = 1e5  # sigmas from the median; further out float32 cannot hold the noise, and it stays
_BAND = 64  # rows that are converted at a time


def stabilised_noise(
    white_noise_in: Callable[[Floats, float], Floats],
    min_side: int,
    colours: Array,
    valid: Array,
    noise: Noise,
    scale: Scale,
) -> Floats:
    """What the method takes out of each channel, in sigmas. Far-off values leave `valid`."""
    found = np.zeros(colours.shape, np.float32)
    bands, plane = spans(len(colours), _BAND), np.empty(colours.shape[:2], np.float32)
    medians = {c: np.median(thinned(colours[..., c]).astype(float)) for c in noise.responses}
    brightness = scale.inward(np.mean(list(medians.values())))
    level = noise.sigma * scale.gain / len(medians) ** 0.5
    groups = SharedGroups(plane.size, len(medians))

    def stable(rows: slice, channel: int) -> Array:
        stabilise = noise.responses[channel].stabilise
        values = stabilise(colours[rows, :, channel]) - stabilise(medians[channel])
        valid[rows, :, channel] &= np.abs(values) < _REACH
        return np.asarray(values.clip(-_REACH, _REACH))

    for number, axis in enumerate(steps(stable_axes(noise.responses))):
        weights, spectrum = dict(zip(medians, axis, strict=True)), level * noise.spectra[number]
        for rows in bands:
            mixed = sum(weight * stable(rows, c) for c, weight in weights.items())
            plane[rows] = level * mixed + (128 if number else brightness)
        with groups.plane():
            if noise.correlated:
                removed = correlated_noise_in(plane, spectrum, white_noise_in, min_side)
            else:
                removed = white_noise_in(plane, float(spectrum[0]))
        for rows in bands:
            for c, weight in weights.items():
                found[rows, :, c] += removed[rows] * (weight / level)
        del removed
    return found


def restore(response: Response, noisy: Array, removed: Array, valid: Array, output: Array) -> None:
    """Write one channel's `valid` values without their noise, within the noisy ones' range."""
    bias = response.bias(*(thinned(v)[thinned(valid)] for v in (noisy, removed)))
    least = noisy.min(where=valid, initial=noisy.max())
    greatest = noisy.max(where=valid, initial=least)
    for rows in spans(len(noisy), _BAND):
        restored = response.restore(noisy[rows], removed[rows].astype(float), bias)
        np.copyto(output[rows], restored.clip(least, greatest), where=valid[rows])
