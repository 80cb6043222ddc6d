"""Many small images as one."""

import math
from collections.abc import Sequence

import numpy as np

from msdl.runtime.arrays import Array


def stretched(image: Array) -> Array:
    """Map to 0-255, with zero at mid-grey unless the image has one sign."""
    low, high = float(image.min()), float(image.max())
    if low < 0 < high and abs(image.mean()) < image.std():
        high = float(np.quantile(np.abs(image), 0.995)) or high
        low = -high
    return np.asarray(np.clip((image - low) * (255 / (high - low or 1)), 0, 255))


def contact_sheet(tiles: Sequence[Array], columns: int | None = None, gap: int = 1) -> Array:
    """Lay out tiles on white, each stretched on its own."""
    columns = columns or math.isqrt(len(tiles) - 1) + 1
    height, width = np.max([tile.shape for tile in tiles], axis=0) + gap
    sheet = np.full(
        (-(-len(tiles) // columns) * height + gap, columns * width + gap), 255, np.uint8
    )
    for n, tile in enumerate(tiles):
        top, left = gap + n // columns * height, gap + n % columns * width
        sheet[top : top + tile.shape[0], left : left + tile.shape[1]] = stretched(tile)
    return sheet


def squares(rows: Array) -> list[Array]:
    """Atoms, one a row, as square tiles."""
    side = math.isqrt(rows.shape[1])
    return list(rows.reshape(-1, side, side))
