"""A two-scale dictionary whose shrinkage is learnt: the steps of the `hybrid` method.

Everything is in units of sigma. A step codes the current estimate and the residual (noisy minus
estimate) over its atoms, sets each coefficient's gain from the activity of all the others, and
adds the synthesised correction to the estimate.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from msdl.dictionaries.dct import orthonormal_dct
from msdl.runtime.arrays import Arrays, floats

Tensor = Any  # a NumPy array in use, a PyTorch tensor in training
SIGMA_RANGE = (4, 100)


class Scale(NamedTuple):
    size: int
    stride: int
    atoms: int


SCALES = (Scale(16, 4, 128), Scale(8, 2, 64))


def noise_level(sigma: Any) -> Any:
    """How the gains learn of sigma; outside the range trained on, they act as at its ends."""
    return floats(np.log(np.clip(sigma, *SIGMA_RANGE) / 25))


def steps_of(model: Mapping[str, Tensor]) -> list[tuple[Scale, dict[str, Tensor]]]:
    steps: dict[int, dict[str, Tensor]] = {}
    for key, weights in model.items():
        name, number = key.rsplit("_", 1)
        steps.setdefault(int(number), {})[name] = weights
    return [(SCALES[number % len(SCALES)], steps[number]) for number in sorted(steps)]


def correction(
    step: Mapping[str, Tensor], estimate: Tensor, residual: Tensor, level: Tensor
) -> Tensor:
    """Map mean-free patches of the estimate, and patches of the residual, to corrections."""
    code = estimate @ step["analysis"]
    code = code / (2 + abs(code))
    missed = residual @ step["detection"]
    activity = abs(code) @ step["strength"] + (code * missed) @ step["agreement"]
    context = (activity + (step["bias"][0] + level * step["bias"][1])).clip(min=0)
    return (missed * (context @ step["restore"]) + code * (context @ step["amplify"])) @ step[
        "atoms"
    ]


def initial_model(passes: int, random: np.random.Generator) -> Arrays:
    """DCT atoms, and gains near zero: at first every step leaves the estimate as it is."""
    model: Arrays = {}
    for number, (size, _, count) in enumerate(SCALES * passes):
        atoms = orthonormal_dct(size)[np.arange(1, count + 1) % size**2]
        spreads = {"strength": 0.5 / count**0.5, "agreement": 0.2 / count**0.5}
        spreads |= {"restore": 0.002, "amplify": 0.002}
        step: Arrays = {
            name: random.normal(0, spread, (count, count)) for name, spread in spreads.items()
        }
        step |= {
            "analysis": atoms.T,
            "detection": atoms.T,
            "atoms": atoms,
            "bias": np.zeros((2, count)),
        }
        model |= {f"{name}_{number}": floats(weights).copy() for name, weights in step.items()}
    return model
