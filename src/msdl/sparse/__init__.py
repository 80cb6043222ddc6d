"""Sparse coding, flat or tree-structured, and dictionary learning. Signals and atoms are rows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from msdl.dictionaries.learning import learn_dictionary
    from msdl.sparse.pursuit import omp
    from msdl.sparse.tree import Tree
    from msdl.sparse.tree_solution import tree_code

__all__ = ["Tree", "learn_dictionary", "omp", "tree_code"]
_HOMES = {
    "Tree": "msdl.sparse.tree",
    "learn_dictionary": "msdl.dictionaries.learning",
    "omp": "msdl.sparse.pursuit",
    "tree_code": "msdl.sparse.tree_solution",
}


def __getattr__(name: str) -> Any:
    """Load on first use: learning is built on this package, and a method needs one coder."""
    if name not in _HOMES:
        raise AttributeError(f"module 'msdl.sparse' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
