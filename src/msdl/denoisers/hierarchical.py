"""Shen et al.: a multiscale dictionary with tree-structured sparsity."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.settings import (
    HierarchicalAdaptation,
    HierarchicalDenoising,
    HierarchicalPretraining,
    TreeLearning,
)
from msdl.denoisers.tree_coding import PatchCoder, Prior
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.hierarchical import Layout, dct_start, statistics, update_atoms
from msdl.dictionaries.online import BATCH, learn_online
from msdl.dictionaries.quadtree import quadtree
from msdl.patches.aggregation import filter_patches
from msdl.patches.extraction import dihedral, energies, patch_count, sample, unit_rows
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Arrays, Floats, floats
from msdl.runtime.progress import steps
from msdl.runtime.threads import ordered_map, spans
from msdl.sparse.tree import Tree

_DRAWN = 20  # mini-batches at a time
_KEPT = 0.4  # share of the old statistics at each round of adaptation
_LEARNING_FLOOR = 0.5  # lower than in denoising, so that noise teaches the atoms less

# Values at sigma 5, 20 and 70, tuned together on held-out training images.
_SIGMAS = np.log([5, 20, 70])
_BY_SIGMA = {
    "adapt_lambda": (4.7, 3.9, 3.3),
    "biased_adapt_lambda": (2.4, 3.0, 3.3),
    "log_pull": tuple(np.log([1000, 800, 5000])),
    "coding_lambda": (4.2, 3.85, 3.85),
    "restored_share": (0.8, 0.6, 0.2),
    "penalty": (1.1, 1.5, 2.1),
    "prior_floor": (4, 4, 2),
    "sparsity_power": (0.5, 0.5, 0.75),
}


def _at(sigma: float, name: str) -> float:
    return float(np.interp(np.log(sigma), _SIGMAS, _BY_SIGMA[name]))


def layout_of(model: Arrays) -> Layout:
    return Layout(math.isqrt(model["atoms"].shape[1]), model["levels"], model["cells"])


def pretrain(examples: Examples, settings: HierarchicalPretraining, start: None = None) -> Arrays:
    """Learn the generic dictionary online from the DCT (Algorithm 1), as lambda falls."""
    random = np.random.default_rng(settings.learning_seed)
    tree = Tree.balanced(settings.branching, settings.node_atoms)
    layout = Layout.random(tree, settings.patch_size, random)
    atoms = dct_start(tree, layout)
    model: Arrays = {"atoms": atoms, "levels": layout.levels, "cells": layout.cells}
    model |= {
        "branching": np.array(settings.branching),
        "node_atoms": np.array(settings.node_atoms),
    }
    if settings.start == "dct":
        return model
    images = examples.images
    if settings.flips:
        images = [view for image in images for view in dihedral(image)]
    solver_steps = 8 if settings.solver == "admm" else 50
    supply = _batches(images, layout.size, random)

    def measure(weight: float) -> Floats:
        return _measure(model, next(supply), 0, weight, solver_steps, settings)

    batches = math.ceil(settings.generic_patches / BATCH)
    update = partial(update_atoms, atoms, layout, joint=settings.update == "joint")
    learn_online(
        batches, settings.generic_lambda, measure, update, settings.forgetting, settings.annealing
    )
    return model | {"atoms": unit_rows(atoms)}


def _batches(images: Sequence[Floats], size: int, random: np.random.Generator) -> Iterator[Floats]:
    """A draw visits thousands of images, so it serves several mini-batches."""
    while True:
        patches = sample(images, size, _DRAWN * BATCH, random)
        yield from np.array_split(patches, math.ceil(len(patches) / BATCH) or 1)


def adapt(examples: Examples, settings: HierarchicalAdaptation, start: Arrays) -> Arrays:
    """Continue online learning on the noisy image, with a pull towards the starting atoms."""
    random, layout = np.random.default_rng(settings.learning_seed), layout_of(start)
    model, sigma = dict(start), examples.sigma
    usual = _at(sigma, "adapt_lambda" if settings.debias else "biased_adapt_lambda")
    weight = sigma * auto(settings, "adapt_lambda", usual)
    solver_steps = auto(settings, "adapt_steps", 6 if settings.solver == "admm" else 40)
    population = sum(patch_count(image.shape, layout.size) for image in examples.images)
    identity = np.eye(len(start["atoms"]), dtype=np.float32)
    pull = auto(settings, "pull", math.exp(_at(sigma, "log_pull")))
    anchor = np.float32(pull * sigma**2) * np.hstack([identity, start["atoms"]])
    sums = None
    for done in steps(range(settings.rounds)):
        patches = sample(examples.images, layout.size, settings.patches, random)
        fresh = _measure(model, patches, sigma, weight, solver_steps, settings, settings.debias)
        fresh *= population / len(patches)
        kept = _KEPT if settings.forgetting else done / (done + 1)
        sums = fresh if sums is None else kept * sums + (1 - kept) * fresh
        atoms = model["atoms"].copy()
        update_atoms(atoms, layout, sums + anchor, settings.update == "joint")
        model["atoms"] = unit_rows(atoms)
    return model


def denoise(noisy: Floats, sigma: float, settings: HierarchicalDenoising, model: Arrays) -> Floats:
    weight = sigma * auto(settings, "coding_lambda", _at(sigma, "coding_lambda"))
    steps = auto(settings, "steps", 8 if settings.solver == "admm" else 60)
    penalty, floor, power = (
        _at(sigma, name) for name in ("penalty", "prior_floor", "sparsity_power")
    )
    coder = PatchCoder(model, settings, Prior(sigma, floor) if settings.refit else None)
    size = layout_of(model).size

    def clean(patches: Floats) -> tuple[Floats, Floats | None]:
        busy, codes = coder.code(patches, weight, steps, penalty)
        codes = codes.placed(busy, len(patches))
        estimates, used = codes.synthesise(model["atoms"]), floats(codes.counts())
        if settings.restore:
            estimates += _unexplained(patches - estimates, used, sigma)
        return estimates, (1 + used) ** -power if settings.weighting else None

    offsets = (np.arange(size) - (size - 1) / 2) / (size / 2)
    window = floats(np.exp(-(offsets**2) / 2)) if settings.weighting else None
    grid = Grid.one_in(settings.one_in)
    return filter_patches(noisy, size, grid, clean, window=window, batch=384).average()


def _unexplained(residuals: Floats, used: Floats, sigma: float) -> Floats:
    """Shrink each residual as James and Stein do: what noise cannot account for is lost detail."""
    noise = sigma**2 * np.maximum(residuals.shape[1] - used / 2, 1)
    excess = 1 - noise / np.maximum(energies(residuals), noise)
    residuals *= floats(_at(sigma, "restored_share") * excess)[:, None]
    return residuals


def _measure(
    model: Arrays,
    patches: Floats,
    sigma: float,
    weight: float,
    steps: int,
    settings: TreeLearning,
    debias: bool = False,
) -> Floats:
    """Code a mini-batch and return its statistics; the quadtree picks each scale's examples."""
    coder = PatchCoder(model, settings, Prior(sigma, _LEARNING_FLOOR) if debias else None)
    layout = layout_of(model)
    variance = settings.variance_threshold + (sigma**2 if settings.quadtree == "noise-aware" else 0)

    def measure(span: slice) -> Floats:
        busy, codes = coder.code(patches[span], weight, steps)
        coded, nodes = patches[span][busy], None
        if settings.quadtree != "none":
            nodes = quadtree(coded, len(model["branching"]), settings.mean_threshold, variance)
        return statistics(layout, coded, codes, nodes)

    return floats(sum(ordered_map(measure, spans(len(patches), 1000))))
