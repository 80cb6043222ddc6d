"""A union of square sparsifying transforms for 8x8 patches (Wen, Ravishankar and Bresler 2015)."""

import numpy as np

from msdl.runtime.aligned import aligned_zeros, padded
from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import (
    Vector,
    absolute,
    bits,
    count,
    lane_numbers,
    largest,
    load,
    lowest_bit,
    splat,
    store,
    total,
    where,
)
from msdl.runtime.threads import spans

SIZE = 8
START_SPARSITY = 6
_PIXELS = SIZE * SIZE
_MAX_SPARSITY = 54
_RELABELLINGS = 3
_CONDITIONING = 0.031  # lambda_0
_HUGE = 1e30
_BATCH = 512  # keeps a batch's coefficients in cache


@inlined
def _dropped(coefficients: Vector, sparsity: int) -> Vector:
    """The magnitudes that H_s sets to zero, and zero where it keeps one."""
    rest = absolute(coefficients)
    for _ in range(sparsity):
        rest = where(rest >= largest(rest), 0, rest)
    return rest


@inlined
def _support(magnitudes: Vector, sparsity: int, levels: Floats, n: int) -> int:
    """A bit for each value that H_s keeps. The level that last parted them often still does."""
    above = magnitudes > levels[n]
    lacking = sparsity - count(above)
    if lacking:
        start = where(above, 0, magnitudes) if lacking > 0 else magnitudes
        rest = _dropped(start, lacking if lacking > 0 else sparsity)
        above = rest < magnitudes
        levels[n] = (largest(rest) - largest(where(above, 0 - magnitudes, -_HUGE))) / 2
    return int(bits(above))


@kernel
def _codes_by_patches(
    coefficients: Floats, patches: Floats, sparsities: Ints, levels: Floats
) -> Floats:
    """H_s(WY) Y', as a sparse product."""
    sums = aligned_zeros(_PIXELS, _PIXELS)
    for n in range(len(patches)):
        values, patch = load(coefficients, (n, 0), _PIXELS), load(patches, (n, 0), _PIXELS)
        kept = _support(absolute(values), sparsities[n], levels, n)
        while kept:
            j = np.uint64(lowest_bit(kept))
            store(sums, (j, 0), load(sums, (j, 0), _PIXELS) + patch * coefficients[n, j])
            kept &= kept - 1
    return sums


def refit_transform(
    transform: Floats, patches: Floats, sparsities: Ints, steps: int, momentum: float = 0
) -> Floats:
    """Alternate thresholding with the closed-form transform update.

    With `momentum`, thresholding looks ahead by that share of the last update.
    """
    covariance = (patches.T @ patches).astype(float)
    weight = _CONDITIONING * np.trace(covariance)
    patches, sparsities = patches[sparsities > 0], sparsities[sparsities > 0]
    if not len(patches) or weight < 1e-6:
        return transform
    whiten = np.linalg.inv(np.linalg.cholesky(covariance + weight * np.eye(_PIXELS)))
    levels, previous = np.full(len(patches), _HUGE, np.float32), transform
    for _ in range(steps):
        analysis = floats((transform + momentum * (transform - previous)).T)
        cross, previous = np.zeros((_PIXELS, _PIXELS)), transform
        for span in spans(len(patches), 2 * _BATCH):
            part = patches[span]
            cross += _codes_by_patches(part @ analysis, part, sparsities[span], levels[span])
        left, values, right = np.linalg.svd(floats(whiten @ cross.T))
        gains = (values + np.sqrt(values**2 + 2 * weight)) / 2
        transform = floats(right.T * gains @ left.T @ whiten)
    return transform


