"""The learning methods' objectives: Chen et al.'s Figure 9."""

from typing import Any


def objectives(cases: list[dict[str, Any]]) -> dict[str, Any]:
    """Each objective as recorded, and normalised from 1 at its first value to 0 at its last."""
    result: dict[str, Any] = {"names": [case["name"] for case in cases], "sigmas": [case["sigma"] for case in cases]}
    for number, case in enumerate(cases):
        for name, model in case["models"].items():
            trace = result[f"{name}_{number}"] = model["objective"]
            if len(trace):
                result[f"{name}_{number}_normalised"] = (trace - trace[-1]) / (trace[0] - trace[-1] or 1)
    return result
