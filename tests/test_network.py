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
from msdl.network.convolution import ADD, GATE, RECTIFY, convolve
from msdl.network.gradients import block_gradients
from msdl.network.lessons import SIDE, clean_planes
from msdl.network.trust import trust
from tests.conftest import psnr, with_noise

DRAWN = drawn_images(120)


def shipped(network):
    arrays = Model.load(METHODS["hybrid"].shipped_model).arrays
    return {name: v.astype(np.float32) for name, v in unet.layers_of(arrays, network).items()}


def windows(images):
    """A row for each pixel, as a layer's rows are ordered, in float64."""
    padded = np.pad(images.astype(float), ((0, 0), (1, 1), (1, 1), (0, 0)))
    seen = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
    return np.insert(np.moveaxis(seen, 3, 5).reshape(*images.shape[:3], -1), 0, 1, axis=3)


SHAPES = st.tuples(
    st.integers(1, 3), st.integers(1, 70), st.integers(1, 70), st.sampled_from([32, 96])
)


@pytest.mark.quick
@given(SHAPES, st.sampled_from([ADD, RECTIFY, GATE]))
def test_a_convolution_is_its_definition(shape, finish):
    random = np.random.default_rng(shape)
    images, out = random.standard_normal((2, *shape), np.float32)
    layer = random.standard_normal((1 + 9 * shape[3], shape[3]), np.float32) / 20
    plain = windows(images) @ layer
    expected = {ADD: out + plain, RECTIFY: plain.clip(0), GATE: plain * (out > 0)}[finish]
    convolve(images, layer, out, finish)
    assert np.allclose(out, expected, atol=2e-4)


@pytest.mark.parametrize("shape", [(1, 1, 1, 32), (3, 13, 22, 32), (2, 16, 8, 96)])
def test_a_blocks_gradients_match_finite_differences(shape):
    random = np.random.default_rng(shape)
    values, slope = random.standard_normal((2, *shape), np.float32)
    first, second = random.standard_normal((2, 1 + 9 * shape[3], shape[3]), np.float32) / 20

    def loss(values, first, second):
        return np.sum(slope * (values + windows((windows(values) @ first).clip(0)) @ second))

    hidden, of_values = np.float32((windows(values) @ first).clip(0)), slope.copy()
    found = of_values, *block_gradients(of_values, values, hidden, first, second)
    for number, gradient in enumerate(found):
        moved, direction = [values, first, second], random.normal(size=gradient.shape)
        moved[number] = moved[number] + 1e-9 * direction
        expected = (loss(*moved) - loss(values, first, second)) / 1e-9
        assert abs(np.sum(gradient * direction) - expected) < 1e-4 * np.linalg.norm(gradient)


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


@pytest.mark.parametrize(("slant", "sigma"), [(0, 3), (1, 3), (0, 1)])
def test_dots_too_far_apart_for_the_nonlocal_pass_keep_up_with_bm3d(slant, sigma):
    rows, columns = np.indices((160, 160))
    dots = (rows % 17 < 2) & ((columns + slant * rows) % 17 < 2)
    assert lead(np.float32(255 - 115 * dots), sigma) > -0.5


def test_coloured_dots_keep_up_with_bm3d():
    dots = (np.indices((160, 160)) % 12 < 3).all(axis=0)
    assert lead(np.float32(np.where(dots[..., None], [185, 110, 79], 255)), 3) > -0.5


def test_a_slight_correction_is_trusted_on_flat_ground_but_not_among_stripes():
    noise = np.random.default_rng(0).standard_normal((64, 64), np.float32)

    def least_trust(size, contrast):
        estimate = np.float32(contrast * (np.indices(noise.shape)[1] % 2))
        return trust(size * noise, running.padded_features(estimate + noise, [estimate], 1)).min()

    assert least_trust(0.03, 0) > 0.9
    assert least_trust(0.3, 3) > 0.9
    assert least_trust(0.03, 3) < 0.3


def test_the_nonlocal_pass_helps_on_texture_and_spares_an_exact_pattern():
    def gain(clean):
        return lead(clean, 15) - lead(clean, 15, nonlocal_share=0)

    assert gain(data.brick()[:160, :160].astype(np.float32)) > 0.02
    assert gain(DRAWN["pattern, checks of 1"]) > -0.3


