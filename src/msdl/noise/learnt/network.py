"""The network: each tile is judged in the light of all the others (Zaheer et al. 2017)."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from msdl.noise.learnt.tiles import OCTAVES, describe
from msdl.runtime.archives import read_arrays
from msdl.runtime.arrays import Array, Arrays, Floats, Tensor, floats

KINDS = ("none", "white", "blurred", "processed")  # the last by a camera, or by JPEG
SHIPPED = Path(__file__).parent / "network.npz"
_WIDTH, _BLOCKS = 128, 3


def predict(model: Mapping[str, Tensor], features: Tensor) -> tuple[Tensor, Tensor]:
    """From (image, tile, feature), the logits of `KINDS` and each tile's log sigmas.

    Those are by plane and octave, relative to the features' unit.
    """

    def layer(name: str, values: Tensor) -> Tensor:
        return values @ model[name][1:] + model[name][0]

    state = layer("input", features)
    for block in range(_BLOCKS):
        attention = layer(f"attention{block}", state).clip(min=0) ** 2 + 0.01
        context = ((attention * state).sum(1) / attention.sum(1))[:, None]
        hidden = layer(f"own{block}", state) + layer(f"context{block}", context)
        state = state + layer(f"update{block}", hidden.clip(min=0))
    logs = layer("sigmas", state).reshape(*features.shape[:2], 3, OCTAVES)
    return layer("kinds", state.mean(1)), logs


@cache
def _shipped() -> Arrays:
    return {name: floats(weights) for name, weights in read_arrays(SHIPPED).items()}


def judge(tiles: Floats) -> tuple[dict[str, float], Array]:
    """The chance of each kind of noise, and its sigma by tile, opponent plane and octave."""
    logits, sigmas = [], []
    for planes in np.split(tiles, 2 if tiles.shape[1] == 2 else 1, axis=1):  # grey, or colour
        features, unit = describe(planes)
        own, logs = predict(_shipped(), features[None])
        logits.append(own[0] - own.max())
        sigmas.append(unit * np.exp(logs[0, :, : planes.shape[1]].astype(float)))
    odds = np.exp(np.mean(logits, axis=0, dtype=float))
    return dict(zip(KINDS, odds / odds.sum(), strict=True)), np.concatenate(sigmas, axis=1)


def initial_model(features: int, random: np.random.Generator) -> Arrays:
    """The first row of each layer is its bias."""
    parts = ("attention", "own", "context", "update")
    shapes = {f"{part}{block}": (_WIDTH, _WIDTH) for block in range(_BLOCKS) for part in parts}
    shapes |= {"input": (features, _WIDTH), "kinds": (_WIDTH, len(KINDS))}
    shapes |= {"sigmas": (_WIDTH, 3 * OCTAVES)}
    return {
        name: floats(random.normal(0, 0.5 / inputs**0.5, (inputs + 1, outputs)))
        for name, (inputs, outputs) in shapes.items()
    }
