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


def _bending(height: int, width: int) -> Any:
    def differences(side: int, order: int) -> Any:
        matrix = sparse.eye_array(side, format="csr")
        for _ in range(order):
            matrix = matrix[1:] - matrix[:-1]
        return matrix.T @ matrix

    terms = ((2, 0, 1), (1, 1, 2), (0, 2, 1))
    return sum(
        n * sparse.kron(differences(height, i), differences(width, j), "csr") for i, j, n in terms
    )


def _local_mean(image: Array, symmetry: Any, bending: Any) -> Array:
    """CG, preconditioned in the DCT by the same problem with the extrema spread evenly."""
    fit = symmetry.T @ symmetry
    curvature = np.add.outer(*(2 - 2 * np.cos(np.pi * np.arange(n) / n) for n in image.shape))
    response = floats(1 / (curvature**2 + fit.sum() / image.size / 2))

    def precondition(residual: Array) -> Array:
        with share(0.002):  # CG takes some hundreds of steps
            spectrum = fft.dctn(floats(residual).reshape(image.shape), norm="ortho") * response
            return np.asarray(fft.idctn(spectrum, norm="ortho"), float).ravel()

    inverse = LinearOperator(fit.shape, precondition, dtype=float)
    load = fit @ (image - image.mean()).ravel()
    mean, _ = cg((fit + bending).tocsr(), load, rtol=1e-5, maxiter=2000, M=inverse)
    return np.asarray(mean.reshape(image.shape) + image.mean())


def uoa_decompose(image: Floats, imfs: int, on_solve: Callable[[], None] = lambda: None) -> Floats:
    """Return the modes, one linear solve each, then the residue."""
    modes: list[Array] = []
    rest, bending = image.astype(float), _bending(*image.shape)
    for _ in steps(range(imfs)):
        if (symmetry := _symmetry_rows(rest)) is None:
            break
        mean = _local_mean(rest, symmetry, bending)
        modes.append(rest - mean)
        rest = mean
        on_solve()
    return floats([*modes, rest])
