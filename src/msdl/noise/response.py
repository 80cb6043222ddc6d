"""How one channel's noise depends on brightness, and the transform that makes it even."""

from typing import NamedTuple

import numpy as np

from msdl.noise.variance import brightness_bins
from msdl.runtime.arrays import Array


class Response(NamedTuple):
    """The variance is linear between the knots, and constant beyond them."""

    levels: Array  # the knots: noisy values' means
    sigmas: Array
    shifts: Array  # from each mean to the true value, which clipping moves
    rms: float  # over the image, before any clipping
    shot: bool = False  # whether the variance would change with brightness even without clipping

    @classmethod
    def even(cls, sigma: float) -> Response:
        return cls(np.zeros(1), np.array([sigma], float), np.zeros(1), sigma)

    def sigma_at(self, values: Array) -> Array:
        return np.asarray(np.sqrt(np.interp(values, self.levels, self.sigmas**2)))

    @property
    def _stable_levels(self) -> Array:
        steps = 2 * np.diff(self.levels) / (self.sigmas[1:] + self.sigmas[:-1])
        return np.concatenate([[0], np.cumsum(steps)])

    def stabilise(self, values: Array) -> Array:
        """The integral of 1 / sigma. For shot noise, that is the generalised Anscombe transform."""
        values = np.asarray(values, float)
        if len(self.levels) == 1:
            return np.asarray((values - self.levels[0]) / self.sigmas[0])
        knot = np.searchsorted(self.levels[1:], values)
        mean_sigma = (self.sigma_at(values) + self.sigmas[knot]) / 2
        return np.asarray(self._stable_levels[knot] + (values - self.levels[knot]) / mean_sigma)

    def _inverse(self, stable: Array) -> tuple[Array, Array]:
        """The values, and the inverse's slope."""
        knots = self._stable_levels
        knot, sigmas = np.searchsorted(knots[1:], stable), np.interp(stable, knots, self.sigmas)
        return self.levels[knot] + (stable - knots[knot]) * (sigmas + self.sigmas[knot]) / 2, sigmas

    def bias(self, noisy: Array, removed: Array) -> tuple[Array, Array]:
        """At some levels, what the inverse's curvature takes from the mean, if `removed` is gone.

        Measured on the image, like Duan's smearing (1983), it suits any noise and any method.
        """
        if len(self.levels) == 1 or not noisy.size:
            return np.zeros(1), np.zeros(1)
        values, slopes = self._inverse(self.stabilise(noisy) - removed)
        lost = noisy - values - slopes * (removed - np.average(removed, weights=slopes))
        parts = brightness_bins(values, int(np.clip(len(values) // 2000, 1, 24)))
        levels, means = (np.array([v[part].mean() for part in parts]) for v in (values, lost))
        return levels, means

    def restore(self, noisy: Array, removed: Array, bias: tuple[Array, Array]) -> Array:
        """Take stabilised noise out of the values, and undo the clipping of the mean (Foi 2009)."""
        if len(self.levels) == 1:
            return np.asarray(noisy - removed * self.sigmas[0])
        means = self._inverse(self.stabilise(noisy) - removed)[0]
        means += np.interp(means, *bias)
        return np.asarray(means + np.interp(means, self.levels, self.shifts))
