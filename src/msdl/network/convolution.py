"""3x3 convolutions by Winograd's F(4x4, 3x3) (Lavin and Gray 2016), in a quarter of the products.

A tile of 4x4 outputs comes from 6x6 inputs. Once those and the kernels are transformed, each of the
36 places needs one product of matrices: tiles by input channels, times input by output channels.
Images are (image, row, column, channel), with zeros around them. Channels come in multiples of 32.
"""

import numpy as np

from msdl.runtime.aligned import aligned_zeros
from msdl.runtime.arrays import Floats, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.products import ROWS, STRIP, strip_products
from msdl.runtime.simd import LANES, Vector, load, maximum, splat, store, where
from msdl.runtime.threads import for_each, spans

BATCH = 4 * ROWS  # tiles, whose transforms stay in the second-level cache
_PIECE = 8  # batches
_G = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
TRANSFORM = floats(np.kron(_G, _G))
# Ways to finish: add the result to the output, write its positive part, or write it only where
# the output is positive and zero elsewhere.
ADD, RECTIFY, GATE = range(3)


def transformed(kernels: Floats) -> Floats:
    """From a layer's rows after its bias to (place and strip, input channel, output channel)."""
    channels = kernels.shape[1]
    strips = kernels.reshape(9, channels, -1, STRIP).swapaxes(1, 2).reshape(9, -1)
    weights = np.matmul(TRANSFORM, strips, out=aligned_zeros(36, strips.shape[1]))
    return weights.reshape(-1, channels, STRIP)


def convolve(images: Floats, layer: Floats, out: Floats, finish: int) -> None:
    arrays = images, transformed(layer[1:]), layer[0], out
    pieces = spans(-(-tile_count(images) // BATCH), _PIECE)
    for_each(lambda part: _convolve(*arrays, finish, part.start, part.stop), pieces)


@inlined
def tile_count(images: Floats) -> int:
    return int(len(images) * ((images.shape[1] + 3) // 4) * ((images.shape[2] + 3) // 4))


@inlined
def corner(images: Floats, tile: int) -> tuple[int, int, int]:
    """The image, row and column at which a tile starts."""
    band, column = divmod(tile, (images.shape[2] + 3) // 4)
    image, row = divmod(band, (images.shape[1] + 3) // 4)
    return image, 4 * row, 4 * column


@kernel
def places(channels: int) -> Floats:
    """Room for a batch's transforms: 36 runs of an odd number of cache lines, to share no set."""
    return aligned_zeros(36, BATCH * channels + LANES).ravel()


@inlined
def pixel(image: Floats, row: int, column: int, channel: int) -> Vector:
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
                pixel(image, top - 1, x, c),
                pixel(image, top, x, c),
                pixel(image, top + 1, x, c),
                pixel(image, top + 2, x, c),
                pixel(image, top + 3, x, c),
                pixel(image, top + 4, x, c),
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
    finish: int,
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
                    if finish == RECTIFY:
                        store(out, at, maximum(value, 0))
                    else:
                        old = load(out, at, LANES)
                        store(out, at, value + old if finish == ADD else where(old > 0, value, 0))


@inlined
def convolve_batch(
    images: Floats,
    weights: Floats,
    bias: Floats,
    out: Floats,
    finish: int,
    first: int,
    inputs: Floats,
    sums: Floats,
    room: Floats,
) -> None:
    """From the tile `first` on. It leaves the tiles' transforms in `inputs`."""
    tiles, channels, gap = min(BATCH, tile_count(images) - first), len(bias), len(inputs) // 36
    for n in range(tiles):
        image, top, left = corner(images, first + n)
        _transform_in(images[image], top, left, inputs, n * channels, gap, room)
    _multiply(inputs, weights, sums, tiles, gap)
    for n in range(tiles):
        image, top, left = corner(images, first + n)
        _transform_out(sums, n * channels, gap, bias, out[image], top, left, finish, room)


@kernel
def _convolve(
    images: Floats, weights: Floats, bias: Floats, out: Floats, finish: int, start: int, stop: int
) -> None:
    inputs, sums, room = places(len(bias)), places(len(bias)), aligned_zeros(1, 36 * LANES)[0]
    for batch in range(start, stop):
        convolve_batch(images, weights, bias, out, finish, batch * BATCH, inputs, sums, room)
