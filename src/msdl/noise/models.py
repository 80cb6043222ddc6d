"""Noise models, and their names in paths: a model and its strength, as in `gaussian12.5`."""

import re

import numpy as np

from msdl.runtime.arrays import Floats, floats
from msdl.runtime.errors import InputError

CLEAN = "clean"
# Each takes a random generator, the clean image and the strength.
MODELS = {"gaussian": np.random.Generator.normal}  # neither clipped nor rounded


def noise_name(sigma: float, model: str = "gaussian") -> str:
    return f"{model}{float(sigma)!r}".removesuffix(".0")


def parse_noise(name: str) -> tuple[str, float]:
    found = re.fullmatch(rf"({'|'.join(MODELS)})(\d+(?:\.\d+)?)", name)
    if not (found and 0.01 <= float(found[2]) <= 1000):
        raise InputError(f"unknown noise '{name}'; expected gaussian0.01 to gaussian1000")
    return found[1], float(found[2])


def add_noise(
    image: Floats, checksum: str, sigma: float, seed: int, model: str = "gaussian"
) -> Floats:
    """The draw depends on the checksum, sigma and seed alone."""
    entropy = [int(checksum, 16), int(np.float64(sigma).view(np.uint64)), seed]
    return floats(MODELS[model](np.random.default_rng(entropy), image, sigma))
