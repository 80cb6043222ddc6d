"""OCTOBOS denoising (Wen, Ravishankar and Bresler 2015), in passes of falling noise level."""

from functools import partial

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.settings import OctobosFitting, OctobosLearning
from msdl.dictionaries.clusters import kmeans, nearest_centres
from msdl.dictionaries.dct import orthonormal_dct
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.transforms import SIZE, START_SPARSITY, Union, refit_transform
from msdl.patches.aggregation import Estimates, aggregate
from msdl.patches.extraction import extract, remove_means, sample
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Arrays, Floats, Ints, floats
from msdl.runtime.progress import share, steps
from msdl.runtime.threads import ordered_map, spans

_KMEANS_ROUNDS = 19  # only for the first labels, which learning then changes
# Up to each sigma: the passes' noise levels, as multiples of it.
_PASSES = {
    8: (1,),
    12: (0.9, 1 / 3),
    17: (0.9, 0.2, 0.1, 0.05),
    50: (0.9, 0.2, 0.1),
    np.inf: (0.9, 0.2, 0.04, 0.03),
}


def _bounds(sigma: float, gain: float) -> list[float]:
    multiples = next(levels for highest, levels in _PASSES.items() if sigma <= highest)
    return [(SIZE * gain * multiple * sigma) ** 2 for multiple in multiples]


def _fidelity(sigma: float) -> float:
    return 0.01 / sigma if sigma else 0


def _fit(
    transforms: Floats,
    patches: Floats,
    labels: Ints,
    sigma: float,
    bound: float,
    rounds: int,
    momentum: bool,
) -> Arrays:
    """Alternate transforms, sparsities and labels. Clean patches keep their first sparsity."""
    sparsities, objective = np.full(len(patches), START_SPARSITY), []
    usual, ahead = (4, 0.9) if momentum else (12, 0)  # updates in a round; the latter as published

    def refit(updates: int, label: int) -> Floats:
        mine = labels == label
        return refit_transform(transforms[label], patches[mine], sparsities[mine], updates, ahead)

    def relabel(union: Union, part: slice) -> float:
        state = labels[part], sparsities[part]
        return union.relabel(patches[part], *state, bound if sigma else None)

    schedule = [2 * usual if done + 1 < rounds / 3 else usual for done in range(rounds)]
    for updates in steps(schedule, weights=schedule):
        # The longest job goes first, so that the threads end together.
        order = np.argsort(-np.bincount(labels, sparsities.clip(0, 1), len(transforms)))
        with share(0.55):
            refitted = list(ordered_map(partial(refit, updates), order))
        transforms = np.array(refitted)[np.argsort(order)]
        union = Union(transforms, _fidelity(sigma))
        objective.append(sum(ordered_map(partial(relabel, union), spans(len(patches), 4096))))
    return {"transforms": transforms[np.unique(labels)], "objective": np.array(objective)}


def learn(examples: Examples, settings: OctobosLearning, start: None = None) -> Arrays:
    random, sigma = np.random.default_rng(settings.learning_seed), examples.sigma
    patches = sample(examples.images, SIZE, settings.patches, random)
    with share(0.02):
        centres = kmeans(patches, settings.transforms, _KMEANS_ROUNDS, random)
    labels = nearest_centres(patches, centres)
    transforms = np.repeat(orthonormal_dct(SIZE)[None], len(centres), axis=0)
    rounds = auto(settings, "iterations", 7 if sigma > 50 else 25)
    bound = _bounds(sigma, settings.gain)[0]
    model = _fit(transforms, patches, labels, sigma, bound, rounds, settings.momentum)
    return model | {"adaptive": np.array(sigma > 0)}


def _is_in_range(noisy: Floats, sigma: float) -> bool:
    """The paper clips to 0-255. That is right if noise explains every pixel and block mean."""
    height, width = np.array(noisy.shape) // SIZE
    means = noisy[: height * SIZE, : width * SIZE].reshape(height, SIZE, width, SIZE).mean((1, 3))
    pairs = ((noisy, 7 * sigma), (means, 7 * sigma / SIZE))
    return all(-slack <= values.min() and values.max() <= 255 + slack for values, slack in pairs)


def denoise(noisy: Floats, sigma: float, settings: OctobosFitting, model: Arrays) -> Floats:
    """Transforms learnt from the noisy image go on adapting in later passes; others stay fixed."""
    random, image = np.random.default_rng(settings.learning_seed), noisy
    transforms = model["transforms"]
    limits = (0, 255) if _is_in_range(noisy, sigma) else (-np.inf, np.inf)
    for done, bound in enumerate(steps(_bounds(sigma, settings.gain))):
        if done and model["adaptive"]:
            patches = sample([image], SIZE, settings.patches, random)
            settle = partial(Union(transforms, _fidelity(sigma)).settle, bound=bound)
            with share(0.05):
                settled = ordered_map(settle, [patches[part] for part in spans(len(patches), 4096)])
                labels = np.concatenate([found for _, found in settled])
            with share(settings.patches / (settings.patches + image.size / 5)):
                fitted = _fit(transforms, patches, labels, sigma, bound, 3, settings.momentum)
            transforms = fitted["transforms"]
        estimate = partial(_estimate, image, Union(transforms, _fidelity(sigma)), bound, limits)
        image = aggregate(image.shape, SIZE, Grid(), estimate, batch=4096).average()
    return image


def _estimate(
    image: Floats,
    union: Union,
    bound: float,
    limits: tuple[float, float],
    rows: Ints,
    columns: Ints,
) -> Estimates:
    patches = extract(image, rows, columns, SIZE)
    means = remove_means(patches)
    cleaned, _ = union.settle(patches, bound)
    return Estimates(floats(np.clip(cleaned + means[:, None], *limits)), rows, columns)
