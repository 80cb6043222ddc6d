"""The first stage of Chen et al.'s method: an image's IMFs, by either EMD."""

import math
import time
from typing import Any

import numpy as np

from msdl.denoisers.settings import MOSAIC_CELL, Decomposition, SampledDecomposition
from msdl.emd.robust import RobustEmd, Sifting
from msdl.emd.uoa import uoa_decompose
from msdl.runtime.arrays import Arrays, Floats


def robust_emd(sigma: float, settings: dict[str, Any], **more: Any) -> RobustEmd:
    own = {name: value for name, value in settings.items() if name not in ("emd", "mosaic")}
    return RobustEmd(sigma, **own, **more)


def decompose_whole(image: Floats, sigma: float, settings: Decomposition) -> Arrays:
    """Return the modes (IMFs, then residue), their `Sifting`s, and the CPU time at each solve."""
    started, seconds = time.process_time(), []
    siftings: list[Sifting] = []

    def on_solve() -> None:
        seconds.append(time.process_time() - started)

    if settings.emd == "remd":
        modes, siftings = robust_emd(sigma, dict(settings), on_solve=on_solve).decompose(image)
    elif settings.emd == "uoa":
        modes = uoa_decompose(image, settings.imfs, on_solve)
    else:
        modes = np.array([image, 0 * image])
    return {"modes": modes, "siftings": np.array(siftings), "solve_seconds": np.array(seconds)}


def decompose(image: Floats, sigma: float, settings: SampledDecomposition) -> Arrays:
    """A few hundred atoms need no more than a mosaic of crops, spread over a large image."""
    return decompose_whole(mosaic(image, settings.mosaic), sigma, settings)


def mosaic(image: Floats, side: int) -> Floats:
    """About `side` squared pixels; a narrow image makes up for its width with its length."""
    if image.size <= side**2:
        return image
    cells = math.ceil(side**2 / min(side, *image.shape) / MOSAIC_CELL)
    for axis, length in enumerate(image.shape):
        if length > cells * MOSAIC_CELL:
            starts = np.linspace(0, length - MOSAIC_CELL, cells).astype(int)
            image = image.take(np.add.outer(starts, np.arange(MOSAIC_CELL)).ravel(), axis)
    return image
