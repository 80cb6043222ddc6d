"""Upper and lower envelopes by Chen et al.'s Eq. 4, with two-level preconditioned CG."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from msdl.emd.aggregates import Aggregates, add_prolonged, restrict
from msdl.emd.bilateral import MARGIN, add_roughness, bilateral_weights, blank_frames, framed
from msdl.emd.coarse import CoarseSolver, coarse_solvers
from msdl.emd.morphology import dilated, eroded
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.progress import share
from msdl.runtime.simd import LANES, Vector, load, splat, store, total, where
from msdl.runtime.threads import for_each, ordered_map

# Eq. 4 is nearly singular where a cluster of pixels holds no extremum; this ties it to the image.
TETHER = 1e-6
# The residual is no guide to the error here. The RMS step is, in grey levels, once multiplied by
# the steps so far: the slower the convergence, the more error a small step leaves. Sifting
# magnifies errors: a looser bound moves the coarse modes, or keeps them from ever becoming IMFs.
_SETTLED = 0.5
_MAX_STEPS = 500
_TINY = 1e-20  # in place of zero, so that a solved system takes steps of zero


def extrema(image: Floats, window: int) -> Array:
    """Return masks of the maxima and the minima. A plateau's inside belongs to both."""
    with share(0.01):
        marks = ordered_map(lambda bound: image == bound(image, window), (dilated, eroded))
        return np.array(list(marks))


def turning_points(image: Floats, window: int) -> Array:
    """The extrema, without plateaus."""
    marks = extrema(image, window)
    return np.asarray(marks & ~marks[::-1])


class EnvelopeSolver:
    """Solves Eq. 4 for images of one shape, reusing the memory of W."""

    def __init__(self, spatial: float, smoothness: float) -> None:
        self.spatial, self.smoothness = spatial, smoothness
        self.weights: Floats | None = None

    def solve(
        self, image: Floats, marks: Array, tonal: float | Floats, guess: Floats | None = None
    ) -> Floats:
        """The two envelopes that pass near the pixels in the two masks. A `guess` saves steps."""
        level, (height, width) = image.mean(), image.shape
        pins = framed(marks + np.float32(TETHER))
        with share(0.1):
            self.weights = weights = bilateral_weights(image, self.spatial, tonal, self.weights)
        with share(0.2):
            aggregates = Aggregates.of(image, weights, tonal)
        with share(0.1):
            system = aggregates.system(pins, self.smoothness)
        space, centred = (aggregates.tiles, aggregates.basis), framed(image[None] - level)[0]
        del aggregates
        with share(0.15):
            coarse = coarse_solvers(space[0][:, 1], *system)
        del system
        solution = blank_frames(*marks.shape) if guess is None else framed(guess - level)
        direction, pushed = blank_frames(*marks.shape), blank_frames(*marks.shape)
        if guess is not None:
            with share(0.05):
                add_roughness(weights, width, self.smoothness, solution, pushed)

        def begin(e: int) -> _Descent:
            residual = pins[e] * (centred - solution[e]) - pushed[e]
            frames = solution[e], residual, direction[e], pushed[e], pins[e]
            return _Descent(*frames, self.smoothness, space, coarse[e])

        with share(0.03):
            descents = list(ordered_map(begin, range(2)))
        bound = _SETTLED * np.sqrt(image.size)
        for step in range(1, _MAX_STEPS):
            with share(0.05):  # how many steps are left is unknown
                add_roughness(weights, width, self.smoothness, direction, pushed)
            with share(0.05):
                for_each(partial(_Descent.step, bound=bound / max(step, 10)), descents)
            if not (descents := [descent for descent in descents if not descent.done]):
                break
        return floats(solution[:, MARGIN : MARGIN + height, MARGIN : MARGIN + width] + level)


@dataclass
class _Descent:
    """Conjugate gradients for one envelope. Before a step, the caller completes `pushed`."""

    solution: Floats
    residual: Floats
    direction: Floats
    pushed: Floats  # the system's matrix times the direction
    pins: Floats
    smoothness: float
    space: tuple[Ints, Floats]
    coarse: CoarseSolver
    alignment: float = np.inf
    small_steps: int = 0  # in a row

    def __post_init__(self) -> None:
        self._turn(self._advance(0)[1])

    @property
    def done(self) -> bool:
        return self.small_steps == 2

    def step(self, bound: float) -> None:
        curvature = max(float(np.vdot(self.direction, self.pushed)), _TINY)
        moved, alignment = self._advance(self.alignment / curvature)
        self.small_steps = self.small_steps + 1 if moved < bound else 0
        if not self.done:
            self._turn(alignment)

    def _advance(self, length: float) -> tuple[float, float]:
        frames = self.solution, self.residual, self.direction, self.pushed, self.pins
        return _advance(*frames, self.smoothness, float(length))

    def _turn(self, diagonal_alignment: float) -> None:
        """The preconditioner adds a coarse solve to a division by the diagonal."""
        loads = restrict(*self.space, self.residual)
        coarse, previous = self.coarse.solve(loads), self.alignment
        self.alignment = max(diagonal_alignment + float(loads @ coarse), _TINY)
        _turn(self.direction, self.alignment / previous, self.residual, self.pins, self.smoothness)
        add_prolonged(*self.space, coarse, self.direction)
        np.multiply(self.direction, self.pins, out=self.pushed)


@inlined
def _scaled(residual: Vector, pins: Vector, smoothness: float) -> Vector:
    """Divide by about the system's diagonal. Outside the image, where no pin is, give zero."""
    return where(pins > 0, residual / (pins + smoothness), 0)


@kernel
def _turn(
    direction: Floats, kept: float, residual: Floats, pins: Floats, smoothness: float
) -> None:
    for y in range(len(direction)):
        for x in range(0, direction.shape[1], LANES):
            scaled = _scaled(load(residual, (y, x), LANES), load(pins, (y, x), LANES), smoothness)
            store(direction, (y, x), load(direction, (y, x), LANES) * kept + scaled)


@kernel
def _advance(
    solution: Floats,
    residual: Floats,
    direction: Floats,
    pushed: Floats,
    pins: Floats,
    smoothness: float,
    length: float,
) -> tuple[float, float]:
    """Take a step. Return its norm, and the new residual's product with its `_scaled` self."""
    squares = alignment = splat(0, LANES)
    for y in range(len(solution)):
        for x in range(0, solution.shape[1], LANES):
            move = load(direction, (y, x), LANES) * length
            left = load(residual, (y, x), LANES) - load(pushed, (y, x), LANES) * length
            store(solution, (y, x), load(solution, (y, x), LANES) + move)
            store(residual, (y, x), left)
            squares += move * move
            alignment += left * _scaled(left, load(pins, (y, x), LANES), smoothness)
    return np.sqrt(total(squares)), total(alignment)
