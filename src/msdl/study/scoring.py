"""A result's scores, users' metrics among them, and the crop that a sweep's figure shows."""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from msdl.images.crops import busiest_square
from msdl.images.metrics import quality
from msdl.runtime.arrays import Array, Arrays
from msdl.runtime.errors import InputError

Metrics = dict[str, Callable[[Array, Array], Any]]
_CROP = 96


def scores(clean: Array, result: Array, metrics: Metrics) -> dict[str, float]:
    """The result is clipped first. Each metric gets its own float64 copies."""
    result = result.clip(0, 255)
    found = quality(clean, result)
    for name, metric in metrics.items():
        value = np.asarray(metric(clean.astype(float), result.astype(float)))
        number = value.item() if value.size == 1 else value
        if not isinstance(number, numbers.Real) or not np.isfinite(float(number)):
            raise InputError(f"the metric {name} must return one finite number; got {number!r:.60}")
        found[name] = float(number)
    return found


def halved_scores(clean: Array, result: Array) -> dict[str, float]:
    """After averaging 2x2 blocks, as Wang's ssim.m does to an image of 512 pixels a side."""
    height, width = np.array(clean.shape) // 2
    clean, result = (
        image[: 2 * height, : 2 * width].reshape(height, 2, width, 2).mean(axis=(1, 3))
        for image in (clean, result.clip(0, 255))
    )
    if min(height, width) < 11:  # SSIM's window
        return {"psnr_halved": np.nan, "ssim_halved": np.nan}
    return {f"{name}_halved": value for name, value in quality(clean, result).items()}


def sample(clean: Array, noisy: Array, result: Array, metrics: Metrics) -> Arrays:
    """Crops of the three, and the noisy one's scores.

    `falling` lists the metrics that are better when lower, as a less noisy copy shows.
    """
    square = busiest_square(np.atleast_3d(clean).mean(axis=2), _CROP)
    before, milder = (scores(clean, v, metrics) for v in (noisy, (3 * clean + noisy) / 4))
    return {
        "crops": np.array([v[square] for v in (clean, noisy, result)])
        .clip(0, 255)
        .round()
        .astype("u1"),
        "noisy_scores": np.array([*before.values()]),
        "falling": np.array([name for name in metrics if milder[name] < before[name]], str),
    }
