"""Ways to spoil a 0-1 scene. Those that add noise return two pictures, which differ in it alone."""

import io
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy.ndimage import convolve1d

from msdl.noise.learnt.scenes import between, blurred, from_picture
from msdl.runtime.arrays import Array, Floats, floats

_LUMA = floats([[0.299], [0.587], [0.114]])
_GAMMA = 2.2


def _normal(like: Array, random: Generator) -> Floats:
    return random.standard_normal(like.shape, np.float32)


def _tent(image: Floats) -> Floats:
    return floats(convolve1d(convolve1d(image, [1, 2, 1], 0), [1, 2, 1], 1))


def _demosaiced(raw: Floats, filters: Floats, sharpness: float) -> Floats:
    """Bilinear, plus a share of the mosaic's own detail in every channel."""
    smooth = _tent(raw * filters) / _tent(filters)
    rough = _tent(_tent(raw * filters)) / _tent(_tent(filters))
    detail = raw - (rough * filters).sum(axis=2, keepdims=True)
    return floats(smooth + sharpness * (detail + rough - smooth))


def _mixed(image: Floats, saturation: float) -> Floats:
    return floats(image @ floats(saturation * np.eye(3) + (1 - saturation) * _LUMA))


def as_jpeg(image: Array, quality: int, subsampling: int = 2) -> Floats:
    file, picture = io.BytesIO(), Image.fromarray(np.rint(255 * image.clip(0, 1)).astype(np.uint8))
    picture.save(file, "JPEG", quality=quality, subsampling=subsampling)
    return from_picture(Image.open(file))


def storage(random: Generator) -> Callable[[Floats], Floats]:
    """JPEG at a random quality, on a grid that a crop may have moved."""
    quality, subsampling = int(random.uniform(55, 99)), int(random.choice([0, 1, 2, 2]))
    shift = int(random.integers(16)) * (random.random() < 0.4)

    def stored(image: Floats) -> Floats:
        padded = np.pad(image, [(shift, 0), (shift, 0), (0, 0)], "edge")
        return as_jpeg(padded, quality, subsampling)[shift:, shift:]

    return stored


def photographed(scene: Floats, photons: float, random: Generator) -> list[Floats]:
    """Shot and read noise behind a Bayer filter, then a camera's processing (Brooks et al. 2019).

    `photons` is the count at white.
    """
    rows, columns = np.indices(scene.shape[:2]) % 2
    filters = floats(np.equal.outer(rows + columns, range(3)))
    balance = floats([random.uniform(1, 2.4), 1, random.uniform(1, 2.4)])
    saturation, sharpness = random.uniform(1, 1.8), min(random.uniform(0, 2), 1)
    toe, read = between(random, 0.003, 0.15), between(random, 0.5, 6) / photons
    light = (scene * (1 - toe ** (1 / _GAMMA)) + toe ** (1 / _GAMMA)) ** _GAMMA - toe
    light = _mixed(floats(light), 1 / saturation)
    spread = np.sqrt((light * balance / photons).clip(0) + (read * balance) ** 2)
    raw, spread = ((v * filters).sum(axis=2, keepdims=True) for v in (light, spread))
    chroma_blur, chroma_left = between(random, 0.3, 4), random.random() ** 3
    coring, luma_left = between(random, 0.2, 6), min(random.uniform(0, 1.5), 1)
    luma_blur, contrast = between(random, 1, 3), random.uniform(-0.2, 0.9)
    softness, sharpening = random.uniform(0.1, 0.9), max(random.uniform(-0.5, 1.5), 0)

    def shot() -> Floats:
        image = _demosaiced(raw + spread * _normal(raw, random), filters, sharpness)
        image = (_mixed(image, saturation).clip(0, 1) + toe) ** (1 / _GAMMA) - toe ** (1 / _GAMMA)
        image /= 1 - toe ** (1 / _GAMMA)
        image += contrast * image * (1 - image) * (2 * image - 1)
        luma = image @ _LUMA
        chroma = chroma_left * (image - luma) + (1 - chroma_left) * blurred(
            image - luma, chroma_blur
        )
        detail = luma - blurred(luma, luma_blur)
        activity = blurred(detail**2, 1.5)
        flat = 1 / (1 + activity / (coring * np.median(activity[::4, ::4]) + 1e-12))
        luma = blurred(luma - (1 - luma_left) * flat * detail, softness)
        return floats((luma + sharpening * (luma - blurred(luma, 1.2)) + chroma).clip(0, 1))

    return [shot(), shot()]


def _strengths(scene: Floats, sigma: float, random: Generator) -> Floats:
    """Sigma at each pixel; it may differ between channels, and change with brightness."""
    strengths = np.full_like(scene, sigma)
    if random.random() < 0.2:
        strengths *= floats(np.exp(random.normal(0, 0.6, 3)))
    if random.random() < 0.35:
        light = scene if random.random() < 0.6 else scene.mean(axis=2, keepdims=True)
        strengths *= (2 * light + between(random, 0.01, 1)) ** random.uniform(-0.3, 0.9)
    return strengths


def with_white_noise(scene: Floats, random: Generator) -> list[Floats]:
    if random.random() < 0.3:
        photons, read = between(random, 0.5, 2000), random.choice([0, between(random, 0.1, 4)])
        counts = (random.poisson(scene * photons) + read * _normal(scene, random) for _ in "ab")
        return [floats(count / photons) for count in counts]
    strengths = _strengths(scene, between(random, 1.5, 110) / 255, random)
    like = scene[..., :1] if random.random() < 0.07 else scene
    return [scene + strengths * _normal(like, random) for _ in "ab"]


def with_blurred_noise(scene: Floats, random: Generator) -> list[Floats]:
    """Gaussian noise with a smooth spectrum, as from film, a scanner or an interpolation."""
    strengths = _strengths(scene, between(random, 1.5, 50) / 255, random)
    width, white = between(random, 0.4, 2), random.choice([0, between(random, 0.03, 1)])
    saturation = float(random.choice([1, random.random() ** 2]))
    blotches = max(random.uniform(-1, 1), 0)
    blotch_width = between(random, 1.5, 5)

    def smooth(width: float) -> Floats:
        field = blurred(_normal(scene, random), width)
        return floats(field / field.std())

    def noise() -> Floats:
        grain = _mixed(smooth(width) + white * _normal(scene, random), saturation)
        return floats(grain / grain.std() + (blotches and blotches * smooth(blotch_width)))

    return [scene + strengths * noise() for _ in "ab"]
