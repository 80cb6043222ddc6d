"""Colour planes take their groups from brightness."""

import numpy as np
import pytest
from skimage import data

import msdl
from msdl.noise.profile import Noise
from msdl.noise.response import Response
from msdl.patches import grouping
from msdl.patches.grid import Grid
from msdl.patches.grouping import Search, SharedGroups, group_finder
from tests.conftest import psnr, with_noise

pytestmark = pytest.mark.quick
CLEAN = data.coffee()[60:156, 200:301].astype(np.float32)


def found(guide, search):
    band = slice(0, len(guide) - search.size + 1)
    references = Grid.square(search.step).positions(guide.shape, search.size, band)
    return np.column_stack(group_finder(guide, search)(*references))


@pytest.mark.parametrize("pixels", [1, 10**9])
@pytest.mark.parametrize("search", [Search(8, 3, 63, 16, 1.6), Search(11, 6, 2, 32)])
def test_a_later_plane_gets_the_groups_of_the_same_search_and_no_other(search, pixels):
    first, second, third = with_noise(np.zeros((3, 81, 76)), 1)
    others = [(second, search._replace(step=4)), (third, search._replace(step=4))]
    others.append((third[:40], search))
    shared, expected, alone = SharedGroups(pixels, 3), found(first, search), found(second, search)
    with shared.plane():
        assert np.array_equal(found(first, search), expected)
    first[:] = 0  # the caller reuses its array
    for other in others:
        own = found(*other)
        with shared.plane():
            assert np.array_equal(found(second, search), expected)
            assert np.array_equal(found(*other), own)
    assert np.array_equal(found(second, search), alone)


def test_a_large_image_keeps_only_its_last_two_guides():
    first, second = with_noise(np.zeros((2, 30, 30)), 1)
    searches, shared = [Search(size, 3, 5, 8) for size in (6, 7, 8)], SharedGroups(10**9, 3)
    with shared.plane():
        groups = [found(first, search) for search in searches]
    with shared.plane():
        again = [found(second, search) for search in searches]
    assert list(map(np.array_equal, groups, again, strict=True)) == [False, True, True]


@pytest.mark.parametrize("method", ["bm3d", "hybrid"])
def test_matching_on_brightness_gives_cleaner_colour(method, monkeypatch):
    noisy = with_noise(CLEAN, 25)
    together = msdl.denoise(noisy, 25, method, data_range=255)
    monkeypatch.setattr("msdl.denoisers.front.SharedGroups", lambda size, _: SharedGroups(size, 1))
    apart = msdl.denoise(noisy, 25, method, data_range=255)
    assert psnr(CLEAN, together) > psnr(CLEAN, apart) + 0.1


def test_neither_threads_nor_the_way_of_keeping_groups_change_the_result(monkeypatch):
    spectra = np.array([[1, 1.5, 2], [0.5, 1, 2], [6, 6, 6]])
    noise = Noise(3, dict.fromkeys(range(3), Response.even(20)), spectra)
    noisy = with_noise(CLEAN, 20)
    usual = msdl.denoise(noisy, noise, "bm3d", data_range=255)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert np.array_equal(msdl.denoise(noisy, noise, "bm3d", data_range=255), usual)
    monkeypatch.setattr(grouping, "_MOST_TABULATED", 0)
    assert np.array_equal(msdl.denoise(noisy, noise, "bm3d", data_range=255), usual)
