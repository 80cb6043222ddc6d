"""Steering kernels (Takeda et al. 2007), which describe a patch's geometry for PLOW."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import ndimage

from msdl.runtime.arrays import Floats, Ints, floats
from msdl.runtime.compiled import kernel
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

SIZE = 11
_PIXELS = SIZE**2
_ROW = 16  # lanes that hold a patch's row
_BAND, _REACH = 144, SIZE // 2 + 2  # rows that a thread takes, and that it reads beyond them


def steering_kernels(guide: Floats) -> Callable[[Ints, Ints], Floats]:
    """Return the function from patch positions to their steering-kernel features."""

    def band(rows: slice) -> Floats:
        top = max(rows.start - _REACH, 0)
        return _tensor(guide[top : rows.stop + _REACH])[:, rows.start - top : rows.stop - top]

    tensor = np.concatenate(list(ordered_map(band, spans(len(guide), _BAND))), axis=1)
    down, across = floats(np.divmod(np.arange(_PIXELS), SIZE)) - SIZE // 2
    monomials = floats([down * down, 2 * down * across, across * across])
    return partial(_features, tensor, monomials)


def _tensor(guide: Floats) -> Floats:
    """The three coefficients of the exponent of each pixel's Gaussian."""
    taps = np.arange(-2, 3)
    weights = np.exp(-(taps**2) / (2 * 0.5**2))
    slope, level = weights * taps / (weights @ taps**2), weights / weights.sum()
    dy, dx = (
        ndimage.correlate1d(ndimage.correlate1d(guide, slope, axis), level, 1 - axis).astype(float)
        for axis in (0, 1)
    )
    yy, xy, xx = (ndimage.uniform_filter(v, SIZE) * _PIXELS for v in (dy * dy, dy * dx, dx * dx))
    mean, gap = (yy + xx) / 2, np.sqrt(((yy - xx) / 2) ** 2 + xy**2) + 1e-12
    strong, weak = np.sqrt(np.maximum(mean + gap, 0)), np.sqrt(np.maximum(mean - gap, 0))
    stretch = (strong + 1) / (weak + 1)
    scale = -np.sqrt((strong * weak + 1e-7) / _PIXELS) / (2 * 1.4**2)
    round_part, oriented = scale * (stretch + 1 / stretch) / 2, scale * (stretch - 1 / stretch) / 2
    skew = oriented * (yy - xx) / (2 * gap)
    return floats([round_part + skew, oriented * xy / gap, round_part - skew])


@kernel
def _features(tensor: Floats, monomials: Floats, rows: Ints, columns: Ints) -> Floats:
    """Each pixel's Gaussian in its offset from the patch's centre, scaled to a sum of one."""
    kernels = np.empty((len(rows), _PIXELS), np.float32)
    for n in range(len(rows)):
        sums = splat(0, _ROW)
        for y in range(SIZE):
            exponent = splat(0, _ROW)
            for term in range(len(tensor)):
                local = load_part(tensor, (term, rows[n] + y, columns[n]), _ROW, SIZE)
                exponent += local * load_part(monomials, (term, y * SIZE), _ROW, SIZE)
            line = where(lane_numbers(_ROW) < SIZE, exponential(maximum(exponent, -30)), 0)
            store_part(kernels, (n, y * SIZE), line, SIZE)
            sums += line
        scale = 1 / total(sums)
        for i in range(_PIXELS):
            kernels[n, i] *= scale
    return kernels
