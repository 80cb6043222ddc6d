"""What the network sees of an image: statistics of its tiles, free of the image's units."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from msdl.runtime.arrays import Array, Floats, floats

SIDE = 32
OCTAVES = 5
OCTAVE_SHARES = 0.75 * 0.25 ** np.arange(OCTAVES)  # of all frequencies
_PATCH = 5

_ROWS, _COLUMNS = np.indices((SIDE, SIDE)).reshape(2, -1)
_FREQUENCY = np.maximum(_ROWS, _COLUMNS)
_DIRECTION = (2 * _ROWS < _COLUMNS) + 2 * (2 * _COLUMNS < _ROWS)


def _averages(labels: Array) -> Floats:
    """A matrix that averages the coefficients of each label. The constant one is left out."""
    members = (labels[:, None] == np.unique(labels[1:])) & (_FREQUENCY[:, None] > 0)
    return floats(members / members.sum(axis=0))


_SECTORS = _averages(3 * np.digitize(_FREQUENCY, [2, 4, 8, 12, 16, 24]) + _DIRECTION)
_OCTAVES = _averages(-np.digitize(_FREQUENCY, 2 ** np.arange(1, OCTAVES)))


def cut(channels: Array) -> Array:
    """From (row, column, channel) to (tile, channel, row, column). The last tiles may overlap."""
    shortfall = [(0, max(SIDE - length, 0)) for length in channels.shape[:2]]
    padded = np.pad(channels, [*shortfall, (0, 0)], "symmetric")
    starts = (np.minimum(np.arange(0, n, SIDE), n - SIDE) for n in padded.shape[:2])
    chosen = sliding_window_view(padded, (SIDE, SIDE), (0, 1))[np.ix_(*starts)]
    return np.ascontiguousarray(chosen.reshape(-1, *chosen.shape[2:]))


def varied(tiles: Array) -> Array:
    """Which tiles are not of one colour. The others say nothing about the rest."""
    return np.asarray((tiles != tiles[..., :1, :1]).any(axis=(-3, -2, -1)))


def _amplitudes(tiles: Floats, averages: Floats) -> Floats:
    from scipy.fft import dctn

    spectra = dctn(tiles, axes=(-2, -1), norm="ortho").reshape(*tiles.shape[:2], -1)
    return floats(np.sqrt(spectra**2 @ averages))


def octaves(tiles: Floats) -> Floats:
    """The sigma of the white noise that would fill each octave as much, from the finest down."""
    return _amplitudes(tiles, _OCTAVES)


def _details(tiles: Array) -> list[Array]:
    """Three levels of Haar coefficients, each as (tile, plane, quadrant, coefficient)."""
    halves = tiles.reshape(*tiles.shape[:2], 2, SIDE // 2, 2, SIDE // 2).swapaxes(3, 4)
    coarse, levels = halves.reshape(*tiles.shape[:2], 4, SIDE // 2, SIDE // 2), []
    for _ in range(3):
        a, b, c, d = (coarse[..., i::2, j::2] / 2 for i in (0, 1) for j in (0, 1))
        coarse = a + b + c + d
        level = np.concatenate([a + b - c - d, a - b + c - d, a - b - c + d], axis=-1)
        levels.append(level.reshape(*level.shape[:3], -1))
    return levels


def _floors(finest: Array) -> Array:
    """Low quantiles of a tile's detail in 4x4 blocks: what lies between its edges."""
    power = np.square(finest).reshape(*finest.shape[:3], SIDE // 8, 2, 3, SIDE // 8, 2)
    blocks = np.einsum("npqaibcj->npqac", power).reshape(*finest.shape[:2], -1) / 12
    return np.asarray(np.sqrt(np.sort(blocks)[..., [2, 9, 25]]))


def _tails(tiles: Floats) -> Array:
    """By plane, some eigenvalues' roots for all patches and for the quietest ones.

    White noise shows as a flat tail of them, even under texture.
    """
    stride = 3 if len(tiles) <= 64 else _PATCH
    windows = sliding_window_view(tiles, (_PATCH, _PATCH), (2, 3))[:, :, ::stride, ::stride]
    patches = windows.swapaxes(0, 1).reshape(tiles.shape[1], -1, _PATCH**2)
    patches = patches[:, :: patches.shape[1] // 3600 + 1].astype(float)
    patches -= patches.mean(axis=2, keepdims=True)
    ordered = patches[:, np.argsort(np.einsum("pni,pni->n", patches, patches))]
    parts = (ordered[:, : int(share * ordered.shape[1])] for share in (1, 0.4, 0.1))
    powers = [
        np.linalg.eigvalsh(part.mT @ part / part.shape[1])[:, [1, 5, 11, 18]] for part in parts
    ]
    return np.asarray(np.sqrt(np.hstack(powers).clip(0)))


def describe(tiles: Floats) -> tuple[Floats, float]:
    """Features of (tile, opponent plane, row, column), and the amplitude that they are relative to.

    Noise is as strong in every direction and quadrant, is not sparse, and differs between the
    planes; texture tends to be none of these.
    """
    count, planes = tiles.shape[:2]
    means = tiles.mean(axis=(2, 3))
    tiles = tiles - means[..., None, None]
    sectors, details = _amplitudes(tiles, _SECTORS), _details(tiles)
    middle = np.sqrt(np.square(details[1]).mean(axis=(1, 2, 3)))
    unit = float(np.quantile(middle[middle > 0], 0.25)) if middle.any() else 1.0
    tails = np.broadcast_to(tail := _tails(tiles), (count, *tail.shape))
    sizes, agreements = [v / unit for v in (sectors, _floors(details[0]), tails)], []
    for level in details:
        level /= unit
        power = np.square(level).mean(axis=3)
        spread = [np.sqrt(power.min(axis=2)), np.sqrt(power.mean(axis=2))]
        spread += [np.abs(level).mean(axis=(2, 3)), np.sqrt(np.abs(level)).mean(axis=(2, 3)) ** 2]
        sizes.append(np.stack(spread, axis=2))
        shared = np.abs((level * np.roll(level, 1, axis=1)).mean(axis=(2, 3)))
        agreements.append(shared / (spread[1] * np.roll(spread[1], 1, axis=1) + 1e-6))
    own = np.log(np.concatenate(sizes, axis=2).clip(0.003, 300)) / 2
    equal = (tiles[..., 1:] == tiles[..., :-1]).mean(axis=(2, 3))
    by_plane = np.dstack([own, *agreements, equal, np.ones_like(equal)])
    brightness = (means[:, 0] - np.median(means[:, 0])) / unit
    span = np.ptp(brightness) + 1
    overall = [brightness / span, np.full(count, np.log(min(span, 1000)) / 3)]
    overall.append(np.full(count, np.log(min(count, 36)) / 3))
    padded = np.pad(by_plane, ((0, 0), (0, 3 - planes), (0, 0))).reshape(count, -1)
    return floats(np.column_stack([padded, *overall])), unit
