"""Chen et al.: IMF atoms from the robust EMD, adjusted by a tolerance dictionary."""

import math
import time

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.flat import denoise_with_atoms, training_bounds
from msdl.denoisers.settings import Decomposition, RemdDenoising, RemdLearning
from msdl.dictionaries.dct import overcomplete_dct
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.imf import raw_atoms, select_atoms
from msdl.dictionaries.tolerance import Tolerance, threshold_steps
from msdl.patches.aggregation import filter_patches
from msdl.patches.extraction import sample, unit_rows
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Arrays, Floats

_MOSAIC_CELL, _MOSAIC_CELLS = 128, 4


def decompose_whole(image: Floats, sigma: float, settings: Decomposition) -> Arrays:
    """Return the modes (IMFs, then residue), their `Sifting`s, and the CPU time at each solve."""
    # These load SciPy, which the later stages' jobs do without.
    from msdl.emd.robust import RobustEmd, Sifting
    from msdl.emd.uoa import uoa_decompose

    started, seconds = time.process_time(), []
    siftings: list[Sifting] = []

    def on_solve() -> None:
        seconds.append(time.process_time() - started)

    if settings.emd == "remd":
        emd = RobustEmd(sigma, **settings.model_dump(exclude={"emd"}), on_solve=on_solve)
        modes, siftings = emd.decompose(image)
    elif settings.emd == "uoa":
        modes = uoa_decompose(image, settings.imfs, on_solve)
    else:
        modes = np.array([image, 0 * image])
    return {"modes": modes, "siftings": np.array(siftings), "solve_seconds": np.array(seconds)}


def decompose(image: Floats, sigma: float, settings: Decomposition) -> Arrays:
    """A few hundred atoms need no more than a mosaic of crops, spread over a large image."""
    if image.size > 2**20:
        for axis, side in enumerate(image.shape):
            if side > _MOSAIC_CELL * _MOSAIC_CELLS:
                starts = np.linspace(0, side - _MOSAIC_CELL, _MOSAIC_CELLS).astype(int)
                image = image.take(np.add.outer(starts, np.arange(_MOSAIC_CELL)).ravel(), axis)
    return decompose_whole(image, sigma, settings)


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
