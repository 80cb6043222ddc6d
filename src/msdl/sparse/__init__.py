"""Sparse coding, flat or tree-structured, and dictionary learning. Signals and atoms are rows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from msdl.dictionaries.learning import learn_dictionary
    from msdl.sparse.pursuit import omp
    from msdl.sparse.tree import Tree
    from msdl.sparse.tree_solution import tree_code

__all__ = ["Tree", "learn_dictionary", "omp", "tree_code"]
_HOMES = "sparse.tree", "dictionaries.learning", "sparse.pursuit", "sparse.tree_solution"


def __getattr__(name: str) -> Any:
    """Load on first use: learning is built on this package, and a method needs one coder."""
    if name not in __all__:
        raise AttributeError(f"module 'msdl.sparse' has no attribute '{name}'")
    return getattr(import_module(f"msdl.{_HOMES[__all__.index(name)]}"), name)


def __dir__() -> list[str]:
    return __all__
