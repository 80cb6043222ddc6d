"""Multiscale K-SVD (after Mairal, Sapiro and Elad 2008): a reimplementation from its outline.

A patch is coded over large atoms, and over half-size atoms that may sit in any quadrant. Inside
this module pixels are ordered quadrant by quadrant, so that a quadrant is a run of a row.
"""

import math

import numpy as np
from scipy.special import chdtri

from msdl.denoisers.automatic import auto
from msdl.denoisers.settings import (
    MultiscaleAdaptation,
    MultiscaleCoding,
    MultiscaleDenoising,
    MultiscalePretraining,
)
from msdl.dictionaries.dct import overcomplete_dct
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.ksvd import replace_idle, update_atoms
from msdl.patches.aggregation import filter_patches
from msdl.patches.extraction import dihedral, energies, sample, unit_rows
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Arrays, Floats, floats
from msdl.runtime.progress import share, steps
from msdl.runtime.rounded import Rounded
from msdl.runtime.threads import together
from msdl.sparse.pursuit import Pursuit

# For each patch side: the highest sigma that it serves, and that of its generic atoms.
SIDES = {10: (7.5, 5), 12: (12.5, 8), 16: (37.5, 12), 20: (math.inf, 18)}
_CONSTANT_PREFERENCE = 2.5
_MAX_ATOMS = 96
_SAME_ATOM = 0.8  # least correlation
_PLAIN_ROUNDS = 3  # the last ones have no momentum, so that the atoms settle
_POOLED = {10: 4, 12: 4, 16: 16, 20: 64}


def _by_quadrant(patches: Floats) -> Floats:
    half = math.isqrt(patches.shape[1]) // 2
    return floats(patches.reshape(-1, 2, half, 2, half).swapaxes(2, 3)).reshape(patches.shape)


def _by_row(patches: Floats) -> Floats:
    half = math.isqrt(patches.shape[1]) // 2
    return floats(patches.reshape(-1, 2, 2, half, half).swapaxes(2, 3)).reshape(patches.shape)


def _pursuit(large: Floats, small: Floats) -> Pursuit:
    """Atom 0 of each scale is constant, stays so, and is preferred."""
    atoms = floats(np.vstack([large, np.kron(np.eye(4, dtype=np.float32), small)]))
    return Pursuit(
        atoms,
        order_recursive=True,
        favoured=range(0, len(atoms), len(small)),
        favour=_CONSTANT_PREFERENCE,
        correlate=Rounded.of(atoms.T).product,
    )


def _bound(sigma: float, side: int, settings: MultiscaleCoding) -> float:
    """Mairal et al. bound the error of a pool of patches; each patch here gets an equal share."""
    pooled = _POOLED[side]
    return float(sigma**2 * chdtri(pooled * side**2, 1 - settings.quantile) / pooled)


def _round(
    large: Floats, small: Floats, drawn: Floats, bound: float, random: np.random.Generator
) -> None:
    """Code the patches, then update both scales in place."""
    count = len(large)
    with share(0.05):
        pursuit, patches = together(
            lambda: _pursuit(large, small), lambda: _by_quadrant(drawn[energies(drawn) > bound])
        )
    with share(0.9):
        codes = pursuit.code(patches, _MAX_ATOMS, bound)
    residuals = codes.residuals(patches, pursuit.atoms)
    place, atom = np.divmod(codes.atoms, count)
    signal = codes.signals()
    for atoms, mine, rows in (
        (large, place == 0, signal),
        (small, place > 0, 4 * signal + place - 1),
    ):
        errors = residuals.reshape(-1, atoms.shape[1])
        order = 1 + random.permutation(count - 1)
        update_atoms(atoms, errors, rows[mine], atom[mine], codes.values[mine], order)
        replace_idle(atoms, atom[mine], patches.reshape(errors.shape), errors, keep=1)


def _extrapolate(atoms: Floats, past: Floats, momentum: float) -> None:
    """Move on along each atom's last change, unless it was replaced. `past` is kept current."""
    change = (atoms - past) * (np.vecdot(atoms, past) > _SAME_ATOM)[:, None]
    past[:] = atoms
    atoms[:] = unit_rows(atoms + momentum * change)


def pretrain(examples: Examples, settings: MultiscalePretraining, start: None = None) -> Arrays:
    """Learn a generic dictionary for each patch side."""
    random = np.random.default_rng(settings.learning_seed)
    model: Arrays = {}
    images = [view for image in examples.images for view in dihedral(image)]
    for side, (_, level) in steps(SIDES.items()):
        large = _by_quadrant(overcomplete_dct(side, settings.atoms))
        small = overcomplete_dct(side // 2, settings.atoms)
        for _ in steps(range(settings.generic_iterations if settings.start == "generic" else 0)):
            patches = sample(images, side, settings.generic_patches, random)
            _round(large, small, patches, (side * level) ** 2, random)
        model |= {f"atoms_{side}": _by_row(large), f"atoms_{side}_small": small}
    return model


def adapt(examples: Examples, settings: MultiscaleAdaptation, start: Arrays) -> Arrays:
    random = np.random.default_rng(settings.learning_seed)
    side = next(side for side, (highest, _) in SIDES.items() if examples.sigma <= highest)
    key = "atoms" if "atoms" in start else f"atoms_{side}"  # an adapted model has one size left
    large, small = _by_quadrant(start[key]), start[f"{key}_small"].copy()
    side = math.isqrt(large.shape[1])
    haste = float(np.interp(examples.sigma, [25, 50], [1, 0]))  # momentum magnifies strong noise
    rounds = auto(settings, "iterations", round(20 - 6 * haste))
    momentum, pasts = auto(settings, "momentum", 0.7 * haste), (large.copy(), small.copy())
    for done in steps(range(1, rounds + 1)):
        patches = sample(examples.images, side, settings.patches, random)
        _round(large, small, patches, _bound(examples.sigma, side, settings), random)
        if momentum and done <= rounds - _PLAIN_ROUNDS:
            for atoms, past in zip((large, small), pasts, strict=True):
                _extrapolate(atoms, past, momentum)
    return {"atoms": _by_row(large), "atoms_small": small}


def denoise(noisy: Floats, sigma: float, settings: MultiscaleDenoising, model: Arrays) -> Floats:
    side = math.isqrt(model["atoms"].shape[1])
    pursuit = _pursuit(_by_quadrant(model["atoms"]), model["atoms_small"])
    atoms, bound = _by_row(pursuit.atoms), _bound(sigma, side, settings)

    def clean(patches: Floats) -> tuple[Floats, None]:
        return pursuit.code_batch(_by_quadrant(patches), _MAX_ATOMS, bound).synthesise(atoms), None

    return filter_patches(noisy, side, Grid.one_in(settings.one_in), clean, batch=512).average()
