"""Clean RGB tiles that no camera took, as 0-1 values: print, charts, patterns and shapes."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from msdl.network.photographs import field, waves
from msdl.noise.learnt.scenes import between, blurred, from_picture, graphic, leaves, specimen
from msdl.runtime.arrays import Array, Floats, floats


def _motif(random: Generator) -> Array:
    """One period of checks, stripes, a grid, dots or anything."""
    cell, kind = int(between(random, 1, 40)), random.integers(6)
    if kind < 2:
        return np.kron(np.eye(2)[: 2 - kind], np.ones((cell, cell)))
    rows, columns = np.indices((cell + 2, cell + 2 if kind < 5 else int(between(random, 2, 40))))
    if kind == 2:
        thickness = between(random, 1, 1.01 + cell / 2)
        return np.asarray((rows < thickness * random.integers(2)) | (columns < thickness), float)
    if kind == 3:
        distance = np.hypot(rows - cell / 2, columns - cell / 2)
        return np.asarray((distance - random.uniform(0, cell / 2)).clip(0, 1))
    shades = random.random([random.integers(1, 9), random.integers(2, 9)])
    coarse = np.kron(shades.round() if kind == 4 else shades, np.ones([1 + cell // 6] * 2))
    return np.asarray(coarse)


def _repeated(side: int, random: Generator) -> Array:
    motif = _motif(random)
    rows, columns = np.indices((side, side)) + random.integers(99, size=(2, 1, 1))
    columns = columns + rows * random.choice([0, 0, 0, 0, 1])
    return np.asarray(motif[rows % len(motif), columns % motif.shape[1]])


def _periodic(side: int, random: Generator) -> Array:
    """Straight or circular, from sines to square waves. The period may drift."""
    rows, columns = np.indices((side, side)) - random.uniform(-side, 2 * side, (2, 1, 1))
    angle = random.choice([0, np.pi / 4, random.uniform(0, np.pi)])
    straight = rows * np.cos(angle) + columns * np.sin(angle)
    along = straight if random.random() < 0.75 else np.hypot(rows, columns)
    drift = 1 + along / side * random.choice([0, 0, 0, 0.3])
    phase = along * drift / random.choice([between(random, 2, 90), random.integers(2, 33)])
    if random.random() < 0.1:
        return np.asarray(phase % 1)
    wave = np.sin(2 * np.pi * phase)
    if random.random() < 0.25:
        wave *= np.sin((columns * np.cos(angle) - rows * np.sin(angle)) / between(random, 0.5, 12))
    return np.asarray((0.5 + wave * random.choice([0.5, 0.5, 2, 1e6])).clip(0, 1))


def _chart(side: int, random: Generator) -> Array:
    """Curves, bars and markers, with or without smoothed edges."""
    zoom = int(random.choice([1, 3]))
    page = Image.new("L", (zoom * side, zoom * side))
    draw = ImageDraw.Draw(page)
    for _ in range(int(between(random, 1, 12))):
        across = np.linspace(0, page.width, int(between(random, 2, 60)))
        down = random.normal(0, between(random, 0.5, 20) * zoom, len(across)).cumsum()
        points = np.c_[across, down + random.uniform(0, page.width)].tolist()
        shade, width = int(random.integers(40, 256)), zoom * between(random, 1, 4)
        kind = random.random()
        if kind < 0.6:
            draw.line(points, shade, int(width))
        for x, y in points if kind > 0.6 else []:
            if kind < 0.8:
                draw.circle((x, y), width, shade)
            else:
                draw.rectangle((x, min(y, page.width), x + 0.7 * across[1], page.width), shade)
    return from_picture(page.reduce(zoom))


def _ground(side: int, random: Generator) -> Array:
    """Flat, graded, or in bands."""
    smooth = (0.5 + field(side, random, 3) * random.choice([0, 0.03, 0.3])).clip(0, 1)
    bands = random.choice([255, 255, random.integers(2, 30)])
    return np.asarray((smooth * bands).round() / bands)


def _inked(side: int, random: Generator) -> Array:
    makers = [_repeated, _periodic, _chart, _ground, lambda *given: 0.5 + waves(*given) / 2]
    shades = makers[random.choice(len(makers), p=[0.4, 0.27, 0.17, 0.12, 0.04])](side, random)
    if random.random() < 0.1:
        shades = blurred(shades, between(random, 0.4, 1.5))
    paper = random.random(3 if random.random() < 0.5 else 1)
    ink = random.random(len(paper)) if random.random() < 0.5 else paper < 0.5
    paper = paper.round() if random.random() < 0.4 else paper
    return np.asarray(paper + shades[..., None] * (ink - paper) * np.ones(3))


def drawing(side: int, random: Generator) -> Floats:
    makers = [_inked, graphic, leaves, specimen]
    first, second = (makers[n] for n in random.choice(len(makers), 2, p=[0.5, 0.33, 0.13, 0.04]))
    page = floats(first(side, random))
    if random.random() < 0.25:
        rows, columns = (slice(*np.sort(random.integers(-30, side + 30, 2).clip(0))) for _ in "yx")
        page[rows, columns] = second(side, random)[rows, columns]
    return page
