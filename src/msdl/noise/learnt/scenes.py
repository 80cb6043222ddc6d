"""Clean colour scenes, as 0-1 values: grey photographs given colour, dead leaves and graphics."""

import string
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter

from msdl.runtime.arrays import Array, Floats, floats

_font = cache(ImageFont.load_default)


def between(random: Generator, low: float, high: float) -> float:
    """A log-uniform draw."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def from_picture(picture: Image.Image) -> Floats:
    return floats(np.asarray(picture, np.float32) / 255)


def blurred(image: Array, width: float) -> Floats:
    return floats(gaussian_filter(image, width, axes=(0, 1), truncate=3))


def resized(image: Array, side: int) -> Floats:
    planes = map(Image.fromarray, floats(np.moveaxis(np.atleast_3d(image), 2, 0)))
    return floats(
        np.dstack([np.asarray(p.resize((side, side), Image.Resampling.LANCZOS)) for p in planes])
    )


def _crop(photos: Sequence[Floats], side: int, zoom: float, random: Generator) -> Floats:
    """With its tones and its sharpness changed, so that no photograph can be learnt by heart."""
    photo, wanted = photos[int(random.integers(len(photos)))], round(side / zoom)
    photo = np.pad(photo, (0, max(wanted - min(photo.shape), 0)), "symmetric")
    top, left = random.integers(np.subtract(photo.shape, wanted - 1))
    crop = np.rot90(photo[top : top + wanted, left : left + wanted], int(random.integers(4))) / 255
    crop = crop + random.uniform(-0.6, 0.8) * (crop - blurred(crop, between(random, 0.5, 2)))
    crop = resized(crop, side).clip(0, 1) ** between(random, 0.6, 1.6)
    return floats(1 - crop if random.random() < 0.3 else crop)


def _litter(side: int, random: Generator) -> Floats:
    """Small overlapping strokes, like straw, fur or gravel, which most resemble noise."""
    page, width = Image.new("L", (side, side), 128), int(between(random, 1, 7))
    draw, length = ImageDraw.Draw(page), width * between(random, 1, 10)
    count = min(int(side**2 / (width * length)), 3000)
    angles = random.normal(random.uniform(0, np.pi), between(random, 0.2, 3), count)
    reach = random.exponential(length / 2, (count, 1)) * np.c_[np.cos(angles), np.sin(angles)]
    centres = random.uniform(0, side, (count, 2))
    lines = np.c_[centres - reach, centres + reach].tolist()
    for line, shade in zip(lines, random.integers(256, size=count).tolist(), strict=True):
        draw.line(line, shade, width)
    return floats(blurred(from_picture(page), random.uniform(0.3, 1))[..., None])


def photograph(photos: Sequence[Floats], side: int, zoom: float, random: Generator) -> Floats:
    """Its hue follows its own brightness, and that of another photograph."""
    grey, other = _crop(photos, side, zoom, random), _crop(photos, side, zoom, random)
    if random.random() < 0.3:
        texture = _litter(side, random) if random.random() < 0.4 else other
        grey = grey + random.uniform(0.1, 0.8) * (texture - grey)
    cues = [blurred(grey, between(random, 0.1, 3)), blurred(other, between(random, 0.5, 10))]
    waves = np.sin(np.dstack(cues) * floats(random.uniform(2, 9, 2)) + floats(random.random(2) * 6))
    tint = waves @ floats(random.normal(0, between(random, 0.02, 0.6), (2, 3)))
    tint += floats(random.normal(0, between(random, 0.03, 0.4), 3))
    tint -= tint.mean(axis=2, keepdims=True)
    return floats((grey + tint * (grey if random.random() < 0.5 else 0.4)).clip(0, 1))


def _ink(random: Generator, plain: bool) -> tuple[int, ...]:
    level = random.choice([0, 255, int(random.integers(256))])
    return tuple(int(v) for v in ([level] * 3 if plain else random.integers(256, size=3)))


def leaves(side: int, random: Generator) -> Floats:
    """Overlapping shapes, which have the statistics of edges in photographs."""
    page = Image.new("RGB", (2 * side, 2 * side), _ink(random, False))
    draw, least = ImageDraw.Draw(page), between(random, 4, 60)
    for _ in range(int(between(random, 2, 300))):
        centre, radius = random.uniform(0, 2 * side, 2), least / random.uniform(0.01, 1) ** 0.7
        if random.random() < 0.5:
            draw.circle(tuple(centre), radius, _ink(random, False))
        else:
            corners = centre + 2 * radius * random.normal(size=(3, 2))
            draw.polygon(corners.ravel().tolist(), _ink(random, False))
    colours = from_picture(page.reduce(2))
    grey = colours.mean(axis=2, keepdims=True)
    return floats(grey + (colours - grey) * random.random())


def _pattern(side: int, random: Generator) -> Array:
    """Stripes, checks or a grid, with hard or soft edges."""
    rows, columns = np.indices((side, side)) + 0.5
    period = random.choice([between(random, 2, 40), int(random.integers(2, 17))])
    angle = random.choice([0, 0, np.pi / 2, random.uniform(0, np.pi)])
    along, across = (
        np.sin(2 * np.pi * (rows * np.cos(a) + columns * np.sin(a)) / period)
        for a in (angle, angle + np.pi / 2)
    )
    wave = [along, along * across, np.maximum(along, across) - 0.7][random.integers(3)]
    return np.asarray((0.5 + wave * random.choice([0.5, 2, 1e6])).clip(0, 1))


def graphic(side: int, random: Generator) -> Floats:
    """Text, lines, boxes and patterns, on a flat or graded ground."""
    plain = random.random() < 0.6
    first, second = np.array(_ink(random, plain)), np.array(_ink(random, plain))
    ramp = np.linspace(0, 1, side) * np.ones((side, 1))
    ground = [0 * ramp, 0 * ramp, 0 * ramp, ramp, _pattern(side, random)][random.integers(5)]
    page = Image.fromarray((first + ground[..., None] * (second - first)).astype(np.uint8))
    draw, ink = ImageDraw.Draw(page), tuple((first + random.integers(100, 256)) % 256)
    draw.fontmode = "L" if random.random() < 0.8 else "1"
    for _ in range(int(between(random, 1, 40)) - 1 if random.random() < 0.5 else 0):
        shape = getattr(draw, ["line", "rectangle", "ellipse"][random.integers(3)])
        shape(np.sort(random.uniform(0, side, (2, 2)), 0).ravel().tolist(), _ink(random, plain))
    if random.random() < 0.7:
        size, letters = int(between(random, 7, 40)), list(string.ascii_letters + "  0123456789.,  ")
        for top in range(0, int(side * random.uniform(0.3, 3)), size + int(random.integers(6))):
            if top < side:
                words = "".join(random.choice(letters, 2 * side // size))
                draw.text((1, top), words, ink, _font(size))
    return from_picture(page)


def specimen(side: int, random: Generator) -> Floats:
    """Spots on a smooth ground, as through a microscope or a telescope. They may be far above 1."""
    ground = resized(random.random([random.integers(2, 9)] * 2), side) * between(random, 0.01, 1)
    count, places = int(between(random, 1, 100)), np.arange(side)
    widths = between(random, 0.8, 10) * random.uniform(1, 2, count)
    down, across = np.exp(
        -(((places[:, None] - random.uniform(0, side, (2, 1, count))) / widths) ** 2)
    )
    spots = (down * between(random, 0.1, 300) * random.random(count) ** 4) @ across.T
    return floats((ground.clip(0) + spots[..., None]) * random.uniform(0.3, 1, 3))


def scene(photos: Sequence[Floats], side: int, zoom: float, random: Generator) -> Floats:
    """A photograph, shapes or print, of any contrast. Part may be blank or out of focus."""
    image, choice = photograph(photos, side, zoom, random), random.random()
    if choice < 0.3:
        drawn = leaves(side, random) if choice < 0.22 else graphic(side, random)
        texture = 1 + (image - image.mean()) * between(random, 0.01, 1)
        image = blurred(drawn, 0.5 * zoom) * texture
    elif choice < 0.55:
        mask = blurred(_crop(photos, side, 8, random), 4)
        behind = blurred(photograph(photos, side, 8, random), between(random, 1, 6))
        share = ((mask - np.quantile(mask, random.random())) * 100).clip(0, 1)
        image = behind + share * (image - behind)
    if random.random() < 0.5:
        contrast = between(random, 0.1, 1)
        image = image * contrast + random.random() ** 2 * (1 - contrast)
    return floats(image.clip(0, 1))
