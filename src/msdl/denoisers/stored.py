"""A user's dictionary, checked and put in the form that the kernels rely on."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from msdl.denoisers.recipe import Recipe, stages_for
from msdl.denoisers.registry import find_method
from msdl.dictionaries.model_file import Model
from msdl.runtime.arrays import Array, Arrays, floats
from msdl.runtime.errors import InputError, about
from msdl.sparse.arguments import real_array


def _require(holds: Any, name: str, what: str) -> None:
    if not holds:
        raise InputError(f"its array '{name}' must {what}")


def _array(arrays: Arrays, name: str, *shape: int | None) -> Array:
    """None stands for any length but zero."""
    _require(name in arrays, name, "exist")
    found = arrays[name].shape
    fits = len(found) == len(shape) and all(
        n and want in (None, n) for n, want in zip(found, shape, strict=True)
    )
    _require(fits, name, f"have shape {shape}, not {found}".replace("None", "n"))
    return arrays[name]


def _atoms(
    arrays: Arrays, name: str, count: int | None = None, side: int | None = None
) -> dict[str, Any]:
    """Also gives the atoms unit norm, without touching those that have it."""
    atoms = _array(arrays, name, count, side and side**2)
    side = math.isqrt(atoms.shape[1])
    _require(
        side**2 == atoms.shape[1] and 2 <= side <= 32, name, "hold squares of side 2 to 32 as rows"
    )
    _require(len(atoms) <= 4096 and atoms.any(), name, "hold 1 to 4096 atoms that are not zero")
    norms = np.linalg.norm(atoms.astype(float), axis=1, keepdims=True)
    arrays[name] = floats(atoms / np.where((norms > 0) & (np.abs(norms - 1) > 1e-3), norms, 1))
    return {"atoms": len(atoms), "patch_size": side}


def _flat(arrays: Arrays) -> dict[str, Any]:
    return _atoms(arrays, "atoms")


def _adjusted(arrays: Arrays) -> dict[str, Any]:
    """B changes the atoms' norms, and Eq. 14-16 use them as they are."""
    return _atoms(dict(arrays), "atoms")


def _tree(arrays: Arrays) -> dict[str, Any]:
    from msdl.sparse.tree import Tree

    shape = {}
    for name in ("branching", "node_atoms"):
        counts = _array(arrays, name, None)
        _require(
            len(counts) <= 4 and (counts >= 1).all() and not (counts % 1).any(),
            name,
            "hold 1 to 4 counts",
        )
        arrays[name] = counts.astype(np.int64)
        shape[name] = tuple(arrays[name].tolist())
    tree = Tree.balanced(shape["branching"], shape["node_atoms"])
    side, levels = _atoms(arrays, "atoms", tree.size)["patch_size"], tree.levels.repeat(tree.width)
    _require(not side % 2 ** levels.max(), "atoms", "have a side that each level can halve")
    _require((_array(arrays, "levels", tree.size) == levels).all(), "levels", "follow the tree")
    cells = _array(arrays, "cells", tree.size, 2).astype(np.int64)
    _require(((cells >= 0) & (cells < 2 ** levels[:, None])).all(), "cells", "lie within the patch")
    arrays |= {"levels": levels, "cells": cells}
    return shape | {"patch_size": side}


