import tracemalloc

import numpy as np
import pytest
from skimage import data

import msdl
from msdl.denoisers.registry import METHODS
from msdl.images.metrics import quality
from msdl.noise.models import add_noise
from tests.conftest import psnr, with_noise
from tests.test_methods import QUICK


@pytest.fixture(scope="module")
def colour():
    return data.astronaut()[70:118, 180:228].astype(np.float32)


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize("dim", [1, 0.15])
@pytest.mark.parametrize(("white", "kind"), [(1, float), (4095, np.uint16), (65535, np.uint16)])
def test_one_picture_is_equally_clean_in_any_range(photo, white, kind, dim, known):
    clean, sigma, unit = photo * dim, 15 * dim, white / 255
    noisy = with_noise(clean, sigma).clip(0, 255)
    stored = (noisy * unit).astype(kind)
    usual = psnr(clean, msdl.denoise(noisy, sigma if known else None))
    other = psnr(clean, msdl.denoise(stored, sigma * unit if known else None) / unit)
    assert usual > psnr(clean, noisy) + 3
    assert other == pytest.approx(usual, abs=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_colour_beats_channel_by_channel(colour, method):
    noisy, settings = with_noise(colour, 25), QUICK.get(method, {}) | {"data_range": 255}
    apart = np.dstack([msdl.denoise(noisy[..., c], 25, method, **settings) for c in range(3)])
    assert psnr(colour, msdl.denoise(noisy, 25, method, **settings)) > psnr(colour, apart) + 0.3


def test_alpha_grey_as_rgb_and_the_channel_axis(photo, colour):
    noisy = with_noise(photo, 20)
    result = msdl.denoise(np.dstack([noisy] * 3 + [photo]), 20, "dct")
    assert np.array_equal(result, np.dstack([msdl.denoise(noisy, 20, "dct")] * 3 + [photo]))
    last = with_noise(colour, 20)
    first = msdl.denoise(np.moveaxis(last, 2, 0), 20, "dct", channel_axis=0)
    np.testing.assert_allclose(np.moveaxis(first, 0, 2), msdl.denoise(last, 20, "dct"), atol=1e-3)


@pytest.mark.parametrize("sigma", [5, 20, 60])
def test_sigma_is_estimated_despite_a_blank_border(sigma):
    noisy = np.pad(with_noise(data.astronaut()[:256, :256, 1], sigma), 100)
    assert msdl.estimate_sigma(noisy) == pytest.approx(sigma, rel=0.1)


@pytest.mark.parametrize(
    ("image", "arguments", "message"),
    [
        (np.zeros((0, 0)), {}, "empty"),
        (np.zeros((5, 99)), {}, "too small"),
        (np.zeros((32, 32, 32)), {}, "stack"),
        (np.zeros((32, 32), complex), {}, "real numbers"),
        (np.broadcast_to(0.0, (9000, 9000)), {}, "limit of 64 megapixels"),
        (np.eye(32), {"sigma": -1}, "not negative"),
        (np.eye(32), {"sigma": 25}, "image's units"),
        (np.eye(32), {"data_range": 0}, "above zero"),
        (np.eye(32), {"method": "bm4d"}, "did you mean 'bm3d'"),
        (np.eye(32), {"method": "ksvd", "atom": 9}, "did you mean 'atoms'"),
        (np.eye(32), {"method": "ksvd", "atoms": -9}, "atoms: "),
        (np.eye(32), {"method": "hierarchical", "patch_size": 8}, "learn a dictionary"),
    ],
)
def test_bad_input_gets_one_clear_line(image, arguments, message):
    with pytest.raises(ValueError, match=message) as raised:
        msdl.denoise(image, **arguments)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("ksvd", {"atoms": 100, "patch_size": 6}),
        ("remd", {}),
        ("octobos", {"iterations": 3}),
        ("hierarchical", {"generic_patches": 3000, "patch_size": 8, "branching": [20, 2]}),
        ("multiscale-ksvd", {"generic_iterations": 1, "atoms": 64}),
        ("epll", {"components": 5, "em_steps": 5}),
    ],
)
def test_a_learnt_dictionary_denoises_after_saving(tmp_path, photo, method, settings):
    model, noisy = msdl.learn([data.coins()[:96, :96]], method, **settings), with_noise(photo, 20)
    model.save(tmp_path / "d.npz")
    result = msdl.denoise(noisy, 20, dictionary=tmp_path / "d.npz")
    assert np.array_equal(result, msdl.denoise(noisy, 20, dictionary=model))
    assert psnr(photo, result) > psnr(photo, noisy) + 3


def test_the_default_method_needs_few_bytes_a_pixel_and_leaves_no_seams():
    def peak_and_result(height):
        noisy = with_noise(np.full((height, 128), 128), 20)
        tracemalloc.start()
        result = msdl.denoise(noisy, 20, data_range=255)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak, result

    peak_and_result(32)
    # Both hold several of the network's pieces, whose memory is bounded.
    (small, _), (large, result) = peak_and_result(2304), peak_and_result(4608)
    assert (large - small) / (2304 * 128) < 50
    jumps = np.abs(np.diff(result, axis=0, append=result[-2:-1])).mean(axis=1)
    by_place_in_band = jumps.reshape(-1, 32).mean(axis=0)
    assert by_place_in_band.max() < 1.5 * np.median(by_place_in_band)


@pytest.mark.quick
def test_one_draw_is_pinned():
    """NumPy may change a generator's stream, and every score would move."""
    drawn = add_noise(np.zeros((2, 2), np.float32), "ab", 10, 3)
    assert drawn.ravel().tolist() == pytest.approx([16.5635, -19.8902, 0.4996, -2.3682], abs=1e-4)


def test_noise_depends_on_image_sigma_and_seed_alone_and_is_not_clipped():
    black = np.zeros((200, 200), np.float32)
    noisy = add_noise(black, "ab", 10, 0)
    assert np.array_equal(noisy, add_noise(black, "ab", 1e1, 0))
    assert (noisy.mean(), noisy.std()) == pytest.approx((0, 10), abs=0.15)
    for other in (("ac", 10, 0), ("ab", 20, 0), ("ab", 10, 1)):
        assert abs(np.corrcoef(noisy.ravel(), add_noise(black, *other).ravel())[0, 1]) < 0.02


def test_scores_of_a_shifted_constant_follow_their_closed_forms():
    scores = quality(np.full((16, 16), 100), np.full((16, 16), 110))
    ssim = (2 * 100 * 110 + 2.55**2) / (100**2 + 110**2 + 2.55**2)
    assert scores == pytest.approx({"psnr": 20 * np.log10(25.5), "ssim": ssim})


def test_a_named_variant_is_its_settings_and_yields_to_given_ones(photo):
    noisy = with_noise(photo[:32, :32], 15)
    named = msdl.denoise(noisy, 15, "hierarchical", variant="no-refit", rounds=0, restore=True)
    spelt = msdl.denoise(noisy, 15, "hierarchical", refit=False, coding_lambda=1.65, rounds=0)
    np.testing.assert_array_equal(named, spelt)
    with pytest.raises(ValueError, match="did you mean 'no-refit'"):
        msdl.denoise(noisy, 15, "hierarchical", variant="norefit")
