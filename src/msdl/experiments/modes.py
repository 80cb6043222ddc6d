"""Measurements on decompositions: Chen et al.'s Figures 1 and 3."""

from typing import Any

import numpy as np

from msdl.dictionaries.imf import raw_atoms
from msdl.emd.envelopes import extrema
from msdl.emd.robust import RobustEmd
from msdl.experiments.errors import nre, probe_patches
from msdl.runtime.arrays import Array, Arrays

SPARSITY = 5
RAW_ATOMS = 2048


def _largest_correlation(imfs: Array) -> float:
    return float(np.abs(np.triu(np.atleast_2d(np.corrcoef(imfs.reshape(len(imfs), -1))), 1)).max())


def sifting(masked: Arrays, unmasked: Arrays, settings: dict[str, Any]) -> dict[str, Any]:
    """The first sifting step along the middle row, and how well the IMFs separate."""
    modes = masked["modes"]
    image, imfs = modes.sum(axis=0), modes[:-1]
    emd = RobustEmd(**{name: value for name, value in settings.items() if name != "emd"})
    envelopes = emd.solver().solve(image, extrema(image, emd.window(0)))
    crossings = [np.mean(np.diff(imf > np.median(imf))) for imf in imfs]
    return {
        "image": image,
        "imf": imfs[0],
        "row": len(image) // 2,
        "envelopes": envelopes[:, len(image) // 2],
        "periods": 2 / np.maximum(crossings, 1e-9),
        "correlation": _largest_correlation(imfs),
        "unmasked_correlation": _largest_correlation(unmasked["modes"][:-1]),
    }


def robustness(
    clean: Arrays, remd: list[dict[str, Any]], uoa: list[dict[str, Any]], patches: int
) -> dict[str, Any]:
    """The NRE of clean patches over a random sample of each noisy image's raw dictionary.

    Each EMD comes at the noise level that Figure 2 shows, then at each level of the curve.
    """
    probes = probe_patches(clean["image"], 8, patches)

    def error(modes: Array) -> float:
        raw = raw_atoms(list(modes[:-1]), 8, 4)
        return nre(probes, np.random.default_rng(0).permutation(raw)[:RAW_ATOMS], [SPARSITY])[0]

    modes = remd[0]["modes"]
    noise = modes.sum(axis=0) - clean["image"]
    result = {"sigmas": [level["sigma"] for level in remd[1:]], "sigma": remd[0]["sigma"]}
    for emd, (shown, *levels) in {"remd": remd, "uoa": uoa}.items():
        result[f"{emd}_nre"] = [error(level["modes"]) for level in levels]
        result[f"{emd}_seconds"] = shown["solve_seconds"]
    correlation = np.corrcoef(modes[0].ravel(), noise.ravel())[0, 1]
    return result | {"noise_correlation": correlation, "sparsity": SPARSITY, "atoms": RAW_ATOMS}
