"""A noise model's true parameters, in the form that `estimate_noise` gives its findings."""

import numpy as np

from msdl.noise.fitting import response_of
from msdl.noise.learnt import tiles
from msdl.noise.models import MID_GREY, add_noise
from msdl.noise.profile import Noise
from msdl.noise.response import Response


def known_noise(model: str, sigma: float, channels: int) -> Noise:
    response, spectrum = Response.even(sigma), np.ones(1)
    if model == "clipped":
        truths = np.linspace(0, 255, 256)
        response = response_of((truths, np.full(256, sigma**2)), (0, 255), truths)
    elif model == "poisson":
        truths = np.array([0, 1e5])
        response = response_of((truths, truths * sigma**2 / MID_GREY), None, np.array([MID_GREY]))
    elif model == "correlated":
        unit = add_noise(np.zeros((512, 512, 1), np.float32), "0", 1, 0, model)
        spectrum = np.sqrt(np.mean(tiles.octaves(tiles.cut(unit)) ** 2, axis=(0, 1), dtype=float))
    return Noise(
        channels, dict.fromkeys(range(channels), response), np.tile(spectrum, (channels, 1))
    )
