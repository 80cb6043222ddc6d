"""EPLL with a Gaussian-mixture patch prior (Zoran and Weiss 2011)."""

from functools import partial

import numpy as np

from msdl.denoisers.settings import EpllDenoising, EpllPretraining
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.likelihoods import Mixture
from msdl.dictionaries.mixture import fit_mixture, symmetric
from msdl.patches.aggregation import filter_patches
from msdl.patches.extraction import dihedral, sample
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Arrays, Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.progress import share, steps
from msdl.runtime.simd import load, splat, store
from msdl.runtime.threads import ordered_map

_SIZE = 8
_PIXELS = _SIZE * _SIZE
_PRIOR_PIXELS = 25_000  # it could denoise this many in the time that it prepares its priors


def pretrain(examples: Examples, settings: EpllPretraining, start: None = None) -> Arrays:
    random = np.random.default_rng(settings.learning_seed)
    images = [view for image in examples.images for view in dihedral(image)]
    draw = partial(sample, images, _SIZE, settings.generic_patches, random)
    shares, covariances = fit_mixture(draw, settings.components, settings.em_steps)
    return {"shares": floats(shares), "covariances": floats(covariances)}


def denoise(noisy: Floats, sigma: float, settings: EpllDenoising, model: Arrays) -> Floats:
    """Half-quadratic splitting: alternate patch estimates with a pull towards the noisy image."""
    covariances, image = symmetric(model["covariances"]), noisy
    schedule = [1, 4, 8, 16, 32] + ([64, 128] if sigma >= 50 else [])

    def prior_at(coupling: int) -> tuple[Mixture, Floats]:
        variance = sigma**2 / coupling
        mixture = Mixture(model["shares"], covariances, variance + 0.1)
        return mixture, floats(np.eye(_PIXELS) - variance * mixture.precisions)

    with share(_PRIOR_PIXELS / (_PRIOR_PIXELS + noisy.size)):
        priors = list(ordered_map(prior_at, schedule))
    for step, (coupling, prior) in enumerate(steps(zip(schedule, priors, strict=True))):
        grid = Grid.one_in(settings.one_in, phase=step)
        estimate = filter_patches(image, _SIZE, grid, partial(_clean, *prior)).average()
        image = floats((noisy + coupling * estimate) / (1 + coupling))
    return image


def _clean(mixture: Mixture, filters: Floats, patches: Floats) -> tuple[Floats, None]:
    """Wiener-filter each patch under its most likely component."""
    chosen = mixture.log_likelihoods(patches, margin=0).argmax(axis=1)
    return _apply(filters, chosen, np.argsort(chosen), patches), None


@kernel
def _apply(filters: Floats, chosen: Ints, order: Ints, patches: Floats) -> Floats:
    filtered = np.empty_like(patches)
    for n in order:
        sums = splat(0, _PIXELS)
        for i in range(_PIXELS):
            sums += load(filters, (chosen[n], i, 0), _PIXELS) * patches[n, i]
        store(filtered, (n, 0), sums)
    return filtered
