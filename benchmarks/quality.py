"""`bm3d` and `hybrid` beside the `bm3d` package, and `hybrid` on the standard sets."""

import os
from pathlib import Path

import numpy as np
from skimage.metrics import peak_signal_noise_ratio

import msdl
from benchmarks.oracles import package_bm3d
from msdl.denoisers import pipeline
from msdl.denoisers.recipe import Recipe
from msdl.images.colour import channels_last, grey
from msdl.images.files import read_picture
from msdl.images.metrics import quality
from msdl.noise.models import add_noise
from msdl.study.catalogue import SAMPLES, find_entry, find_images, read_sources, sample_path
from msdl.study.config import Shen


def shens_twelve():
    catalogue = read_sources(Path("data/sources.tsv"))
    sources = [catalogue[name] for name in Shen().images]
    return sources, [Path(os.environ["MSDL_MIRROR"], source.file) for source in sources]


def cases(sources, paths, sigma):
    """Each clean image with its noisy one, as a study draws it."""
    for source, path in zip(sources, paths, strict=True):
        clean = grey(channels_last(read_picture(path, 1).pixels, None)).astype(np.float32)
        yield clean, add_noise(clean, source.sha256, sigma, 0)


def _means(sources, paths, sigma):
    scores = []
    for clean, noisy in cases(sources, paths, sigma):
        results = [package_bm3d(noisy, sigma)]
        for recipe in map(Recipe.of, ("bm3d", "hybrid")):
            results.append(pipeline.denoise(recipe, noisy, sigma, pipeline.starting_model(recipe)))
        scores.append([list(quality(clean, result.clip(0, 255)).values()) for result in results])
    return [f"{psnr:.2f} dB, {ssim:.4f}" for psnr, ssim in np.mean(scores, axis=0)]


def against_the_package():
    """Shen's images are included if MSDL_MIRROR is set."""
    yield "Images", "Sigma", "The package", "bm3d", "hybrid"
    if os.environ.get("MSDL_MIRROR"):
        for sigma in (15, 25, 50):
            yield "Shen's 12", sigma, *_means(*shens_twelve(), sigma)
    samples = [source for name in SAMPLES for source in find_images(name, {})]
    yield "scikit-image's 9", 25, *_means(samples, [sample_path(s.file) for s in samples], 25)


def on_the_standard_sets():
    """Needs MSDL_MIRROR. The noise is that of a sweep with seed 0."""
    sigmas = (15, 25, 50)
    yield "Set", *(f"Sigma {sigma}" for sigma in sigmas)
    for name in ("bsd68", "cbsd68") if os.environ.get("MSDL_MIRROR") else ():
        scores = []
        for source in find_entry(name, {}, Path("data/sets.tsv")):
            pixels = read_picture(Path(os.environ["MSDL_MIRROR"], source.file), 1).pixels
            clean = pixels.astype(np.float32)
            for sigma in sigmas:
                noisy = add_noise(clean, source.sha256, sigma, 0)
                result = msdl.denoise(noisy, sigma, data_range=255).clip(0, 255)
                scores.append(peak_signal_noise_ratio(clean, result, data_range=255))
        yield name, *(f"{mean:.2f}" for mean in np.reshape(scores, (-1, len(sigmas))).mean(axis=0))
