"""BM3D (Dabov et al. 2007): hard thresholding, then Wiener filtering, of matched blocks."""

from typing import NamedTuple

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.settings import Bm3dDenoising
from msdl.dictionaries.dct import dct_matrix
from msdl.patches.aggregation import Estimates, aggregate
from msdl.patches.extraction import extract
from msdl.patches.grid import Grid
from msdl.patches.grouping import Groups, Search, group_finder
from msdl.runtime.aligned import aligned_zeros
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.progress import share
from msdl.runtime.simd import (
    WIDE,
    absolute,
    load,
    load_part,
    splat,
    store,
    store_part,
    total,
    where,
)

_LARGEST_GROUP = 32


class _Stage(NamedTuple):
    transform: Array
    step: int
    group: int
    bound: float  # on a match's mean squared difference


def _bior15() -> Array:
    a, b, c, d, e = 0.219417649, 0.449283758, 0.569359398, 0.402347308, 0.083506045
    middle = np.array([c, d, -d, -c, -e, e, -e, e])
    coarse = [np.full(8, 8**-0.5), np.r_[a, b, b, a, -a, -b, -b, -a], middle, np.roll(middle, 4)]
    return np.vstack([*coarse, np.kron(np.eye(4), [1, -1]) / np.sqrt(2)])


def denoise(noisy: Floats, sigma: float, settings: Bm3dDenoising, model: None = None) -> Floats:
    if sigma <= 40:
        first, second = _Stage(_bior15(), 3, 16, 3000), _Stage(dct_matrix(8), 3, 32, 400)
    else:
        first, second = _Stage(_bior15(), 4, 32, 25000), _Stage(dct_matrix(11), 6, 32, 3500)
    threshold = auto(settings, "threshold", 2.7 if sigma <= 40 else 2.8) * sigma
    with share(0.4):
        basic = _filter(noisy, first, settings.radius, threshold)
    return _filter(noisy, second, settings.radius, sigma, basic)


def _filter(
    noisy: Floats, stage: _Stage, radius: int, level: float, pilot: Floats | None = None
) -> Floats:
    """Threshold groups at `level` or, given a pilot, Wiener-filter them at that noise level."""
    size = len(stage.transform)
    search = Search(size, stage.step, radius, stage.group, stage.bound)
    find = group_finder(noisy if pilot is None else pilot, search)
    square = np.kron(stage.transform, stage.transform)
    forward, inverse = floats(square.T), floats(np.linalg.inv(square).T)

    def estimate(rows: Ints, columns: Ints) -> Estimates:
        sizes, rows, columns = _trimmed(find(rows, columns))
        spectra = extract(noisy, rows, columns, size) @ forward
        guide = spectra if pilot is None else extract(pilot, rows, columns, size) @ forward
        weights = _shrink(spectra, guide, sizes, np.float32(level), pilot is not None)
        return Estimates(spectra @ inverse, rows, columns, weights=np.repeat(weights, sizes))

    grid, window = Grid.square(stage.step), floats(np.kaiser(size, 2))
    sums = aggregate(noisy.shape, size, grid, estimate, window=window, reach=radius, batch=48)
    return sums.average()


def _trimmed(groups: Groups) -> tuple[Ints, Ints, Ints]:
    """Keep the matches under the bound, cut down to a power of two."""
    sizes = 1 << np.log2(groups.close).astype(np.int64)
    kept = np.arange(groups.rows.shape[1]) < sizes[:, None]
    return sizes, groups.rows[kept], groups.columns[kept]


@inlined
def _butterflies(group: Floats, size: int, gap: int) -> None:
    """One level of the orthonormal Haar transform, in place; it is its own inverse."""
    for i in range(0, size, 2 * gap):
        first, second = load(group, (i, 0), WIDE), load(group, (i + gap, 0), WIDE)
        store(group, (i, 0), (first + second) * 0.70710678)
        store(group, (i + gap, 0), (first - second) * 0.70710678)


@inlined
def _haar(spectra: Floats, first: int, size: int, start: int, group: Floats) -> None:
    for i in range(size):
        store(group, (i, 0), load_part(spectra, (first + i, start), WIDE, spectra.shape[1] - start))
    gap = 1
    while gap < size:
        _butterflies(group, size, gap)
        gap *= 2


@kernel
def _shrink(spectra: Floats, guide: Floats, sizes: Ints, level: np.float32, wiener: bool) -> Floats:
    """Shrink each group across its blocks, in place, and return the groups' weights."""
    weights = np.empty(len(sizes), np.float32)
    group, pilot = aligned_zeros(_LARGEST_GROUP, WIDE), aligned_zeros(_LARGEST_GROUP, WIDE)
    first, length = 0, spectra.shape[1]
    for n, size in enumerate(sizes):
        kept = splat(0, WIDE)
        for start in range(0, length, WIDE):
            _haar(spectra, first, size, start, group)
            if wiener:
                _haar(guide, first, size, start, pilot)
            for i in range(size):
                coefficients = load(group, (i, 0), WIDE)
                if wiener:
                    power = load(pilot, (i, 0), WIDE) * load(pilot, (i, 0), WIDE)
                    gain = power / (power + level * level)
                else:
                    gain = where(absolute(coefficients) > level, 1, 0)
                kept += gain * gain
                store(group, (i, 0), coefficients * gain)
            gap = size // 2
            while gap:
                _butterflies(group, size, gap)
                gap //= 2
            for i in range(size):
                store_part(spectra, (first + i, start), load(group, (i, 0), WIDE), length - start)
        weights[n] = 1 / max(total(kept), 1)
        first += size
    return weights
