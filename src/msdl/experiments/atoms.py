"""Measurements on IMF dictionaries: Chen et al.'s Figures 4 and 5."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from msdl.denoisers.remd import learn_tolerance, refined_atoms
from msdl.denoisers.settings import RemdLearning
from msdl.dictionaries.examples import Examples
from msdl.dictionaries.imf import oscillation
from msdl.experiments import Entry
from msdl.experiments.errors import SPARSITIES, dct_rival, nre, probe_patches
from msdl.patches.extraction import sample, unit_rows
from msdl.runtime.arrays import Array, Arrays, Floats, floats

_SPARSITY = 5  # where a plot's axis is something else


def _sized(settings: dict[str, Any], size: int, **changes: Any) -> RemdLearning:
    """As many atoms as the DCT that they are compared with."""
    return RemdLearning.model_validate(
        settings | {"patch_size": size, "atoms": len(dct_rival(size))} | changes
    )


def _describe(**dictionaries: Floats) -> dict[str, Any]:
    described: dict[str, Any] = {}
    for name, atoms in dictionaries.items():
        gaps, amplitudes = oscillation(atoms)
        described |= {f"frequencies_{name}": 0.5 / gaps, f"amplitudes_{name}": amplitudes}
    return described | {"atoms": atoms}


def _against_sparsity(probes: Floats, size: int, **dictionaries: Floats) -> dict[str, Any]:
    rivals = dictionaries | {"dct": dct_rival(size)}
    curves = {f"sparsity_{name}": nre(probes, atoms) for name, atoms in rivals.items()}
    return curves | {"sparsities": SPARSITIES, "sparsity": _SPARSITY}


def _sides(largest: int) -> list[int]:
    return sorted({largest, *(side for side in (8, 12, 16, 24) if side < largest)})


def _adjusted(
    atoms: Floats, image: Floats, patches: int, settings: dict[str, Any], **changes: Any
) -> Floats:
    """B times the atoms. A large B is costly, and gets three rounds."""
    size = math.isqrt(atoms.shape[1])
    fewer = {"iterations": 3, "clean_sparsity": 10} if size > 8 else {}
    chosen = _sized(settings, size, **fewer | changes)
    training = sample([image], size, patches, np.random.default_rng(chosen.learning_seed))
    return floats(atoms @ learn_tolerance(unit_rows(atoms), training, 0, chosen)["tolerance"].T)


def _coherences(atoms: Floats) -> Array:
    unit = unit_rows(atoms)
    return np.asarray(np.abs(unit @ unit.T)[np.triu_indices(len(atoms), 1)])


def refined(
    clean: Arrays, decomposed: Arrays, size: int, patches: int, settings: dict[str, Any]
) -> dict[str, Any]:
    examples = Examples([clean["image"]], 0, [decomposed["modes"]])
    by_size = []
    for side in _sides(size):
        atoms = refined_atoms(examples, _sized(settings, side))
        probes = probe_patches(clean["image"], side, patches)
        by_size.append([nre(probes, rival, [_SPARSITY])[0] for rival in (atoms, dct_rival(side))])
    # Atoms are chosen group by group in turn, so any prefix is the refinement to that size.
    removed = np.arange(8) * len(atoms) // 8
    return (
        _describe(imf=atoms)
        | _against_sparsity(probes, size, imf=atoms)
        | {"removed": removed, "sizes": _sides(size)}
        | {"removed_nre": [nre(probes, atoms[: len(atoms) - n], [_SPARSITY])[0] for n in removed]}
        | dict(zip(("size_imf", "size_dct"), np.transpose(by_size), strict=True))
    )


def tolerant(
    clean: Arrays, decomposed: Arrays, size: int, patches: int, settings: dict[str, Any]
) -> dict[str, Any]:
    image = clean["image"]
    examples = Examples([image], 0, [decomposed["modes"]])
    before, small = (refined_atoms(examples, _sized(settings, side)) for side in (size, 8))
    pair = {"imf": before, "tolerant": _adjusted(before, image, 5 * patches, settings)}
    counts = [int(patches * share) for share in (0.25, 0.5, 1, 2.5, 5)]
    probes = probe_patches(image, 8, patches)
    by_count = {
        "tolerant": [_adjusted(small, image, count, settings) for count in counts],
        "imf": [small] * len(counts),
        "dct": [dct_rival(8)] * len(counts),
    }
    result = _describe(**pair) | _against_sparsity(
        probe_patches(image, size, patches), size, **pair
    )
    for name, atoms in pair.items():
        counted = np.histogram(_coherences(atoms), 40, (0, 1))[0]
        result[f"coherence_{name}"] = counted / counted.sum()
    for name, series in by_count.items():
        result[f"count_{name}"] = [nre(probes, atoms, [_SPARSITY])[0] for atoms in series]
    return result | {"counts": counts}


def _rows(
    probes: Floats, dictionaries: dict[str, Floats], **labels: Any
) -> Iterator[dict[str, Any]]:
    for name, atoms in dictionaries.items():
        pairs = _coherences(atoms)
        shares = {"below": pairs <= 0.3, "between": (pairs >= 0.1) & (pairs <= 0.3)}
        row = labels | {"dictionary": name, "coherence": pairs.mean()}
        row |= {f"share_{kind}": inside.mean() for kind, inside in shares.items()}
        for sparsity, error in zip(SPARSITIES, nre(probes, atoms), strict=True):
            yield row | {"sparsity": sparsity, "nre": error}


def evidence(
    clean: list[Entry], decomposed: list[Entry], size: int, patches: int, settings: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """Figures 4 and 5 on each image, at each sparsity."""
    for entry, modes in zip(clean, decomposed, strict=True):
        image = entry["image"]
        for side in _sides(size):
            atoms = refined_atoms(Examples([image], 0, [modes["modes"]]), _sized(settings, side))
            rivals = {"imf": atoms, "half": atoms[: len(atoms) // 2], "dct": dct_rival(side)}
            adjusted = partial(_adjusted, atoms, image, 5 * patches, settings)
            if side in (8, size):
                rivals["tolerant"] = adjusted()
            if side == 8:
                rivals["proximal"] = adjusted(scheme="proximal")
                rivals["unpenalised"] = adjusted(beta=0)
                rivals["proximal-unpenalised"] = adjusted(scheme="proximal", beta=0)
            labels = {"image": entry["name"], "side": side, "largest": side == size}
            yield from _rows(probe_patches(image, side, patches), rivals, **labels)


def transfer(model: Arrays, images: list[Entry], patches: int) -> Iterator[dict[str, Any]]:
    """The dictionaries of the five training images, on each of the unrelated test images."""
    size = math.isqrt(model["atoms"].shape[1])
    rivals = {"imf": model["base"], "tolerant": model["atoms"], "dct": dct_rival(size)}
    for entry in images:
        yield from _rows(probe_patches(entry["image"], size, patches), rivals, image=entry["name"])
