"""From overlapping patch estimates back to an image, band by band in bounded memory."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from msdl.patches.extraction import extract, remove_means
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.simd import LANES, load_part, store_part
from msdl.runtime.threads import ordered_map, spans

_BAND_ROWS = 32


class Estimates(NamedTuple):
    """Patches and their places. Each gets its mean added, and has a weight, or one a pixel."""

    patches: Floats
    rows: Ints
    columns: Ints
    means: Floats | None = None
    weights: Floats | None = None


class Sums(NamedTuple):
    values: Floats
    weights: Floats

    def average(self) -> Floats:
        return self.values / self.weights

    def average_with(self, image: Floats, weight: float) -> Floats:
        """Count `image` as one more estimate of every pixel."""
        return floats((self.values + weight * image) / (self.weights + weight))


def add_patches(canvas: Floats, patches: Floats, rows: Ints, columns: Ints) -> None:
    """The adjoint of `extract`."""
    ones, window = np.ones(len(rows), np.float32), np.ones(math.isqrt(patches.shape[1]), np.float32)
    _add_weighted(canvas, patches, rows, columns, 0 * ones, ones, window)


@kernel
def _add_weighted(
    values: Floats,
    patches: Floats,
    rows: Ints,
    columns: Ints,
    means: Floats,
    weights: Floats,
    window: Floats,
) -> None:
    size = len(window)
    for start in range(0, size, LANES):
        rest = size - start
        across = load_part(window, start, LANES, rest)
        for n in range(len(rows)):
            row, column, mean = rows[n], columns[n] + start, means[n]
            weighted = across * weights[n]
            for i in range(size):
                patch = load_part(patches, (n, i * size + start), LANES, rest) + mean
                old = load_part(values, (row + i, column), LANES, rest)
                store_part(values, (row + i, column), old + patch * (weighted * window[i]), rest)


@kernel
def _add_corners(corners: Floats, rows: Ints, columns: Ints, weights: Floats) -> None:
    for n in range(len(rows)):
        corners[rows[n], columns[n]] += weights[n]


@kernel
def _spread(corners: Floats, window: Floats) -> None:
    """Turn weights kept at patch corners into weights at pixels, in place."""
    height, width = corners.shape
    line = np.zeros(width + len(window), np.float32)
    for row in range(height - 1, -1, -1):
        line[:] = 0
        for i in range(min(len(window), row + 1)):
            for x in range(0, width, LANES):
                at = x + len(window)
                above = load_part(corners, (row - i, x), LANES, width - x) * window[i]
                store_part(line, at, load_part(line, at, LANES, width - x) + above, width - x)
        for x in range(0, width, LANES):
            sums = load_part(line, x + len(window), LANES, width - x) * window[0]
            for i in range(1, len(window)):
                sums += load_part(line, x + len(window) - i, LANES, width - x) * window[i]
            store_part(corners, (row, x), sums, width - x)


def aggregate(
    shape: tuple[int, ...],
    size: int,
    grid: Grid,
    estimate: Callable[[Ints, Ints], Estimates],
    *,
    window: Floats | None = None,
    reach: int = 0,
    batch: int = 2048,
) -> Sums:
    """Sum what `estimate` returns for each batch of the grid's positions.

    `window` is one axis of a separable weight. Estimates may lie `reach` rows from the position.
    """
    taper = np.ones(size, np.float32) if window is None else floats(window)

    def sum_band(band: slice) -> tuple[slice, Sums]:
        top, bottom = max(band.start - reach, 0), min(band.stop + reach + size - 1, shape[0])
        values, corners, pixels = np.zeros((3, bottom - top, shape[1]), np.float32)
        rows, columns = grid.positions(shape, size, band)
        for part in spans(len(rows), batch):
            found = estimate(rows[part], columns[part])
            places, ones = (found.rows - top, found.columns), np.ones(len(found.rows), np.float32)
            means = 0 * ones if found.means is None else floats(found.means)
            weights = ones if found.weights is None else floats(found.weights)
            if weights.ndim == 1:
                _add_weighted(values, found.patches, *places, means, weights, taper)
                _add_corners(corners, *places, weights)
            else:
                add_patches(values, (found.patches + means[:, None]) * weights, *places)
                add_patches(pixels, weights, *places)
        _spread(corners, taper)
        return slice(top, bottom), Sums(values, corners + pixels)

    sums = Sums(np.zeros(shape, np.float32), np.zeros(shape, np.float32))
    for lines, band in ordered_map(sum_band, spans(shape[0] - size + 1, _BAND_ROWS)):
        sums.values[lines] += band.values
        sums.weights[lines] += band.weights
    return sums


def filter_patches(
    image: Floats,
    size: int,
    grid: Grid,
    clean: Callable[[Floats], tuple[Floats, Floats | None]],
    *,
    window: Floats | None = None,
    batch: int = 2048,
) -> Sums:
    """Pass mean-free patches through `clean`, which returns estimates and optional weights."""

    def estimate(rows: Ints, columns: Ints) -> Estimates:
        patches = extract(image, rows, columns, size)
        means = remove_means(patches)
        cleaned, weights = clean(patches)
        return Estimates(cleaned, rows, columns, means, weights)

    return aggregate(image.shape, size, grid, estimate, window=window, batch=batch)
