"""Every method's settings, one class a stage.

A default of None, shown as `auto`, follows the noise level; the method's module says how.
"""

from itertools import accumulate
from operator import mul
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from msdl.runtime.validation import Count, Natural, NonNegative, Positive, Strict

MAX_ATOMS = 4096
PatchSize = Annotated[Count, Field(ge=4, le=32)]
AtomCount = Annotated[Count, Field(ge=2, le=MAX_ATOMS)]
Radius = Annotated[Count, Field(le=63)]
Fraction = Annotated[Positive, Field(le=1)]


def _odd(side: int) -> int:
    if side % 2 == 0:
        raise ValueError("expected an odd number")
    return side


def _power_of_two(size: int) -> int:
    if size.bit_count() != 1:
        raise ValueError("expected a power of two")
    return size


BlockStep = Annotated[Count, Field(le=8)]
GroupSize = Annotated[Count, Field(le=64), AfterValidator(_power_of_two)]
Window = Annotated[Count, Field(ge=3, le=255), AfterValidator(_odd)]


class Seeded(Strict):
    learning_seed: Natural = Field(0, description="seed of the training patches' draw")


class Training(Strict):
    training: Literal["noisy", "clean", "classic", "oracle"] = Field(
        "noisy", description="the noisy image, training_images, classic_images, or the clean image"
    )


class ErrorCoding(Strict):
    gain: Positive = Field(1.15, description="coding stops at an RMS error of gain x sigma")
    max_atoms: Count = Field(32, description="most atoms in a patch's code")


class FlatDictionary(Strict):
    patch_size: PatchSize = Field(8, description="side of a patch")
    atoms: AtomCount = Field(256, description="atoms in the dictionary")


class OmpDenoising(ErrorCoding):
    one_in: Count = Field(1, description="code one patch in this many")
    noisy_weight: NonNegative = Field(30, description="the noisy image counts this / sigma times")


class DctDenoising(OmpDenoising, FlatDictionary):
    pass


class FlatLearning(FlatDictionary, ErrorCoding, Seeded):
    clean_sparsity: Count = Field(6, description="atoms a patch when learning from clean images")


class KsvdLearning(FlatLearning):
    patches: Count = Field(65_000, description="training patches")
    iterations: Natural | None = Field(None, description="rounds; 10, or 5 up to sigma 5")
    power_steps: Count = Field(1, description="steps towards each atom's rank-one fit")


class Decomposition(Strict):
    emd: Literal["remd", "uoa", "none"] = Field("remd", description="none: use plain patches")
    masking: bool = Field(False, description="mask mixed modes (Eq. 5-6); triples the cost")
    mixing: Literal["spread", "printed"] = Field(
        "spread", description="printed: Eq. 5, always true"
    )
    mask_period: Positive = Field(2, description="in extrema spacings; Eq. 6 prints 1")
    mask_amplitude: Literal["mean", "range"] = Field(
        "mean", description="the mode's mean extremum, or half its range"
    )
    windows: Literal["growing", "fixed"] = Field("growing", description="fixed: as printed")
    window: Window | None = Field(None, description="first extrema window; 3, or 11 if fixed")
    widths: Literal["adaptive", "swapped", "printed"] = Field(
        "adaptive", description="of Eq. 2; the other two are the same all over the image"
    )
    tolerance: Annotated[NonNegative, Field(lt=1)] = Field(
        0.1, description="of the two IMF conditions; 0 always takes the most sifts"
    )
    sifts: Count = Field(10, description="most sifts for each IMF")
    imfs: Annotated[Count, Field(le=12)] = Field(5, description="most IMFs")
    smoothness: Positive = Field(0.8, description="lambda of Eq. 3")


class SampledDecomposition(Decomposition):
    mosaic: Annotated[Count, Field(ge=128, le=1024)] = Field(
        384, description="side of the mosaic of crops that stands in for a larger image"
    )


class RemdLearning(FlatLearning):
    max_atoms: Count = Field(64, description="most atoms in a patch's code")
    patches: Count = Field(20_000, description="training patches")
    selection: Literal["round-robin", "one-per-group"] = Field(
        "round-robin", description="one-per-group: Eq. 9 as printed"
    )
    max_correlation: Fraction = Field(0.8, description="skip atoms this close to a chosen one")
    scheme: Literal["omp", "proximal", "printed", "none"] = Field(
        "omp", description="how B is learnt: OMP codes, Eq. 14-19 repaired or as printed, B = I"
    )
    iterations: Natural | None = Field(None, description="rounds; 10 with OMP codes, else 50")
    alpha: Positive = Field(150, description="weight of the l0 term of Eq. 13")
    beta: NonNegative = Field(0.04, description="weight of the coherence term")
    gamma: NonNegative = Field(0.01, description="weight of the l1 term")
    tau: Positive = Field(0.14, description="tolerance of the guard of Eq. 19")


