"""Running a network on an image of any size, in bounded memory and without PyTorch."""

from collections.abc import Sequence
from itertools import count, product

import numpy as np

from msdl.network.convolution import ADD, RECTIFY, convolve
from msdl.network.trust import trust, trusted
from msdl.network.unet import MULTIPLE, features, predict
from msdl.runtime.aligned import aligned_zeros, round_up
from msdl.runtime.arrays import Arrays, Floats, floats
from msdl.runtime.progress import share, steps
from msdl.runtime.threads import spans

_SIDE = 768  # of a piece, at most
_SHIFT = 3  # pixels, which moves every scale's cells
_MARGIN = 48  # pixels around it; those further off hardly bear on it


def predicted(layers: Arrays, seen: Floats) -> Floats:
    blocks_left = count(sum(name.startswith("first") for name in layers), -1)

    def block(values: Floats, first: Floats, second: Floats) -> Floats:
        """In place."""
        hidden = aligned_zeros(1, values.size).reshape(values.shape)
        with share(1 / next(blocks_left)):
            with share(0.5):
                convolve(values, first, hidden, RECTIFY)
            convolve(hidden, second, values, ADD)
        return values

    return floats(predict(layers, seen[None], block)[0, ..., 0])


def _pieces(length: int) -> list[tuple[slice, slice]]:
    """Each with and without its margins. They start at multiples, and so on one grid."""
    size = round_up(-(-length // -(-length // _SIDE)), MULTIPLE)
    return [(slice(max(s.start - _MARGIN, 0), s.stop + _MARGIN), s) for s in spans(length, size)]


def padded_features(noisy: Floats, estimates: Sequence[Floats], sigma: float) -> Floats:
    planes, unit = [estimate[None] for estimate in estimates], np.float32(sigma)
    seen = features(np, noisy / unit - planes[0], planes, unit)[0]
    return np.pad(seen, [*((0, -side % MULTIPLE) for side in noisy.shape), (0, 0)])


def _whole(
    layers: Arrays, noisy: Floats, estimates: Sequence[Floats], sigma: float
) -> tuple[Floats, Floats]:
    """The change, with padding at the bottom and on the right, and its cells' trust."""
    seen, twice = padded_features(noisy, estimates, sigma), len(estimates) == 1  # for brightness
    with share(0.5 if twice else 1):
        change = predicted(layers, seen)
    if twice:  # the network errs differently on a negative that is turned and shifted
        other, *planes = (np.pad(-v.T, (_SHIFT, 0), "reflect") for v in (noisy, *estimates))
        second = predicted(layers, padded_features(other, planes, sigma)).T[_SHIFT:, _SHIFT:]
        inside = tuple(map(slice, noisy.shape))
        change[inside] -= second[inside]
        change /= 2
    return change, trust(change, seen)


def corrected(
    layers: Arrays,
    noisy: Floats,
    estimates: Sequence[Floats],
    sigma: float,
    most: Floats | float = 1,
) -> tuple[Floats, Floats]:
    """The first of the estimates, improved, and each cell's trust in the improvement.

    The estimates are in units of sigma; the result is not. No cell is trusted more than `most`.
    """
    layers, found = {name: floats(layer) for name, layer in layers.items()}, np.empty_like(noisy)
    factors = np.empty([-(-side // MULTIPLE) for side in noisy.shape], np.float32)
    for (rows, own_rows), (columns, own_columns) in steps(product(*map(_pieces, noisy.shape))):
        planes = [estimate[rows, columns] for estimate in estimates]
        parts = _whole(layers, noisy[rows, columns], planes, sigma)
        top, left = own_rows.start - rows.start, own_columns.start - columns.start
        for whole, part, unit in zip((found, factors), parts, (1, MULTIPLE), strict=True):
            own = whole[
                *(slice(s.start // unit, -(-s.stop // unit)) for s in (own_rows, own_columns))
            ]
            own[:] = part[top // unit :, left // unit :][: len(own), : own.shape[1]]
    found = trusted(found, np.minimum(factors, most, out=factors))
    found += estimates[0]
    found *= sigma
    return found, factors
