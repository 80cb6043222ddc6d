"""The bilateral filter W of Chen et al.'s Eq. 1-2, and the operator of Eq. 4, matrix-free.

Images live in frames with zero margins, so that no kernel tests for a border. W is stored as
(row, offset, frame column), in 16 bits because reading it is what the solver waits for. Its
centre weight takes up the rounding, so that rows still sum to one.
"""

import numpy as np

from msdl.runtime.aligned import aligned_zeros, round_up
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.compiled import kernel
from msdl.runtime.simd import (
    LANES,
    exponential,
    lane_numbers,
    load,
    load_short,
    maximum,
    prefetch,
    splat,
    store,
    store_short,
    where,
)
from msdl.runtime.threads import for_each, spans

RADIUS = 5
TAPS = 2 * RADIUS + 1
MARGIN = 16
_PAIR = 2 * LANES
_BAND = 64  # rows that a thread takes at a time
_ABSENT = 1e12  # the intensity outside the image: so far from all others that it gets no weight
_LEAST_EXPONENT = -20  # smaller weights would make products that are denormal, hence slow


def blank_frames(count: int, height: int, width: int) -> Floats:
    rows, columns = height + 3 * MARGIN, round_up(width, _PAIR) + 3 * MARGIN
    return aligned_zeros(count * rows, columns).reshape(count, rows, columns)


def framed(images: Array, fill: float = 0) -> Floats:
    """Put a stack of images into frames."""
    frames, (_, height, width) = blank_frames(*images.shape), images.shape
    frames.fill(fill)
    frames[:, MARGIN : MARGIN + height, MARGIN : MARGIN + width] = images
    return frames


def bilateral_weights(
    image: Floats, spatial: float, tonal: float | Floats, out: Array | None = None
) -> Array:
    """Eq. 2, without the centre and outside pixels, each row scaled to sum to one.

    `tonal` may give each pixel its own width. `out` is an earlier result for an image of
    this shape, to be overwritten.
    """
    frame = framed(image[None], _ABSENT)[0]
    if out is None:
        words = aligned_zeros(len(image) * TAPS**2, frame.shape[1] // 2)
        out = words.view(np.uint16).reshape(len(image), TAPS**2, -1)
    squares = np.arange(-RADIUS, RADIUS + 1) ** 2
    closeness = floats(-np.add.outer(squares, squares).ravel() / (2 * spatial**2))
    closeness[TAPS**2 // 2] = -1e30
    scales = framed(np.broadcast_to(0.5 / tonal**2, (1, *image.shape)))[0]

    def fill(band: slice) -> None:
        top = band.start
        _fill_weights(out[band], frame[top:], scales[top:], image.shape[1], closeness)

    for_each(fill, spans(len(image), _BAND))
    return out


@kernel
def _fill_weights(
    weights: Array, frame: Floats, scales: Floats, width: int, closeness: Floats
) -> None:
    work = aligned_zeros(TAPS * TAPS, _PAIR)
    for y in range(len(weights)):
        for x in range(MARGIN, MARGIN + width, _PAIR):
            centre, top = load(frame, (MARGIN + y, x), _PAIR), splat(-1e29, _PAIR)
            scale = load(scales, (MARGIN + y, x), _PAIR)
            for i in range(TAPS):
                for j in range(TAPS):
                    gap = load(frame, (MARGIN + y + i - RADIUS, x + j - RADIUS), _PAIR) - centre
                    exponent = closeness[i * TAPS + j] - gap * gap * scale
                    store(work, (i * TAPS + j, 0), exponent)
                    top = maximum(top, exponent)
            sums = splat(0, _PAIR)
            for k in range(TAPS * TAPS):
                exponent = load(work, (k, 0), _PAIR) - top
                weight = where(exponent > _LEAST_EXPONENT, exponential(exponent), 0)
                store(work, (k, 0), weight)
                sums += weight
            share = where(lane_numbers(_PAIR) < MARGIN + width - x, 1 / sums, 0)
            missing = sums * share
            for k in range(TAPS * TAPS):
                store_short(weights, (y, k, x), load(work, (k, 0), _PAIR) * share)
                missing -= load_short(weights, (y, k, x), _PAIR)
            store_short(weights, (y, TAPS * TAPS // 2, x), missing)


def add_roughness(weights: Array, width: int, smoothness: float, pair: Floats, out: Floats) -> None:
    """Add lambda (I - W)'(I - W) `pair` to `out`, for both envelopes in one pass over W."""
    bands = spans(len(weights), _BAND)
    for apart in (bands[::2], bands[1::2]):  # neighbouring bands add to the same rows
        for_each(lambda b: _add_roughness(weights[b], b.start, width, smoothness, pair, out), apart)


@kernel
def _add_roughness(
    weights: Array, top: int, width: int, smoothness: float, pair: Floats, out: Floats
) -> None:
    end, rough = MARGIN + width, aligned_zeros(2, pair.shape[2])
    for y in range(len(weights)):
        centre = MARGIN + top + y
        for e in range(2):
            for x in range(MARGIN, end, _PAIR):
                store(rough, (e, x), load(pair, (e, centre, x), _PAIR))
        for i in range(TAPS):
            row = centre + i - RADIUS
            for x in range(MARGIN, end, _PAIR):
                upper, lower = load(rough, (0, x), _PAIR), load(rough, (1, x), _PAIR)
                for j in range(TAPS):
                    weight = load_short(weights, (y, i * TAPS + j, x), _PAIR)
                    upper -= weight * load(pair, (0, row, x + j - RADIUS), _PAIR)
                    lower -= weight * load(pair, (1, row, x + j - RADIUS), _PAIR)
                store(rough, (0, x), upper)
                store(rough, (1, x), lower)
        for e in range(2):
            for x in range(MARGIN, end, _PAIR):
                scaled = load(rough, (e, x), _PAIR) * smoothness
                store(rough, (e, x), scaled)
                store(out, (e, centre, x), load(out, (e, centre, x), _PAIR) + scaled)
        for i in range(TAPS):
            row = centre + i - RADIUS
            for x in range(MARGIN, end, _PAIR):
                upper, lower = load(out, (0, row, x), _PAIR), load(out, (1, row, x), _PAIR)
                for j in range(TAPS):
                    source = x - j + RADIUS
                    prefetch(weights, (y + 1, i * TAPS + j, x))
                    weight = load_short(weights, (y, i * TAPS + j, source), _PAIR)
                    upper -= weight * load(rough, (0, source), _PAIR)
                    lower -= weight * load(rough, (1, source), _PAIR)
                store(out, (0, row, x), upper)
                store(out, (1, row, x), lower)
