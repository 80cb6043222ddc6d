import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from msdl.patches.aggregation import Estimates, add_patches, aggregate, filter_patches
from msdl.patches.extraction import extract, sample
from msdl.patches.grid import Grid
from msdl.patches.matching import Matcher

pytestmark = pytest.mark.quick
sizes, extras = st.integers(2, 20), st.integers(0, 45)


def image_of(*shape):
    return np.random.default_rng(shape).uniform(0, 255, shape).astype(np.float32)


def everywhere(image, size, grid=None):
    return (grid or Grid()).positions(image.shape, size, slice(0, len(image) - size + 1))


@given(sizes, extras, extras)
def test_extraction_is_numpys_and_adding_is_its_adjoint(size, down, across):
    image = image_of(size + down, size + across)
    places = everywhere(image, size)
    patches = extract(image, *places, size)
    assert np.array_equal(patches, sliding_window_view(image, (size, size)).reshape(-1, size**2))
    other, canvas = image_of(*patches.shape), np.zeros_like(image)
    add_patches(canvas, other, *places)
    assert np.isclose(np.sum(patches * other, dtype=float), np.sum(canvas * image, dtype=float))


@given(sizes, extras, extras, st.integers(1, 30), st.integers(0, 6))
def test_any_grid_covers_every_pixel(size, down, across, period, phase):
    image = image_of(size + down, size + across)
    for grid in (Grid.one_in(period, phase), Grid.square(period, phase)):
        sums = filter_patches(image, size, grid, lambda p: (p, None), window=np.kaiser(size, 2))
        np.testing.assert_allclose(sums.average(), image, atol=0.01)


def test_aggregation_is_the_weighted_mean():
    shape, window = (70, 23), np.hanning(7)[1:-1]
    values, weights = np.zeros((2, *shape))
    for row, column in np.ndindex(66, 19):
        weight = (1 + column) * np.outer(window, window)
        values[row : row + 5, column : column + 5] += row * weight
        weights[row : row + 5, column : column + 5] += weight

    def estimate(rows, columns):
        return Estimates(np.zeros((len(rows), 25), np.float32), rows, columns, rows, 1 + columns)

    ours = aggregate(shape, 5, Grid(), estimate, window=window).average()
    np.testing.assert_allclose(ours, values / weights, rtol=1e-4)


@given(st.integers(3, 11), st.integers(1, 20), st.integers(1, 40), st.integers(1, 5))
def test_matching_finds_what_brute_force_does(size, radius, wanted, step):
    image = image_of(size + 12, size + 25)
    windows = sliding_window_view(image.astype(float), (size, size))
    rows, columns = everywhere(image, size, Grid.square(step))
    found = Matcher(image, size, radius).nearest(rows, columns, wanted)
    assert np.array_equal(found.rows[:, 0], rows)
    for n, (y, x) in enumerate(zip(rows, columns, strict=True)):
        near = windows[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
        exact = np.sort(np.square(near - windows[y, x]).sum(axis=(2, 3)).ravel())[:wanted]
        chosen = windows[found.rows[n], found.columns[n]][: len(exact)]
        np.testing.assert_allclose(np.square(chosen - windows[y, x]).sum(axis=(1, 2)), exact, 3e-4)
        assert np.isinf(found.distances[n, len(exact) :]).all()


def test_sampling_takes_each_patch_at_most_once():
    patches = sample([image_of(9, 9), image_of(8, 12)], 8, 100, np.random.default_rng(0))
    assert len(np.unique(patches, axis=0)) == len(patches) == 4 + 5
    np.testing.assert_allclose(patches.mean(axis=1), 0, atol=1e-3)
