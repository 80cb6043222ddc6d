"""The part of an image that its noise is measured on."""

import numpy as np

from msdl.noise.learnt.tiles import SIDE
from msdl.runtime.arrays import Array

_BANDS = 24  # its square is the most tiles that a sample holds


def _lines(changes: Array, most: int) -> Array:
    """Rows or columns in evenly spread bands, without a border of repeated ones."""
    (places,) = np.nonzero(changes)
    first, last = places[[0, -1]] if places.size else (0, 0)
    start, stop = first + (first > 0), last + 1 + (last + 1 == len(changes))
    bands = (stop - start) // SIDE
    if bands <= most:
        return np.arange(start, stop)
    chosen = np.linspace(0, bands - 1, most).round().astype(int)
    return np.asarray(start + np.add.outer(chosen * SIDE, np.arange(SIDE))).ravel()


def sample(colours: Array) -> tuple[Array, ...]:
    """An index of (row, column, channel). White noise stays white across the seams."""
    down = _lines((colours[1:] != colours[:-1]).any(axis=(1, 2)), _BANDS)
    across = (colours[:, 1:] != colours[:, :-1]).any(axis=0).any(axis=1)
    return np.ix_(down, _lines(across, _BANDS**2 * SIDE // max(len(down), 1)))
