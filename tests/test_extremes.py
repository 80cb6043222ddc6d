"""Scientific data: any contrast and offset, hot pixels, and pixels that are missing."""

import numpy as np
import pytest
from skimage import data

import msdl
from msdl.denoisers import pipeline
from tests.test_methods import QUICK, every_method, run

Y, X = np.indices((48, 48))
SMOOTH = 0.3 + 0.15 * np.sin(X / 9) * np.cos(Y / 13) + 0.35 * (np.hypot(Y - 30, X - 30) < 11)
# At a contrast, in units of sigma.
SCENES = {
    "smooth": lambda contrast: contrast * SMOOTH,
    "photograph": lambda contrast: data.camera()[110:158, 230:278] / 255 * contrast,
    "texture": lambda contrast: data.grass()[:48, :48] / 255 * contrast,
    "star": lambda contrast: contrast * np.exp(-(np.hypot(Y - 20.3, X - 25.6) ** 2) / 18),
    "saturated": lambda contrast: np.where((Y // 13 == 1) & (X // 13 == 1), contrast, 20 * SMOOTH),
    "border": lambda contrast: np.where(X < 11, 0, contrast + 20 * SMOOTH),
}
# A type, its sigma and its offset.
STORED = [(float, 1e-9, 0), (float, 3, -1e9), (np.float32, 1, 0), (np.int32, 9, -5000)]
STORED += [(np.uint64, 9, 10**12)]


def noise(seed=0, shape=SMOOTH.shape):
    return np.random.default_rng(seed).normal(size=shape)


def decibels(error, against):
    return 10 * np.log10(np.mean(np.square(against)) / np.mean(np.square(error)))


def drawn_cases(random):
    """Every scene twice, at any contrast and in any of the types; then three known to be hard."""
    for scene in [*SCENES] * 2:
        yield scene, random.uniform(0, 6), STORED[random.integers(len(STORED))]
    for scene, decades in (("star", 4), ("border", 3.5), ("texture", 2.25)):
        yield scene, decades, (np.uint16, 6, 500)


@every_method
def test_no_image_gets_worse(method):
    random = np.random.default_rng(list(method.encode()))
    for scene, decades, (kind, sigma, offset) in drawn_cases(random):
        clean = offset + sigma * SCENES[scene](10**decades)
        noisy = random.normal(clean, sigma)
        noisy = (noisy.round() if np.issubdtype(kind, np.integer) else noisy).astype(kind)
        result = msdl.denoise(noisy, sigma, method, **QUICK.get(method, {}))
        least = 1 if scene == "star" and decades <= 4 else -0.1
        assert decibels(result - clean, noisy - clean) > least, (scene, decades, kind)


@pytest.mark.parametrize("method", ["hybrid", "hierarchical"])
@pytest.mark.parametrize("scene", ["star", "saturated", "border"])
def test_the_solvers_themselves_are_sound_at_high_contrast(method, scene):
    """As a study runs them, with nothing in front."""
    clean, sigma = SCENES[scene](255), 0.02
    result = run(method, np.float32(clean + sigma * noise()), sigma, **QUICK.get(method, {}))
    assert decibels(result - clean, sigma * noise()) > 0


@every_method
@pytest.mark.parametrize("sigma", [4, None])
def test_a_hot_pixel_stays_and_changes_nothing_elsewhere(method, sigma):
    clean = 100 + 64 * SMOOTH
    noisy = np.rint(clean + 4 * noise()).astype(np.uint16)
    hot, elsewhere = noisy.copy(), (X != 20) | (Y != 7)
    hot[7, 20] = 65535
    usual, result = (msdl.denoise(v, sigma, method, **QUICK.get(method, {})) for v in (noisy, hot))
    assert result[7, 20] == 65535
    assert abs(decibels((result - clean)[elsewhere], (usual - clean)[elsewhere])) < 0.2
    assert decibels(usual - clean, noisy - clean) > 4


@pytest.mark.parametrize("method", ["dct", "ksvd", "epll", "hybrid"])
def test_a_range_that_is_far_too_wide_costs_little(photo, method):
    noisy = photo + 15 * noise(shape=photo.shape)
    right, wide = (msdl.denoise(noisy, 15, method, data_range=white) for white in (255, 65535))
    assert abs(decibels(wide - photo, right - photo)) < 0.3


@pytest.mark.parametrize("sigma", [15, None])
@pytest.mark.parametrize("value", [np.nan, -np.inf, -9999, np.finfo(np.float32).min])
@pytest.mark.parametrize("share", [0, 0.05])
def test_missing_pixels_pass_through_and_leave_their_neighbours_alone(photo, value, sigma, share):
    noisy = np.float32(photo + 15 * noise(shape=photo.shape))
    missing = np.random.default_rng(1).random(photo.shape) < share
    missing[:, :25] = True
    holed = np.where(missing, np.float32(value), noisy)
    result = msdl.denoise(np.ma.array(holed, mask=missing) if np.isfinite(value) else holed, sigma)
    np.testing.assert_array_equal(np.asarray(result)[missing], holed[missing])
    np.testing.assert_array_equal(np.ma.getmaskarray(result), missing & np.isfinite(value))
    # A gap should cost no more than the image's own edge does.
    cropped, kept = msdl.denoise(noisy[:, 25:], 15), ~missing[:, 25:]
    errors = [v - photo[:, 25:] for v in (np.asarray(result)[:, 25:], cropped)]
    for width in (3, 39):
        assert decibels(*(error[:, :width][kept[:, :width]] for error in errors)) > -0.5


def test_one_channel_may_be_missing_and_so_may_everything():
    clean = data.astronaut()[70:118, 180:228].astype(float)
    noisy = clean + 15 * noise(shape=clean.shape)
    noisy[:9, :, 1] = np.nan
    result = msdl.denoise(noisy)
    np.testing.assert_array_equal(np.isnan(result), np.isnan(noisy))
    assert decibels((result - clean)[:9, :, 0], (noisy - clean)[:9, :, 0]) > 5
    for flat in (np.full((48, 48), np.nan), np.where(X < 9, np.nan, 7)):
        np.testing.assert_array_equal(msdl.denoise(flat, 2), flat)


def test_work_that_needs_every_pixel_refuses_a_mask(photo):
    for work in (msdl.decompose, lambda image: msdl.learn([image])):
        with pytest.raises(ValueError, match="masked"):
            work(np.ma.masked_greater(photo, 100))
    with pytest.raises(ValueError, match="give sigma"):
        msdl.denoise(np.where(noise(shape=photo.shape) > 0, photo, np.nan))


def test_a_result_that_is_not_finite_is_refused(photo, monkeypatch):
    monkeypatch.setattr(pipeline, "denoise", lambda _, noisy, **more: noisy * np.nan)
    with pytest.raises(ValueError, match="not finite"):
        msdl.denoise(photo, 10)
