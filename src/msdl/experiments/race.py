"""Online learning against K-SVD, in time to equal quality (Shen et al., Section 2.3).

Both learn 256 atoms of 8x8 from the DCT, with the same patches, coder and number of passes.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from msdl.dictionaries.hierarchical import update_cell
from msdl.dictionaries.ksvd import fit_atoms
from msdl.dictionaries.online import BATCH, FORGETTING
from msdl.experiments import Entry
from msdl.experiments.errors import dct_rival, nre, probe_patches
from msdl.patches.extraction import sample, unit_rows
from msdl.runtime.arrays import Array, Floats
from msdl.runtime.threads import spans
from msdl.sparse.pursuit import Pursuit
from msdl.study.stages import timed

_SIZE, _SPARSITY, _PASSES = 8, 5, 10
_CHECKED_EVERY = 4  # mini-batches
Steps = Iterator[Callable[[], Any]]


def _batch_steps(atoms: Floats, patches: Floats) -> Steps:
    random = np.random.default_rng(0)
    for _ in range(_PASSES):
        yield partial(fit_atoms, atoms, patches, _SPARSITY, 0, 1, random)


def _online_steps(atoms: Floats, patches: Floats, kept: float) -> Steps:
    every, pixels = np.arange(len(atoms)), np.arange(_SIZE**2)
    sums = np.zeros((len(atoms), len(atoms) + _SIZE**2), np.float32)

    def learn(batches: list[slice]) -> None:
        for span in batches:
            found = Pursuit(atoms).code(batch := patches[span], _SPARSITY)
            codes = csr_array((found.values, found.atoms, found.starts), (len(batch), len(atoms)))
            sums[:] = kept * sums + codes.T @ np.hstack([codes.toarray(), batch])
            update_cell(atoms, sums, every, pixels)
            atoms[:] = unit_rows(atoms)

    batches = list(spans(len(patches), BATCH)) * _PASSES
    for span in spans(len(batches), _CHECKED_EVERY):
        yield partial(learn, batches[span])


def _trace(
    learner: Callable[[Floats], Steps], probes: Floats, goal: float = 0
) -> tuple[Array, Array]:
    """CPU seconds so far, and the error on other patches, after each step up to the goal."""
    atoms, after = dct_rival(_SIZE).copy(), []
    for step in learner(atoms):
        after.append((timed(step)[1], *nre(probes, atoms, [_SPARSITY])))
        if after[-1][1] <= goal:
            break
    seconds, errors = np.transpose(after)
    return np.cumsum(seconds), errors


def evidence(clean: list[Entry], patches: int) -> Iterator[dict[str, Any]]:
    """The time that each needs for the least error that both reach."""
    for entry, (supply, times) in product(clean, {"few": 5, "many": 25}.items()):
        training = sample([entry["image"]], _SIZE, times * patches, np.random.default_rng(0))
        probes = probe_patches(entry["image"], _SIZE, patches)
        batch = _trace(partial(_batch_steps, patches=training), probes)
        for past, kept in {"fades": FORGETTING, "stays": 1}.items():
            online = _trace(
                partial(_online_steps, patches=training, kept=kept), probes, batch[1].min()
            )
            goal = max(online[1].min(), batch[1].min())
            row = {"image": entry["name"], "supply": supply, "past": past, "nre": goal}
            for learner, (seconds, errors) in {"online": online, "ksvd": batch}.items():
                yield row | {"learner": learner, "seconds": seconds[np.argmax(errors <= goal)]}
