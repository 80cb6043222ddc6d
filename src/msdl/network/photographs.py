"""Clean tiles made from grey photographs, on the 0-255 scale, and colour to go with them."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy.ndimage import label

from msdl.noise.learnt.scenes import between, blurred, resized
from msdl.runtime.arrays import Array, Floats, floats


def field(side: int, random: Generator, most_cells: int = 8) -> Floats:
    """Smooth, and of about unit variance."""
    return resized(random.normal(size=[random.integers(2, most_cells + 1)] * 2), side)[..., 0]


def waves(side: int, random: Generator) -> Array:
    """Bent stripes or a weave between -1 and 1, as on cloth, fences and fingertips."""
    places, period = np.indices((side, side)), between(random, 2.3, 16)

    def wave(angle: float) -> Array:
        along = places[0] * np.cos(angle) + places[1] * np.sin(angle)
        bent = along + between(random, 0.2, 15) * field(side, random, 4)
        return np.asarray(np.sin(2 * np.pi * bent / period))

    angle = random.uniform(0, np.pi)
    both = (
        wave(angle) if random.random() < 0.7 else wave(angle) * wave(angle + random.uniform(1, 2))
    )
    return np.asarray((both * random.choice([1, 1, 2])).clip(-1, 1))


def crop(photos: Sequence[Floats], side: int, random: Generator, plain: bool = False) -> Floats:
    """With its tones changed and, unless `plain`, perhaps resized or turned."""
    photo, choice = photos[int(random.integers(len(photos)))], 0 if plain else random.random()
    zoom = 1 if choice < 0.45 else between(random, 0.7, 1.3 if choice < 0.9 else 2.5)
    turned = choice > 0.75
    wanted = round(side / zoom * (1.42 if turned else 1))
    lacking = np.maximum(np.subtract(wanted, photo.shape), 0)
    photo = np.pad(photo, np.c_[lacking // 2, lacking - lacking // 2], "symmetric")
    top, left = random.integers(np.subtract(photo.shape, wanted - 1))
    view = photo[top : top + wanted, left : left + wanted]
    if turned:
        large = Image.fromarray(resized(view, 2 * round(1.42 * side))[..., 0])
        large = large.rotate(random.uniform(0, 90), Image.Resampling.BICUBIC)
        margin = large.width // 2 - side
        view = np.asarray(large)[margin : margin + 2 * side, margin : margin + 2 * side]
    if len(view) != side:
        view = resized(view, side)[..., 0]
    toned = (
        255 * (view.clip(0, 255) / 255) ** between(random, 0.7, 1.4) * between(random, 0.7, 1.25)
    )
    return floats(255 - toned if random.random() < 0.15 else toned)


def photograph(photos: Sequence[Floats], side: int, random: Generator) -> Floats:
    """Some are combined with another or given a texture, so that few are learnt by heart."""
    view, choice = crop(photos, side, random), random.random()
    if choice > 0.25:
        return view
    other = crop(photos, side, random)
    outline = blurred(other if choice < 0.1 else view, between(random, 2, 8))
    part = (outline - np.quantile(outline, random.uniform(0, 0.8))).clip(0, 1)
    if choice < 0.1:
        return floats(view + part * (other - view))
    if choice < 0.2:
        return floats(view * (1 + part * between(random, 0.05, 0.6) * waves(side, random)))
    grain = blurred(random.normal(size=view.shape), between(random, 0.3, 1))
    return floats(view + between(random, 1, 6) * grain)


def tint(grey: Floats, photos: Sequence[Floats], random: Generator) -> Floats:
    """A colour plane for `grey`: objects have their own hues, and shading scales them."""
    side, soft = len(grey), blurred(grey, between(random, 0.4, 4))
    bright = soft > np.quantile(soft, random.uniform(0.1, 0.9))
    (upper, count), (lower, more) = label(bright), label(~bright)
    objects = random.normal(size=count + more + 1)[np.where(bright, upper, count + lower)]
    hues = np.sin(
        soft / between(random, 12, 80) + random.uniform(0, 6) + field(side, random, 4) / 2
    )
    detail = grey - blurred(grey, between(random, 2, 15))
    slope = field(side, random) + random.normal()
    parts = [
        blurred(objects, between(random, 0.4, 2)) * (grey / 128 if random.random() < 0.6 else 1),
        hues * (grey / 128 if random.random() < 0.5 else 1),
        detail * slope / 20,
        grey / 45,
        blurred(crop(photos, side, random), between(random, 0.3, 6)) / 45,
        field(side, random, 12),
        blurred(random.normal(size=grey.shape), between(random, 0.7, 3)),
    ]
    weights = np.exp(random.normal(np.log([0.5, 1.2, 0.6, 0.7, 0.4, 0.3, 0.3]), 0.9))
    weights *= between(random, 1.5, 30) * random.choice([-1, 1]) / np.linalg.norm(weights)
    mixed = np.tensordot(weights, parts, 1)
    # Most cameras and JPEG keep colour at half the resolution.
    return blurred(mixed, between(random, 0.5, 1.3)) if random.random() < 0.6 else floats(mixed)
