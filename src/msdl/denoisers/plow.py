"""PLOW (Chatterjee and Milanfar 2012): patch-based locally optimal Wiener filtering."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import ndimage
from scipy.cluster.vq import vq

from msdl.denoisers.settings import PlowDenoising
from msdl.dictionaries.clusters import kmeans, members
from msdl.patches.aggregation import Estimates, aggregate
from msdl.patches.extraction import extract, weighted_sums
from msdl.patches.grid import Grid
from msdl.patches.matching import Matcher
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.progress import share
from msdl.runtime.simd import (
    exponential,
    lane_numbers,
    load_part,
    maximum,
    splat,
    store_part,
    total,
    where,
)
from msdl.runtime.threads import ordered_map, spans

_SIZE, _MARGIN = 11, 5
_PIXELS = _SIZE**2
_ROW = 16  # lanes that hold a patch's row
_FEATURES = 10
_BATCH = 1024


def denoise(noisy: Floats, sigma: float, settings: PlowDenoising, model: None = None) -> Floats:
    if sigma < 10:
        return _filter(noisy, noisy, sigma, 0.75 * sigma**2, sigma**2, settings)
    sparser = settings.model_copy(update={"one_in": max(settings.one_in, settings.guide_one_in)})
    with share(0.3):
        first = _filter(noisy, noisy, sigma, 0.75 * sigma**2, sigma**2, sparser)
    detail = (2 * first[:-1, :-1] - first[:-1, 1:] - first[1:, :-1]) / 6**0.5
    left = float(1.4826 * np.median(np.abs(detail - np.median(detail)))) ** 2
    return _filter(noisy, first, sigma, left, left, settings)


def _steering_kernels(guide: Floats) -> Callable[[Ints, Ints], Floats]:
    """Return the function from patch positions to their steering-kernel features."""
    taps = np.arange(-2, 3)
    weights = np.exp(-(taps**2) / (2 * 0.5**2))
    slope, level = weights * taps / (weights @ taps**2), weights / weights.sum()
    dy, dx = (
        ndimage.correlate1d(ndimage.correlate1d(guide, slope, axis), level, 1 - axis).astype(float)
        for axis in (0, 1)
    )
    yy, xy, xx = (ndimage.uniform_filter(v, _SIZE) * _PIXELS for v in (dy * dy, dy * dx, dx * dx))
    mean, gap = (yy + xx) / 2, np.sqrt(((yy - xx) / 2) ** 2 + xy**2) + 1e-12
    strong, weak = np.sqrt(np.maximum(mean + gap, 0)), np.sqrt(np.maximum(mean - gap, 0))
    stretch = (strong + 1) / (weak + 1)
    scale = -np.sqrt((strong * weak + 1e-7) / _PIXELS) / (2 * 1.4**2)
    round_part, oriented = scale * (stretch + 1 / stretch) / 2, scale * (stretch - 1 / stretch) / 2
    skew = oriented * (yy - xx) / (2 * gap)
    tensor = floats([round_part + skew, oriented * xy / gap, round_part - skew])
    down, across = floats(np.divmod(np.arange(_PIXELS), _SIZE)) - _MARGIN
    monomials = floats([down * down, 2 * down * across, across * across])
    return partial(_features, tensor, monomials)


@kernel
def _features(tensor: Floats, monomials: Floats, rows: Ints, columns: Ints) -> Floats:
    """Each pixel's Gaussian in its offset from the patch's centre, scaled to a sum of one."""
    kernels = np.empty((len(rows), _PIXELS), np.float32)
    for n in range(len(rows)):
        sums = splat(0, _ROW)
        for y in range(_SIZE):
            exponent = splat(0, _ROW)
            for term in range(len(tensor)):
                local = load_part(tensor, (term, rows[n] + y, columns[n]), _ROW, _SIZE)
                exponent += local * load_part(monomials, (term, y * _SIZE), _ROW, _SIZE)
            line = where(lane_numbers(_ROW) < _SIZE, exponential(maximum(exponent, -30)), 0)
            store_part(kernels, (n, y * _SIZE), line, _SIZE)
            sums += line
        scale = 1 / total(sums)
        for i in range(_PIXELS):
            kernels[n, i] *= scale
    return kernels


def _clusters(guide: Floats, settings: PlowDenoising) -> tuple[Array, Array]:
    """Label each patch by geometry, and sum each cluster's moments of (patch - 128, 1)."""
    features, random = _steering_kernels(guide), np.random.default_rng(settings.learning_seed)
    labels = np.zeros((len(guide) - _SIZE + 1, guide.shape[1] - _SIZE + 1), np.uint8)
    drawn = np.sort(random.choice(labels.size, min(settings.patches, labels.size), replace=False))
    parts = (np.divmod(drawn[span], labels.shape[1]) for span in spans(len(drawn), _BATCH))
    with share(len(drawn) / (len(drawn) + labels.size / 3)):
        examples = np.concatenate(list(ordered_map(lambda places: features(*places), parts)))
        centred = examples - examples.mean(axis=0)
        axes = floats(np.linalg.eigh(centred.T @ centred)[1][:, -_FEATURES:])
        centres, _ = kmeans(examples @ axes, settings.clusters, 30, random)

    def label_band(band: slice) -> Array:
        rows, columns = Grid.one_in(settings.one_in).positions(guide.shape, _SIZE, band)
        for span in spans(len(rows), _BATCH):
            places = rows[span], columns[span]
            labels[places] = vq(features(*places) @ axes, centres, check_finite=False)[0]
        moments = np.zeros((len(centres), _PIXELS + 1, _PIXELS + 1))
        for label, mine in members(labels[rows, columns]):
            patches = np.ones((len(mine), _PIXELS + 1))
            patches[:, :-1] = extract(guide, rows[mine], columns[mine], _SIZE) - 128
            moments[label] = patches.T @ patches
        return moments

    return labels, np.asarray(sum(ordered_map(label_band, spans(len(labels), 16))))


