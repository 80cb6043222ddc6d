"""Sparse coding: orthogonal matching pursuit, and the tree-structured coder."""

from msdl.sparse.pursuit import omp

__all__ = ["omp"]
