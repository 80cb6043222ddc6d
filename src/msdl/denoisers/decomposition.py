"""The first stage of Chen et al.'s method: an image's IMFs, by either EMD."""

import time
from typing import Any

import numpy as np

from msdl.denoisers.settings import Decomposition, SampledDecomposition
from msdl.emd.robust import RobustEmd, Sifting
from msdl.emd.uoa import uoa_decompose
from msdl.runtime.arrays import Arrays, Floats

_CROP, _BLOCK = 128, 8  # the longest side of a crop; that of a usual atom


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
    """A few hundred atoms need no more than a mosaic of a large image's crops."""
    return decompose_whole(mosaic(image, settings.mosaic), sigma, settings)


def mosaic(image: Floats, side: int) -> Floats:
    """About `side` squared pixels, in the crops of most contrast: Eq. 9 keeps the strongest atoms.

    A narrow image makes up for its width with its length.
    """
    if image.size <= side**2:
        return image
    grid = -(-np.array(image.shape) // _CROP)
    crop, kept, short = image.shape // grid, grid.copy(), np.argmin(image.shape)
    kept[short] = min(grid[short], round(side / crop[short]))
    kept[1 - short] = min(grid[1 - short], round(side**2 / kept[short] / crop.prod()))
    if kept.prod() == grid.prod():
        return image
    corners = np.indices(grid).reshape(2, -1).T * crop
    crops = [image[top : top + crop[0], left : left + crop[1]] for top, left in corners]
    chosen = np.sort(np.argsort([-_contrast(own) for own in crops], kind="stable")[: kept.prod()])
    return np.block([[crops[n] for n in row] for row in chosen.reshape(kept)])


def _contrast(crop: Floats) -> float:
    """The mean variance of its blocks."""
    side = min(_BLOCK, *crop.shape)
    rows, columns = np.array(crop.shape) // side
    blocks = crop[: rows * side, : columns * side].reshape(rows, side, columns, side)
    return float(blocks.var(axis=(1, 3)).mean())
