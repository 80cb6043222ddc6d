"""`msdl.denoise` with no sigma. MSDL_MIRROR names a folder with polyu/, kodak24/ and set12/."""

import os
from functools import partial
from pathlib import Path

import numpy as np
from skimage import data, io
from skimage.metrics import peak_signal_noise_ratio

import msdl
from benchmarks.oracles import anscombe_denoise
from benchmarks.timing import seconds
from msdl.noise.learnt.camera import as_jpeg, photographed

PHOTONS = (30, 100, 300, 1000, 3000)


def _psnr(clean, result):
    with np.errstate(divide="ignore"):
        return peak_signal_noise_ratio(clean / 255, result.clip(0, 255) / 255, data_range=1)


def _images(pattern):
    mirror = os.environ.get("MSDL_MIRROR")
    return map(io.imread, sorted(Path(mirror).glob(pattern)) if mirror else [])


def _gains(name, pairs):
    scores = np.array([(_psnr(x, y), _psnr(x, msdl.denoise(y))) for x, y in pairs]).reshape(-1, 2)
    if len(scores):
        gains = scores[:, 1] - scores[:, 0]
        yield (
            name,
            len(gains),
            *(f"{v:.2f}" for v in (*scores.mean(axis=0), gains.mean(), min(gains))),
        )


def _shots(photons, quality):
    """Of photographs that the network never saw, through cameras that are drawn at random."""
    for seed, photo in enumerate([data.astronaut(), data.coffee(), data.chelsea(), data.rocket()]):
        clean, noisy = (
            255 * photographed(np.float32(photo / 255), count, np.random.default_rng(seed))[0]
            for count in (1e12, photons)
        )
        yield clean, 255 * as_jpeg(noisy / 255, quality) if quality else noisy.round()


def cameras():
    yield "Images", "Count", "Noisy (dB)", "Denoised", "Mean gain", "Least gain"
    for make in ("Canon", "Nikon", "Sony"):
        pairs = (_images(f"polyu/{make}*_{part}.JPG") for part in ("mean", "real"))
        yield from _gains(f"PolyU, {make}", zip(*pairs, strict=True))
    for quality in (None, 85):
        for photons in PHOTONS:
            name = f"Simulated, {photons} photons" + (f", JPEG {quality}" if quality else "")
            yield from _gains(name, _shots(photons, quality))


def white_noise():
    """Mean PSNR on Set12."""
    yield "Noise", "Parameters given", "Blind", "Worst image's difference"
    random, images = np.random.default_rng(0), list(_images("set12/*"))

    def gaussian(sigma, clean):
        noisy = random.normal(clean, sigma)
        return msdl.denoise(noisy, sigma), msdl.denoise(noisy)

    def shot(photons, clean):
        counts = random.poisson(clean / 255 * photons)
        return (255 / photons * v for v in (anscombe_denoise(counts), msdl.denoise(counts)))

    cases = {f"Sigma {sigma}": partial(gaussian, sigma) for sigma in (5, 15, 25, 50)}
    cases |= {f"{photons} photons at white": partial(shot, photons) for photons in (2, 20, 200)}
    for name, both in cases.items() if images else []:
        scores = np.array([[_psnr(clean, result) for result in both(clean)] for clean in images])
        yield name, *(f"{v:.2f}" for v in (*scores.mean(axis=0), np.diff(scores).min()))


def clean_input():
    yield "Images", "Count", "Unchanged", "Median against the input (dB)", "Least"
    for name in ("kodak24", "cbsd68", "bsd68"):
        if scores := [_psnr(image, msdl.denoise(image)) for image in _images(f"{name}/*")]:
            yield name, len(scores), np.isinf(scores).sum(), np.median(scores), min(scores)


def cost():
    yield "Image", "Measuring (s)", "Denoising (s)", "Ratio"
    random = np.random.default_rng(0)
    for side in (128, 512, 1024):
        photo = np.pad(data.astronaut(), [(0, 512), (0, 512), (0, 0)], "symmetric")[:side, :side]
        camera = 255 * as_jpeg(photographed(np.float32(photo / 255), 100, random)[0], 85)
        for name, image in (
            ("white, grey", random.normal(photo[..., 1], 25)),
            ("white, colour", random.normal(photo, 25)),
            ("camera, colour", camera),
        ):
            measuring = seconds(partial(msdl.estimate_noise, image))
            denoising = seconds(partial(msdl.denoise, image, msdl.estimate_noise(image)), 2)
            yield f"{side}x{side}, {name}", measuring, denoising, measuring / denoising
