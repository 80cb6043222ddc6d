"""Shen et al.'s tree of groups (Definition 1), its norm (Eq. 3) and its exact proximal map."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from msdl.runtime.arrays import Array, Floats, Ints, floats
from msdl.runtime.compiled import inlined, kernel
from msdl.runtime.errors import InputError
from msdl.runtime.simd import WIDE, load_part, maximum, minimum, root, splat, store_part
from msdl.sparse.arguments import amount, scaled_number, scaled_rows, unscaled, whole

MAX_ATOMS = 4096
_MAX_LEVELS = 16
_MAX_WEIGHT = 1e15


@dataclass(frozen=True, eq=False)
class Tree:
    """A balanced tree under an empty, unpenalised root. Make one with `Tree.balanced`.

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
        cls, branching: Sequence[int], node_atoms: Sequence[int], decay: float = 1
    ) -> Tree:
        """Level k has `branching[k]` nodes under each parent, of `node_atoms[k]` atoms each.

        A group is a node with all its descendants, and at level k it weighs `decay ** k`.
        """
        branching, node_atoms = _counts("branching", branching), _counts("node_atoms", node_atoms)
        if len(branching) != len(node_atoms):
            raise InputError("branching and node_atoms must have one entry for each level")
        size = sum(math.prod(branching[: k + 1]) * count for k, count in enumerate(node_atoms))
        if size > MAX_ATOMS:
            raise InputError(f"this tree has {size} atoms; the limit is {MAX_ATOMS}")
        decay = amount("decay", decay)
        if decay > _MAX_WEIGHT ** (1 / max(len(branching) - 1, 1)):
            raise InputError(f"decay {decay:g} gives the leaves a weight above {_MAX_WEIGHT:g}")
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

    @property
    def parents(self) -> Ints:
        """For each atom, the first atom of its node's parent, or -1 under the root."""
        own, above = np.full((2, len(self.levels)), -1)
        for first, end in self.groups[::-1]:
            above[first:end], own[first:end] = own[first], first
        atoms: Ints = np.add.outer(above * self.width, np.arange(self.width))
        return np.maximum(atoms, -1).ravel()

    def atom_groups(self) -> list[tuple[Ints, float]]:
        """Each group's atoms and weight. Subtree follows subtree, with children before parents."""
        return [
            (np.arange(first, end) * self.width + subtree, float(weight))
            for subtree in range(self.width)
            for (first, end), weight in zip(self.groups, self.weights, strict=True)
        ]

    def flattened(self) -> Tree:
        """The same atoms under the l1 norm."""
        slots = np.arange(len(self.levels))
        groups = np.stack([slots, slots + 1], axis=1)
        return Tree(self.width, self.levels, self.nodes, groups, np.ones(len(slots), np.float32))

    def norm(self, codes: ArrayLike) -> Array:
        """H of Eq. 3, the weighted sum of the groups' l2 norms, for each row or for one vector."""
        rows, exponent, shape = self._rows("codes", codes)
        slots = rows.reshape(len(rows), len(self.levels), self.width)
        norms = [np.linalg.norm(slots[:, a:b], axis=1).sum(axis=1) for a, b in self.groups]
        return unscaled(floats(self.weights @ np.array(norms)), exponent).reshape(shape[:-1])[()]

    def prox(self, points: ArrayLike, threshold: float) -> Floats:
        """Minimise |a - point|^2 / 2 + threshold H(a) (Eq. 5), for each row or for one vector."""
        rows, exponent, shape = self._rows("points", points)
        level = scaled_number(amount("threshold", threshold), exponent)
        return unscaled(self.shrunk(rows, level), exponent).reshape(shape)

    def shrunk(self, points: Floats, threshold: float) -> Floats:
        """`prox` for inner loops: it checks nothing."""
        result = np.array(points, np.float32, order="C")
        _prox_rows(result, self.width, self.groups, floats(self.weights * threshold))
        return result

    def _rows(self, name: str, values: Any) -> tuple[Floats, int, tuple[int, ...]]:
        """Takes the sparse arrays that the coders return, too."""
        dense = values.toarray() if hasattr(values, "toarray") else values
        rows, exponent = scaled_rows(name, dense)
        if rows.shape[1] != self.size:
            raise InputError(f"the tree has {self.size} atoms, but {name} has shape {rows.shape}")
        return rows, exponent, np.shape(dense)


def _counts(name: str, counts: Any) -> list[int]:
    listed = counts.tolist() if isinstance(counts, np.ndarray) else counts
    if not (isinstance(listed, Sequence) and 1 <= len(listed) <= _MAX_LEVELS):
        raise InputError(f"{name} must list a count for each of 1 to {_MAX_LEVELS} levels")
    return [whole(f"each entry of {name}", count, 1) for count in listed]


@inlined
def shrink_groups(codes: Floats, n: int, width: int, groups: Ints, thresholds: Floats) -> None:
    """The prox of row `n`, in place: shrinking groups from the leaves up is exact (Jenatton)."""
    for start in range(0, width, WIDE):
        rest = width - start
        for g in range(len(groups)):
            if groups[g, 1] == groups[g, 0] + 1:  # one atom needs no root
                at = (n, groups[g, 0] * width + start)
                values, level = load_part(codes, at, WIDE, rest), thresholds[g]
                store_part(codes, at, values - maximum(minimum(values, level), -level), rest)
                continue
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
