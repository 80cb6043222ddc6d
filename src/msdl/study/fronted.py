"""A method in a study, behind the library's front end: for colour, other noise, or no sigma."""

from typing import Any

import numpy as np
import scipy.fft  # noqa: F401 (here, so that importing it is not timed)

from msdl.api import Denoiser
from msdl.denoisers.pipeline import load
from msdl.denoisers.recipe import Recipe, setting_classes
from msdl.denoisers.registry import find_method
from msdl.images.colour import colour_channels
from msdl.noise.known import known_noise
from msdl.noise.models import REAL
from msdl.runtime.arrays import Array, Arrays, floats


def built_in(name: str, stages: dict[str, dict[str, Any]], start: Arrays | None) -> Denoiser:
    method = find_method(name)
    settings = {stage: kind(**stages[stage]) for stage, kind in setting_classes(method).items()}
    load(recipe := Recipe(method, settings), "denoise")
    return Denoiser.of(recipe, start)


def own(work: Any, settings: dict[str, Any]) -> Denoiser:
    return Denoiser(lambda plane, sigma: floats(plane - work(plane, sigma, settings, None)))


def denoised(denoiser: Denoiser, noisy: Array, model: str, sigma: float, blind: bool) -> Array:
    if blind or model == REAL:
        return denoiser(noisy, None, 255)
    channels = colour_channels(np.atleast_3d(noisy)).shape[2]
    return denoiser(noisy, known_noise(model, sigma, channels), 255)
