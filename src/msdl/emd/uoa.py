"""Our reconstruction of 2-D UOA-EMD (Colominas et al.), from its published 1-D form.

The local mean a of x minimises |P (x - a)|^2 + |D a|^2. A row of P adds the mode at an extremum
to its interpolation between the opposite extrema; D is the thin-plate second difference.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import fft, ndimage, sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.spatial import Delaunay, QhullError

from msdl.runtime.arrays import Array, Floats, floats
from msdl.runtime.progress import share, steps


def _symmetry_rows(image: Array) -> Any:
    """Return P, or None once either kind of extremum cannot be triangulated."""
    ring = np.arange(9).reshape(3, 3) != 4
    peaks = [
        np.argwhere(side > ndimage.maximum_filter(side, footprint=ring, mode="nearest"))
        for side in (image, -image)
    ]
    if min(map(len, peaks)) < 3:
        return None
    pixels, weights = [], []
    for own, opposite in (peaks, peaks[::-1]):
        try:
            mesh = Delaunay(opposite)
        except QhullError:
            return None
        triangles = mesh.find_simplex(own)
        own, triangles = own[triangles >= 0], triangles[triangles >= 0]
        affine = mesh.transform[triangles]
        shares = np.matvec(affine[:, :2], own - affine[:, 2])
        weights.append(np.c_[np.ones(len(own)), shares, 1 - shares.sum(axis=1)])
        points = np.concatenate([own[:, None], opposite[mesh.simplices[triangles]]], axis=1)
        pixels.append(points @ [image.shape[1], 1])
    columns = np.concatenate(pixels).ravel()
    parts = np.concatenate(weights).ravel(), columns, np.arange(0, len(columns) + 1, 4)
    return sparse.csr_array(parts, (len(columns) // 4, image.size)) if len(columns) else None


def _border_terms(height: int, width: int) -> Any:
    """L^2 - D'D, for the Laplacian L that the DCT diagonalises: squared steps off the borders."""

    def ends(side: int) -> Any:
        pixels = sparse.eye_array(side, format="csr")
        differences = pixels[1:] - pixels[:-1]
        return sum(end.T @ end for end in (differences[:1], differences[-1:]))

    return sparse.kronsum(ends(width), ends(height))


def _local_mean(image: Array, symmetry: Any, border: Any) -> Array:
    """CG on the mean's DCT, preconditioned by the same problem with the extrema spread evenly."""
    fit = symmetry.T @ symmetry
    uneven = (fit - border).astype(np.float32).tocoo()
    curvature = np.add.outer(*(2 - 2 * np.cos(np.pi * np.arange(n) / n) for n in image.shape))
    bending = floats(curvature.ravel() ** 2)

    def transformed(values: Array, transform: Callable[..., Array]) -> Array:
        return transform(floats(values).reshape(image.shape), norm="ortho").ravel()

    def product(spectrum: Array) -> Array:
        with share(0.002):  # CG takes some hundreds of steps
            pushed = transformed(uneven @ transformed(spectrum, fft.idctn), fft.dctn)
            return np.asarray(pushed + bending * spectrum)

    system = LinearOperator(fit.shape, product, dtype=np.float32)
    inverse = sparse.diags_array(floats(1 / (bending + fit.sum() / image.size / 2)))
    load = transformed(fit @ (image - image.mean()).ravel(), fft.dctn)
    spectrum, _ = cg(system, load, rtol=1e-5, maxiter=2000, M=inverse)
    return np.asarray(transformed(spectrum, fft.idctn).reshape(image.shape) + image.mean())


def uoa_decompose(image: Floats, imfs: int, on_solve: Callable[[], None] = lambda: None) -> Floats:
    """Return the modes, one linear solve each, then the residue."""
    modes: list[Array] = []
    rest, border = image.astype(float), _border_terms(*image.shape)
    for _ in steps(range(imfs)):
        if (symmetry := _symmetry_rows(rest)) is None:
            break
        mean = _local_mean(rest, symmetry, border)
        modes.append(rest - mean)
        rest = mean
        on_solve()
    return floats([*modes, rest])
