"""BLS-GSM (Portilla et al. 2003): Bayes least squares under a Gaussian scale mixture."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import fft

from msdl.denoisers.settings import GsmDenoising
from msdl.images.pyramid import Level
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.progress import steps
from msdl.runtime.threads import ordered_map, spans

_MULTIPLIERS = np.exp(np.arange(-20.5, 4, 2))
_MAX_LEVELS = 5  # as published for 512 pixels; what is left holds under 0.1% of the noise
_BATCH = 4096


def denoise(noisy: Floats, sigma: float, settings: GsmDenoising, model: None = None) -> Floats:
    depth = min(max(math.ceil(math.log2(min(noisy.shape)) - 4), 1), _MAX_LEVELS)
    margin, multiple = 2 ** (depth - 1), 2 ** (depth + 1)
    image = np.pad(noisy, [(0, -side % multiple) for side in noisy.shape], "symmetric")
    image = np.pad(image, margin, "symmetric")
    spectrum = fft.rfft2(image, norm="ortho")
    result = spectrum.copy()
    areas = [4 ** -max(number - 1, 0) for number in range(depth + 1)]
    for number in steps(range(depth + 1), areas):
        level = Level(image.shape, number, settings.orientations)
        parent = settings.parent and number < depth
        change = partial(_band_change, level, spectrum[level.region], sigma, parent)
        result[level.region] += sum(ordered_map(change, range(settings.orientations)))
    restored = fft.irfft2(result, image.shape, norm="ortho")
    return floats(restored[margin:, margin:][: noisy.shape[0], : noisy.shape[1]])


def _band_change(
    level: Level, spectrum: Array, sigma: float, parent: bool, orientation: int
) -> Array:
    """What denoising one band adds to the spectrum; the filters' squares sum to one."""
    filters = level.filters(orientation)[: 1 + parent]
    bands = [fft.irfft2(spectrum * response, level.shape, norm="ortho") for response in filters]
    impulses = [fft.irfft2(response, level.shape) for response in filters]
    noise = sigma**2 * _second_moments(impulses)
    estimate = _estimate(bands, _second_moments(bands) / bands[0].size, noise)
    change: Array = fft.rfft2(estimate - bands[0], norm="ortho") * filters[0].conj()
    return change


def _neighbourhoods(bands: list[Floats]) -> Iterator[Floats]:
    """Yield batches with a column a coefficient: its 3x3 block, then its parent, if any."""
    height, width = bands[0].shape
    wrapped = np.pad(bands[0], 1, "wrap")
    views = [wrapped[i : i + height, j : j + width] for i in range(3) for j in range(3)] + bands[1:]
    for rows in spans(height, -(-_BATCH // width)):
        yield np.array([view[rows] for view in views]).reshape(len(views), -1)


def _second_moments(bands: list[Floats]) -> Array:
    return np.asarray(sum((batch @ batch.T).astype(float) for batch in _neighbourhoods(bands)))


def _estimate(bands: list[Floats], observed: Array, noise: Array) -> Floats:
    """The posterior mean of each centre coefficient (their Eq. 8-14)."""
    powers, axes = np.linalg.eigh(observed - noise)
    positive = np.maximum(powers, 0)
    signal = axes * positive * (max(powers.sum(), 0) / max(positive.sum(), 1e-30)) @ axes.T
    powers, axes = np.linalg.eigh(noise)
    seen = powers > 1e-6 * powers.max()
    colour, whiten = axes[:, seen] * powers[seen] ** 0.5, (axes[:, seen] / powers[seen] ** 0.5).T
    ratios, rotation = np.linalg.eigh(whiten @ signal @ whiten.T)
    scaled = np.outer(_MULTIPLIERS, np.maximum(ratios, 0))
    project, decay = floats(rotation.T @ whiten), floats(-0.5 / (1 + scaled))
    offsets = floats(-0.5 * np.log1p(scaled).sum(axis=1, keepdims=True))
    wiener = floats((colour @ rotation)[4] * scaled / (1 + scaled))
    estimates = []
    for batch in _neighbourhoods(bands):
        coordinates = project @ batch
        scores = decay @ np.square(coordinates) + offsets
        scores -= scores.max(axis=0)
        odds = np.exp(np.maximum(scores, -40, out=scores), out=scores)
        estimates.append(np.einsum("zn,zn->n", odds, wiener @ coordinates) / odds.sum(axis=0))
    return floats(np.concatenate(estimates).reshape(bands[0].shape))