class RemdDenoising(OmpDenoising):
    max_atoms: Count = Field(64, description="most atoms in a patch's code")
    noisy_weight: NonNegative = Field(0, description="the noisy image counts this / sigma times")
    coder: Literal["omp", "threshold"] = Field("omp", description="threshold: Eq. 14-16")
    alpha: Positive = Field(150, description="weight of the l0 term of Eq. 13")


class TreeModel(Strict):
    patch_size: PatchSize = Field(16, description="side of the root patch")
    branching: Annotated[tuple[Count, ...], Field(min_length=1, max_length=4)] = Field(
        (128, 2), description="children of a node, by level; each level halves the atoms' side"
    )
    node_atoms: Annotated[tuple[Count, ...], Field(min_length=1, max_length=4)] = Field(
        (2, 1), description="atoms in a node, by level; 1 in each further level"
    )

    @model_validator(mode="before")
    @classmethod
    def _follow_depth(cls, given: Any) -> Any:
        if isinstance(branching := given.get("branching"), list | tuple) and branching:
            return {"node_atoms": (2, *[1] * (len(branching) - 1))} | given
        return given

    @model_validator(mode="after")
    def _fits(self) -> Self:
        levels, halves = len(self.branching), 2 ** (len(self.branching) - 1)
        if len(self.node_atoms) != levels:
            raise ValueError(f"branching has {levels} level(s), so node_atoms needs as many")
        if self.patch_size % halves or self.patch_size < 2 * halves:
            raise ValueError(f"patch_size {self.patch_size} cannot be halved {levels - 1} times")
        size = sum(map(mul, accumulate(self.branching, mul), self.node_atoms, strict=True))
        if size > MAX_ATOMS:
            raise ValueError(
                f"branching and node_atoms make {size} atoms; the limit is {MAX_ATOMS}"
            )
        return self


class TreeCoding(Strict):
    sparsity: Literal["tree", "flat"] = Field("tree", description="flat: the l1 norm")
    leaf_weight: Positive = Field(0.25, description="a group's weight over its parent's (Eq. 3)")
    solver: Literal["admm", "fista"] = Field("admm", description="fista: the paper's solver")


class Screening(Strict):
    working_sets: bool = Field(True, description="most ADMM steps skip subtrees far from use")


class TreeLearning(TreeCoding, Seeded):
    quadtree: Literal["noise-aware", "printed", "none"] = Field(
        "printed", description="noise-aware adds the noise's variance to the threshold"
    )
    mean_threshold: NonNegative = Field(16, description="T_m of the quadtree")
    variance_threshold: NonNegative = Field(80, description="T_v of the quadtree")
    update: Literal["joint", "separate"] = Field("joint", description="separate: Eq. 6 as printed")
    forgetting: bool = Field(True, description="old mini-batches fade; Eq. 6 averages them all")


class Generic(Seeded):
    start: Literal["generic", "dct"] = Field("generic", description="dct: skip generic learning")


class HierarchicalPretraining(TreeModel, TreeLearning, Generic):
    generic_patches: Count = Field(1_000_000, description="clean patches to learn from")
    generic_lambda: Positive = Field(15, description="lambda at the end of generic learning")
    annealing: bool = Field(True, description="start at a higher lambda")
    flips: bool = Field(True, description="also learn from flipped and rotated images")


class HierarchicalAdaptation(Screening, TreeLearning):
    rounds: Natural = Field(16, description="mini-batches of noisy patches")
    patches: Count = Field(4000, description="patches in a mini-batch")
    adapt_lambda: Positive | None = Field(None, description="lambda / sigma while adapting")
    adapt_steps: Count | None = Field(None, description="solver steps; 6 for ADMM, 40 for FISTA")
    debias: bool = Field(True, description="learn from refitted codes, not the shrunken ones")
    pull: NonNegative | None = Field(None, description="towards the starting atoms, over sigma^2")


