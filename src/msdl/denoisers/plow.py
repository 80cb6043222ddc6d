"""PLOW (Chatterjee and Milanfar 2012): patch-based locally optimal Wiener filtering."""

from typing import Any

import numpy as np

from msdl.denoisers.settings import PlowDenoising
from msdl.dictionaries.clusters import kmeans, members, nearest_centres
from msdl.patches.aggregation import Estimates, aggregate
from msdl.patches.extraction import extract, weighted_sums
from msdl.patches.grid import Grid
from msdl.patches.matching import Matcher
from msdl.patches.steering import SIZE, steering_kernels
from msdl.runtime.aligned import aligned_zeros, in_strips, padded
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.products import ROWS, STRIP, add_exact_product
from msdl.runtime.progress import share
from msdl.runtime.simd import WIDE, load, load_part, store, store_part
from msdl.runtime.threads import ordered_map, spans

_MARGIN, _PIXELS = SIZE // 2, SIZE**2
_FEATURES = 10
_BATCH, _RUN = 1024, 4 * ROWS  # patches


def denoise(noisy: Floats, sigma: float, settings: PlowDenoising, model: None = None) -> Floats:
    if sigma < 10:
        return _filter(noisy, noisy, sigma, 0.75 * sigma**2, sigma**2, settings)
    sparser = settings.model_copy(update={"one_in": max(settings.one_in, settings.guide_one_in)})
    with share(0.3):
        first = _filter(noisy, noisy, sigma, 0.75 * sigma**2, sigma**2, sparser)
    detail = (2 * first[:-1, :-1] - first[:-1, 1:] - first[1:, :-1]) / 6**0.5
    left = float(1.4826 * np.median(np.abs(detail - np.median(detail)))) ** 2
    return _filter(noisy, first, sigma, left, left, settings)


def _clusters(guide: Floats, settings: PlowDenoising) -> tuple[Array, Array]:
    """Label each patch by geometry, and sum each cluster's moments of (patch - 128, 1)."""
    with share(0.1):
        features = steering_kernels(guide)
    random = np.random.default_rng(settings.learning_seed)
    labels = np.zeros((len(guide) - SIZE + 1, guide.shape[1] - SIZE + 1), np.uint8)
    drawn = np.sort(random.choice(labels.size, min(settings.patches, labels.size), replace=False))
    parts = (np.divmod(drawn[span], labels.shape[1]) for span in spans(len(drawn), _BATCH))
    with share(len(drawn) / (len(drawn) + labels.size / 3)):
        with share(0.5):
            examples = np.concatenate(list(ordered_map(lambda places: features(*places), parts)))
        centred = examples - examples.mean(axis=0)
        axes = floats(np.linalg.eigh(centred.T @ centred)[1][:, -_FEATURES:])
        centres = kmeans(examples @ axes, settings.clusters, 30, random)

    def label_band(band: slice) -> Array:
        rows, columns = Grid.one_in(settings.one_in).positions(guide.shape, SIZE, band)
        for span in spans(len(rows), _BATCH):
            places = rows[span], columns[span]
            labels[places] = nearest_centres(features(*places) @ axes, centres)
        moments = np.zeros((len(centres), _PIXELS + 1, _PIXELS + 1))
        for label, mine in members(labels[rows, columns]):
            patches = np.ones((len(mine), _PIXELS + 1))
            patches[:, :-1] = extract(guide, rows[mine], columns[mine], SIZE) - 128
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
    with share(0.05):
        priors = list(ordered_map(lambda sums: _prior(sums, variance), moments))
    matcher = Matcher(guide, SIZE, settings.radius)
    bound = 140.25**2 + (3 if variance > 200 else 2) * _PIXELS * match_variance

    def estimate(rows: Ints, columns: Ints) -> Estimates:
        matches = matcher.nearest(rows, columns, settings.neighbours)
        close = matches.distances < bound
        decay = np.minimum(matches.distances / (1.75 * _PIXELS * sigma**2), 30)
        weights = floats(close * np.exp(-decay) / sigma**2)
        if boosted:
            weights *= close.sum(axis=1, keepdims=True)
        patches = weighted_sums(noisy, matches.rows, matches.columns, weights, SIZE)
        certainty, totals = np.empty_like(patches), weights.sum(axis=1)
        for label, mine in members(labels[rows, columns]):
            _shrink(patches, certainty, totals, mine, *priors[label])
        return Estimates(patches, rows, columns, weights=certainty)

    sums = aggregate(noisy.shape, SIZE, Grid.one_in(settings.one_in), estimate)
    return floats(sums.average()[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN])


def _prior(sums: Array, variance: float) -> tuple[Floats, tuple[Floats, ...]]:
    """A cluster's mean and principal powers; and its axes, their transpose, and that squared."""
    moments = sums / max(sums[-1, -1], 1)
    shift = moments[-1, :-1]
    powers, axes = np.linalg.eigh(moments[:-1, :-1] - np.outer(shift, shift))
    lines = padded(floats([shift + 128, np.maximum(powers - variance, 1e-4)]), WIDE)
    square = np.pad(floats(axes), (0, lines.shape[1] - _PIXELS))
    return lines, tuple(in_strips(m, STRIP) for m in (square, square.T, square.T**2))


@kernel
def _shrink(
    patches: Floats, certainty: Floats, totals: Floats, mine: Ints, lines: Floats, matrices: Any
) -> None:
    """Turn the weighted sums in rows `mine` into estimates, with each pixel's inverse variance."""
    (axes, inverse, squared), width = matrices, lines.shape[1]
    buffers = aligned_zeros(4 * _RUN, width).reshape(4, _RUN, width)
    pixels, offsets, gains, variances = buffers[0], buffers[1], buffers[2], buffers[3]
    for first in range(0, len(mine), _RUN):
        run = mine[first : first + _RUN]
        buffers.fill(0)
        for k, n in enumerate(run):
            for i in range(0, width, WIDE):
                summed = load_part(patches, (n, i), WIDE, _PIXELS - i)
                store(pixels, (k, i), summed - load(lines, (0, i), WIDE) * totals[n])
        add_exact_product(offsets, pixels.ravel(), len(run), axes)
        for k, n in enumerate(run):
            for i in range(0, width, WIDE):
                powers = load(lines, (1, i), WIDE)
                gain = powers / (1 + powers * totals[n])
                store(gains, (k, i), gain)
                store(pixels, (k, i), load(lines, (0, i), WIDE))
                store(offsets, (k, i), load(offsets, (k, i), WIDE) * gain)
        add_exact_product(pixels, offsets.ravel(), len(run), inverse)
        add_exact_product(variances, gains.ravel(), len(run), squared)
        for k, n in enumerate(run):
            for i in range(0, width, WIDE):
                store_part(patches, (n, i), load(pixels, (k, i), WIDE), _PIXELS - i)
                store_part(certainty, (n, i), 1 / load(variances, (k, i), WIDE), _PIXELS - i)
