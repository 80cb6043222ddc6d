"""Shen et al.'s multiscale dictionary: where its atoms lie, and how they are updated."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from msdl.dictionaries.dct import orthonormal_dct, overcomplete_dct
from msdl.runtime.arrays import Array, Floats, Ints
from msdl.runtime.compiled import kernel
from msdl.runtime.errors import InputError
from msdl.runtime.products import dot
from msdl.runtime.threads import spans
from msdl.sparse.codes import Codes
from msdl.sparse.tree import Tree


@dataclass(frozen=True)
class Layout:
    """An atom of level k fills one of the patch's 2^k x 2^k cells and is zero elsewhere."""

    size: int
    levels: Ints
    cells: Ints  # rows of (row, column)

    @classmethod
    def random(cls, tree: Tree, size: int, random: np.random.Generator) -> Layout:
        """Embed each node in a random quadrant of its parent's cell, each equally often."""
        depth = int(tree.levels.max())
        if size % 2**depth or size >> depth < 2:
            raise InputError(f"patch_size {size} cannot be halved {depth} times")
        levels = np.repeat(tree.levels, tree.width)
        cells, node_cells = np.zeros((tree.size, 2), np.int64), np.zeros((tree.width, 2), np.int64)
        for level in range(1, depth + 1):
            slots = np.flatnonzero(tree.levels == level)
            per_subtree = int(tree.nodes[slots].max()) + 1
            count = tree.width * per_subtree
            quadrants = random.permuted(np.tile(np.arange(4), (count // 4 + 1, 1)), axis=1)
            offsets = np.stack(np.divmod(quadrants.ravel()[:count], 2), axis=1)
            node_cells = 2 * node_cells.repeat(count // len(node_cells), axis=0) + offsets
            for slot in slots:
                mine = node_cells[tree.nodes[slot] :: per_subtree]
                cells[slot * tree.width : (slot + 1) * tree.width] = mine
        return cls(size, levels, cells)

    def blocks(self) -> Iterator[tuple[Ints, int, tuple[int, int], Ints]]:
        """Yield each cell's atoms, level, (row, column) and pixels."""
        places, owner = np.unique(np.c_[self.levels, self.cells], axis=0, return_inverse=True)
        pixels = np.arange(self.size**2).reshape(self.size, self.size)
        for n, (level, row, column) in enumerate(places):
            side = self.size >> level
            inside = pixels[row * side : (row + 1) * side, column * side : (column + 1) * side]
            yield np.flatnonzero(owner == n), level, (row, column), inside.ravel()


def dct_start(tree: Tree, layout: Layout) -> Floats:
    """Fill each cell with DCT atoms, handing low frequencies to the first subtrees."""
    atoms = np.zeros((tree.size, layout.size**2), np.float32)
    for members, level, _, pixels in layout.blocks():
        side, count = layout.size >> level, len(members)
        cosines = orthonormal_dct(side) if count <= side**2 else overcomplete_dct(side, count)
        ordered = members[np.argsort(members % tree.width, kind="stable")]
        atoms[np.ix_(ordered, pixels)] = cosines[:count]
    return atoms


def statistics(layout: Layout, patches: Floats, codes: Codes, nodes: list[Array] | None) -> Floats:
    """Return [A | B], the sums of a a' and a x' that determine Eq. 6.

    An atom's row counts only the patches whose quadtree, if given, has that atom's cell.
    """
    atom_count, signals, counted = len(layout.levels), codes.signals(), np.arange(len(codes.atoms))
    if nodes is not None:
        # Nodes are numbered level by level, in reading order.
        node = (
            (4**layout.levels - 1) // 3 + (layout.cells[:, 0] << layout.levels) + layout.cells[:, 1]
        )
        exists = np.hstack([level.reshape(len(patches), 4**k) for k, level in enumerate(nodes)])
        counted = np.flatnonzero(exists[signals, node[codes.atoms]])
    both = np.zeros((len(patches), atom_count + patches.shape[1]), np.float32)
    both[signals, codes.atoms], both[:, atom_count:] = codes.values, patches
    uses = signals[counted], codes.atoms[counted], codes.values[counted]
    return Codes.transposed(*uses, atom_count).synthesise(both)


def update_atoms(atoms: Floats, layout: Layout, sums: Floats, joint: bool) -> None:
    """One sweep of block-coordinate descent, scale by scale, in place (Algorithm 1, lines 8-14).

    Eq. 6 fits each scale to the whole patch; `joint` fits it to what the other scales leave.
    """
    for members, level, _, pixels in layout.blocks():
        counted = None if joint else layout.levels == level
        update_cell(atoms, sums, members, pixels, counted)


def update_cell(
    atoms: Floats, sums: Floats, members: Ints, pixels: Ints, counted: Array | None = None
) -> None:
    """Refit `members` on `pixels`, in place. A mask `counted` keeps other atoms out of the fit."""
    cell = atoms.take(pixels, axis=1)
    if counted is not None:
        cell[~counted] = 0
    for span in spans(len(members), 64):
        block = members[span]
        products, targets = np.hsplit(sums[block], [len(atoms)])
        slope = targets.take(pixels, axis=1) - products @ cell
        cell[block] = _descend(cell[block], slope, products.take(block, axis=1))
    atoms[np.ix_(members, pixels)] = cell[members]


@kernel
def _descend(atoms: Floats, slope: Floats, products: Floats) -> Floats:
    """Minimise over each atom in turn, projecting it onto the unit ball."""
    for j in range(len(atoms)):
        if products[j, j] > 1e-3:
            moved = atoms[j] + slope[j] / products[j, j]
            moved /= np.float32(max(1, np.sqrt(dot(moved, moved))))
            change = moved - atoms[j]
            for later in range(j + 1, len(atoms)):
                for i in range(len(change)):
                    slope[later, i] -= products[later, j] * change[i]
            for i in range(len(change)):
                atoms[j, i] = moved[i]
    return atoms
