"""Measurements on Shen et al.'s quadtree, atoms and codes: their Figures 1 and 2."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from msdl.denoisers.hierarchical import layout_of
from msdl.denoisers.settings import HierarchicalAdaptation
from msdl.denoisers.tree_coding import tree_of
from msdl.dictionaries.quadtree import quadtree
from msdl.experiments import Entry
from msdl.patches.extraction import extract, remove_means
from msdl.runtime.arrays import Array, Arrays, Floats, Ints
from msdl.sparse.tree import Tree
from msdl.sparse.tree_coder import TreeCoder

_LAMBDA = 4  # times sigma, about as in denoising


def _root_patches(image: Floats, size: int) -> tuple[Floats, Ints, Ints]:
    """Mean-free and not overlapping, with their rows and columns."""
    grid = np.mgrid[: len(image) - size + 1 : size, : image.shape[1] - size + 1 : size]
    rows, columns = grid.reshape(2, -1)
    patches = extract(image, rows, columns, size)
    remove_means(patches)
    return patches, rows, columns


def _split_and_code(
    patches: Floats, model: Arrays, sigma: float, settings: dict[str, Any]
) -> tuple[list[Array], Tree, Array]:
    """The quadtree's nodes, the tree of atoms, and the codes by patch, slot and subtree."""
    chosen = HierarchicalAdaptation(**settings | {"sparsity": "tree"})
    tree, depth = tree_of(model, chosen), len(model["branching"])
    nodes = quadtree(patches, depth, chosen.mean_threshold, chosen.variance_threshold)
    codes = TreeCoder(model["atoms"], tree).fista(patches, _LAMBDA * sigma, 200)
    return nodes, tree, codes.reshape(len(codes), -1, tree.width)


def _is_split(nodes: list[Array]) -> Array:
    return np.asarray(nodes[:2][-1].any(axis=(1, 2)))


def structure(
    clean: Arrays, model: Arrays, sigma: float, settings: dict[str, Any]
) -> dict[str, Any]:
    """One clean image's quadtree, and the code of one of its patches."""
    size = layout_of(model).size
    patches, rows, columns = _root_patches(clean["image"], size)
    nodes, tree, codes = _split_and_code(patches, model, sigma, settings)
    leaves = [
        (rows[n] + i * (size >> level), columns[n] + j * (size >> level), size >> level)
        for level, exists in enumerate(nodes)
        for n, i, j in np.argwhere(
            exists & ~nodes[level + 1][:, ::2, ::2] if level + 1 < len(nodes) else exists
        )
    ]
    parents, children = (
        np.count_nonzero(v, (1, 2)) for v in (codes[:, :1], codes[:, tree.levels > 0])
    )
    example = np.argmin(np.abs(parents - 9) - 0.3 * children)  # legible, and with leaves to show
    return {
        "leaves": leaves,
        "patches": patches,
        "split": _is_split(nodes),
        "atoms": model["atoms"],
        "levels": model["levels"],
        "slot_levels": tree.levels,
        "groups": tree.groups,
        "patch": patches[example],
        "code": codes[example],
        "weight": _LAMBDA * sigma,
    }


def _mean_frequency(tiles: Array) -> float:
    """The centroid of a square tile's power spectrum, in cycles a pixel."""
    power, steps = np.abs(np.fft.fft2(tiles)) ** 2, np.fft.fftfreq(tiles.shape[-1])
    radius = np.hypot(*np.meshgrid(steps, steps))
    return float(np.mean((power * radius).sum(axis=(1, 2)) / power.sum(axis=(1, 2))))


def _frequency_ratios(model: Arrays) -> dict[str, float]:
    """Of the deepest atoms over the largest. A small atom's border adds high frequencies."""
    layout = layout_of(model)
    tiles, deepest = model["atoms"].reshape(-1, layout.size, layout.size), layout.levels.max()
    inside = [
        model["atoms"][np.ix_(members, pixels)].reshape(len(members), layout.size >> level, -1)
        for members, level, _, pixels in layout.blocks()
        if level == deepest
    ]
    largest = _mean_frequency(tiles[layout.levels == 0])
    return {
        "frequency_in_cell": _mean_frequency(np.concatenate(inside)) / largest,
        "frequency_in_patch": _mean_frequency(tiles[layout.levels == deepest]) / largest,
    }


def evidence(
    clean: list[Entry], models: list[Entry], sigma: float, settings: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """The detail in split patches over that in unsplit ones, and what atoms and codes are like."""
    for entry, model in zip(clean, models, strict=True):
        size = layout_of(model).size
        patches = _root_patches(entry["image"], size)[0]
        nodes, tree, codes = _split_and_code(patches, model, sigma, settings)
        tiles, split, active = patches.reshape(-1, size, size), _is_split(nodes), codes != 0
        down, across = (np.square(np.diff(tiles, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2))
        details: Arrays = {"gradient": down + across, "across": across}
        details["variance"] = patches.var(axis=1)
        mixed = split.any() and not split.all()
        orphans = (active[:, a:b].any(axis=1) & ~active[:, a] for a, b in tree.groups)
        yield (
            {"image": entry["name"], "orphans": sum(map(np.count_nonzero, orphans))}
            | {k: v[split].mean() / v[~split].mean() if mixed else None for k, v in details.items()}
            | _frequency_ratios(model)
        )
