"""Synthetic pictures whose noise is known, as the network's features and right answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from msdl.images.colour import opponent_axes
from msdl.noise.learnt import camera, scenes, tiles
from msdl.noise.learnt.network import KINDS
from msdl.runtime.arrays import Array, Floats, floats

_SIDE = 6 * tiles.SIDE
_FLAT = 1.35  # the greatest ratio between the three finest octaves of white noise
# The noise's least share of a tile's amplitude in an octave.
_VISIBLE = {"white": 0.5, "blurred": 0.7, "processed": 0.7}


class Example(NamedTuple):
    features: Array
    log_sigmas: Array  # by tile, plane and octave; NaN where there is nothing to learn
    kind: int


def _scene(photos: Sequence[Floats], side: int, sharp: float, random: Generator) -> Floats:
    """`sharp` is the chance that it is not enlarged."""
    zoom = scenes.between(random, *((0.7, 1.3) if random.random() < sharp else (1, 8)))
    return scenes.scene(photos, side, 1 if 0.85 < zoom < 1.15 else zoom, random)


class _Pair(NamedTuple):
    pictures: list[Floats]  # they differ in their noise alone
    processed: bool = False  # by a camera, or by JPEG
    drawn: bool = False


def _clean(photos: Sequence[Floats], random: Generator) -> _Pair:
    drawn = random.random() < 0.3
    picture = scenes.graphic(_SIDE, random) if drawn else _scene(photos, _SIDE, 0.85, random)
    return _Pair([camera.storage(random)(picture) if random.random() < 0.2 else picture] * 2)


def _noisy(photos: Sequence[Floats], random: Generator) -> _Pair:
    source = str(random.choice(["camera", "white", "blurred"], p=[0.42, 0.38, 0.2]))
    side = int(_SIDE * scenes.between(random, 0.45, 1.5)) if random.random() < 0.12 else _SIDE
    choice = 0.5 if source == "camera" else random.random()
    if drawn := choice < 0.12:
        scene = scenes.graphic(side, random)
    elif choice > 0.88:
        scene = scenes.specimen(side, random)
    else:
        scene = _scene(photos, side, 0.25 if source == "camera" else 0.7, random)
    if source == "camera":
        pair = camera.photographed(scene, scenes.between(random, 15, 6000), random)
    else:
        spoil = camera.with_white_noise if source == "white" else camera.with_blurred_noise
        pair = spoil(scene, random)
    pair = pair if side == _SIDE else [scenes.resized(picture, _SIDE) for picture in pair]
    if scene.max() > 1:
        return _Pair(pair)
    if random.random() < {"camera": 0.7, "white": 0.12, "blurred": 0.45}[source]:
        return _Pair(list(map(camera.storage(random), pair)), True, drawn)
    pair = [picture.clip(0, 1) for picture in pair] if random.random() < 0.5 else pair
    return _Pair(pair, source == "camera", drawn)


def _overlaid(pair: Floats, random: Generator) -> Floats:
    """With a border, a saturated patch or a caption, none of which holds noise."""
    places = np.indices((_SIDE, _SIDE)) - random.uniform(0, _SIDE, (2, 1, 1))
    distance = np.abs(places).max(axis=0) if random.random() < 0.7 else np.hypot(*places)
    near = distance < np.quantile(distance, random.uniform(0.03, 0.7))
    level = random.choice([0, 1, scenes.between(random, 1, 1000) * random.choice([-1, 1])])
    cover = scenes.graphic(_SIDE, random) if random.random() < 0.25 else level
    return floats(np.where((near if random.random() < 0.7 else ~near)[..., None], cover, pair))


def _kind(shown: Floats, sigmas: Floats, processed: bool, drawn: bool) -> int:
    """In a photograph, noise that hides under texture even in the quietest tiles counts as none."""
    fine = np.sqrt(np.square(sigmas[..., :3]).mean(axis=0)) + 0.02 * sigmas.mean()
    white = (fine.max(axis=1) <= _FLAT * fine.min(axis=1)).all()
    kind = "white" if white else "processed" if processed else "blurred"
    least = 0.1 if drawn else _VISIBLE[kind]
    visible = sigmas[..., :3] > least * shown[..., :3] + 1e-6
    hidden = visible[:, 0].any(axis=1).mean() + visible.mean() < 0.1
    return KINDS.index("none" if hidden else kind)


def examples(photos: Sequence[Floats], seed: int) -> list[Example]:
    """One picture in colour and in grey, each whole and as a few of its tiles."""
    random, made = np.random.default_rng(seed), []
    shots, processed, drawn = (_clean if random.random() < 0.28 else _noisy)(photos, random)
    pair = np.array(shots)
    pair = _overlaid(pair, random) if random.random() < 0.1 else pair
    weights = floats(np.eye(3)[1] if random.random() < 0.5 else [0.299, 0.587, 0.114])
    for pictures in (pair, pair @ weights[:, None]):
        pictures = np.rint(255 * pictures) if random.random() < 0.8 else 255 * pictures
        planes = pictures @ floats(opponent_axes(pictures.shape[3]).T)
        shown, noise = tiles.cut(planes[0]), tiles.cut((planes[0] - planes[1]) / 2**0.5)
        varied = tiles.varied(shown)
        if not varied.any():
            continue
        shown, sigmas = shown[varied], tiles.octaves(noise[varied])
        kind = _kind(tiles.octaves(shown), sigmas, processed, drawn)
        first, count = random.integers(len(shown)), int(scenes.between(random, 1, 10))
        for part in (slice(None), slice(first, first + count)):
            features, unit = tiles.describe(shown[part])
            logs = np.full((len(features), 3, tiles.OCTAVES), np.nan, np.float32)
            if sigmas.any():
                logs[:, : planes.shape[3]] = np.log(sigmas[part] / unit + 0.01)
            made.append(Example(features.astype(np.float16), logs.astype(np.float16), kind))
    return made
