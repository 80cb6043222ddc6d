"""Image quality."""

import numpy as np
from skimage import metrics  # which loads a function, and SciPy, at its first use

from msdl.runtime.arrays import Array


def quality(clean: Array, estimate: Array, data_range: float = 255) -> dict[str, float]:
    """PSNR and Wang's SSIM (Gaussian window 1.5, population covariance). Channels come last."""
    clean, estimate = clean.astype(float), estimate.astype(float)
    with np.errstate(divide="ignore"):
        psnr = 10 * np.log10(data_range**2 / np.mean((clean - estimate) ** 2))
    ssim = metrics.structural_similarity(
        clean,
        estimate,
        data_range=data_range,
        gaussian_weights=True,
        sigma=1.5,
        use_sample_covariance=False,
        channel_axis=-1 if clean.ndim == 3 else None,
    )
    return {"psnr": float(psnr), "ssim": float(ssim)}
