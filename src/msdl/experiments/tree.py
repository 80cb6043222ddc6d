"""Measurements on Shen et al.'s quadtree, atoms and codes: their Figures 1 and 2."""

from typing import Any

import numpy as np

from msdl.denoisers.hierarchical import layout_of, tree_of
from msdl.denoisers.settings import HierarchicalAdaptation
from msdl.dictionaries.quadtree import quadtree
from msdl.patches.extraction import extract, remove_means
from msdl.runtime.arrays import Array, Arrays
from msdl.sparse.tree_coder import TreeCoder

_LAMBDA = 4  # times sigma, about as in denoising


def _mean_frequency(atoms: Array, size: int) -> Array:
    """The centroid of each atom's power spectrum, in cycles a pixel."""
    power = np.abs(np.fft.fft2(atoms.reshape(-1, size, size))) ** 2
    radius = np.hypot(*np.meshgrid(np.fft.fftfreq(size), np.fft.fftfreq(size)))
    return np.asarray((power * radius).sum(axis=(1, 2)) / power.sum(axis=(1, 2)))


def structure(
    clean: Arrays, model: Arrays, sigma: float, settings: dict[str, Any]
) -> dict[str, Any]:
    """Split and code the clean image's non-overlapping root patches."""
    chosen, layout, image = HierarchicalAdaptation(**settings), layout_of(model), clean["image"]
    tree, size = tree_of(model, chosen.model_copy(update={"sparsity": "tree"})), layout.size
    rows, columns = (
        v.ravel()
        for v in np.mgrid[: len(image) - size + 1 : size, : image.shape[1] - size + 1 : size]
    )
    patches = extract(image, rows, columns, size)
    remove_means(patches)
    depth = len(model["branching"])
    nodes = quadtree(patches, depth, chosen.mean_threshold, chosen.variance_threshold)
    leaves = [
        (rows[n] + i * (size >> level), columns[n] + j * (size >> level), size >> level)
        for level, exists in enumerate(nodes)
        for n, i, j in np.argwhere(
            exists & ~nodes[level + 1][:, ::2, ::2] if level + 1 < depth else exists
        )
    ]
    split = nodes[min(1, depth - 1)].any(axis=(1, 2))
    detail = np.square(np.diff(patches.reshape(-1, size, size))).mean(axis=(1, 2))
    codes = TreeCoder(model["atoms"], tree).fista(patches, _LAMBDA * sigma, 200)
    active = codes.reshape(len(codes), -1, tree.width) != 0
    orphans = sum((active[:, a:b].any(axis=1) & ~active[:, a]).sum() for a, b in tree.groups)
    example = int(
        np.argmin(
            np.abs(active[:, 0].sum(axis=1) - 9) - 0.3 * active[:, tree.levels > 0].sum(axis=(1, 2))
        )
    )
    frequencies = _mean_frequency(model["atoms"], size)
    return {
        "leaves": leaves,
        "patches": patches,
        "split": split,
        "detail": [detail[side].sum() / max(side.sum(), 1) for side in (~split, split)],
        "atoms": model["atoms"],
        "levels": layout.levels,
        "slot_levels": tree.levels,
        "groups": tree.groups,
        "frequencies": [frequencies[layout.levels == level].mean() for level in range(depth)],
        "orphans": orphans,
        "patch": patches[example],
        "code": codes[example].reshape(-1, tree.width),
        "weight": _LAMBDA * sigma,
    }
