"""Upper and lower envelopes by Chen et al.'s Eq. 4, with two-level preconditioned CG."""

import numpy as np

from msdl.emd.aggregates import Aggregates, add_prolonged, restrict
from msdl.emd.bilateral import MARGIN, add_roughness, bilateral_weights, blank_frames, framed
from msdl.emd.coarse import CoarseSolver
from msdl.emd.morphology import dilated, eroded
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.progress import share
from msdl.runtime.simd import LANES, load, splat, store, total

# Eq. 4 is nearly singular where a cluster of pixels holds no extremum; this ties it to the image.
TETHER = 1e-6
# The residual is no guide to the error here. The RMS step is, in grey levels, once multiplied by
# the steps so far: the slower the convergence, the more error a small step leaves. A looser bound
# keeps weak, coarse modes from ever meeting the IMF conditions.
_SETTLED = 0.5
_MAX_STEPS = 500


def extrema(image: Floats, window: int) -> Array:
    """Return masks of the maxima and the minima. A plateau's inside belongs to both."""
    bounds = dilated(image, window), eroded(image, window)
    return np.asarray(image == np.array(bounds))


def turning_points(image: Floats, window: int) -> Array:
    """The extrema, without plateaus."""
    marks = extrema(image, window)
    return np.asarray(marks & ~marks[::-1])


class EnvelopeSolver:
    """Solves Eq. 4 for images of one shape, reusing the memory of W."""

    def __init__(self, spatial: float, smoothness: float) -> None:
        self.spatial, self.smoothness = spatial, smoothness
        self.weights: Array | None = None

    def solve(
        self, image: Floats, marks: Array, tonal: float | Floats, guess: Floats | None = None
    ) -> Floats:
        """The two envelopes that pass near the pixels in the two masks. A `guess` saves steps."""
        level, (height, width) = image.mean(), image.shape
        pins = framed(marks + TETHER)
        with share(0.1):
            self.weights = bilateral_weights(image, self.spatial, tonal, self.weights)
        with share(0.2):
            aggregates = Aggregates.of(image, self.weights, tonal)
        with share(0.2):
            coarse = CoarseSolver(aggregates, pins, self.smoothness)
        space = aggregates.tiles, aggregates.basis
        del aggregates
        scaling = framed(1 / (marks + self.smoothness))
        residual = framed((marks + TETHER) * (image - level))
        solution, direction, smoothed, pushed = (blank_frames(*marks.shape) for _ in range(4))
        if guess is not None:
            solution = framed(guess - level)
            residual -= pins * solution
            with share(0.1):
                add_roughness(self.weights, width, -self.smoothness, solution, residual)
        alignment, settled = np.ones(2, np.float32), 0
        np.multiply(residual, scaling, out=smoothed)
        for step in range(1, _MAX_STEPS):
            add_prolonged(*space, coarse.solve(restrict(*space, residual)), smoothed)
            previous, alignment = alignment, _dots(residual, smoothed)
            _turn(direction, alignment / previous, smoothed, pins, pushed)
            with share(0.1):  # how many steps are left is unknown
                add_roughness(self.weights, width, self.smoothness, direction, pushed)
            length = alignment / _dots(direction, pushed)
            squares = _advance(solution, residual, length, direction, pushed, scaling, smoothed)
            moved = np.sqrt(squares / image.size)
            settled = settled + 1 if moved * max(step, 10) < _SETTLED else 0
            if settled == 2:
                break
        return floats(solution[:, MARGIN : MARGIN + height, MARGIN : MARGIN + width] + level)


def _dots(first: Floats, second: Floats) -> Floats:
    """One for each envelope, and never zero: a solved system then takes steps of zero."""
    return floats(np.maximum(np.vecdot(first.reshape(2, -1), second.reshape(2, -1)), 1e-20))


@kernel
def _turn(direction: Floats, kept: Floats, smoothed: Floats, pins: Floats, pushed: Floats) -> None:
    """Find the next direction, and start its product with the system."""
    for e, y in np.ndindex(direction.shape[:2]):
        for x in range(0, direction.shape[2], LANES):
            at = e, y, x
            turned = load(direction, at, LANES) * kept[e] + load(smoothed, at, LANES)
            store(direction, at, turned)
            store(pushed, at, turned * load(pins, at, LANES))


@kernel
def _advance(
    solution: Floats,
    residual: Floats,
    length: Floats,
    direction: Floats,
    pushed: Floats,
    scaling: Floats,
    smoothed: Floats,
) -> float:
    """Take a step and scale the new residual, in one pass. Return the larger squared step."""
    most = 0.0
    for e in range(2):
        squares = splat(0, LANES)
        for y in range(solution.shape[1]):
            for x in range(0, solution.shape[2], LANES):
                at = e, y, x
                move = load(direction, at, LANES) * length[e]
                left = load(residual, at, LANES) - load(pushed, at, LANES) * length[e]
                store(solution, at, load(solution, at, LANES) + move)
                store(residual, at, left)
                store(smoothed, at, left * load(scaling, at, LANES))
                squares += move * move
        most = max(most, total(squares))
    return most
