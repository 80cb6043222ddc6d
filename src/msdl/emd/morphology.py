"""The extremes of square windows. SciPy's filters give the same, several times more slowly."""

import numpy as np

from msdl.runtime.arrays import Floats


def _extremes(pick: np.ufunc, image: Floats, side: int) -> Floats:
    """Around each pixel, for an odd `side`. Each pass doubles the span covered."""
    result, span = np.pad(image, side // 2, "edge"), 1
    while span < side:
        shift = min(span, side - span)
        result = pick(result[shift:], result[:-shift])
        result = pick(result[:, shift:], result[:, :-shift])
        span += shift
    return result


def dilated(image: Floats, side: int) -> Floats:
    return _extremes(np.maximum, image, side)


def eroded(image: Floats, side: int) -> Floats:
    return _extremes(np.minimum, image, side)