class Union:
    """Assigns patches to transforms, and approximates them there."""

    def __init__(self, transforms: Floats, fidelity: float) -> None:
        exact = transforms.astype(float)
        self.analysis = floats(transforms.reshape(-1, _PIXELS).T)
        conditioning = (exact**2).sum(axis=(1, 2)) - np.linalg.slogdet(exact)[1]
        self.penalties = floats(_CONDITIONING * conditioning)
        normal = exact.swapaxes(1, 2) @ exact + fidelity * np.eye(_PIXELS)
        self.synthesis = padded(floats(exact @ np.linalg.inv(normal)).reshape(-1, _PIXELS), _PIXELS)

    def relabel(
        self, patches: Floats, labels: Ints, sparsities: Ints, bound: float | None = None
    ) -> float:
        """Move each patch to its cheapest transform, in place, and return the sum of the costs.

        With a bound on the squared error, each sparsity first becomes the least that meets it.
        """
        limit, cost = (bound is not None, np.float32(bound or 0)), 0.0
        for span in spans(len(patches), _BATCH):
            state = labels[span], sparsities[span]
            cost += _relabel(*self._analysed(patches[span]), *state, *limit)
        return cost

    def settle(self, patches: Floats, bound: float) -> tuple[Floats, Ints]:
        """Alternate labels and sparsities, as learning does; return the estimates and labels."""
        estimates, labels = np.empty_like(patches), np.empty(len(patches), np.int64)
        for span in spans(len(patches), _BATCH):
            found = estimates[span], labels[span]
            _settle(*self._analysed(patches[span]), *found, np.float32(bound))
        return estimates, labels

    def _analysed(self, patches: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        return patches, patches @ self.analysis, self.penalties, self.synthesis


@inlined
def _cheapest(
    patches: Floats, coefficients: Floats, n: int, penalties: Floats, sparsity: int
) -> tuple[int, float]:
    """The transform with the least clustering measure for patch `n`, and that measure."""
    patch, label, least = load(patches, (n, 0), _PIXELS), 0, np.inf
    energy = total(patch * patch)
    for k in range(len(penalties)):
        rest = _dropped(load(coefficients, (n, k * _PIXELS), _PIXELS), sparsity)
        cost = total(rest * rest) + penalties[k] * energy
        label, least = k if cost < least else label, min(cost, least)
    return label, least


@inlined
def _approximate(
    coefficients: Floats, n: int, label: int, synthesis: Floats, bound: np.float32
) -> tuple[Vector, int]:
    """Keep more coefficients until the error is within the bound; return it and their number."""
    first, error, sparsity = np.uint64(label * _PIXELS), splat(0, _PIXELS), 0
    for j in range(first, first + np.uint64(_PIXELS)):
        error += load(synthesis, (j, 0), _PIXELS) * coefficients[n, j]
    rest = absolute(load(coefficients, (n, first), _PIXELS))
    while sparsity < _MAX_SPARSITY and total(error * error) > bound:
        lane = lowest_bit(bits(rest >= largest(rest)))
        kept = first + np.uint64(lane)
        error -= load(synthesis, (kept, 0), _PIXELS) * coefficients[n, kept]
        rest = where(lane_numbers(_PIXELS) != lane, rest, -1)
        sparsity += 1
    return error, sparsity


@kernel
def _relabel(
    patches: Floats,
    coefficients: Floats,
    penalties: Floats,
    synthesis: Floats,
    labels: Ints,
    sparsities: Ints,
    bounded: bool,
    bound: np.float32,
) -> float:
    costs = 0.0
    for n in range(len(patches)):
        if bounded:
            _, sparsities[n] = _approximate(coefficients, n, labels[n], synthesis, bound)
        labels[n], cost = _cheapest(patches, coefficients, n, penalties, sparsities[n])
        costs += cost
    return costs


@kernel
def _settle(
    patches: Floats,
    coefficients: Floats,
    penalties: Floats,
    synthesis: Floats,
    estimates: Floats,
    labels: Ints,
    bound: np.float32,
) -> None:
    for n in range(len(patches)):
        labels[n], sparsity = -1, START_SPARSITY
        for _ in range(1 + _RELABELLINGS):
            label = _cheapest(patches, coefficients, n, penalties, sparsity)[0]
            if label == labels[n]:
                break
            labels[n] = label
            error, sparsity = _approximate(coefficients, n, label, synthesis, bound)
            store(estimates, (n, 0), load(patches, (n, 0), _PIXELS) - error)
