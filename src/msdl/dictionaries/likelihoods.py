"""The likelihoods of patches under a Gaussian mixture, sparing components that cannot matter.

A component's x'Px is |Wx|^2 for a triangular W, and is summed from W's shortest rows on. It is
given up once that sum is too large, and not begun if |x|^2 over the largest variance is.
"""

import numpy as np

from msdl.patches.extraction import energies
from msdl.runtime.aligned import aligned_zeros, round_up
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import ROWS, STRIP, part_products
from msdl.runtime.rounded import round_run, rounded_columns
from msdl.runtime.simd import WIDE, Vector, as_floats, bits, load, maximum, splat, store

_RULED_OUT = -1e38


class Mixture:
    """The mixture as seen through white noise of the given variance."""

    def __init__(self, shares: Array, covariances: Array, variance: float) -> None:
        count, length, _ = covariances.shape
        self.precisions = np.linalg.inv(covariances + variance * np.eye(length))
        whitening = np.linalg.cholesky(self.precisions[:, ::-1, ::-1], upper=True)[:, ::-1, ::-1]
        self.offsets = floats(np.log(shares) + np.log(np.linalg.diagonal(whitening)).sum(axis=1))
        self.order = np.argsort(-self.offsets)
        # The 4-norm of the eigenvalues is a little above the largest, and far cheaper.
        squares = floats(covariances) @ floats(covariances)
        widest = np.sqrt(np.sqrt(energies(squares.reshape(count, -1).astype(float)))) + variance
        self.slopes = floats(0.5 / widest)
        rows = np.pad(floats(whitening), ((0, 0), (-length % ROWS, 0), (0, 0)))
        shorts, units = rounded_columns(rows.reshape(-1, length).T)
        self.words, self.units = shorts.view(np.int32).reshape(count, -1), units.reshape(count, -1)

    def log_likelihoods(self, patches: Floats, margin: float = 1e30) -> Floats:
        """A row a patch. What is over `margin` below its best may be given as hugely negative."""
        scores = np.full((len(patches), len(self.offsets)), _RULED_OUT, np.float32)
        energy, terms = energies(patches), (self.offsets, self.slopes, self.words, self.units)
        _score(patches, energy, np.argsort(energy), self.order, *terms, np.float32(margin), scores)
        return scores


@kernel
def _score(
    patches: Floats,
    energy: Floats,
    by_energy: Ints,
    order: Ints,
    offsets: Floats,
    slopes: Floats,
    words: Array,
    units: Floats,
    margin: np.float32,
    scores: Floats,
) -> None:
    """Patches of like energy share a tile, a patch a lane, so that they rule out the same."""
    count, length = patches.shape
    shorts = np.zeros(round_up(length, WIDE), np.int16)
    pairs, lanes = shorts.view(np.float32), aligned_zeros(3, STRIP)
    tile = aligned_zeros(len(pairs), STRIP).reshape(1, -1, STRIP)
    for start in range(0, count, STRIP):
        members = by_energy[start : start + STRIP]
        for lane in range(STRIP):
            n = members[min(lane, len(members) - 1)]
            lanes[0, lane], lanes[1, lane] = energy[n], round_run(patches[n], length, shorts) ** 2
            for i, pair in enumerate(pairs):
                tile[0, i, lane] = pair
        power, scale = load(lanes, (0, 0), STRIP), load(lanes, (1, 0), STRIP) * 0.5
        best = splat(_RULED_OUT, STRIP)
        for k in order:
            if not bits(offsets[k] - power * slopes[k] + margin >= best):
                continue
            score = _likelihood(words[k], units[k], offsets[k], tile, scale, length, best - margin)
            if bits(score + margin >= best):
                best = maximum(best, score)
                store(lanes, (2, 0), score)
                for lane, n in enumerate(members):
                    scores[n, k] = lanes[2, lane]


@inlined
def _likelihood(
    words: Array,
    units: Floats,
    offset: float,
    tile: Floats,
    scale: Vector,
    length: int,
    least: Vector,
) -> Vector:
    """Of a tile under one component, unless all its lanes fall below `least` on the way."""
    score, pairs = splat(offset, STRIP), tile.shape[1]
    for row in range(0, len(units), ROWS):
        used, squares = range((row + ROWS + length - len(units) + 1) // 2), splat(0, STRIP)
        for i, sums in enumerate(part_products(words, row * pairs, tile, 0, used)):
            whitened = as_floats(sums) * units[np.uint64(row + i)]
            squares += whitened * whitened
        score -= squares * scale
        if not bits(score >= least):
            return splat(2 * _RULED_OUT, STRIP)
    return score
