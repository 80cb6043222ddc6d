"""The map from a user's units to the package's 0-255 scale."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msdl.runtime.arrays import Array

_USUAL_RANGES = (1, 255, 4095, 65535)
_LEVELS = (4, 25)  # of sigma; at lower ones some methods do nothing
_BLOCK_CONTRAST = 10  # about the deviation in the median 8x8 block of a photograph


class Scale(NamedTuple):
    black: float
    span: float

    @classmethod
    def infer(cls, image: Array, sigma: float) -> Scale:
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

    def for_denoising(self, plane: Array, sigma: float, stated: bool) -> Scale:
        """Keep a stated or usual range if it puts sigma among the levels that methods are made for.

        Otherwise the range says nothing: one star can set it. Give the image's typical block the
        contrast of a photograph's instead, as far as those levels allow.
        """
        usual = stated or (self.black == 0 and self.span in _USUAL_RANGES)
        if usual and sigma * self.gain >= _LEVELS[0]:
            return self
        blocks = sliding_window_view(plane, (8, 8))[::8, ::8]
        sample = blocks[:: len(blocks) // 100 + 1, :: blocks.shape[1] // 100 + 1].astype(float)
        middle = float(np.median(sample))
        bounded = (sample.clip(middle - 1e9 * sigma, middle + 1e9 * sigma) - middle) / sigma
        contrast = max(float(np.median(bounded.var(axis=(2, 3)))) - 1, 1e-9) ** 0.5
        span = 255 * sigma / float(np.clip(_BLOCK_CONTRAST / contrast, *_LEVELS))
        return Scale(middle - span / 2, span)

    @property
    def gain(self) -> float:
        return 255 / self.span

    def inward(self, values: Array) -> Array:
        return np.asarray((values.astype(float) - self.black) * self.gain)


def usual_white(clean: Array) -> float:
    """The smallest usual range that holds a clean image: the peak of its PSNR."""
    peak = float(clean.max())
    return next((white for white in _USUAL_RANGES if peak <= 1.02 * white), peak)
