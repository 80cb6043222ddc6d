"""K-SVD denoising (Elad and Aharon 2006)."""

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.flat import denoise_with_atoms, training_bounds
from msdl.denoisers.settings import KsvdLearning, OmpDenoising
from msdl.dictionaries.dct import overcomplete_dct
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.ksvd import fit_atoms
from msdl.patches.extraction import sample
from msdl.runtime.arrays import Arrays, Floats


def learn(examples: Examples, settings: KsvdLearning, start: None = None) -> Arrays:
    random = np.random.default_rng(settings.learning_seed)
    patches = sample(examples.images, settings.patch_size, settings.patches, random)
    atoms = overcomplete_dct(settings.patch_size, settings.atoms)
    bounds = training_bounds(settings, examples.sigma)
    rounds = auto(settings, "iterations", 5 if 0 < examples.sigma <= 5 else 10)
    objective = fit_atoms(atoms, patches, *bounds, rounds, random, settings.power_steps)
    return {"atoms": atoms, "objective": objective}


def denoise(noisy: Floats, sigma: float, settings: OmpDenoising, model: Arrays) -> Floats:
    return denoise_with_atoms(noisy, sigma, settings, model["atoms"])
