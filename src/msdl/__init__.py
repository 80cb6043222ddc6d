"""Multiscale dictionary learning: denoisers and decompositions for NumPy images."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from msdl import sparse
    from msdl.api import decompose, denoise, estimate_noise, estimate_sigma, learn

__version__ = "0.2.0"
__all__ = ["decompose", "denoise", "estimate_noise", "estimate_sigma", "learn", "sparse"]


def __getattr__(name: str) -> Any:
    """Load on first use, so that the command and the workflow's jobs start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'msdl' has no attribute '{name}'")
    return (
        import_module("msdl.sparse")
        if name == "sparse"
        else getattr(import_module("msdl.api"), name)
    )
