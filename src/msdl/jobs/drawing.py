"""Experiments, tables and figures as jobs."""

import pkgutil
from typing import Any

import numpy as np

from msdl.jobs.batches import write_batch
from msdl.runtime.threads import single_threaded_blas


def measure(outputs: list[str], function: str, inputs: dict[str, Any]) -> None:
    experiment = pkgutil.resolve_name(function)
    with single_threaded_blas():
        write_batch(
            outputs[0], [{name: np.asarray(value) for name, value in experiment(**inputs).items()}]
        )


def table(outputs: list[str], function: str, inputs: dict[str, Any], note: str) -> None:
    pkgutil.resolve_name(function)(**inputs).write(*outputs, note)


def figure(outputs: list[str], function: str, inputs: dict[str, Any], note: str) -> None:
    from msdl.report.style import save_figure

    save_figure(pkgutil.resolve_name(function)(**inputs), outputs, note)
