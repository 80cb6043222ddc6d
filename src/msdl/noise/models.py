"""Noise models, and their names in paths: a model and its strength, as in `gaussian12.5`."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.errors import InputError

CLEAN = "clean"
REAL = "real"  # a camera's own: it is not drawn, and has no stated strength
MID_GREY = 127.5


def _clipped(random: Generator, image: Array, sigma: float) -> Array:
    return np.asarray(random.normal(image, sigma).round().clip(0, 255))


def _poisson(random: Generator, image: Array, sigma: float) -> Array:
    """Counts of photons, each so bright that mid-grey has this sigma."""
    photon = sigma**2 / MID_GREY
    return np.asarray(photon * random.poisson(image.clip(0).astype(float) / photon))


def _correlated(random: Generator, image: Array, sigma: float) -> Array:
    """White noise, blurred by a Gaussian of one pixel and scaled back to this sigma."""
    from scipy.ndimage import convolve1d

    taps, noise = np.exp(-(np.arange(-4, 5) ** 2) / 2), random.normal(0, sigma, image.shape)
    for axis in (0, 1):
        noise = convolve1d(noise, taps / np.linalg.norm(taps), axis, mode="wrap")
    return np.asarray(image + noise)


# Each takes a random generator, the clean image and the strength.
MODELS: dict[str, Callable[..., Any]] = {
    "gaussian": Generator.normal,  # neither clipped nor rounded
    "clipped": _clipped,
    "poisson": _poisson,
    "correlated": _correlated,
}


def noise_name(sigma: float, model: str = "gaussian") -> str:
    return REAL if model == REAL else f"{model}{float(sigma)!r}".removesuffix(".0")


def parse_noise(name: str) -> tuple[str, float]:
    if name == REAL:
        return REAL, 0
    found = re.fullmatch(rf"({'|'.join(MODELS)})(\d+(?:\.\d+)?)", name)
    if not (found and 0.01 <= float(found[2]) <= 1000):
        raise InputError(
            f"unknown noise '{name}'; expected one of {', '.join(MODELS)}, then 0.01 to 1000"
        )
    return found[1], float(found[2])


def add_noise(
    image: Floats, checksum: str, sigma: float, seed: int, model: str = "gaussian"
) -> Floats:
    """The draw depends on the checksum, sigma and seed alone."""
    entropy = [int(checksum, 16), int(np.float64(sigma).view(np.uint64)), seed]
    return floats(MODELS[model](np.random.default_rng(entropy), image, sigma))
