"""`hybrid`'s networks, against slow and obvious implementations, and on drawn images."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

import msdl
from benchmarks.drawn import drawn_images, lead
from msdl.denoisers import hybrid
from msdl.denoisers.registry import METHODS
from msdl.dictionaries.model_file import Model
from msdl.network import running, unet
from msdl.network.convolution import convolve
from msdl.network.lessons import SIDE, clean_planes
from tests.conftest import psnr, with_noise

DRAWN = drawn_images(120)


def shipped(network):
    arrays = Model.load(METHODS["hybrid"].shipped_model).arrays
    return {name: v.astype(np.float32) for name, v in unet.layers_of(arrays, network).items()}


def convolved(image, layer):
    """By the definition, in float64."""
    padded = np.pad(image.astype(float), ((1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1))
    return (
        np.tensordot(windows, layer[1:].reshape(3, 3, image.shape[2], -1), ((3, 4, 2), (0, 1, 2)))
        + layer[0]
    )


@pytest.mark.quick
@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from([32, 96]), st.booleans())
def test_a_convolution_is_its_definition(height, width, channels, adding):
    random = np.random.default_rng([height, width])
    image, out = random.standard_normal((2, height, width, channels), np.float32)
    layer = random.standard_normal((1 + 9 * channels, channels), np.float32) / 20
    expected = out + convolved(image, layer) if adding else convolved(image, layer).clip(0)
    convolve(image, layer, out, adding)
    assert np.allclose(out, expected, atol=2e-4)


def test_a_large_image_has_no_seams(monkeypatch):
    clean = data.camera()[100:311, 150:347].astype(np.float32)
    noisy = with_noise(clean, 40)
    whole = msdl.denoise(noisy, 40)
    monkeypatch.setattr(running, "_SIDE", 100)
    difference = msdl.denoise(noisy, 40) - whole
    assert 0 < np.abs(difference).max() < 1


@pytest.mark.parametrize("name", DRAWN)
def test_on_drawn_images_it_keeps_up_with_bm3d(name):
    assert min(lead(DRAWN[name], sigma) for sigma in (1, 5, 25, 100)) > -1


@pytest.mark.parametrize("cell", [1, 2, 3, 4, 6, 9])
@pytest.mark.parametrize("offset", [0, 1, 2])
def test_checks_in_faint_noise_keep_up_with_bm3d(cell, offset):
    rows, columns = (np.indices((160, 160)) + offset) // cell
    assert lead(np.float32(255 * ((rows + columns) % 2)), 1) > -1


def test_the_nonlocal_pass_helps_on_texture_and_spares_an_exact_pattern():
    def gain(clean):
        return lead(clean, 15) - lead(clean, 15, nonlocal_share=0)

    assert gain(data.brick()[:160, :160].astype(np.float32)) > 0.02
    assert gain(DRAWN["pattern, checks of 1"]) > -0.3


def test_brightness_guides_the_colour(monkeypatch):
    clean = data.astronaut()[200:360, 100:260].astype(np.float32)
    noisy, beside = with_noise(clean, 40), hybrid.brightness_beside
    guided = msdl.denoise(noisy, 40, data_range=255)

    def upside_down(estimate):
        return None if (brightness := beside(estimate)) is None else brightness[::-1]

    monkeypatch.setattr(hybrid, "brightness_beside", upside_down)
    assert psnr(clean, guided) > psnr(clean, msdl.denoise(noisy, 40, data_range=255)) + 0.05


def test_channels_that_show_different_things_come_out_better_than_with_bm3d():
    clean = np.dstack([view()[100:228, 100:228] for view in (data.camera, data.coins, data.brick)])
    assert lead(clean.astype(np.float32), 25) > 0


@pytest.mark.parametrize("side", [56, 300])
def test_lessons_are_sound_whatever_the_photographs_size(side):
    photos = [data.camera()[:side, : side + 90].astype(np.float32), np.zeros((side, side), "f")]
    for seed in range(60):
        sigma, planes = clean_planes(photos, 2, 0, np.random.default_rng(seed))
        assert unet.SIGMA_RANGE[0] <= sigma <= unet.SIGMA_RANGE[1]
        assert planes.shape == (2, SIDE, SIDE)
        assert np.isfinite(planes).all()
    assert clean_planes(photos, 1, 1, np.random.default_rng(0))[1].shape == (1, SIDE, SIDE)


@pytest.mark.parametrize("network", unet.DESIGNS)
def test_pytorch_computes_the_same(network):
    torch = pytest.importorskip("torch")
    from msdl.network.training import block

    layers, clean = shipped(network), data.camera()[100:164, 200:272].astype(np.float32)
    noisy, seen = (
        with_noise(clean, 20),
        [clean / 20, clean[::-1] / 30][: unet.DESIGNS[network].planes],
    )
    planes = [torch.tensor(plane[None]) for plane in seen]
    features = unet.features(
        torch, torch.tensor(noisy / 20) - planes[0], planes, torch.tensor(20.0)
    )
    theirs = unet.predict({k: torch.tensor(v) for k, v in layers.items()}, features, block)
    ours = running.predicted(layers, running.padded_features(noisy, seen, 20))
    assert np.allclose(ours, theirs[0, ..., 0], atol=1e-3)


def test_a_little_training_already_smooths_flat_areas_better_than_bm3d(tmp_path):
    pytest.importorskip("torch")
    photos = [data.coins(), data.astronaut()]
    model = msdl.learn(photos, "hybrid", passes=1, gradient_steps=100, batch=2)
    model.save(tmp_path / "mine.npz")
    assert lead(DRAWN["flat, grey"], 25, dictionary=tmp_path / "mine.npz") > 0.1
