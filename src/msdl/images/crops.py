"""The part of an image that is worth showing."""

import numpy as np

from msdl.runtime.arrays import Array


def busiest_square(image: Array, side: int) -> tuple[slice, slice]:
    """The square with the most edges, on a coarse grid."""
    edges = np.abs(np.diff(image, axis=0))[:, 1:] + np.abs(np.diff(image, axis=1))[1:]
    starts = (range(0, max(length - side, 0) + 1, max(side // 4, 1)) for length in image.shape)
    tops, lefts = starts
    squares = [(slice(top, top + side), slice(left, left + side)) for top in tops for left in lefts]
    return max(squares, key=lambda square: edges[square].sum())
