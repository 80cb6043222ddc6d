"""A channel's response to white noise: even or growing with brightness, and perhaps clipped."""

import math

import numpy as np

from msdl.noise.response import Response
from msdl.noise.variance import Points, variance_by_level
from msdl.runtime.arrays import Array

_CLOSE = 0.1  # a mean error in log variance that chance can cause
_TEXTURE = 0.3  # an excess in log variance beyond which a point is put down to texture
_BETTER = 0.75  # times the constant's error
_KNOTS = 48

Curve = tuple[Array, Array]  # levels, and the variance at each


def _misfit(points: Points, curve: Curve) -> float:
    excess = np.log(points.variances / np.interp(points.levels, *curve))
    return float(np.average(np.abs(excess.clip(max=_TEXTURE)), weights=points.counts))


def _line(points: Points, low: float, high: float) -> Curve:
    """Of least relative error, by reweighted least squares, and kept above zero."""
    levels, variances = (points.levels - low) / (high - low), points.variances
    design, excess = np.column_stack([levels, np.ones(len(levels))]), np.zeros(len(levels))
    floor = variances.min() / 8
    for _ in range(6):
        doubt = np.maximum(np.abs(excess), 0.05) * (1 + (excess.clip(0) / _TEXTURE) ** 2)
        weights = np.sqrt(points.counts / doubt) / variances
        slope, start = np.linalg.lstsq(design * weights[:, None], variances * weights)[0]
        excess = np.log(variances / np.maximum(start + slope * levels, floor))
    knots = np.unique([0, np.clip((floor - start) / (slope or 1), 0, 1), 1])
    return low + knots * (high - low), np.maximum(start + slope * knots, floor)


def _simplest_curve(points: Points, low: float, high: float) -> Curve:
    """A constant, unless a line is clearly better."""
    middle = np.quantile(points.variances, 0.5, weights=points.counts, method="inverted_cdf")
    constant = np.array([low]), np.array([middle])
    if len(points.levels) < 3 or (error := _misfit(points, constant)) < _CLOSE:
        return constant
    line = _line(points, low, high)
    return line if _misfit(points, line) < _BETTER * error else constant


def clipped_moments(truths: Array, sigmas: Array, low: float, high: float) -> tuple[Array, Array]:
    """The mean and variance of a clipped Gaussian (Foi 2009)."""
    ends = ((np.array([[low], [high]]) - truths) / sigmas).clip(-8, 8)
    beyond = np.vectorize(math.erfc)(ends * [[-1], [1]] / 2**0.5) / 2
    density = np.exp(-(ends**2) / 2) / (2 * np.pi) ** 0.5 * [[1], [-1]]
    mean = (ends * beyond + density).sum(axis=0)
    square = 1 + ((ends**2 - 1) * beyond + ends * density).sum(axis=0)
    return truths + sigmas * mean, sigmas**2 * (square - mean**2)


def _piled_up(values: Array) -> tuple[bool, float]:
    """Whether the least value is much commoner than the next, and the step between them."""
    least = values == values.min()
    following = values.min(where=~least, initial=values.max())
    piled = least.mean() > max(np.mean(values == following), 0.001)
    return bool(piled), float(following - values.min())


def _unclipped(seen: Points, low: float, high: float, ends: tuple[float, float]) -> Curve:
    """The curve that, clipped at `ends`, gives the points; sampled finely near those ends."""
    curve = _simplest_curve(seen, low, high)
    for _ in range(8):
        reach = np.minimum(5 * np.interp([low, high], *curve) ** 0.5, (high - low) / 2)
        near = np.linspace([low, high], [low + reach[0], high - reach[1]], _KNOTS // 2)
        truths = np.unique(np.concatenate([near.ravel(), curve[0]]))
        whole = np.interp(truths, *curve)
        means, variances = clipped_moments(truths, whole**0.5, *ends)
        levels, factors = (np.interp(seen.levels, means, v) for v in (truths, whole / variances))
        curve = _simplest_curve(Points(levels, seen.variances * factors, seen.counts), low, high)
    return truths, np.interp(truths, *curve)


def fit_response(patches: Array) -> Response | None:
    """From one channel's noisy patches; None if no noise shows."""
    low, high = patches.min(), patches.max()
    (floored, quantum), (capped, _) = _piled_up(patches), _piled_up(-patches)
    seen = variance_by_level(patches, quantum)
    if not len(seen.levels):
        return None
    # Counts of photons pile up at zero without being clipped.
    floored &= np.median(seen.variances / (seen.levels - low)) > 1.5 * quantum
    ends = (low if floored else -np.inf, high if capped else np.inf) if floored or capped else None
    curve = _unclipped(seen, low, high, ends) if ends else _simplest_curve(seen, low, high)
    return response_of(curve, ends, patches.mean(axis=1))


def response_of(curve: Curve, ends: tuple[float, float] | None, levels: Array) -> Response:
    """Of noise with this variance by true value, clipped at any `ends`, in an image of `levels`."""
    truths, whole = curve
    means, variances = clipped_moments(truths, whole**0.5, *ends) if ends else curve
    means, gain = (
        np.maximum.accumulate(means),
        np.abs(np.diff(whole) / np.diff(truths)).max(initial=0),
    )
    # Following clipping only halfway denoises best. The offset is Anscombe's.
    sigmas = np.sqrt(np.sqrt(variances * whole) + 3 / 8 * gain**2)
    rms = float(np.interp(levels, means, whole).mean() ** 0.5)
    return Response(means, sigmas, truths - means, rms, shot=bool(gain))
