"""3x3 convolutions by Winograd's F(4x4, 3x3) (Lavin and Gray 2016), in a quarter of the products.

A tile of 4x4 outputs comes from 6x6 inputs. Once those and the kernels are transformed, each of the
36 places needs one product of matrices: tiles by input channels, times input by output channels.
Images are (row, column, channel), with zeros around them, and channels come in multiples of 32.
"""

import numpy as np

from msdl.runtime.aligned import aligned_zeros
from msdl.runtime.arrays import Floats, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import ROWS, STRIP, strip_products
from msdl.runtime.simd import LANES, Vector, load, maximum, splat, store
from msdl.runtime.threads import for_each, spans

_BATCH = 4 * ROWS  # tiles, whose transforms stay in the second-level cache
_PIECE = 8 * _BATCH
_G = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_TRANSFORM = floats(np.kron(_G, _G))


def convolve(image: Floats, layer: Floats, out: Floats, adding: bool) -> None:
    """Add the result to `out` or, if not `adding`, write its positive part there."""
    channels = image.shape[2]
    strips = layer[1:].reshape(9, channels, -1, STRIP).swapaxes(1, 2).reshape(9, -1)
    weights = np.matmul(_TRANSFORM, strips, out=aligned_zeros(36, strips.shape[1]))
    arrays = image, weights.reshape(-1, channels, STRIP), layer[0], out
    tiles = -(-image.shape[0] // 4) * -(-image.shape[1] // 4)
    for_each(lambda part: _convolve(*arrays, adding, part.start, part.stop), spans(tiles, _PIECE))


@inlined
def _pixel(image: Floats, row: int, column: int, channel: int) -> Vector:
    if 0 <= row < image.shape[0] and 0 <= column < image.shape[1]:
        return load(image, (row, column, channel), LANES)
    return splat(0, LANES)


@inlined
def _spread(six: tuple[Vector, ...], out: Floats, at: int, gap: int) -> None:
    """Write B' d, with its six values `gap` apart."""
    a, b, c, d, e, f = six
    even, odd, outer, inner = e - 4 * c, d - 4 * b, e - c, d - b
    store(out, at, 4 * a - 5 * c + e)
    store(out, at + gap, even + odd)
    store(out, at + 2 * gap, even - odd)
    store(out, at + 3 * gap, outer + 2 * inner)
    store(out, at + 4 * gap, outer - 2 * inner)
    store(out, at + 5 * gap, 4 * b - 5 * d + f)


@inlined
def _six(values: Floats, at: int, gap: int) -> tuple[Vector, ...]:
    return (
        load(values, at, LANES),
        load(values, at + gap, LANES),
        load(values, at + 2 * gap, LANES),
        load(values, at + 3 * gap, LANES),
        load(values, at + 4 * gap, LANES),
        load(values, at + 5 * gap, LANES),
    )


@inlined
def _gathered(six: tuple[Vector, ...]) -> tuple[Vector, ...]:
    """A' m."""
    a, b, c, d, e, f = six
    return a + (b + c) + (d + e), b - c + 2 * (d - e), b + c + 4 * (d + e), b - c + 8 * (d - e) + f


@inlined
def _transform_in(
    image: Floats, top: int, left: int, out: Floats, start: int, gap: int, room: Floats
) -> None:
    for c in range(0, image.shape[2], LANES):
        for j in range(6):
            x = left + j - 1
            column = (
                _pixel(image, top - 1, x, c),
                _pixel(image, top, x, c),
                _pixel(image, top + 1, x, c),
                _pixel(image, top + 2, x, c),
                _pixel(image, top + 3, x, c),
                _pixel(image, top + 4, x, c),
            )
            _spread(column, room, j * LANES, 6 * LANES)
        for i in range(6):
            _spread(_six(room, 6 * i * LANES, LANES), out, start + 6 * i * gap + c, gap)


@inlined
def _multiply(inputs: Floats, weights: Floats, sums: Floats, tiles: int, gap: int) -> None:
    channels = weights.shape[1]
    strips = channels // STRIP
    for place in range(36):
        for strip in range(strips):
            for tile in range(0, tiles, ROWS):
                at = place * gap + tile * channels
                products = strip_products(inputs, at, weights, place * strips + strip)
                for n, found in enumerate(products):
                    store(sums, at + n * channels + strip * STRIP, found)


@inlined
def _transform_out(
    sums: Floats,
    start: int,
    gap: int,
    bias: Floats,
    out: Floats,
    top: int,
    left: int,
    adding: bool,
    room: Floats,
) -> None:
    for c in range(0, out.shape[2], LANES):
        for j in range(6):
            for i, found in enumerate(_gathered(_six(sums, start + j * gap + c, 6 * gap))):
                store(room, (6 * i + j) * LANES, found)
        for i in range(min(4, out.shape[0] - top)):
            for j, found in enumerate(_gathered(_six(room, 6 * i * LANES, LANES))):
                if left + j < out.shape[1]:
                    at, value = (top + i, left + j, c), found + load(bias, c, LANES)
                    store(out, at, value + load(out, at, LANES) if adding else maximum(value, 0))


@kernel
def _convolve(
    image: Floats, weights: Floats, bias: Floats, out: Floats, adding: bool, start: int, stop: int
) -> None:
    across, channels = (image.shape[1] + 3) // 4, image.shape[2]
    gap = _BATCH * channels + LANES  # an odd number of cache lines, so that places share no set
    buffers, room = aligned_zeros(2, 36 * gap), aligned_zeros(1, 36 * LANES)[0]
    inputs, sums = buffers[0], buffers[1]
    for first in range(start, stop, _BATCH):
        tiles = min(_BATCH, stop - first)
        for n in range(tiles):
            row, column = divmod(first + n, across)
            _transform_in(image, 4 * row, 4 * column, inputs, n * channels, gap, room)
        _multiply(inputs, weights, sums, tiles, gap)
        for n in range(tiles):
            row, column = divmod(first + n, across)
            _transform_out(sums, n * channels, gap, bias, out, 4 * row, 4 * column, adding, room)
