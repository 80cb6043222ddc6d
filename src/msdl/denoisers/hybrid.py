"""Ours: BM3D, corrected by a learnt two-scale dictionary, then one non-local Wiener pass."""

from functools import partial

import numpy as np

from msdl.denoisers.bm3d import denoise as bm3d
from msdl.denoisers.settings import Bm3dDenoising, HybridDenoising, HybridPretraining
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.gated import SIGMA_RANGE, correction, initial_model, noise_level, steps_of
from msdl.patches.aggregation import Estimates, aggregate
from msdl.patches.extraction import dihedral, energies, extract, remove_means
from msdl.patches.grid import Grid
from msdl.patches.grouping import Search, group_finder
from msdl.runtime.arrays import Arrays, Floats, Ints, floats
from msdl.runtime.errors import InputError
from msdl.runtime.progress import share, steps
from msdl.sparse.cholesky import whiteners

# The non-local pass, tuned on held-out training images.
_SIZE, _STEP, _GROUP, _RADIUS, _RIDGE = 6, 3, 32, 30, 0.7
_SINGLE_PRECISION = 1e4  # the largest condition number to trust float32 with


def pretrain(examples: Examples, settings: HybridPretraining, start: None = None) -> Arrays:
    try:
        from msdl.dictionaries.gated_training import CROP, train
    except ModuleNotFoundError as error:
        raise InputError("training hybrid needs PyTorch: install the 'train' extra") from error
    if min(min(image.shape) for image in examples.images) < CROP:
        raise InputError(f"hybrid learns from images of at least {CROP} pixels a side")
    random, triples = np.random.default_rng(settings.learning_seed), []
    with share(0.02):
        for image in steps(examples.images):
            for clean in steps(dihedral(image)):
                sigma = float(np.exp(random.uniform(*np.log(SIGMA_RANGE))))
                noisy = floats(random.normal(clean, sigma))
                first = bm3d(noisy, sigma, Bm3dDenoising())
                triples.append((sigma, np.array([clean, noisy, first])))
    return train(initial_model(settings.passes, random), triples, settings.gradient_steps, random)


def denoise(noisy: Floats, sigma: float, settings: HybridDenoising, model: Arrays) -> Floats:
    with share(0.45):
        estimate = bm3d(noisy, sigma, Bm3dDenoising())
    with share(0.6 if settings.nonlocal_share else 1):
        for scale, step in steps(steps_of(model)):
            size, grid = scale.size, Grid.square(scale.stride)
            correct = partial(_corrections, step, size, noisy, estimate, sigma)
            estimate += sigma * aggregate(noisy.shape, size, grid, correct, batch=1024).average()
    if settings.nonlocal_share:
        estimate += settings.nonlocal_share * (_nonlocal_wiener(noisy, estimate, sigma) - estimate)
    return estimate


def _corrections(
    step: Arrays,
    size: int,
    noisy: Floats,
    estimate: Floats,
    sigma: float,
    rows: Ints,
    columns: Ints,
) -> Estimates:
    own = extract(estimate, rows, columns, size)
    missed = extract(noisy, rows, columns, size) - own
    remove_means(own)
    unit = np.float32(1 / sigma)
    return Estimates(correction(step, own * unit, missed * unit, noise_level(sigma)), rows, columns)


def _scaled_inverses(groups: Floats, ridge: float) -> Floats:
    """ridge (ZZ' + ridge I)^-1, in float64 wherever float32 would lose the ridge in ZZ'."""
    grams = groups @ floats(groups.mT)
    steep = np.linalg.trace(grams) > _SINGLE_PRECISION * ridge
    grams[steep] = 0
    whiten = whiteners(grams, ridge)
    inverses = ridge * (floats(whiten.mT) @ whiten)
    if steep.any():
        exact = groups[steep].astype(float)
        inverses[steep] = np.linalg.inv(exact @ exact.mT / ridge + np.eye(_GROUP))
    return floats(inverses)


def _nonlocal_wiener(noisy: Floats, pilot: Floats, sigma: float) -> Floats:
    """Rebuild each noisy patch from its group, by the ridge regression that rebuilds the pilot's.

    With the pilot's group as the rows of Z, the weights are ZZ'(ZZ' + ridge I)^-1.
    """
    find = group_finder(pilot, Search(_SIZE, _STEP, _RADIUS, _GROUP))
    ridge = _RIDGE * (_SIZE * float(sigma)) ** 2

    def estimate(rows: Ints, columns: Ints) -> Estimates:
        matches = find(rows, columns)
        places = matches.rows.ravel(), matches.columns.ravel()
        guides, patches = (
            extract(v, *places, _SIZE).reshape(len(rows), -1) for v in (pilot, noisy)
        )
        means = remove_means(patches)
        groups = floats(guides - means[:, None]).reshape(len(rows), _GROUP, -1)
        weights = np.eye(_GROUP, dtype=np.float32) - _scaled_inverses(groups, ridge)
        filtered = (weights @ patches.reshape(groups.shape)).reshape(-1, _SIZE**2)
        trust = floats(1 / np.maximum(energies(weights).ravel(), 1 / _GROUP))
        return Estimates(filtered, *places, means.repeat(_GROUP), trust)

    grid = Grid.square(_STEP)
    return aggregate(noisy.shape, _SIZE, grid, estimate, reach=_RADIUS, batch=128).average()