def _two_scales(arrays: Arrays) -> dict[str, Any]:
    from msdl.denoisers.multiscale_ksvd import SIDES

    names = {"atoms": None} if "atoms" in arrays else {f"atoms_{side}": side for side in SIDES}
    for name, side in names.items():
        large = _atoms(arrays, name, None, side)
        _require(large["patch_size"] in SIDES, name, f"have one of the sides {[*SIDES]}")
        _atoms(arrays, f"{name}_small", large["atoms"], large["patch_size"] // 2)
    return {"atoms": large["atoms"]}


def _transforms(arrays: Arrays) -> dict[str, Any]:
    _array(arrays, "adaptive")
    ranks = np.linalg.matrix_rank(_array(arrays, "transforms", None, 64, 64).astype(float))
    _require((ranks == 64).all(), "transforms", "be invertible")
    return {}


def _mixture(arrays: Arrays) -> dict[str, Any]:
    from msdl.dictionaries.mixture import symmetric

    shares = _array(arrays, "shares", None)
    _require((shares > 0).all(), "shares", "be positive")
    powers = np.linalg.eigvalsh(symmetric(_array(arrays, "covariances", len(shares), 64 * 65 // 2)))
    _require(powers.min() > -0.1, "covariances", "be positive semidefinite")
    return {"components": len(shares)}


def _corrector(arrays: Arrays) -> dict[str, Any]:
    from msdl.dictionaries import gated
    from msdl.network import unet

    if steps := gated.step_count(arrays):
        expected = gated.shapes(passes := max(steps // 2, 1))
    else:
        passes = max(unet.block_count(unet.layers_of(arrays, "brightness")), 1)
        expected = {
            f"{network}_{name}": shape
            for network, design in unet.DESIGNS.items()
            for name, shape in unet.shapes(design, passes).items()
        }
    for name in sorted(expected.keys() | arrays.keys()):
        _require(name in expected, name, "belong to a whole pass")
        _array(arrays, name, *expected[name])
    return {"passes": passes}


# Each returns the settings that the arrays themselves show.
_CHECKS: dict[str, Callable[[Arrays], dict[str, Any]]] = {
    "ksvd": _flat,
    "remd": _adjusted,
    "hierarchical": _tree,
    "multiscale-ksvd": _two_scales,
    "octobos": _transforms,
    "epll": _mixture,
    "hybrid": _corrector,
}


def model_of_atoms(atoms: ArrayLike, method: str | None) -> Model:
    """A bare matrix as a model, which is yet to be checked."""
    name = find_method(method or "ksvd").name
    if _CHECKS.get(name) not in (_flat, _adjusted):
        raise InputError(f"a matrix of atoms is for ksvd or remd, not {name}")
    matrix = real_array("a dictionary", atoms)
    if matrix.ndim != 2:
        raise InputError(
            f"a dictionary has a flattened patch in each row; got shape {matrix.shape}"
        )
    if _transposed(matrix):
        raise InputError(
            f"a dictionary of shape {matrix.shape} seems to have atoms as columns: "
            "transpose it or, if they are its rows, give them unit norm"
        )
    return Model(name, {}, {"atoms": matrix})


def _transposed(matrix: Array) -> bool:
    """64 x 256 could be either way round, but few dictionaries are undercomplete."""
    count, length = matrix.shape
    unit_columns, unit_rows = (
        np.allclose(np.hypot.reduce(matrix, axis, float), 1, atol=0.01) for axis in (0, 1)
    )
    square = count > 1 and math.isqrt(count) ** 2 == count
    return square and not unit_rows and (count < length or (count == length and unit_columns))


def checked_model(model: Model) -> Model:
    method = find_method(model.method)
    with about(f"this {method.name} dictionary"):
        if method.name not in _CHECKS or not isinstance(model.settings, dict):
            raise InputError("the method takes no such dictionary")
        arrays = {name: np.asarray(array) for name, array in model.arrays.items()}
        for name, array in arrays.items():
            numbers = array.dtype.kind in "biuf" and (np.abs(array.astype(float)) < 1e15).all()
            _require(numbers or name == "objective", name, "hold finite numbers of a sane size")
        arrays = {name: floats(array) for name, array in arrays.items() if name != "objective"}
        shown = _CHECKS[method.name](arrays)
    return Model(method.name, model.settings | shown, arrays)


def check_agreement(model: Model, recipe: Recipe, given: Iterable[str]) -> None:
    """Refuse a setting that only learning would use, unless the dictionary was learnt with it."""
    running = {"denoise", "adapt"} if recipe.method.generic else {"denoise"}
    for name in given:
        field, stages = stages_for(recipe.method, name)
        stored = model.settings.get(field, "unknown")
        if running.isdisjoint(stages) and not np.array_equal(recipe.value(name), stored):
            raise InputError(
                f"{name} is fixed when a dictionary is learnt; in this one it is "
                f"{'auto' if stored is None else stored}"
            )
