"""Sparse coding, flat or tree-structured, and dictionary learning. Signals and atoms are rows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from msdl.sparse.pursuit import omp
from msdl.sparse.tree import Tree
from msdl.sparse.tree_solution import tree_code

if TYPE_CHECKING:
    from msdl.dictionaries.learning import learn_dictionary

__all__ = ["Tree", "learn_dictionary", "omp", "tree_code"]


def __getattr__(name: str) -> Any:
    """Learning is built on this package, so it is loaded on first use."""
    if name != "learn_dictionary":
        raise AttributeError(f"module 'msdl.sparse' has no attribute '{name}'")
    return import_module("msdl.dictionaries.learning").learn_dictionary


def __dir__() -> list[str]:
    return __all__
