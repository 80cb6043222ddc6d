"""The extremes of square windows. SciPy's filters give the same, several times more slowly."""

import numpy as np

from msdl.runtime.arrays import Floats


def dilated(image: Floats, side: int) -> Floats:
    """The maximum around each pixel, for an odd `side`. Each pass doubles the span covered."""
    result, span = np.pad(image, side // 2, "edge"), 1
    while span < side:
        shift = min(span, side - span)
        result = np.maximum(result[shift:], result[:-shift])
        result = np.maximum(result[:, shift:], result[:, :-shift])
        span += shift
    return result


def eroded(image: Floats, side: int) -> Floats:
    return -dilated(-image, side)
