"""Peers and slow, obvious formulations, shared by the benchmarks and the tests."""

import numpy as np
from scipy import sparse

import msdl
from msdl.emd.envelopes import TETHER


def envelope_system(image, marks, spatial, tonal, smoothness):
    """Chen et al.'s Eq. 4 as an assembled float64 matrix, and its right-hand side."""
    values, places = image.astype(float).ravel(), np.indices(image.shape).reshape(2, -1)
    rows, columns, weights, tonal = [], [], [], np.broadcast_to(tonal, image.shape).ravel()
    for offset in np.ndindex(11, 11):
        dy, dx = np.subtract(offset, 5)
        y, x = places[0] + dy, places[1] + dx
        inside = (y >= 0) & (y < image.shape[0]) & (x >= 0) & (x < image.shape[1])
        if dy or dx:
            here, there = np.flatnonzero(inside), (y * image.shape[1] + x)[inside]
            apart = ((values[here] - values[there]) / tonal[here]) ** 2
            apart += (dy**2 + dx**2) / spatial**2
            rows.append(here), columns.append(there), weights.append(np.exp(-apart / 2))
    bilateral = sparse.csr_array(
        (np.concatenate(weights), (np.concatenate(rows), np.concatenate(columns)))
    )
    rough = sparse.eye_array(image.size) - sparse.diags_array(1 / bilateral.sum(axis=1)) @ bilateral
    pins = marks.ravel() + TETHER
    return (sparse.diags_array(pins) + smoothness * (rough.T @ rough)).tocsr(), pins * values


def spams_tree(tree):
    """Return our tree as SPAMS describes one, and the order of our atoms in its numbering."""
    groups = sorted(zip(map(tuple, tree.groups), tree.weights, strict=True))
    slots, count = len(tree.levels), len(groups)
    own, sizes, weights, parents = [0], [0], [0.0], sparse.lil_array((1 + count * tree.width,) * 2)
    for subtree in range(tree.width):
        ancestors = {-1: 0}
        for (first, end), weight in groups:
            level, node = tree.levels[first], len(own)
            parents[node, ancestors[level - 1]], ancestors[level] = 1, node
            own.append(subtree * slots + first)
            sizes.append((tree.levels[first:end] == level).sum())
            weights.append(weight)
    described = {
        "own_variables": np.array(own, np.int32),
        "N_own_variables": np.array(sizes, np.int32),
        "eta_g": np.array(weights, np.float32),
        "groups": sparse.csc_matrix(parents, dtype=bool),
    }
    return described, np.arange(tree.size).reshape(slots, tree.width).T.ravel()


def package_bm3d(noisy, sigma):
    """The `bm3d` package on one thread: the yardstick Y."""
    import bm3d

    profile = bm3d.BM3DProfile()
    profile.num_threads = 1
    return bm3d.bm3d(noisy, sigma, profile)


def anscombe_denoise(counts):
    """The default method on known Poisson counts, with Mäkitalo and Foi's inverse (2011)."""
    stable = 2 * np.sqrt(counts + 3 / 8)
    low, span = stable.min(), np.ptp(stable)
    d = low + span * msdl.denoise((stable - low) / span, 1 / span, data_range=1)
    return (d**2 / 4 + 1.5**0.5 * (1 / (4 * d) + 5 / (8 * d**3)) - 11 / (8 * d**2) - 1 / 8).clip(0)
