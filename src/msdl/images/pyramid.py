"""The full steerable pyramid of Portilla et al. (2003), as filters on real-FFT spectra."""

import math
from functools import cached_property

import numpy as np

from msdl.runtime.arrays import Array


class Level:
    """The oriented bands of one scale. Levels 0 and 1 have the image's size; each next, half."""

    def __init__(self, shape: tuple[int, ...], number: int, orientations: int) -> None:
        self.number, self.orientations = number, orientations
        shrink = 2 ** max(number - 1, 0)
        self.shape = height, width = shape[0] // shrink, shape[1] // shrink
        self.region = (np.r_[: height // 2, -(height // 2) : 0], slice(width // 2 + 1))
        self._vertical = (2 * np.fft.fftfreq(height) / shrink).astype(np.float32)[:, None]
        self._horizontal = (2 * np.fft.rfftfreq(width) / shrink).astype(np.float32)
        self._radius = np.maximum(np.hypot(self._vertical, self._horizontal), np.float32(1e-9))

    def _low(self, number: int) -> Array:
        octave = np.clip(np.log2(self._radius) + number, -1, 0)
        low: Array = -np.sin(np.float32(np.pi / 2) * octave)
        return low

    def _ring(self, number: int) -> Array:
        high: Array = np.sqrt(1 - self._low(number) ** 2)
        return high * self._low(number - 1) if number else high

    @cached_property
    def _rings(self) -> tuple[Array, Array]:
        return self._ring(self.number), self._ring(self.number + 1)

    def filters(self, orientation: int) -> tuple[Array, Array]:
        """Return a band's filter and its parent's, both on this level's frequencies."""
        order, angle = self.orientations - 1, math.pi * orientation / self.orientations
        gain = 2**order * math.factorial(order)
        phase = (-1j) ** order * gain / math.sqrt(self.orientations * math.factorial(2 * order))
        cosine = (
            self._horizontal * math.cos(angle) + self._vertical * math.sin(angle)
        ) / self._radius
        wedge = np.complex64(phase) * math.prod([cosine] * order)
        band, parent = wedge * self._rings[0], wedge * self._rings[1]
        if self.number == 0:
            band[self.shape[0] // 2] = band[:, -1] = self.orientations**-0.5
        return band, parent
