"""A union of square sparsifying transforms for 8x8 patches (Wen, Ravishankar and Bresler 2015)."""

import numpy as np

from msdl.dictionaries.clusters import members
from msdl.patches.extraction import energies
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.simd import (
    absolute,
    bits,
    lane_numbers,
    largest,
    load,
    lowest_bit,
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


@kernel
def _keep_largest(coefficients: Floats, sparsities: Ints) -> Floats:
    """Apply H_s to each row in place, and return the energy that it removes."""
    removed = np.empty(len(coefficients), np.float32)
    for n in range(len(coefficients)):
        values = load(coefficients, (n, 0), _PIXELS)
        rest = absolute(values)
        for _ in range(sparsities[n]):
            rest = where(rest >= largest(rest), 0, rest)
        store(coefficients, (n, 0), where(rest > 0, 0, values))
        removed[n] = total(rest * rest)
    return removed


@kernel
def _grow(coefficients: Floats, errors: Floats, synthesis: Floats, bound: np.float32) -> Ints:
    """Keep more coefficients until each row of `errors`, updated in place, is within the bound."""
    sparsities = np.zeros(len(coefficients), np.int64)
    for n in range(len(coefficients)):
        rest, error = absolute(load(coefficients, (n, 0), _PIXELS)), load(errors, (n, 0), _PIXELS)
        while sparsities[n] < _MAX_SPARSITY and total(error * error) > bound:
            j = lowest_bit(bits(rest >= largest(rest)))
            error -= load(synthesis, (j, 0), _PIXELS) * coefficients[n, j]
            rest = where(lane_numbers(_PIXELS) != j, rest, -1)
            sparsities[n] += 1
        store(errors, (n, 0), error)
    return sparsities


def refit_transform(transform: Floats, patches: Floats, sparsities: Ints, steps: int) -> Floats:
    """Alternate thresholding with the closed-form transform update."""
    covariance = (patches.T @ patches).astype(float)
    weight = _CONDITIONING * np.trace(covariance)
    patches, sparsities = patches[sparsities > 0], sparsities[sparsities > 0]
    if not len(patches) or weight < 1e-6:
        return transform
    whiten = np.linalg.inv(np.linalg.cholesky(covariance + weight * np.eye(_PIXELS)))
    for _ in range(steps):
        cross, analysis = np.zeros((_PIXELS, _PIXELS)), floats(transform.T)
        for span in spans(len(patches), 1024):
            codes = patches[span] @ analysis
            _keep_largest(codes, sparsities[span])
            cross += patches[span].T @ codes
        left, values, right = np.linalg.svd(floats(whiten @ cross))
        gains = (values + np.sqrt(values**2 + 2 * weight)) / 2
        transform = floats(right.T * gains @ left.T @ whiten)
    return transform


class Union:
    """Assigns patches to transforms, and approximates them there."""

    def __init__(self, transforms: Floats, fidelity: float) -> None:
        exact = transforms.astype(float)
        self.analysis = floats(transforms.swapaxes(1, 2))
        conditioning = (exact**2).sum(axis=(1, 2)) - np.linalg.slogdet(exact)[1]
        self.penalties = floats(_CONDITIONING * conditioning)
        normal = exact.swapaxes(1, 2) @ exact + fidelity * np.eye(_PIXELS)
        self.synthesis = floats(exact @ np.linalg.inv(normal))

    def costs(self, patches: Floats, sparsities: Ints) -> Array:
        """The clustering measure of each patch (column) under each transform (row)."""
        removed = [_keep_largest(patches @ analysis, sparsities) for analysis in self.analysis]
        return np.array(removed) + np.outer(self.penalties, energies(patches))

    def approximate(self, patches: Floats, labels: Array, bound: float) -> tuple[Floats, Ints]:
        """Each patch's sparsest estimate within the squared error bound, and its sparsity."""
        estimates, sparsities = np.empty_like(patches), np.empty(len(patches), np.int64)
        for label, mine in members(labels):
            own, synthesis = patches[mine], self.synthesis[label]
            coefficients = own @ self.analysis[label]
            errors = coefficients @ synthesis
            sparsities[mine] = _grow(coefficients, errors, synthesis, np.float32(bound))
            estimates[mine] = own - errors
        return estimates, sparsities

    def settle(self, patches: Floats, bound: float) -> tuple[Floats, Array]:
        """Alternate labels and sparsities, as learning does; return the estimates and labels."""
        labels = self.costs(patches, np.full(len(patches), START_SPARSITY)).argmin(axis=0)
        estimates, sparsities = self.approximate(patches, labels, bound)
        moving = np.arange(len(patches))
        for _ in range(_RELABELLINGS):
            best = self.costs(patches[moving], sparsities).argmin(axis=0)
            moved = best != labels[moving]
            if not moved.any():
                break
            moving = moving[moved]
            labels[moving] = best[moved]
            estimates[moving], sparsities = self.approximate(patches[moving], best[moved], bound)
        return estimates, labels
