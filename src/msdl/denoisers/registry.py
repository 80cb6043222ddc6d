"""The methods and their stages. Imports no kernel: a stage's function is named, not loaded.

The stages' signatures, in the order that data flows through them:

    decompose(image, sigma, settings) -> arrays, with "modes"
    pretrain(examples, settings, None) -> model, from clean images
    adapt(examples, settings, start) -> model, from the image itself
    denoise(noisy, sigma, settings, model) -> image
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msdl.denoisers import settings as s
from msdl.runtime.errors import unknown_name
from msdl.runtime.validation import Strict

DEFAULT_METHOD = "hybrid"


class Stage(NamedTuple):
    function: str  # as "module:name"
    settings: type[Strict]


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    stages: dict[str, Stage]
    seconds: float  # a generous CPU time for a megapixel, for schedulers
    bytes_a_pixel: int = 48
    max_megapixels: float = 64
    min_side: int = 16
    pretraining_minutes: int = 15
    adaptation_megapixels: float = 0  # it could denoise this many in the time that it adapts
    wiener: bool = False  # it ends in a non-local Wiener filter, which leaves strong signal alone

    @property
    def generic(self) -> bool:
        """Whether it starts from a model of natural images, which the package ships."""
        return "pretrain" in self.stages and not self.chooses_training

    @property
    def chooses_training(self) -> bool:
        """Whether one learning step runs either on clean images or on the image itself."""
        return "adapt" in self.stages and self.stages["adapt"] == self.stages.get("pretrain")

    @property
    def shipped_model(self) -> Path:
        return Path(__file__).parent / "models" / f"{self.name}.npz"


def _stages(
    module: str, learn: type[Strict] | None = None, **stages: type[Strict]
) -> dict[str, Stage]:
    named = {name: Stage(f"msdl.denoisers.{module}:{name}", kind) for name, kind in stages.items()}
    if learn:
        named["pretrain"] = named["adapt"] = Stage(f"msdl.denoisers.{module}:learn", learn)
    return {
        name: named[name] for name in ("decompose", "pretrain", "adapt", "denoise") if name in named
    }


_ALL = (
    Method(
        "dct", "DCT", "OMP over the overcomplete DCT", _stages("dct", denoise=s.DctDenoising), 5
    ),
    Method(
        "gsm",
        "GSM",
        "BLS-GSM on a steerable pyramid (Portilla et al.)",
        _stages("gsm", denoise=s.GsmDenoising),
        seconds=10,
        bytes_a_pixel=200,
        max_megapixels=16,
    ),
    Method(
        "ksvd",
        "K-SVD",
        "K-SVD (Elad and Aharon)",
        _stages("ksvd", learn=s.KsvdLearning, denoise=s.OmpDenoising),
        seconds=10,
        adaptation_megapixels=0.8,
    ),
    Method(
        "epll",
        "EPLL",
        "EPLL with a Gaussian-mixture prior (Zoran and Weiss)",
        _stages("epll", pretrain=s.EpllPretraining, denoise=s.EpllDenoising),
        seconds=40,
        pretraining_minutes=60,
    ),
    Method(
        "plow",
        "PLOW",
        "patch-based locally optimal Wiener filter (Chatterjee and Milanfar)",
        _stages("plow", denoise=s.PlowDenoising),
        seconds=40,
        bytes_a_pixel=250,
        max_megapixels=16,
        wiener=True,
    ),
    Method(
        "bm3d",
        "BM3D",
        "BM3D (Dabov et al.)",
        _stages("bm3d", denoise=s.Bm3dDenoising),
        10,
        wiener=True,
    ),
    Method(
        "octobos",
        "OCTOBOS",
        "a union of learnt transforms (Wen et al.)",
        _stages("octobos", learn=s.OctobosLearning, denoise=s.OctobosFitting),
        seconds=60,
        adaptation_megapixels=0.6,
    ),
    Method(
        "multiscale-ksvd",
        "Multiscale K-SVD (reimplementation)",
        "two-scale K-SVD (after Mairal et al.), a reimplementation",
        _stages(
            "multiscale_ksvd",
            pretrain=s.MultiscalePretraining,
            adapt=s.MultiscaleAdaptation,
            denoise=s.MultiscaleDenoising,
        ),
        seconds=80,
        min_side=20,
        adaptation_megapixels=0.6,
    ),
    Method(
        "hierarchical",
        "Shen et al.",
        "quadtree and tree-structured sparsity (Shen et al.)",
        _stages(
            "hierarchical",
            pretrain=s.HierarchicalPretraining,
            adapt=s.HierarchicalAdaptation,
            denoise=s.HierarchicalDenoising,
        ),
        seconds=80,
        adaptation_megapixels=0.25,
    ),
    Method(
        "remd",
        "Chen et al.",
        "robust EMD, IMF dictionary and tolerance dictionary (Chen et al.)",
        _stages("decomposition", decompose=s.SampledDecomposition)
        | _stages("remd", learn=s.RemdLearning, denoise=s.RemdDenoising),
        seconds=10,
        adaptation_megapixels=15,
    ),
    Method(
        "hybrid",
        "Hybrid (ours)",
        "BM3D, corrected by a small network (ours)",
        _stages("hybrid", pretrain=s.HybridPretraining, denoise=s.HybridDenoising),
        seconds=20,
        pretraining_minutes=480,
        wiener=True,
    ),
)
METHODS = {method.name: method for method in _ALL}


def find_method(name: str) -> Method:
    """Case, hyphens and spaces do not matter: `K-SVD` is `ksvd`."""
    for method in _ALL:
        if re.sub(r"[-_ ]", "", str(name).lower()) == method.name.replace("-", ""):
            return method
    raise unknown_name("method", str(name), METHODS)