def _filter(
    noisy: Floats,
    guide: Floats,
    sigma: float,
    variance: float,
    match_variance: float,
    settings: PlowDenoising,
) -> Floats:
    """One pass. The guide gives clusters and matches; the patches filtered are always noisy."""
    boosted = guide is noisy and variance >= 400
    noisy, guide = np.pad(noisy, _MARGIN, "symmetric"), np.pad(guide, _MARGIN, "symmetric")
    with share(0.5):
        labels, moments = _clusters(guide, settings)
    moments /= np.maximum(moments[:, -1:, -1:], 1)
    shifts = moments[:, -1, :-1]
    powers, axes = np.linalg.eigh(moments[:, :-1, :-1] - shifts[:, :, None] * shifts[:, None])
    powers, axes, means = (
        floats(np.maximum(powers - variance, 1e-4)),
        floats(axes),
        floats(shifts + 128),
    )
    inverse_axes = floats(axes.swapaxes(1, 2))
    squared_axes = inverse_axes**2
    matcher = Matcher(guide, _SIZE, settings.radius)
    bound = 140.25**2 + (3 if variance > 200 else 2) * _PIXELS * match_variance

    def estimate(rows: Ints, columns: Ints) -> Estimates:
        matches = matcher.nearest(rows, columns, settings.neighbours)
        close = matches.distances < bound
        decay = np.minimum(matches.distances / (1.75 * _PIXELS * sigma**2), 30)
        weights = floats(close * np.exp(-decay) / sigma**2)
        if boosted:
            weights *= close.sum(axis=1, keepdims=True)
        patches = weighted_sums(noisy, matches.rows, matches.columns, weights, _SIZE)
        certainty, totals = np.empty_like(patches), weights.sum(axis=1, keepdims=True)
        for label, mine in members(labels[rows, columns]):
            gains = powers[label] / (1 + powers[label] * totals[mine])
            offsets = (patches[mine] - totals[mine] * means[label]) @ axes[label]
            patches[mine] = means[label] + (offsets * gains) @ inverse_axes[label]
            certainty[mine] = 1 / (gains @ squared_axes[label])
        return Estimates(patches, rows, columns, weights=certainty)

    sums = aggregate(noisy.shape, _SIZE, Grid.one_in(settings.one_in), estimate)
    return floats(sums.average()[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN])
