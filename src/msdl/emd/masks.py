"""Mode mixing, and the cosine mask that counters it (Chen et al., Section 2.2)."""

import numpy as np
from scipy.spatial import KDTree

from msdl.emd.envelopes import turning_points
from msdl.runtime.arrays import Floats, floats


def masking_signal(
    mode: Floats, window: int, period: float, amplitude: str = "mean", mixing: str = "spread"
) -> Floats | None:
    """Return the mask of Eq. 6 if the mode is mixed.

    Eq. 5 is always true as printed; its evident intent is a spacing of extrema that strays
    beyond a factor of two from the median. The mean amplitude is that of Section 3.1.
    """
    turning = turning_points(mode, window).any(axis=0)
    points = np.argwhere(turning)
    if len(points) < 2:
        return None
    spacings = KDTree(points).query(points, k=[2])[0]
    median = np.median(spacings)
    if mixing == "spread" and median / 2 <= spacings.min() and spacings.max() <= 2 * median:
        return None
    height = np.abs(mode[turning]).mean() if amplitude == "mean" else np.ptp(mode) / 2
    waves = (np.cos(2 * np.pi * np.arange(side) / (period * median)) for side in mode.shape)
    return floats(height * np.outer(*waves))
