"""The bilateral filter W of Chen et al.'s Eq. 1-2, and the operator of Eq. 4, matrix-free.

Images live in frames with zero margins, so that no kernel tests for a border. W is stored in 16
bits, as (pair of rows, neighbour, frame column). A value packs the weights that the two rows give
to one pixel, so each pixel that is read serves both. The centre weight takes up the rounding, so
that rows of W still sum to one.
"""

import math

import numpy as np

from msdl.runtime.aligned import aligned_zeros, round_up
from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.simd import (
    LANES,
    Vector,
    exponential,
    first_packed,
    lane_numbers,
    load,
    maximum,
    packed,
    prefetch,
    second_packed,
    splat,
    store,
    where,
)
from msdl.runtime.threads import for_each, spans

RADIUS = 5
TAPS = 2 * RADIUS + 1
SPAN = TAPS + 1  # rows that a pair of rows reaches
MARGIN = 16
_PAIR = 2 * LANES
_BAND = 32  # most pairs of rows that a thread takes at a time
_LINE = 16  # values in a cache line
_ABSENT = 1e12  # the intensity outside the image: so far from all others that it gets no weight
_LEAST_EXPONENT = -20  # smaller weights would make products that are denormal, hence slow


def blank_frames(count: int, height: int, width: int) -> Floats:
    rows, columns = height + 3 * MARGIN, round_up(width, _PAIR) + 3 * MARGIN
    return aligned_zeros(count * rows, columns).reshape(count, rows, columns)


def framed(images: Array, fill: float = 0) -> Floats:
    """Put a stack of images into frames."""
    frames, (_, height, width) = blank_frames(*images.shape), images.shape
    if fill:
        frames.fill(fill)
    frames[:, MARGIN : MARGIN + height, MARGIN : MARGIN + width] = images
    return frames


