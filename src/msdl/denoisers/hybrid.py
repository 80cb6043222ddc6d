"""Ours: BM3D, corrected by a small network that sees its estimate and what it removed."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from msdl.denoisers.bm3d import denoise as bm3d
from msdl.denoisers.nonlocal_wiener import Pass, nonlocal_wiener
from msdl.denoisers.settings import Bm3dDenoising, HybridDenoising, HybridPretraining
from msdl.dictionaries import gated
from msdl.dictionaries.examples import Examples
from msdl.network.running import corrected
from msdl.network.trust import trusted
from msdl.network.unet import DESIGNS, initial_layers, layers_of
from msdl.patches.grouping import SharedGroups, from_brightness, keep_for_colour
from msdl.runtime.arrays import Arrays, Floats, floats
from msdl.runtime.errors import InputError
from msdl.runtime.progress import share, steps

_SMALLEST = 56  # side of an image to learn from; those below a tile's are mirrored to fill it
# After gated steps, and after the network, which leaves less to gain.
_DENSE, _SPARSE = Pass(step=3, radius=30, alike=0), Pass(step=5, radius=15, alike=0.02)


class _Course(NamedTuple):
    network: str
    length: float  # in `gradient_steps`
    batches: int  # in a step
    rate: float
    plain: float  # share of tiles that are plain photographs


# Varied tiles keep a network from learning its photographs by heart. Plain ones are what it meets.
_COURSES = (
    _Course("brightness", 1, 1, 1.5e-3, 0),
    _Course("colour", 5 / 13, 1, 1.5e-3, 0),
    _Course("brightness", 1, 3, 1e-3, 0.6),
)


def _lesson(
    photos: Sequence[Floats], planes: int, plain: float, random: np.random.Generator
) -> tuple[float, Floats]:
    """The last plane is the one to learn, as `denoise` will meet it."""
    from msdl.network.lessons import clean_planes

    sigma, clean = clean_planes(photos, planes, plain, random)
    noisy = clean + sigma * random.standard_normal(clean.shape, np.float32)
    groups, estimates = SharedGroups(clean[0].size, planes), []
    for plane in noisy:
        with groups.plane():
            estimates.append(bm3d(plane, sigma, Bm3dDenoising()))
    return sigma, floats([clean[-1], noisy[-1], *reversed(estimates)]) / np.float32(sigma)


def pretrain(examples: Examples, settings: HybridPretraining, start: None = None) -> Arrays:
    try:
        from msdl.network.training import train
    except ModuleNotFoundError as error:
        raise InputError("training hybrid needs PyTorch: install the 'train' extra") from error
    if min(min(image.shape) for image in examples.images) < _SMALLEST:
        raise InputError(f"hybrid learns from images of at least {_SMALLEST} pixels a side")
    model: Arrays = {}
    weights = [course.length * course.batches for course in _COURSES]
    for number, course in enumerate(steps(_COURSES, weights)):
        name, design = course.network, DESIGNS[course.network]
        random = np.random.default_rng([settings.learning_seed, number])
        layers = train(
            layers_of(model, name) or initial_layers(design, settings.passes, random),
            partial(_lesson, examples.images, design.planes, course.plain),
            max(round(settings.gradient_steps * course.length), 1),
            settings.batch * course.batches,
            course.rate,
            int(random.integers(2**62)),
        )
        model |= {f"{name}_{key}": layer for key, layer in layers.items()}
    return model


def denoise(noisy: Floats, sigma: float, settings: HybridDenoising, model: Arrays) -> Floats:
    with share(0.4):
        first = bm3d(noisy, sigma, Bm3dDenoising())
    weight = settings.nonlocal_share
    if gated.step_count(model):
        with share(0.5):
            estimate = gated.corrected(model, noisy, first, sigma)
        if weight:
            estimate += weight * (nonlocal_wiener(noisy, estimate, sigma, _DENSE) - estimate)
        return estimate
    first /= sigma
    if kept := from_brightness(noisy.shape):
        brightness, trust = kept
        return corrected(layers_of(model, "colour"), noisy, [first, brightness], sigma, trust)[0]
    with share(0.75):
        estimate, trust = corrected(layers_of(model, "brightness"), noisy, [first], sigma)
    keep_for_colour(first, trust)
    del first
    if weight:
        with SharedGroups(noisy.size, 1).plane():  # colour has no use for these groups
            change = nonlocal_wiener(noisy, estimate, sigma, _SPARSE) - estimate
        estimate += trusted(change, weight * trust)
    return estimate
