"""Chen et al.: IMF atoms from the robust EMD, adjusted by a tolerance dictionary."""

import math

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.flat import denoise_with_atoms, training_bounds
from msdl.denoisers.settings import RemdDenoising, RemdLearning
from msdl.dictionaries.dct import overcomplete_dct
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.imf import raw_atoms, select_atoms
from msdl.dictionaries.tolerance import Tolerance, threshold_steps
from msdl.patches.aggregation import filter_patches
from msdl.patches.extraction import sample, unit_rows
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Arrays, Floats


def refined_atoms(examples: Examples, settings: RemdLearning) -> Floats:
    """The refined dictionary, at the IMFs' amplitudes. The DCT fills in if the IMFs run out."""
    size, wanted = settings.patch_size, settings.atoms
    raw = raw_atoms(
        [imf for modes in examples.modes for imf in modes[:-1]], size, min(size // 2, 8)
    )
    if settings.selection == "one-per-group" and len(raw):
        return raw[select_atoms(raw, None)]
    atoms = raw[select_atoms(raw, wanted, settings.max_correlation)]
    return np.vstack([atoms, overcomplete_dct(size, wanted - len(atoms) + 1)[1:]])


def learn_tolerance(base: Floats, patches: Floats, sigma: float, settings: RemdLearning) -> Arrays:
    weights = settings.model_dump(include={"alpha", "beta", "gamma", "tau"})
    problem = Tolerance(patches, base, **weights)
    if settings.scheme in ("proximal", "printed"):
        rounds = auto(settings, "iterations", 50)
        model = problem.learn_proximally(rounds, settings.scheme == "printed")
    else:
        rounds = 0 if settings.scheme == "none" else auto(settings, "iterations", 10)
        model = problem.learn_with_omp(rounds, *training_bounds(settings, sigma))
    return model | {"base": base, "atoms": base @ model["tolerance"].T}


def learn(examples: Examples, settings: RemdLearning, start: None = None) -> Arrays:
    random = np.random.default_rng(settings.learning_seed)
    patches = sample(examples.images, settings.patch_size, settings.patches, random)
    base = unit_rows(refined_atoms(examples, settings))
    return learn_tolerance(base, patches, examples.sigma, settings)


def denoise(noisy: Floats, sigma: float, settings: RemdDenoising, model: Arrays) -> Floats:
    atoms = model["atoms"]
    if settings.coder == "omp":
        return denoise_with_atoms(noisy, sigma, settings, unit_rows(atoms))

    def clean(patches: Floats) -> tuple[Floats, None]:
        start = np.zeros((len(patches), len(atoms)), np.float32)
        return threshold_steps(patches, atoms, start, settings.alpha, 50) @ atoms, None

    size, grid = math.isqrt(atoms.shape[1]), Grid.one_in(settings.one_in)
    return filter_patches(noisy, size, grid, clean, batch=256).average()
