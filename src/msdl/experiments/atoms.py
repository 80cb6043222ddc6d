"""Measurements on IMF dictionaries: Chen et al.'s Figures 4 and 5."""

from typing import Any

import numpy as np

from msdl.denoisers.remd import learn, learn_tolerance, refined_atoms
from msdl.denoisers.settings import RemdLearning
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.imf import oscillation
from msdl.experiments.errors import dct_rival, nre, probe_patches
from msdl.patches.extraction import sample, unit_rows
from msdl.runtime.arrays import Array, Arrays, Floats

_SPARSITY = 10
_SMALL_SPARSITY = 5  # for 8x8 patches
_SPARSITIES = [2, 5, 10, 15, 20, 30]


def _sized(settings: dict[str, Any], size: int, **changes: Any) -> RemdLearning:
    """As many atoms as the DCT that they are compared with."""
    return RemdLearning.model_validate(
        settings | {"patch_size": size, "atoms": len(dct_rival(size))} | changes
    )


def _describe(atoms: Floats) -> dict[str, Any]:
    gaps, amplitudes = oscillation(atoms)
    return {"atoms": atoms, "frequencies": 0.5 / gaps, "amplitudes": amplitudes}


def _against_sparsity(probes: Floats, size: int, **dictionaries: Floats) -> dict[str, Any]:
    rivals = dictionaries | {"dct": dct_rival(size)}
    curves = {f"sparsity_{name}": nre(probes, atoms, _SPARSITIES) for name, atoms in rivals.items()}
    return curves | {"sparsities": _SPARSITIES}


def _coherences(atoms: Floats) -> Array:
    unit = unit_rows(atoms)
    return np.asarray(np.abs(unit @ unit.T)[np.triu_indices(len(atoms), 1)])


def refined(
    clean: Arrays, decomposed: Arrays, size: int, patches: int, settings: dict[str, Any]
) -> dict[str, Any]:
    examples = Examples([clean["image"]], 0, [decomposed["modes"]])
    atoms, probes = (
        refined_atoms(examples, _sized(settings, size)),
        probe_patches(clean["image"], size, patches),
    )
    # Atoms are chosen group by group in turn, so any prefix is the refinement to that size.
    removed = np.arange(8) * len(atoms) // 8
    sizes = [side for side in (8, 12, 16, 24, 32) if side <= size]
    by_size = []
    for side in sizes:
        rivals = refined_atoms(examples, _sized(settings, side)), dct_rival(side)
        by_size.append(
            [nre(probe_patches(clean["image"], side, patches), r, [_SPARSITY])[0] for r in rivals]
        )
    return (
        _describe(atoms)
        | _against_sparsity(probes, size, imf=atoms)
        | {
            "removed": removed,
            "removed_nre": [nre(probes, atoms[: len(atoms) - n], [_SPARSITY])[0] for n in removed],
        }
        | {"sizes": sizes, "size_imf": np.array(by_size)[:, 0], "size_dct": np.array(by_size)[:, 1]}
        | {"sparsity": _SPARSITY}
    )


def tolerant(
    clean: Arrays, decomposed: Arrays, size: int, patches: int, settings: dict[str, Any]
) -> dict[str, Any]:
    image = clean["image"]
    examples = Examples([image], 0, [decomposed["modes"]])
    large = _sized(settings, size, iterations=3, clean_sparsity=_SPARSITY)
    before = refined_atoms(examples, large)
    training = sample([image], size, 5 * patches, np.random.default_rng(large.learning_seed))
    after = before @ learn_tolerance(unit_rows(before), training, 0, large)["tolerance"].T
    counts, probes = (
        [int(patches * share) for share in (0.25, 0.5, 1, 2.5, 5)],
        probe_patches(image, 8, patches),
    )
    learnt = [learn(examples, _sized(settings, 8, patches=count)) for count in counts]
    coherences = {"before": _coherences(before), "after": _coherences(after)}
    return (
        _describe(after)
        | _against_sparsity(probe_patches(image, size, patches), size, imf=before, tolerant=after)
        | {
            f"coherence_{name}": np.histogram(v, 40, (0, 1))[0] / len(v)
            for name, v in coherences.items()
        }
        | {f"mean_coherence_{name}": v.mean() for name, v in coherences.items()}
        | {"counts": counts, "sparsity": _SMALL_SPARSITY}
        | {
            "count_tolerant": [
                nre(probes, model["atoms"], [_SMALL_SPARSITY])[0] for model in learnt
            ]
        }
        | {"count_imf": nre(probes, learnt[0]["base"], [_SMALL_SPARSITY]) * len(counts)}
        | {"count_dct": nre(probes, dct_rival(8), [_SMALL_SPARSITY]) * len(counts)}
    )


def transfer(model: Arrays, images: list[Arrays], patches: int) -> dict[str, Any]:
    """The dictionaries of the five training images, on each of the unrelated test images."""
    size = int(model["atoms"].shape[1] ** 0.5)
    probes = [probe_patches(entry["image"], size, patches) for entry in images]
    rivals = {"imf": model["base"], "tolerant": model["atoms"], "dct": dct_rival(size)}
    return {
        name: [nre(p, atoms, [_SMALL_SPARSITY])[0] for p in probes]
        for name, atoms in rivals.items()
    }
