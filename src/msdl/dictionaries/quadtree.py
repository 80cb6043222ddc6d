"""Shen et al.'s adaptive quadtree (Section 2.1)."""

import math

import numpy as np

from msdl.runtime.arrays import Array, Floats


def _block_means(squares: Array, cells: int) -> Array:
    side = squares.shape[-1]
    averaging = np.repeat(np.eye(cells, dtype=np.float32), side // cells, axis=1) * (cells / side)
    means: Array = averaging @ squares @ averaging.T
    return means


def quadtree(
    patches: Floats, levels: int, mean_threshold: float, variance_threshold: float
) -> list[Array]:
    """Return, for each level k, which of a patch's 2^k x 2^k nodes exist.

    A node splits unless its variance is at most the threshold, or the means of all its
    smallest cells are within the mean threshold of its own.
    """
    side, smallest = math.isqrt(patches.shape[1]), 2 ** (levels - 1)
    squares = patches.reshape(-1, side, side)
    cell_means = _block_means(squares, smallest)
    exists = [np.ones((len(patches), 1, 1), bool)]
    for level in range(levels - 1):
        nodes = 2**level
        means = _block_means(cell_means, nodes)
        variances = _block_means(squares**2, nodes) - means**2
        by_node = cell_means.reshape(-1, nodes, smallest // nodes, nodes, smallest // nodes)
        contrast = np.abs(by_node - means[:, :, None, :, None]).max(axis=(2, 4))
        splits = exists[-1] & (variances > variance_threshold) & (contrast > mean_threshold)
        exists.append(splits.repeat(2, axis=1).repeat(2, axis=2))
    return exists
