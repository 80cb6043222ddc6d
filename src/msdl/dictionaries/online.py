"""Online dictionary learning (Mairal et al. 2010), with forgetting and a falling lambda."""

from collections.abc import Callable

import numpy as np

from msdl.runtime.arrays import Floats
from msdl.runtime.progress import steps

BATCH = 1000  # signals
FORGETTING = 0.9


def learn_online(
    batches: int,
    weight: float,
    measure: Callable[[float], Floats],
    update: Callable[[Floats], None],
    forgetting: bool = True,
    annealing: bool = True,
) -> None:
    """`measure` codes a fresh batch at a lambda, and returns [A | B], the sums of a a' and a x'.

    `update` fits the atoms to the running sums. Lambda falls to `weight` by half way.
    """
    sums = np.zeros((), np.float32)
    for progress in steps(np.linspace(0, 1, batches)):
        raised = np.interp(progress, [0, 0.1, 0.5], [3.3, 2, 1]) if annealing else 1
        sums = (FORGETTING if forgetting else 1) * sums + measure(weight * raised)
        update(sums)
