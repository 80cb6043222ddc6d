"""How sure a mean over images is."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def interval(values: pd.Series[float]) -> tuple[float, float]:
    """Mean and 95% half-width (Student's t) of values indexed by image, and perhaps by seed.

    Seeds of one image are not independent evidence about images, so the interval is over the
    images' means; with one image, it is over its seeds.
    """
    units = values.groupby("image").mean()
    units = units if len(units) > 1 else values
    if len(units) < 2 or np.isinf(units).any():
        return float(units.mean()), np.nan
    half = stdtrit(len(units) - 1, 0.975) * units.std() / len(units) ** 0.5
    return float(units.mean()), float(half)
