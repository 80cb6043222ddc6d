"""Ours: BM3D, corrected by a small network that sees its estimate and what it removed."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.bm3d import denoise as bm3d
from msdl.denoisers.nonlocal_wiener import nonlocal_wiener
from msdl.denoisers.settings import Bm3dDenoising, HybridDenoising, HybridPretraining
from msdl.dictionaries import gated
from msdl.dictionaries.examples import Examples
from msdl.network.running import correction
from msdl.network.unet import DESIGNS, initial_layers, layers_of
from msdl.patches.grouping import SharedGroups, brightness_beside
from msdl.runtime.arrays import Arrays, Floats, floats
from msdl.runtime.errors import InputError
from msdl.runtime.progress import share, steps

_SMALLEST = 56  # side of an image to learn from; those below a tile's are mirrored to fill it
_SHARES = {"brightness": 1, "colour": 5 / 13}  # of the gradient steps


def _lesson(
    photos: Sequence[Floats], planes: int, random: np.random.Generator
) -> tuple[float, Floats]:
    """The last plane is the one to learn, as `denoise` will meet it."""
    from msdl.network.lessons import clean_planes

    sigma, clean = clean_planes(photos, planes, random)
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
    for number, (name, design) in enumerate(steps(DESIGNS.items(), _SHARES.values())):
        random = np.random.default_rng([settings.learning_seed, number])
        layers = train(
            initial_layers(design, settings.passes, random),
            partial(_lesson, examples.images, design.planes),
            max(round(settings.gradient_steps * _SHARES[name]), 1),
            settings.batch,
            int(random.integers(2**62)),
        )
        model |= {f"{name}_{key}": layer for key, layer in layers.items()}
    return model


def _corrected(model: Arrays, noisy: Floats, first: Floats, sigma: float) -> Floats:
    """Overwrites `first`."""
    own = np.divide(first, sigma, out=first)
    brightness = brightness_beside(own)
    name, seen = ("brightness", [own]) if brightness is None else ("colour", [own, brightness])
    result = correction(layers_of(model, name), noisy, seen, sigma, twice=brightness is None)
    result += own
    result *= sigma
    return result


def denoise(noisy: Floats, sigma: float, settings: HybridDenoising, model: Arrays) -> Floats:
    correct, usual = (gated.corrected, 0.4) if gated.step_count(model) else (_corrected, 0.0)
    nonlocal_share = auto(settings, "nonlocal_share", usual)
    with share(0.65 if nonlocal_share else 1):
        with share(0.5):
            estimate = bm3d(noisy, sigma, Bm3dDenoising())
        estimate = correct(model, noisy, estimate, sigma)
    if nonlocal_share:
        estimate += nonlocal_share * (nonlocal_wiener(noisy, estimate, sigma) - estimate)
    return estimate
