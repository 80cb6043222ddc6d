"""Chen et al.'s robust EMD (Algorithm 1)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from msdl.emd.envelopes import EnvelopeSolver, extrema
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.progress import share, steps

_PRINTED_WIDTH = 11


@dataclass(frozen=True)
class RobustEmd:
    """The fields are documented with the `remd` method's settings."""

    sigma: float = 0
    masking: bool = False
    mask_period: float = 2
    windows: str = "growing"
    widths: str = "swapped"
    sifts: int = 3
    imfs: int = 5
    smoothness: float = 0.8

    def solver(self) -> EnvelopeSolver:
        """Eq. 2 prints a spatial width of sigma and a tonal one of 11, which look swapped."""
        if self.widths == "printed":
            return EnvelopeSolver(max(self.sigma, 1), _PRINTED_WIDTH, self.smoothness)
        return EnvelopeSolver(_PRINTED_WIDTH, max(self.sigma, _PRINTED_WIDTH), self.smoothness)

    def window(self, level: int) -> int:
        return (4 << level) - 1 if self.windows == "growing" else _PRINTED_WIDTH

    def decompose(self, image: Floats, on_solve: Callable[[], None] = lambda: None) -> Floats:
        """Return the IMFs, fine to coarse, then the residue (Eq. 7)."""
        solver, modes, rest = self.solver(), [], image

        def sift(candidate: Floats, window: int) -> Floats:
            for _ in steps(range(self.sifts)):
                candidate = candidate - solver.solve(candidate, extrema(candidate, window)).mean(
                    axis=0
                )
                on_solve()
            return candidate

        costs = [1 if level else 1.6 for level in range(self.imfs)]
        for window in map(self.window, steps(range(self.imfs), costs)):
            if _turning_points(rest, window).sum(axis=(1, 2)).min() < 2:
                break
            with share(1 / 3 if self.masking else 1):
                mode = sift(rest, window)
            mask = masking_signal(mode, window, self.mask_period) if self.masking else None
            if mask is not None:
                above, below = (sift(rest + signed, window) for signed in steps([mask, -mask]))
                mode = (above + below) / 2
            modes.append(mode)
            rest = rest - mode
        return np.array([*modes, rest])


def _turning_points(image: Floats, window: int) -> Array:
    marks = extrema(image, window)
    return np.asarray(marks & ~marks[::-1])


def masking_signal(mode: Floats, window: int, period: float) -> Floats | None:
    """Return the mask of Eq. 6 if the mode is mixed.

    Eq. 5 is always true as printed; its evident intent is a spacing of extrema that strays
    beyond a factor of two from the median.
    """
    points = np.argwhere(_turning_points(mode, window).any(axis=0))
    if len(points) < 2:
        return None
    spacings = KDTree(points).query(points, k=[2])[0]
    median = np.median(spacings)
    if median / 2 <= spacings.min() and spacings.max() <= 2 * median:
        return None
    waves = (np.cos(2 * np.pi * np.arange(side) / (period * median)) for side in mode.shape)
    return floats(np.ptp(mode) / 2 * np.outer(*waves))
