"""What the networks learn from: clean planes, and a strength of noise for them."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from msdl.images.colour import opponent_axes
from msdl.network.drawings import drawing
from msdl.network.photographs import crop, photograph, tint
from msdl.network.unet import SIGMA_RANGE
from msdl.noise.learnt.scenes import between
from msdl.runtime.arrays import Floats, floats

SIDE = 128
_DRAWN = 0.22
_USUAL_SIGMAS, _PLAIN_SIGMAS = (6, 70), (4, 70)


def clean_planes(
    photos: Sequence[Floats], planes: int, plain: float, random: Generator
) -> tuple[float, Floats]:
    """A sigma, then brightness and perhaps a colour plane, scaled as the front end scales them.

    A share `plain` of the tiles are grey photographs that nothing was mixed with.
    """
    if plain and random.random() < plain:
        return between(random, *_PLAIN_SIGMAS), crop(photos, SIDE, random, plain=True)[None]
    drawn = random.random() < _DRAWN
    sigma = between(
        random, *(SIGMA_RANGE if random.random() < 0.15 + 0.6 * drawn else _USUAL_SIGMAS)
    )
    if drawn:
        axes = opponent_axes(3)[[0, int(random.integers(1, 3))][:planes]]
        return sigma, floats(np.tensordot(axes * 255 / 3**0.5, drawing(SIDE, random), (1, 2)))
    grey = photograph(photos, SIDE, random)
    return sigma, floats([grey, tint(grey, photos, random)] if planes > 1 else [grey])
