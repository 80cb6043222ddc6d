"""The first stage of Chen et al.'s method: an image's IMFs, by either EMD."""

import time

import numpy as np

from msdl.denoisers.settings import Decomposition
from msdl.emd.robust import RobustEmd, Sifting
from msdl.emd.uoa import uoa_decompose
from msdl.runtime.arrays import Arrays, Floats

_MOSAIC_CELL, _MOSAIC_CELLS = 128, 4


def decompose_whole(image: Floats, sigma: float, settings: Decomposition) -> Arrays:
    """Return the modes (IMFs, then residue), their `Sifting`s, and the CPU time at each solve."""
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