def test_brightness_guides_the_colour(monkeypatch):
    clean = data.astronaut()[200:360, 100:260].astype(np.float32)
    noisy, beside = with_noise(clean, 40), hybrid.from_brightness
    guided = msdl.denoise(noisy, 40, data_range=255)

    def upside_down(shape):
        return (kept := beside(shape)) and (kept[0][::-1], kept[1])

    monkeypatch.setattr(hybrid, "from_brightness", upside_down)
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
    from msdl.network.training import gpu_block

    layers, clean = shipped(network), data.camera()[100:164, 200:272].astype(np.float32)
    noisy, seen = (
        with_noise(clean, 20),
        [clean / 20, clean[::-1] / 30][: unet.DESIGNS[network].planes],
    )
    planes = [torch.tensor(plane[None]) for plane in seen]
    features = unet.features(
        torch, torch.tensor(noisy / 20) - planes[0], planes, torch.tensor(20.0)
    )
    theirs = unet.predict({k: torch.tensor(v) for k, v in layers.items()}, features, gpu_block)
    ours = running.predicted(layers, running.padded_features(noisy, seen, 20))
    assert np.allclose(ours, theirs[0, ..., 0], atol=1e-3)


def test_the_blocks_for_a_cpu_and_a_gpu_have_the_same_gradients():
    torch = pytest.importorskip("torch")
    from msdl.network.training import CpuBlock, gpu_block

    torch.manual_seed(0)
    given = [torch.randn(shape, requires_grad=True) for shape in [(2, 9, 14, 32), *[(289, 32)] * 2]]
    ours, theirs = (
        torch.autograd.grad(block(*given).square().sum(), given)
        for block in (CpuBlock.apply, gpu_block)
    )
    for one, other in zip(ours, theirs, strict=True):
        assert (one - other).norm() < 1e-4 * other.norm()


@pytest.mark.parametrize("shape", [(40, 8), (8, 40)])
def test_descent_follows_pytorchs_muon(shape):
    torch = pytest.importorskip("torch")
    from msdl.runtime.descent import descend

    start, goal = np.random.default_rng(0).standard_normal((2, *shape), np.float32)
    layer = torch.tensor(start, requires_grad=True)
    muon = torch.optim.Muon([layer], weight_decay=0.1, adjust_lr_fn="match_rms_adamw")

    def half(layers):
        return (layers["only"] - torch.tensor(goal)).square().sum()

    for number in range(50):
        muon.param_groups[0]["lr"] = 0.1 * np.interp(number, [0, 1, 50], [0.02, 1, 0])
        muon.zero_grad()
        (2 * half({"only": layer})).backward()
        torch.nn.utils.clip_grad_norm_([layer], 1)
        muon.step()
    ours = descend({"only": start}, lambda: [half, half], 50, 0.1)["only"]
    theirs = layer.detach().numpy()
    assert np.linalg.norm(ours - theirs) < 0.02 * np.linalg.norm(theirs - start)


def test_training_gives_one_model_on_any_number_of_threads(monkeypatch):
    pytest.importorskip("torch")
    models = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        models.append(msdl.learn([data.coins()], "hybrid", passes=1, gradient_steps=3).arrays)
    np.testing.assert_equal(*models)


def test_training_learns_to_average_noise_away():
    pytest.importorskip("torch")
    from msdl.network.training import train

    def lesson(random):
        noisy = random.standard_normal((32, 32), np.float32)
        return 10, np.stack([0 * noisy, noisy, noisy / 2])

    start = unet.initial_layers(unet.DESIGNS["brightness"], 1, np.random.default_rng(0))
    layers = {k: np.float32(v) for k, v in train(start, lesson, 100, 6, 3e-3, 0).items()}
    _, (_, noisy, estimate) = lesson(np.random.default_rng(1))
    change = running.predicted(layers, running.padded_features(10 * noisy, [estimate], 10))
    assert np.mean((estimate + change) ** 2) < np.mean(estimate**2) / 10


def test_a_little_training_already_improves_on_bm3d(tmp_path):
    pytest.importorskip("torch")
    photos = [data.coins(), data.astronaut()]
    msdl.learn(photos, "hybrid", passes=1, gradient_steps=100, batch=2).save(tmp_path / "mine.npz")
    unseen = data.camera()[60:260, 150:350].astype(np.float32)
    assert lead(unseen, 25, dictionary=tmp_path / "mine.npz", nonlocal_share=0) > 0.005
