"""The learning methods' objectives: Chen et al.'s Figure 9."""

from typing import Any

from msdl.denoisers.octobos import learn
from msdl.denoisers.settings import OctobosLearning
from msdl.dictionaries.examples import Examples


def objectives(
    noisy: list[dict[str, Any]], octobos: dict[str, Any], **learnt: list[dict[str, Any]]
) -> dict[str, Any]:
    """Each objective as recorded, and normalised from 1 at its first value to 0 at its last.

    OCTOBOS's denoiser changes the sparsities, and with them its objective, in every iteration.
    So it learns from the noisy image anew, at the fixed sparsity that its paper analyses.
    """
    result: dict[str, Any] = {
        "names": [case["name"] for case in noisy],
        "sigmas": [case["sigma"] for case in noisy],
    }
    for number, case in enumerate(noisy):
        fixed = learn(Examples([case["image"]]), OctobosLearning(**octobos))
        models = {name: cases[number] for name, cases in learnt.items()}
        for name, model in (models | {"octobos": fixed}).items():
            trace = result[f"{name}_{number}"] = model["objective"]
            if len(trace):
                result[f"{name}_{number}_normalised"] = (trace - trace[-1]) / (
                    trace[0] - trace[-1] or 1
                )
    return result
