"""How Shen et al.'s method codes patches: Eq. 4, then a refit on the atoms that it chose."""

from typing import NamedTuple

import numpy as np

from msdl.denoisers.settings import Screening, TreeCoding
from msdl.runtime.arrays import Arrays, Floats, Ints, floats
from msdl.runtime.progress import share
from msdl.runtime.rounded import Rounded
from msdl.runtime.threads import together
from msdl.sparse.cholesky import refit
from msdl.sparse.codes import Codes
from msdl.sparse.tree import Tree
from msdl.sparse.tree_coder import TreeCoder

_STRONG = 2  # times lambda: subtrees that correlate less hardly matter to ADMM's first steps
_ROUNDING = np.float32(1e-7)  # for each atom of a Gram matrix; a smaller ridge would drown in it


def tree_of(model: Arrays, settings: TreeCoding) -> Tree:
    branching, node_atoms = (tuple(model[name].tolist()) for name in ("branching", "node_atoms"))
    tree = Tree.balanced(branching, node_atoms, settings.leaf_weight)
    return tree if settings.sparsity == "tree" else tree.flattened()


class Prior(NamedTuple):
    """Of the refit. A coefficient's deviation is |code| + floor x sigma."""

    sigma: float
    floor: float

    def ridges(self, codes: Codes) -> Floats:
        deviations = np.abs(codes.values) + np.float32(self.floor * self.sigma)
        least = np.repeat(_ROUNDING * floats(codes.counts()), codes.counts())
        return floats(np.maximum((np.float32(self.sigma) / deviations) ** 2, least))


class PatchCoder:
    """Without a `prior`, codes stay as Eq. 4 leaves them."""

    def __init__(self, model: Arrays, settings: TreeCoding, prior: Prior | None) -> None:
        self.tree, self.settings, self.prior = tree_of(model, settings), settings, prior
        self.order = _by_cell_rows(model["cells"], self.tree.width)
        atoms = model["atoms"][self.order]
        with share(0.05):
            self.solver, self.transposed, self.gram = together(
                lambda: TreeCoder(atoms, self.tree),
                lambda: Rounded.of(atoms.T),
                lambda: atoms @ atoms.T if prior else None,
            )

    def code(
        self, patches: Floats, weight: float, steps: int, penalty: float = 1.5
    ) -> tuple[Ints, Codes]:
        """Return the patches whose code is not zero, and their codes.

        Zero solves Eq. 4 exactly when the prox of D'x is zero, which spares many patches.
        """
        correlations = self.transposed.product(patches)
        busy = np.flatnonzero(self.tree.shrunk(correlations, weight).any(axis=1))
        patches, correlations = patches[busy], correlations[busy]
        if self.settings.solver == "fista":
            codes = Codes.of(self.solver.fista(patches, weight, steps))
        else:
            screened = isinstance(self.settings, Screening) and self.settings.working_sets
            likely = self.tree.shrunk(correlations, _STRONG * weight) if screened else None
            codes = Codes.of(self.solver.admm(patches, weight, steps, penalty, likely))
        if self.prior:
            codes = refit(codes, self.prior.ridges(codes), correlations, self.gram)
        return busy, codes._replace(atoms=self.order[codes.atoms])


def _by_cell_rows(cells: Ints, width: int) -> Ints:
    """Reorder whole subtrees so that neighbours are zero on the same rows, which products skip."""
    places = np.arange(len(cells)).reshape(-1, width)
    return places[:, np.lexsort(cells[places, 0][::-1])].ravel()
