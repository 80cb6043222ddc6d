"""The learning methods' objectives: Chen et al.'s Figure 9."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from msdl.denoisers.octobos import learn
from msdl.denoisers.settings import OctobosLearning
from msdl.dictionaries.dct import orthonormal_dct
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.transforms import SIZE, START_SPARSITY, Union
from msdl.experiments import Entry
from msdl.patches.extraction import sample
from msdl.runtime.arrays import Array, Floats, floats


def _octobos(image: Floats, settings: dict[str, Any], iterations: int) -> tuple[Array, float]:
    """OCTOBOS's objective, and its first value for the best multiple of the DCT.

    Its denoiser changes the sparsities, and with them the objective, in every iteration. So it
    learns anew here, with the plain updates and fixed sparsity that its paper analyses.
    """
    chosen = OctobosLearning(**settings | {"iterations": iterations, "momentum": False})
    patches = sample([image], SIZE, chosen.patches, np.random.default_rng(chosen.learning_seed))

    def cost(scale: float) -> float:
        union = Union(floats(scale * orthonormal_dct(SIZE)[None]), 0)
        labels, sparsities = np.zeros(len(patches), np.int64), np.full(len(patches), START_SPARSITY)
        return union.relabel(patches, labels, sparsities)

    scaled = minimize_scalar(cost, bounds=(0.1, 1), options={"xatol": 1e-3}).fun
    return np.r_[cost(1), learn(Examples([image]), chosen)["objective"]], scaled


def objectives(
    noisy: list[Entry], octobos: dict[str, Any], **learnt: list[Entry]
) -> dict[str, Any]:
    result = {"names": [case["name"] for case in noisy], "sigmas": [v["sigma"] for v in noisy]}
    for number, case in enumerate(noisy):
        traces = {name: cases[number]["objective"] for name, cases in learnt.items()}
        trace, scaled = _octobos(case["image"], octobos, len(traces["proximal"]) - 1)
        result |= {f"{name}_{number}": values for name, values in traces.items()}
        result[f"octobos_{number}"] = [scaled, *trace[1:]]
    return result


def iterations_to_settle(trace: Array) -> int:
    """Until it stays within a tenth of its whole fall from its last value."""
    unsettled = np.abs(trace - trace[-1]) > abs(trace[0] - trace[-1]) / 10
    return int(np.flatnonzero(unsettled).max(initial=-1) + 1)


def evidence(
    noisy: list[Entry], octobos: dict[str, Any], **learnt: list[Entry]
) -> Iterator[dict[str, Any]]:
    """Each scheme gets as many iterations. Its fall is counted from three starts."""
    for number, case in enumerate(noisy):
        traces = {name: cases[number]["objective"] for name, cases in learnt.items()}
        traces["octobos"], scaled = _octobos(case["image"], octobos, len(traces["proximal"]) - 1)
        for scheme, trace in traces.items():
            start = scaled if scheme == "octobos" else trace[0]
            yield {
                "image": case["name"],
                "scheme": scheme,
                "rises": np.count_nonzero(np.diff(trace) > 1e-6 * trace[:-1]),
                "settles": iterations_to_settle(np.r_[start, trace[1:]]),
                "settles_unscaled": iterations_to_settle(trace),
                "settles_after_one": iterations_to_settle(trace[1:]),
            }
