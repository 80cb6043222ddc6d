"""The map from a user's units to the package's 0-255 scale."""

from typing import NamedTuple

import numpy as np

from msdl.runtime.arrays import Array

_USUAL_RANGES = (1, 255, 4095, 65535)


class Scale(NamedTuple):
    black: float
    span: float

    @classmethod
    def infer(cls, image: Array, sigma: float) -> "Scale":
        """Take the usual range that the values fit, give or take noise, and fill a quarter of.

        Failing that, stretch the values themselves. Either way one picture gets one scale,
        whichever of the usual ranges it is stored in.
        """
        low, high = float(image.min()), float(image.max())
        for white in _USUAL_RANGES:
            slack = 6 * sigma + 0.02 * white
            fits = -slack <= low and high <= white + slack and sigma <= 0.6 * white
            if fits and high - low >= white / 4:
                return cls(0, white)
        return cls(low, high - low or 1)

    @property
    def gain(self) -> float:
        return 255 / self.span

    def inward(self, values: Array) -> Array:
        return np.asarray((values.astype(float) - self.black) * self.gain)


def usual_white(clean: Array) -> float:
    """The smallest usual range that holds a clean image: the peak of its PSNR."""
    peak = float(clean.max())
    return next((white for white in _USUAL_RANGES if peak <= 1.02 * white), peak)
