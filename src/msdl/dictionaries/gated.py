"""The `hybrid` dictionaries that version 0.1.0 saved: two scales of atoms with learnt gains.

Everything is in units of sigma. A step codes the current estimate and the residual (noisy minus
estimate) over its atoms, sets each coefficient's gain from the activity of all the others, and
adds the synthesised correction to the estimate.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from msdl.patches.aggregation import Estimates, aggregate
from msdl.patches.extraction import extract, remove_means
from msdl.patches.grid import Grid
from msdl.runtime.arrays import Arrays, Floats, Ints
from msdl.runtime.progress import steps


class _Scale(NamedTuple):
    size: int
    stride: int
    atoms: int


_SCALES = (_Scale(16, 4, 128), _Scale(8, 2, 64))
_SIGMA_RANGE = (4, 100)  # outside it, the gains act as at its ends


def step_count(model: Arrays) -> int:
    return sum(name.startswith("atoms_") for name in model)


def shapes(passes: int) -> dict[str, tuple[int, int]]:
    found: dict[str, tuple[int, int]] = {}
    for number, (size, _, count) in enumerate(_SCALES * passes):
        step = dict.fromkeys(("strength", "agreement", "restore", "amplify"), (count, count))
        step |= dict.fromkeys(("analysis", "detection"), (size**2, count))
        step |= {"atoms": (count, size**2), "bias": (2, count)}
        found |= {f"{name}_{number}": shape for name, shape in step.items()}
    return found


def corrected(model: Arrays, noisy: Floats, estimate: Floats, sigma: float) -> Floats:
    """Overwrites `estimate`."""
    for number in steps(range(step_count(model))):
        size, stride, _ = _SCALES[number % len(_SCALES)]
        end = f"_{number}"
        step = {name.removesuffix(end): v for name, v in model.items() if name.endswith(end)}
        correct = partial(_corrections, step, size, noisy, estimate, sigma)
        sums = aggregate(noisy.shape, size, Grid.square(stride), correct, batch=1024)
        estimate += sigma * sums.average()
    return estimate


def _corrections(
    step: Arrays,
    size: int,
    noisy: Floats,
    estimate: Floats,
    sigma: float,
    rows: Ints,
    columns: Ints,
) -> Estimates:
    own = extract(estimate, rows, columns, size)
    residual = extract(noisy, rows, columns, size) - own
    remove_means(own)
    unit, level = np.float32(1 / sigma), np.float32(np.log(np.clip(sigma, *_SIGMA_RANGE) / 25))
    code, missed = (own * unit) @ step["analysis"], (residual * unit) @ step["detection"]
    code /= 2 + abs(code)
    activity = abs(code) @ step["strength"] + (code * missed) @ step["agreement"]
    context = (activity + (step["bias"][0] + level * step["bias"][1])).clip(min=0)
    scaled = missed * (context @ step["restore"]) + code * (context @ step["amplify"])
    return Estimates(scaled @ step["atoms"], rows, columns)
