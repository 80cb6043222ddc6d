"""Denoising with no sigma: shot noise, clipping, cameras, and images that are clean already."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter
from skimage import data

import msdl
from benchmarks.oracles import anscombe_denoise
from msdl.denoisers.registry import METHODS
from msdl.runtime.progress import reporting_to
from tests.conftest import psnr, with_noise
from tests.test_methods import QUICK

PORTRAIT = data.astronaut()[30:190, 140:300].astype(float)
GREY = PORTRAIT[..., 1]
Y, X = np.indices((96, 96))
SMOOTH = 77 + 38 * np.sin(X / 9) * np.cos(Y / 13) + 90 * (np.hypot(Y - 60, X - 60) < 20)


def gain(clean, noisy, **options):
    return psnr(clean, msdl.denoise(noisy, **options)) - psnr(clean, noisy)


def blurred_noise(shape, sigma, width):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=shape), width, axes=(0, 1))
    return sigma * noise / noise.std()


def resaved(pixels, scale=1, quality=None):
    picture = Image.fromarray(pixels.clip(0, 255).round().astype(np.uint8))
    picture = picture.resize([int(scale * side) for side in picture.size], Image.Resampling.BICUBIC)
    picture.save(file := io.BytesIO(), "JPEG" if quality else "PNG", quality=quality)
    return np.asarray(Image.open(file), float)


@pytest.mark.parametrize("sigma", [8, 15, 50])
def test_white_noise_is_removed_as_if_sigma_were_known(sigma):
    noisy = with_noise(GREY, sigma)
    noise = msdl.estimate_noise(noisy)
    assert not (noise.shot or noise.clipped or noise.correlated)
    assert noise.sigma == pytest.approx(sigma, rel=0.07)
    assert gain(GREY, noisy) > gain(GREY, noisy, sigma=sigma) - 0.1


@pytest.mark.parametrize("photons", [0.5, 2, 20, 200])
@pytest.mark.parametrize(("unit", "black"), [(1, 0), (3.7, 100)])
def test_shot_noise_is_removed_as_if_it_were_known_and_keeps_the_mean(photons, unit, black):
    counts = np.random.default_rng(0).poisson(GREY / 255 * photons)
    result = (msdl.denoise(black + unit * counts) - black) / unit
    known = anscombe_denoise(counts)
    assert psnr(GREY, result * 255 / photons) > psnr(GREY, known * 255 / photons) - 0.3
    assert result.mean() == pytest.approx(counts.mean(), rel=0.005)


@pytest.mark.parametrize("photons", [0.5, 1, 2])
def test_a_few_photons_come_out_as_well_as_with_bm3d(photons):
    counts = np.random.default_rng(0).poisson(GREY / 255 * photons)
    ours, theirs = (msdl.denoise(counts, method=name) for name in ("hybrid", "bm3d"))
    assert psnr(GREY, ours * 255 / photons) > psnr(GREY, theirs * 255 / photons) - 0.1


def test_the_strength_of_shot_and_read_noise_is_found_at_each_brightness():
    random = np.random.default_rng(0)
    noise = msdl.estimate_noise(4 * random.poisson(GREY / 4) + random.normal(0, 6, GREY.shape))
    levels = np.array([30, 100, 200])
    assert noise.shot
    assert noise.responses[0].sigma_at(levels) == pytest.approx((4 * levels + 36) ** 0.5, rel=0.1)


@pytest.mark.parametrize("truth", [10, 40, 245])
@pytest.mark.parametrize("seed", range(3))
def test_clipping_does_not_move_the_mean(truth, seed):
    noisy = with_noise(np.full((96, 96), truth), 50, seed).clip(0, 255).round()
    noise = msdl.estimate_noise(noisy)
    assert noise.clipped
    assert noise.sigma == pytest.approx(50, rel=0.1)
    assert msdl.denoise(noisy).mean() == pytest.approx(truth, abs=3)


@pytest.mark.parametrize("sigma", [6, 25])
@pytest.mark.parametrize(("scale", "quality"), [(1, 80), (1.5, None), (2, 90)])
def test_noise_that_was_compressed_or_enlarged_is_removed(sigma, scale, quality):
    clean, noisy = resaved(PORTRAIT, scale), resaved(with_noise(PORTRAIT, sigma), scale, quality)
    assert msdl.estimate_noise(noisy).correlated
    assert gain(clean, noisy) > (3 if sigma > 10 else 0.5)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_removes_correlated_noise(method):
    noisy = SMOOTH + blurred_noise(SMOOTH.shape, 12, 1)
    assert msdl.estimate_sigma(noisy) == pytest.approx(12, rel=0.2)
    assert gain(SMOOTH, noisy, method=method, **QUICK.get(method, {})) > 3


def test_real_photographs_get_better(mirror):
    gains = []
    for path in sorted(mirror.glob("polyu/*_real.JPG"))[::20] or pytest.skip("needs PolyU"):
        noisy, clean = (
            np.asarray(Image.open(p), float)[:256, :256]
            for p in (path, str(path).replace("_real", "_mean"))
        )
        gains.append(gain(clean, noisy))
    assert np.mean(gains) > 2
    assert min(gains) > 0


def test_each_channel_gets_its_own_sigma():
    noisy = np.random.default_rng(0).normal(SMOOTH[..., None], [3, 10, 30], (96, 96, 3))
    assert msdl.estimate_noise(noisy).sigmas == pytest.approx((3, 10, 30), rel=0.07)
    errors = [(v - SMOOTH[..., None]).std(axis=(0, 1)) for v in (msdl.denoise(noisy), noisy)]
    assert (errors[0] < errors[1] / 2).all()


def test_noise_that_the_channels_share_is_taken_from_brightness():
    assert gain(PORTRAIT, PORTRAIT + with_noise(np.zeros((160, 160, 1)), 20)) > 6


@pytest.mark.parametrize("sigma", [10, None])
@pytest.mark.parametrize("used", [[1], [0, 2]])
def test_empty_channels_stay_empty_and_cost_nothing(sigma, used):
    noisy = np.zeros((96, 96, 3))
    noisy[..., used] = with_noise(np.dstack([SMOOTH] * len(used)), 10)
    result = msdl.denoise(noisy, sigma)
    assert not np.delete(result, used, axis=2).any()
    alone = msdl.denoise(noisy[..., used[0]], sigma)
    assert psnr(SMOOTH, result[..., used[0]]) > psnr(SMOOTH, alone) - 0.05


@pytest.mark.parametrize("mode", ["edge", "constant", "reflect"])
@pytest.mark.parametrize("width", [7, 32, 150])
def test_a_border_hides_no_noise(mode, width):
    padded = np.pad(with_noise(SMOOTH, 10).round(), width, mode)
    assert msdl.estimate_sigma(padded) == pytest.approx(10, rel=0.08)


def page(size, ink, paper):
    picture = Image.new("RGB", (200, 150), paper)
    for line, top in enumerate(range(0, 150, size + 2)):
        words = ("Sphinx of black quartz, judge my vow. " * 3)[line:]
        ImageDraw.Draw(picture).text((2, top), words, ink, ImageFont.load_default(size))
    return np.asarray(picture)


def chart():
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    canvas = FigureCanvasAgg(Figure((4, 3)))
    lines, points = canvas.figure.subplots(2)
    lines.plot(np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=0))
    points.scatter(*np.random.default_rng(1).normal(size=(2, 900)), s=3)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


DRAWN = {
    "small text": lambda: page(8, "black", "white"),
    "text": lambda: page(12, "black", "white"),
    "one line": lambda: page(14, "black", "white")[:18],
    "coloured text": lambda: page(20, "yellow", "navy"),
    "chart": chart,
    "checks": lambda: 255 * ((X + Y) % 2),
    "stripes": lambda: 127 + 100 * np.sin(X + Y / 2),
    "ramp": lambda: X + Y,
    "code": lambda: (
        255 * np.random.default_rng(0).integers(2, size=(25, 25)).repeat(4, 0).repeat(4, 1)
    ),
    "star": lambda: 255 * np.exp(-((X - 40.0) ** 2 + (Y - 50) ** 2) / 8),
    "phantom": lambda: 255 * data.shepp_logan_phantom(),
    "wheel": data.colorwheel,
}


@pytest.mark.parametrize("name", DRAWN)
def test_text_and_graphics_are_left_alone(name):
    drawn = DRAWN[name]()
    assert np.abs(msdl.denoise(drawn) - drawn).max() <= 1


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee", "brick", "grass", "gravel"])
def test_texture_is_not_taken_for_noise(name):
    clean = getattr(data, name)()[:256, :256]
    # This grass holds a white component as strong as noise of sigma 7.
    assert np.std(msdl.denoise(clean) - clean) < (4 if name == "grass" else 2)


def test_noisy_text_is_denoised():
    clean = page(12, (40, 40, 40), (210, 210, 210))[..., 0]
    assert gain(clean, with_noise(clean, 10)) > 4


def test_strength_orders_the_results_and_is_checked():
    noisy = with_noise(GREY[:64, :64], 15)
    removed = [np.std(noisy - msdl.denoise(noisy, strength=s)) for s in (0, 0.5, 1, 2)]
    assert removed[0] == 0
    assert (np.diff(removed) > 0.5).all()
    for strength, message in ((-1, "not negative"), (np.nan, "finite"), (50, "at most 10")):
        with pytest.raises(ValueError, match=message):
            msdl.denoise(noisy, strength=strength)


def test_measured_noise_serves_for_another_frame():
    first, second = np.random.default_rng(0).poisson(GREY / 10, (2, 160, 160))
    noise = msdl.estimate_noise(first)
    np.testing.assert_array_equal(msdl.denoise(first, noise), msdl.denoise(first))
    own, borrowed = (psnr(GREY, 10 * msdl.denoise(second, given)) for given in (None, noise))
    assert borrowed == pytest.approx(own, abs=0.1)
    with pytest.raises(ValueError, match="both grey or both in colour"):
        msdl.denoise(PORTRAIT, noise)


@pytest.mark.parametrize("seed", range(12))
def test_units_and_offset_change_nothing_but_the_units(seed):
    random = np.random.default_rng(seed)
    noise = blurred_noise(SMOOTH.shape, 10, seed % 2) * (SMOOTH / 80) ** (seed % 3 / 2)
    unit, offset = 10 ** random.uniform(-12, 12), random.uniform(-1e5, 1e5)
    usual, other = (
        msdl.estimate_noise(v) for v in (SMOOTH + noise, unit * (SMOOTH + noise + offset))
    )
    assert other.traits == usual.traits
    assert other.sigma == pytest.approx(unit * usual.sigma, rel=0.01)


def test_progress_is_shared_between_channels_and_sizes():
    done = []
    with reporting_to(done.append):
        msdl.denoise(PORTRAIT + blurred_noise(PORTRAIT.shape, 12, 1), method="bm3d")
    assert done[-1] == pytest.approx(1)
    assert np.mean(np.array(done) < 0.5) == pytest.approx(0.5, abs=0.1)