class HierarchicalDenoising(Screening, TreeCoding):
    coding_lambda: Positive | None = Field(None, description="lambda / sigma in Eq. 4")
    steps: Count | None = Field(None, description="solver steps; 8 for ADMM, 60 for FISTA")
    refit: bool = Field(True, description="refit the coefficients on the chosen atoms")
    restore: bool = Field(True, description="give back the residual that noise cannot explain")
    weighting: bool = Field(True, description="weigh patches by sparsity and a Gaussian window")
    one_in: Count = Field(3, description="code one patch in this many")


class MultiscalePretraining(Generic):
    atoms: Annotated[AtomCount, Field(le=1024)] = Field(256, description="atoms at each scale")
    generic_patches: Count = Field(40_000, description="clean patches in each round")
    generic_iterations: Count = Field(25, description="rounds for each patch size")


class MultiscaleCoding(Strict):
    quantile: Annotated[Positive, Field(lt=1)] = Field(
        0.93, description="chi-squared quantile of the error bound"
    )


class MultiscaleAdaptation(MultiscaleCoding, Seeded):
    patches: Count = Field(20_000, description="fresh training patches in each round")
    iterations: Natural | None = Field(None, description="rounds; 14, rising to 20 at sigma 50")
    momentum: Annotated[NonNegative, Field(lt=1)] | None = Field(
        None, description="of the atoms between rounds; 0.7, falling to 0 at sigma 50"
    )


class MultiscaleDenoising(MultiscaleCoding):
    one_in: Count = Field(1, description="code one patch in this many")


class OctobosFitting(Seeded):
    patches: Count = Field(64_000, description="training patches")
    gain: Positive = Field(1.08, description="C: a patch may move by an RMS of gain x sigma")
    momentum: bool = Field(True, description="in transform updates, which then are a third as many")


class OctobosLearning(OctobosFitting):
    transforms: Annotated[Count, Field(le=64)] = Field(4, description="square transforms")
    iterations: Count | None = Field(None, description="rounds; 25, or 7 above sigma 50")


class Bm3dDenoising(Strict):
    first_step: BlockStep | None = Field(
        None, description="between reference blocks to threshold; 3, or 4 above sigma 40"
    )
    second_step: BlockStep | None = Field(
        None, description="between reference blocks to Wiener-filter; 3, or 6 above sigma 40"
    )
    first_group: GroupSize | None = Field(
        None, description="most blocks to threshold together; 16, or 32 above sigma 40"
    )
    second_group: GroupSize = Field(32, description="most blocks to Wiener-filter together")
    radius: Radius = Field(19, description="search radius")
    second_radius: Radius | None = Field(None, description="of the Wiener stage; `radius`")
    first_bound: Positive | None = Field(
        None, description="on a match's mean squared difference; 3000, or 25,000 above sigma 40"
    )
    second_bound: Positive | None = Field(
        None, description="the same in the Wiener stage; 400, or 3500 above sigma 40"
    )
    threshold: Positive | None = Field(None, description="hard threshold / sigma; 2.7 or 2.8")


class GsmDenoising(Strict):
    orientations: Annotated[Count, Field(ge=2, le=16)] = Field(8, description="of the pyramid")
    parent: bool = Field(True, description="put the coarser coefficient in the neighbourhood")


class EpllPretraining(Seeded):
    components: Annotated[Count, Field(le=1024)] = Field(200, description="Gaussians")
    em_steps: Count = Field(300, description="mini-batch EM steps")
    generic_patches: Count = Field(25_000, description="fresh clean patches in each step")


class EpllDenoising(Strict):
    one_in: Count = Field(5, description="estimate one patch in this many at each step")


class PlowDenoising(Seeded):
    clusters: Annotated[Count, Field(le=256)] = Field(15, description="geometric clusters")
    neighbours: Annotated[Count, Field(le=64)] = Field(10, description="most similar patches")
    radius: Radius = Field(15, description="search radius")
    patches: Count = Field(40_000, description="patches that the clusters are fitted to")
    one_in: Count = Field(1, description="estimate one patch in this many")
    guide_one_in: Count = Field(3, description="the same for a first pass that guides a second")


class HybridPretraining(Seeded):
    passes: Annotated[Count, Field(le=16)] = Field(4, description="residual blocks at each scale")
    gradient_steps: Count = Field(13_000, description="in each of two courses for brightness")
    batch: Annotated[Count, Field(le=256)] = Field(
        6, description="tiles in a step; thrice as many in the last course"
    )


class HybridDenoising(Strict):
    nonlocal_share: Annotated[NonNegative, Field(le=1)] = Field(
        0.4, description="weight of a last non-local pass"
    )
