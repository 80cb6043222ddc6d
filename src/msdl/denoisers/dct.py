"""Error-bounded OMP over the overcomplete DCT: the floor that a learnt dictionary must beat."""

from msdl.denoisers.flat import denoise_with_atoms
from msdl.denoisers.settings import DctDenoising
from msdl.dictionaries.dct import overcomplete_dct
from msdl.runtime.arrays import Floats


def denoise(noisy: Floats, sigma: float, settings: DctDenoising, model: None = None) -> Floats:
    atoms = overcomplete_dct(settings.patch_size, settings.atoms)
    return denoise_with_atoms(noisy, sigma, settings, atoms)
