"""Measurements on decompositions: Chen et al.'s Figures 1 and 3."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from msdl.denoisers.decomposition import robust_emd
from msdl.dictionaries.imf import raw_atoms
from msdl.experiments import Entry
from msdl.experiments.errors import SPARSITIES, nre, probe_patches
from msdl.runtime.arrays import Array, Arrays, Floats

_SPARSITY = 5
_RAW_ATOMS = 2048


def sifting(clean: Arrays, decomposed: Arrays, settings: dict[str, Any]) -> dict[str, Any]:
    """The first IMF, and the first envelopes along a stretch of the row that oscillates most."""
    image, imf = clean["image"], decomposed["modes"][0]
    emd = robust_emd(0, settings)
    columns = np.arange(image.shape[1])[-160:]
    row = np.abs(imf[:, columns]).sum(axis=1).argmax()
    envelopes = emd.envelopes(image, emd.window_at(0))[:, row]
    return {"image": image, "imf": imf, "row": row, "columns": columns, "envelopes": envelopes}


def _raw_errors(probes: Floats, modes: Array, sparsities: Sequence[int]) -> list[float]:
    """The NRE of clean patches over a random sample of the raw dictionary."""
    raw = raw_atoms(list(modes[:-1]), 8, 4)
    return nre(probes, np.random.default_rng(0).permutation(raw)[:_RAW_ATOMS], sparsities)


def robustness(clean: Arrays, patches: int, **emds: list[Entry]) -> dict[str, Any]:
    """Each EMD comes at the noise level that Figure 2 shows, then at each level of the curve."""
    probes = probe_patches(clean["image"], 8, patches)
    result: dict[str, Any] = {"sparsity": _SPARSITY, "atoms": _RAW_ATOMS}
    for emd, (shown, *levels) in emds.items():
        result[f"{emd}_nre"] = [_raw_errors(probes, v["modes"], [_SPARSITY])[0] for v in levels]
        result[f"{emd}_seconds"] = shown["solve_seconds"]
        result[f"{emd}_siftings"] = shown["siftings"]
        result |= {"sigmas": [level["sigma"] for level in levels], "sigma": shown["sigma"]}
    return result


def raw_errors(clean: list[Entry], patches: int, **emds: list[Entry]) -> Iterator[dict[str, Any]]:
    """Figure 3 on each image, at each sparsity."""
    probes = {entry["name"]: probe_patches(entry["image"], 8, patches) for entry in clean}
    for emd, entries in emds.items():
        strongest = max(entry["sigma"] for entry in entries)
        for entry in entries:
            row = {"image": entry["name"], "emd": emd, "sigma": entry["sigma"]}
            row |= {"strongest": entry["sigma"] == strongest, "seconds": entry["decompose_seconds"]}
            errors = _raw_errors(probes[entry["name"]], entry["modes"], SPARSITIES)
            for sparsity, error in zip(SPARSITIES, errors, strict=True):
                yield row | {"sparsity": sparsity, "nre": error}


def _correlation(first: Array, second: Array) -> float:
    return abs(float(np.corrcoef(first.ravel(), second.ravel())[0, 1]))


def _describe(entry: Entry, clean: Floats) -> dict[str, Any]:
    modes = entry["modes"]
    imfs, noise = modes[:-1], modes.sum(axis=0) - clean
    pairs = [_correlation(imf, other) for n, imf in enumerate(imfs) for other in imfs[:n]]
    crossings = np.array([np.diff(imf > np.median(imf)).mean() for imf in imfs])
    shown = {"first": modes[0], "second": modes[:2][-1], "rest": modes[2:].sum(axis=0)}
    sifts, masked_sifts, capped = np.reshape(entry["siftings"], (-1, 3)).sum(axis=0)
    return {
        "largest_correlation": max(pairs, default=None),
        "mean_correlation": np.mean(pairs) if pairs else None,
        "slowing": min(crossings[:-1] / crossings[1:], default=None),
        **{
            f"noise_in_{k}": _correlation(v, noise) if entry["sigma"] else None
            for k, v in shown.items()
        },
        "sifts": sifts,
        "all_sifts": sifts + masked_sifts,
        "capped": capped,
    }


def separation(originals: list[Entry], **arms: list[Entry]) -> Iterator[dict[str, Any]]:
    """How far each decomposition keeps scales and noise apart, and how many sifts it took."""
    for arm, entries in arms.items():
        for original, entry in zip(originals, entries, strict=True):
            yield {"image": entry["name"], "arm": arm} | _describe(entry, original["image"])
