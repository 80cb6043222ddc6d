"""The gradients of a residual block, by the same Winograd transforms as its convolutions.

A convolution's adjoint is a convolution with the layer flipped. That transforms the output's slope
tile by tile, and one more product with the input's tiles gives the flipped layer's gradient.
"""

import numpy as np

from msdl.network.convolution import (
    ADD,
    BATCH,
    GATE,
    TRANSFORM,
    convolve_batch,
    corner,
    pixel,
    places,
    tile_count,
    transformed,
)
from msdl.runtime.aligned import aligned_zeros
from msdl.runtime.arrays import Floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import STRIP
from msdl.runtime.simd import LANES, Vector, load, store


def block_gradients(
    slope: Floats, values: Floats, hidden: Floats, first: Floats, second: Floats
) -> tuple[Floats, Floats]:
    """Those of the two layers. The output's `slope` becomes the input's, and `hidden` is spent."""
    of_second = _layer_gradient(slope, hidden, second, hidden, GATE)
    return _layer_gradient(hidden, values, first, slope, ADD), of_second


def _flipped(kernels: Floats) -> Floats:
    channels = kernels.shape[1]
    return kernels.reshape(9, channels, channels)[::-1].mT.reshape(-1, channels)


def _layer_gradient(slope: Floats, seen: Floats, layer: Floats, out: Floats, finish: int) -> Floats:
    """The slope of what the layer had `seen` goes to `out`."""
    channels = layer.shape[1]
    totals = aligned_zeros(36, channels**2)
    _backward(slope, seen, transformed(_flipped(layer[1:])), out, finish, totals)
    bias = np.ones(slope.size // channels, np.float32) @ slope.reshape(-1, channels)
    return np.vstack([bias, _flipped((TRANSFORM.T @ totals).reshape(-1, channels))])


@inlined
def _widen(a: Vector, b: Vector, c: Vector, d: Vector, out: Floats, at: int, gap: int) -> None:
    """Write A y, with its six values `gap` apart."""
    even, odd, far_even, far_odd = a + c, b + d, a + 4 * c, 2 * b + 8 * d
    for n, value in enumerate(
        (a, even + odd, even - odd, far_even + far_odd, far_even - far_odd, d)
    ):
        store(out, at + n * gap, value)


@inlined
def _transform(
    image: Floats, top: int, left: int, out: Floats, start: int, gap: int, room: Floats
) -> None:
    for c in range(0, image.shape[2], LANES):
        for j in range(4):
            x = left + j
            upper = pixel(image, top, x, c), pixel(image, top + 1, x, c)
            lower = pixel(image, top + 2, x, c), pixel(image, top + 3, x, c)
            _widen(upper[0], upper[1], lower[0], lower[1], room, j * LANES, 4 * LANES)
        for i in range(6):
            at = 4 * i * LANES
            near = load(room, at, LANES), load(room, at + LANES, LANES)
            far = load(room, at + 2 * LANES, LANES), load(room, at + 3 * LANES, LANES)
            _widen(near[0], near[1], far[0], far[1], out, start + 6 * i * gap + c, gap)


@inlined
def _accumulate(left: Floats, right: Floats, tiles: int, channels: int, totals: Floats) -> None:
    """At each place, add the tiles' outer products."""
    for place in range(36):
        start = place * (len(left) // 36)
        for row in range(0, channels, 4):
            for strip in range(0, channels, STRIP):
                to = row * channels + strip
                a = load(totals, (place, to), STRIP)
                b = load(totals, (place, to + channels), STRIP)
                c = load(totals, (place, to + 2 * channels), STRIP)
                d = load(totals, (place, to + 3 * channels), STRIP)
                for tile in range(tiles):
                    at = start + tile * channels
                    line = load(right, at + strip, STRIP)
                    a += line * left[np.uint64(at + row)]
                    b += line * left[np.uint64(at + row + 1)]
                    c += line * left[np.uint64(at + row + 2)]
                    d += line * left[np.uint64(at + row + 3)]
                for n, found in enumerate((a, b, c, d)):
                    store(totals, (place, to + n * channels), found)


@kernel
def _backward(
    slope: Floats, seen: Floats, weights: Floats, out: Floats, finish: int, totals: Floats
) -> None:
    channels, room = slope.shape[3], aligned_zeros(1, 36 * LANES)[0]
    slopes, sums, inputs = places(channels), places(channels), places(channels)
    no_bias = np.zeros(channels, np.float32)
    for first in range(0, tile_count(slope), BATCH):
        tiles = min(BATCH, tile_count(slope) - first)
        for n in range(tiles):  # first, since `out` may be `seen`
            image, top, left = corner(slope, first + n)
            _transform(seen[image], top, left, inputs, n * channels, len(inputs) // 36, room)
        convolve_batch(slope, weights, no_bias, out, finish, first, slopes, sums, room)
        _accumulate(slopes, inputs, tiles, channels, totals)
