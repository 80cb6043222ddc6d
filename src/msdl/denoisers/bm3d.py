"""BM3D (Dabov et al. 2007): hard thresholding, then Wiener filtering, of matched blocks."""

from functools import partial
from typing import NamedTuple

import numpy as np

from msdl.denoisers.automatic import auto
from msdl.denoisers.collaborative import Transform, filter_groups, with_margin
from msdl.denoisers.settings import Bm3dDenoising
from msdl.dictionaries.dct import dct_matrix
from msdl.patches.aggregation import Estimates, aggregate
from msdl.patches.grid import Grid
from msdl.patches.grouping import Search, group_finder
from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.progress import share

_BLOCKS = 2048  # in a batch, whose estimates then stay in the second-level cache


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
    chosen, low = partial(auto, settings), sigma <= 40
    first = _Stage(
        _bior15(),
        chosen("first_step", 3 if low else 4),
        chosen("first_group", 16 if low else 32),
        chosen("first_bound", 3000 if low else 25000),
    )
    second = _Stage(
        dct_matrix(8 if low else 11),
        chosen("second_step", 3 if low else 6),
        settings.second_group,
        chosen("second_bound", 400 if low else 3500),
    )
    threshold = chosen("threshold", 2.7 if low else 2.8) * sigma
    with share(0.4):
        basic = _filter(noisy, first, settings.radius, threshold)
    return _filter(noisy, second, chosen("second_radius", settings.radius), sigma, basic)


def _filter(
    noisy: Floats, stage: _Stage, radius: int, level: float, pilot: Floats | None = None
) -> Floats:
    """Threshold groups at `level` or, given a pilot, Wiener-filter them at that noise level."""
    size = len(stage.transform)
    search = Search(size, stage.step, radius, stage.group, stage.bound)
    find = group_finder(noisy if pilot is None else pilot, search)
    transform, margined = Transform.of(stage.transform), with_margin(noisy)
    guide = None if pilot is None else with_margin(pilot)

    def estimate(rows: Ints, columns: Ints) -> Estimates:
        return filter_groups(margined, guide, find(rows, columns), transform, level)

    grid, window = Grid.square(stage.step), floats(np.kaiser(size, 2))
    batch = _BLOCKS // stage.group
    sums = aggregate(noisy.shape, size, grid, estimate, window=window, reach=radius, batch=batch)
    return sums.average()
