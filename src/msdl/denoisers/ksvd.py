"""K-SVD denoising (Elad and Aharon 2006)."""

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.flat import denoise_with_atoms, training_bounds
from msdl.denoisers.settings import KsvdLearning, OmpDenoising
from msdl.dictionaries.dct import overcomplete_dct
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.ksvd import replace_idle, update_atoms
from msdl.patches.extraction import energies, sample
from msdl.runtime.arrays import Arrays, Floats
from msdl.runtime.progress import steps
from msdl.sparse.pursuit import Pursuit


def learn(examples: Examples, settings: KsvdLearning, start: None = None) -> Arrays:
    """The objective is what the bounds leave free: the count of atoms used, or else the error."""
    random = np.random.default_rng(settings.learning_seed)
    patches = sample(examples.images, settings.patch_size, settings.patches, random)
    atoms = overcomplete_dct(settings.patch_size, settings.atoms)
    max_atoms, max_error = training_bounds(settings, examples.sigma)
    patches = patches[energies(patches) > max_error]  # the others never get an atom
    rounds = auto(settings, "iterations", 5 if 0 < examples.sigma <= 5 else 10)
    objective = []
    for _ in steps(range(rounds if len(patches) else 0)):
        codes = Pursuit(atoms).code(patches, max_atoms, max_error)
        residuals = codes.synthesise(atoms)
        np.subtract(patches, residuals, out=residuals)
        order = random.permutation(len(atoms))
        update_atoms(atoms, residuals, codes.signals(), *codes[1:], order, settings.power_steps)
        replace_idle(atoms, codes.atoms, patches, residuals, keep=0)
        objective.append(len(codes.atoms) if max_error else energies(residuals).sum(dtype=float))
    return {"atoms": atoms, "objective": np.array(objective, float)}


def denoise(noisy: Floats, sigma: float, settings: OmpDenoising, model: Arrays) -> Floats:
    return denoise_with_atoms(noisy, sigma, settings, model["atoms"])
