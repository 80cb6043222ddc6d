"""What the single-scale dictionary methods share (Elad and Aharon 2006)."""

import math

from msdl.denoisers.settings import FlatLearning, OmpDenoising
from msdl.patches.aggregation import filter_patches
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Floats
from msdl.sparse.pursuit import Pursuit


def training_bounds(settings: FlatLearning, sigma: float) -> tuple[int, float]:
    """OMP's limits on atoms and error. Clean patches have no noise to bound the error by."""
    if sigma == 0:
        return settings.clean_sparsity, 0
    return settings.max_atoms, (settings.patch_size * settings.gain * sigma) ** 2


def denoise_with_atoms(
    noisy: Floats, sigma: float, settings: OmpDenoising, atoms: Floats
) -> Floats:
    """Code each patch down to the noise, and average the overlaps."""
    pursuit, size = Pursuit(atoms), math.isqrt(atoms.shape[1])
    bound = (size * settings.gain * sigma) ** 2

    def clean(patches: Floats) -> tuple[Floats, None]:
        return pursuit.code_batch(patches, settings.max_atoms, bound).synthesise(atoms), None

    sums = filter_patches(noisy, size, Grid.one_in(settings.one_in), clean, batch=1024)
    return sums.average_with(noisy, settings.noisy_weight / sigma / settings.one_in)
