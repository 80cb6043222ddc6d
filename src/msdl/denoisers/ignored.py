"""Settings that others switch off. Sweeping one would compare identical results."""

from msdl.denoisers.recipe import Recipe, stages_for

_MASK = "mixing mask_period mask_amplitude"
_SIFTING = f"masking {_MASK} windows window widths tolerance sifts smoothness"
_QUADTREE = "mean_threshold variance_threshold"
_ADAPTING = f"patches adapt_lambda adapt_steps debias pull forgetting update quadtree {_QUADTREE}"
_GENERIC = "generic_patches generic_lambda generic_iterations annealing flips"

# By method: settings, and the values of others that together leave them unused.
_UNUSED: dict[str, list[tuple[str, dict[str, tuple[object, ...]]]]] = {
    "remd": [
        ("alpha", {"scheme": ("omp", "none"), "coder": ("omp",)}),
        ("beta gamma tau iterations patches clean_sparsity", {"scheme": ("none",)}),
        ("tau", {"beta": (0,)}),
        ("clean_sparsity", {"scheme": ("proximal", "printed")}),
        ("clean_sparsity", {"training": ("noisy",)}),
        ("gain max_atoms", {"scheme": ("proximal", "printed", "none"), "coder": ("threshold",)}),
        ("noisy_weight", {"coder": ("threshold",)}),
        ("atoms max_correlation", {"selection": ("one-per-group",)}),
        (_SIFTING, {"emd": ("uoa", "none")}),
        ("imfs", {"emd": ("none",)}),
        (_MASK, {"masking": (False,)}),
    ],
    "ksvd": [
        ("clean_sparsity", {"training": ("noisy",)}),
        ("patches power_steps clean_sparsity learning_seed", {"iterations": (0,)}),
    ],
    "hierarchical": [
        ("leaf_weight", {"sparsity": ("flat",)}),
        ("working_sets", {"solver": ("fista",)}),
        (_QUADTREE, {"quadtree": ("none",)}),
        (_ADAPTING, {"rounds": (0,)}),
        (_GENERIC, {"start": ("dct",)}),
    ],
    "multiscale-ksvd": [
        ("patches momentum", {"iterations": (0,)}),
        (_GENERIC, {"start": ("dct",)}),
    ],
}


def why_ignored(recipe: Recipe, name: str) -> str | None:
    field, stages = stages_for(recipe.method, name)

    def values(other: str) -> list[object]:
        """In the stages that `name` sets, if they have it."""
        own = [s for stage in stages if other in type(s := recipe.settings[stage]).model_fields]
        return [getattr(settings, other) for settings in own] + [recipe.value(other)] * (
            not own or len(stages) > 1
        )

    for fields, conditions in _UNUSED.get(recipe.method.name, []):
        applies = field in fields.split() and not name.startswith("pretrain.")
        if applies and all({*values(other)} <= {*allowed} for other, allowed in conditions.items()):
            return " and ".join(f"{other} is {values(other)[0]}" for other in conditions)
    return None
