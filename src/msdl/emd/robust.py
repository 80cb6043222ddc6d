"""Chen et al.'s robust EMD (Algorithm 1)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from msdl.emd.envelopes import EnvelopeSolver, extrema, turning_points
from msdl.emd.masks import masking_signal
from msdl.emd.morphology import dilated, eroded
from msdl.runtime.arrays import Floats, floats
from msdl.runtime.progress import share, steps
from msdl.runtime.threads import together

_PRINTED_WIDTH = 11
# Of the local swing. On drawn stripes, less leaves them in the envelopes and more blurs edges.
_SWING_SHARE = 0.4


class Sifting(NamedTuple):
    """How one IMF was found."""

    sifts: int  # mean envelopes taken out of it
    masked_sifts: int  # further ones, under and after the masks
    capped: bool  # the cap on sifts stopped it, so it may not meet the IMF conditions


@dataclass(frozen=True)
class RobustEmd:
    """The fields are documented with the `remd` method's settings."""

    sigma: float
    masking: bool
    mixing: str
    mask_period: float
    mask_amplitude: str
    windows: str
    window: int | None
    widths: str
    tolerance: float
    sifts: int
    imfs: int
    smoothness: float
    on_solve: Callable[[], None] = lambda: None

    @cached_property
    def _solver(self) -> EnvelopeSolver:
        """Eq. 2 prints a spatial width of sigma and a tonal one of 11, which look swapped."""
        spatial = max(self.sigma, 1) if self.widths == "printed" else _PRINTED_WIDTH
        return EnvelopeSolver(spatial, self.smoothness)

    def window_at(self, level: int) -> int:
        if self.windows == "fixed":
            return self.window or _PRINTED_WIDTH
        return ((self.window or 3) + 1 << level) - 1

    def tonal_width(self, image: Floats, window: int) -> float | Floats:
        """The width of Eq. 2, "locally adaptive to the noise and image content" (Section 2.1).

        Closing minus opening is the swing of what oscillates within the window. It is zero at
        a lone edge, which a narrow width then keeps.
        """
        least = _PRINTED_WIDTH if self.widths == "printed" else max(self.sigma, _PRINTED_WIDTH)
        if self.widths != "adaptive":
            return least
        side = 2 * window + 1
        closed, opened = together(
            lambda: eroded(dilated(image, side), side), lambda: dilated(eroded(image, side), side)
        )
        swing = ndimage.uniform_filter(closed - opened, side)
        return floats(np.maximum(_SWING_SHARE * swing, least))

    def envelopes(self, image: Floats, window: int, guess: Floats | None = None) -> Floats:
        """The upper and the lower (steps 2 to 4)."""
        with share(0.05):
            tonal = self.tonal_width(image, window)
        marks = extrema(image, window)
        pair = self._solver.solve(image, marks, tonal, guess)
        self.on_solve()
        return pair

    def _sift(self, candidate: Floats, window: int) -> tuple[Floats, int]:
        """Steps 3 to 7. Return the mode, and the count of mean envelopes taken out."""
        guess = None
        for done in range(self.sifts):
            with share(0.3):  # how many sifts are left is unknown
                pair = self.envelopes(candidate, window, guess)
            mean = pair.mean(axis=0)
            if is_imf(candidate, mean, window, self.tolerance):
                return candidate, done
            candidate, guess = candidate - mean, pair - mean
        return candidate, self.sifts

    def _imf(self, rest: Floats, window: int) -> tuple[Floats, Sifting]:
        """Steps 2 to 8."""
        with share(0.3 if self.masking else 1):
            mode, sifts = self._sift(rest, window)
        shape = self.mask_period, self.mask_amplitude, self.mixing
        mask = masking_signal(mode, window, *shape) if self.masking else None
        if mask is None:
            return mode, Sifting(sifts, 0, sifts == self.sifts)
        with share(0.8):
            (above, up), (below, down) = (
                self._sift(rest + m, window) for m in steps([mask, -mask])
            )
        mode, last = self._sift((above + below) / 2, window)  # a mean of IMFs need not be one
        return mode, Sifting(sifts, up + down + last, last == self.sifts)

    def decompose(self, image: Floats) -> tuple[Floats, list[Sifting]]:
        """Return the IMFs, fine to coarse, then the residue (Eq. 7); and how each was sifted."""
        modes, siftings, rest = [], [], image
        for window in map(self.window_at, steps(range(self.imfs))):
            if turning_points(rest, window).sum(axis=(1, 2)).min() < 2:
                break
            mode, sifting = self._imf(rest, window)
            modes.append(mode)
            siftings.append(sifting)
            rest = rest - mode
        return np.array([*modes, rest]), siftings


def is_imf(mode: Floats, mean_envelope: Floats, window: int, tolerance: float) -> bool:
    """Whether a mode is within `tolerance` of both IMF conditions (Section 2.2).

    One defect is the mean envelope's RMS over the mode's. Zero crossings are curves in an image
    and cannot be counted. On a line, there are as many as extrema if every maximum is above zero
    and every minimum below; so the other defect is the share of extrema that are not.
    """
    if np.linalg.norm(mean_envelope) / (np.linalg.norm(mode) or 1) >= tolerance:
        return False
    maxima, minima = turning_points(mode, window)
    astray = np.count_nonzero(mode[maxima] <= 0) + np.count_nonzero(mode[minima] >= 0)
    return bool(astray / max(maxima.sum() + minima.sum(), 1) < tolerance)