def _bands(pairs: int) -> list[slice]:
    """In fours, so that every other one still makes equal work for two threads."""
    count = 4 * math.ceil(pairs / (4 * _BAND))
    return spans(pairs, max(math.ceil(pairs / count), _BAND // 2))


def bilateral_weights(
    image: Floats, spatial: float, tonal: float | Floats, out: Floats | None = None
) -> Floats:
    """Eq. 2, without the centre and outside pixels, each row scaled to sum to one.

    `tonal` may give each pixel its own width. `out` is an earlier result for an image of
    this shape, to be overwritten.
    """
    frame = framed(image[None], _ABSENT)[0]
    if out is None:
        pairs = (len(image) + 1) // 2
        out = aligned_zeros(pairs * SPAN * TAPS, frame.shape[1]).reshape(pairs, SPAN * TAPS, -1)
    squares = np.arange(-RADIUS, RADIUS + 1) ** 2
    closeness = floats(-np.add.outer(squares, squares).ravel() / (2 * spatial**2))
    closeness[TAPS**2 // 2] = -1e30
    scales = framed(np.broadcast_to(0.5 / tonal**2, (1, *image.shape)))[0]

    def fill(band: slice) -> None:
        top = 2 * band.start
        _fill_weights(
            out[band], frame[top:], scales[top:], closeness, len(image) - top, image.shape[1]
        )

    for_each(fill, _bands(len(out)))
    return out


@kernel
def _fill_weights(
    weights: Floats, frame: Floats, scales: Floats, closeness: Floats, height: int, width: int
) -> None:
    work, shares = aligned_zeros(2, SPAN * TAPS * _PAIR), aligned_zeros(2, _PAIR)
    for p in range(len(weights)):
        for x in range(MARGIN, MARGIN + width, _PAIR):
            for r in range(2):
                sums = _closeness(
                    work[r, r * TAPS * _PAIR :], frame, scales, closeness, 2 * p + r, x
                )
                inside = (MARGIN + width - x) * (2 * p + r < height)
                store(shares, (r, 0), where(lane_numbers(_PAIR) < inside, 1 / sums, 0))
            first, second = load(shares, (0, 0), _PAIR), load(shares, (1, 0), _PAIR)
            upper, lower = where(first > 0, 1, 0), where(second > 0, 1, 0)
            for k in range(SPAN * TAPS):
                prefetch(weights, (p, k, x + _PAIR))
                word = packed(
                    load(work, (0, k * _PAIR), _PAIR) * first,
                    load(work, (1, k * _PAIR), _PAIR) * second,
                )
                store(weights, (p, k, x), word)
                upper, lower = upper - first_packed(word), lower - second_packed(word)
            above, below = (p, TAPS * TAPS // 2, x), (p, TAPS * TAPS // 2 + TAPS, x)
            store(weights, above, packed(upper, second_packed(load(weights, above, _PAIR))))
            store(weights, below, packed(first_packed(load(weights, below, _PAIR)), lower))


@inlined
def _closeness(
    work: Floats, frame: Floats, scales: Floats, closeness: Floats, y: int, x: int
) -> Vector:
    """Write a run of pixels' weights, each pixel's largest being one, and return their sums."""
    centre, top = load(frame, (MARGIN + y, x), _PAIR), splat(-1e29, _PAIR)
    scale, sums = load(scales, (MARGIN + y, x), _PAIR), splat(0, _PAIR)
    for i in range(TAPS):
        for j in range(TAPS):
            gap = load(frame, (MARGIN + y + i - RADIUS, x + j - RADIUS), _PAIR) - centre
            exponent = closeness[i * TAPS + j] - gap * gap * scale
            store(work, (i * TAPS + j) * _PAIR, exponent)
            top = maximum(top, exponent)
    for k in range(0, TAPS * TAPS * _PAIR, _PAIR):
        exponent = load(work, k, _PAIR) - top
        weight = where(exponent > _LEAST_EXPONENT, exponential(exponent), 0)
        store(work, k, weight)
        sums += weight
    return sums


def add_roughness(
    weights: Floats, width: int, smoothness: float, pair: Floats, out: Floats
) -> None:
    """Add lambda (I - W)'(I - W) `pair` to `out`, for both envelopes in one pass over W."""
    bands = _bands(len(weights))
    for apart in (bands[::2], bands[1::2]):  # neighbouring bands add to the same rows
        for_each(lambda b: _add_roughness(weights[b], b.start, width, smoothness, pair, out), apart)


@kernel
def _add_roughness(
    weights: Floats, first: int, width: int, smoothness: float, pair: Floats, out: Floats
) -> None:
    rough = aligned_zeros(4, pair.shape[2])  # each envelope's two rows
    for p in range(len(weights)):
        top = MARGIN + 2 * (first + p)
        for k in range(4):
            for x in range(MARGIN, MARGIN + width, _PAIR):
                store(rough, (k, x), load(pair, (k // 2, top + k % 2, x), _PAIR))
        _subtract_filtered(rough, weights, p, pair, top - RADIUS, width)
        for k in range(4):
            for x in range(MARGIN, MARGIN + width, _PAIR):
                scaled, at = load(rough, (k, x), _PAIR) * smoothness, (k // 2, top + k % 2, x)
                store(rough, (k, x), scaled)
                store(out, at, load(out, at, _PAIR) + scaled)
        _subtract_spread(out, top - RADIUS, weights, p, rough, width)


@inlined
def _subtract_filtered(
    rough: Floats, weights: Floats, p: int, pair: Floats, top: int, width: int
) -> None:
    """A pair of rows of W times both envelopes. It fetches the second half of these weights."""
    size = weights.shape[1] * weights.shape[2]
    for i in range(SPAN):
        ahead = size // 2 + (i + 1) * size // (2 * SPAN)
        for x in range(MARGIN, MARGIN + width, _PAIR):
            a, b = load(rough, (0, x), _PAIR), load(rough, (1, x), _PAIR)
            c, d = load(rough, (2, x), _PAIR), load(rough, (3, x), _PAIR)
            for k in range(0, SPAN * LANES, _LINE):
                prefetch(weights, (p, 0, ahead + (x - MARGIN) * SPAN // 2 + k))
            for j in range(TAPS):
                word = load(weights, (p, i * TAPS + j, x), _PAIR)
                upper = load(pair, (0, top + i, x + j - RADIUS), _PAIR)
                lower = load(pair, (1, top + i, x + j - RADIUS), _PAIR)
                a, b = a - first_packed(word) * upper, b - second_packed(word) * upper
                c, d = c - first_packed(word) * lower, d - second_packed(word) * lower
            for k, sums in enumerate((a, b, c, d)):
                store(rough, (k, x), sums)


@inlined
def _subtract_spread(
    out: Floats, top: int, weights: Floats, p: int, rough: Floats, width: int
) -> None:
    """The transpose, into four rows at a time. It fetches the first half of the next weights."""
    for i in range(0, SPAN, 4):
        for x in range(MARGIN, MARGIN + width, LANES):
            a = b = c = d = splat(0, LANES), splat(0, LANES)
            ahead = (i * weights.shape[2] + 4 * (x - MARGIN)) * SPAN // 2
            for k in range(0, 2 * SPAN * LANES, _LINE):
                prefetch(weights, (p + 1, 0, ahead + k))
            for j in range(TAPS):
                source, tap = x - j + RADIUS, i * TAPS + j
                upper = load(rough, (0, source), LANES), load(rough, (1, source), LANES)
                lower = load(rough, (2, source), LANES), load(rough, (3, source), LANES)
                a = _spread(a, load(weights, (p, tap, source), LANES), upper, lower)
                b = _spread(b, load(weights, (p, tap + TAPS, source), LANES), upper, lower)
                c = _spread(c, load(weights, (p, tap + 2 * TAPS, source), LANES), upper, lower)
                d = _spread(d, load(weights, (p, tap + 3 * TAPS, source), LANES), upper, lower)
            for k, sums in enumerate((a, b, c, d)):
                for e, part in enumerate(sums):
                    store(out, (e, top + i + k, x), load(out, (e, top + i + k, x), LANES) - part)


@inlined
def _spread(sums: Vector, word: Vector, upper: Vector, lower: Vector) -> tuple[Vector, Vector]:
    first, second = first_packed(word), second_packed(word)
    return (
        sums[0] + first * upper[0] + second * upper[1],
        sums[1] + first * lower[0] + second * lower[1],
    )
