"""The likelihoods of patches under a Gaussian mixture, sparing components that cannot matter.

A component's x'Px is at least |x|^2 over its largest variance. That bounds its likelihood from
the patch's energy alone, which rules out busy components for flat patches, and the reverse.
"""

import numpy as np

from msdl.patches.extraction import energies
from msdl.runtime.aligned import aligned_zeros
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.simd import LANES, bits, load, maximum, outer, splat, store

# A tile of components by patches fills half the registers.
_COMPONENTS, _PATCHES = LANES // 2, 2 * LANES
_TILE = _COMPONENTS * _PATCHES
_RULED_OUT = -1e38


class Mixture:
    """The mixture as seen through white noise of the given variance."""

    def __init__(self, shares: Array, covariances: Array, variance: float) -> None:
        length = covariances.shape[1]
        noisy = covariances + variance * np.eye(length)
        self.precisions = np.linalg.inv(noisy)
        offsets = np.log(shares) - np.linalg.slogdet(noisy)[1] / 2
        # The 4-norm of the eigenvalues is a little above the largest, and far cheaper.
        widest = np.linalg.norm(covariances @ covariances, axis=(1, 2)) ** 0.5 + variance
        self.order = np.pad(np.argsort(-offsets), (0, -len(shares) % _COMPONENTS), "edge")
        self.offsets, self.slopes = floats(offsets[self.order]), floats(0.5 / widest[self.order])
        rows, columns = np.triu_indices(length)
        quadratic = floats(self.precisions[:, rows, columns] * np.where(rows == columns, -0.5, -1))
        self.quadratic = floats(quadratic[self.order].reshape(-1, _COMPONENTS, len(rows)).mT)

    def log_likelihoods(self, patches: Floats, margin: float = 1e30) -> Floats:
        """A row a patch. What is over `margin` below its best may be given as hugely negative."""
        scores = np.full((len(patches), len(self.precisions)), _RULED_OUT, np.float32)
        energy, terms = energies(patches), (self.order, self.offsets, self.slopes, self.quadratic)
        _score(patches, energy, np.argsort(energy), *terms, np.float32(margin), scores)
        return scores


@kernel
def _score(
    patches: Floats,
    energy: Floats,
    by_energy: Ints,
    order: Ints,
    offsets: Floats,
    slopes: Floats,
    quadratic: Floats,
    margin: np.float32,
    scores: Floats,
) -> None:
    """Patches of like energy share a tile, a patch a lane, so that they rule out the same."""
    count, length = patches.shape
    pixels, found = aligned_zeros(length + 1, _PATCHES), aligned_zeros(_COMPONENTS, _PATCHES)
    for start in range(0, count, _PATCHES):
        members = by_energy[start : start + _PATCHES]
        for lane in range(_PATCHES):
            n = members[min(lane, len(members) - 1)]
            for i in range(length):
                pixels[i, lane] = patches[n, i]
            pixels[length, lane] = energy[n]
        power, best = load(pixels, (length, 0), _PATCHES), splat(_RULED_OUT, _PATCHES)
        for group in range(len(quadratic)):
            first, ceiling = group * _COMPONENTS, splat(_RULED_OUT, _PATCHES)
            for k in range(first, first + _COMPONENTS):
                ceiling = maximum(ceiling, offsets[k] - power * slopes[k])
            if not bits(ceiling + margin >= best):
                continue
            sums, pair = splat(0, _TILE), 0
            for i in range(length):
                row = splat(0, _TILE)
                for j in range(i, length):
                    weights = load(quadratic, (group, pair, 0), _COMPONENTS)
                    row += outer(weights, load(pixels, (j, 0), _PATCHES))
                    pair += 1
                sums += row * outer(splat(1, _COMPONENTS), load(pixels, (i, 0), _PATCHES))
            store(found, (0, 0), sums)
            for k in range(_COMPONENTS):
                best = maximum(best, load(found, (k, 0), _PATCHES) + offsets[first + k])
                for lane, n in enumerate(members):
                    scores[n, order[first + k]] = found[k, lane] + offsets[first + k]
