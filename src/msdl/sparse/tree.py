"""Shen et al.'s tree of groups (Definition 1), its norm (Eq. 3) and its exact proximal map."""

from dataclasses import dataclass

import numpy as np

from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.errors import InputError
from msdl.runtime.simd import WIDE, load_part, maximum, root, splat, store_part

MAX_ATOMS = 4096


@dataclass(frozen=True)
class Tree:
    """A balanced tree under an empty, unpenalised root.

    The subtrees of the root's `width` children have one shape, so atom `slot` of subtree `i` is
    stored at `slot * width + i`, and the proximal map runs on all subtrees at once. Slots are
    in depth-first order, which makes each group a range of slots.
    """

    width: int
    levels: Ints  # of each slot; the root's children are level 0
    nodes: Ints  # of each slot: its node's number within the subtree's level
    groups: Ints  # rows of (first slot, end slot), children before parents
    weights: Floats

    @classmethod
    def balanced(
        cls, branching: tuple[int, ...], node_atoms: tuple[int, ...], decay: float = 1
    ) -> "Tree":
        """A group at level k weighs `decay ** k`."""
        if len(branching) != len(node_atoms):
            raise InputError("branching and node_atoms must have one entry for each level")
        size = np.cumprod(branching, dtype=float) @ node_atoms
        if size > MAX_ATOMS:
            raise InputError(f"this tree has {size:.0f} atoms; the limit is {MAX_ATOMS}")
        slots: list[tuple[int, int]] = []
        groups, weights = [], []

        def visit(level: int, node: int) -> None:
            first = len(slots)
            slots.extend([(level, node)] * node_atoms[level])
            if level + 1 < len(branching):
                for child in range(branching[level + 1]):
                    visit(level + 1, node * branching[level + 1] + child)
            groups.append((first, len(slots)))
            weights.append(decay**level)

        visit(0, 0)
        levels, nodes = np.array(slots).T
        return cls(branching[0], levels, nodes, np.array(groups), floats(weights))

    @property
    def size(self) -> int:
        return self.width * len(self.levels)

    def flattened(self) -> "Tree":
        """The same atoms under the l1 norm."""
        slots = np.arange(len(self.levels))
        groups = np.stack([slots, slots + 1], axis=1)
        return Tree(self.width, self.levels, self.nodes, groups, np.ones(len(slots), np.float32))

    def norm(self, codes: Array) -> Array:
        """H of Eq. 3, for each row."""
        slots = codes.reshape(len(codes), -1, self.width)
        norms = [np.linalg.norm(slots[:, a:b], axis=1).sum(axis=1) for a, b in self.groups]
        penalty: Array = self.weights @ np.array(norms)
        return penalty

    def prox(self, points: Floats, threshold: float) -> Floats:
        """Minimise |a - point|^2 / 2 + threshold H(a) for each row (Eq. 5)."""
        result = np.array(points, np.float32, order="C")
        _prox_rows(result, self.width, self.groups, floats(self.weights * threshold))
        return result


@inlined
def shrink_groups(codes: Floats, n: int, width: int, groups: Ints, thresholds: Floats) -> None:
    """The prox of row `n`, in place: shrinking groups from the leaves up is exact (Jenatton)."""
    for start in range(0, width, WIDE):
        rest = width - start
        for g in range(len(groups)):
            squares = splat(1e-30, WIDE)
            for slot in range(groups[g, 0], groups[g, 1]):
                values = load_part(codes, (n, slot * width + start), WIDE, rest)
                squares += values * values
            scale = maximum(1 - thresholds[g] / root(squares), 0)
            for slot in range(groups[g, 0], groups[g, 1]):
                at = (n, slot * width + start)
                store_part(codes, at, load_part(codes, at, WIDE, rest) * scale, rest)


@kernel
def _prox_rows(codes: Floats, width: int, groups: Ints, thresholds: Floats) -> None:
    for n in range(len(codes)):
        shrink_groups(codes, n, width, groups, thresholds)
