"""Chen et al.'s Figures 4, 5 and 9."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from msdl.images.sheets import contact_sheet, squares
from msdl.report.style import BLUE, RED, curves, new_figure, plain_log_axis, show
from msdl.runtime.arrays import Arrays

_NAMES = {"imf": "refined IMF atoms", "dct": "DCT", "tolerant": "with the tolerance dictionary"}


def _describe(title: str, caption: str, measured: Arrays) -> tuple[Figure, Any]:
    """Draw panels (a) to (c), and return the axes of the other three."""
    tiles = squares(measured["atoms"])
    side = len(tiles[0])
    caption = (
        f"The paper does not give these axes; they are our choice. {len(tiles)} atoms of "
        f"{side}x{side}. {caption}"
    )
    figure = new_figure(title, caption, (12, 8))
    top, bottom = figure.subplots(2, 3)
    order = np.lexsort((-measured["amplitudes"], measured["frequencies"]))
    shown = order[:: max(len(order) // 64, 1)][:64]
    show(
        top[0], contact_sheet([tiles[n] for n in shown], gap=2), "(a) 64 of the atoms, by frequency"
    )
    panels = (
        ("frequencies", "(b) Frequencies", "cycles a pixel"),
        ("amplitudes", "(c) Amplitudes", "grey levels"),
    )
    for axes, (key, name, unit) in zip(top[1:], panels, strict=True):
        axes.plot(measured[key][order], marker=".", markersize=2.5, linestyle="")
        axes.set(title=name, xlabel="atom, by frequency and then amplitude", ylabel=unit)
    return figure, bottom


def _lines(measured: Arrays, prefix: str) -> dict[str, Any]:
    return {
        label: measured[f"{prefix}_{key}"]
        for key, label in _NAMES.items()
        if f"{prefix}_{key}" in measured
    }


def _against_sparsity(axes: Any, measured: Arrays) -> None:
    lines = _lines(measured, "sparsity")
    curves(
        axes, measured["sparsities"], lines, "(f) Error against sparsity", "atoms a patch", "NRE"
    )


def refined(measured: Arrays) -> Figure:
    caption = (
        f"NRE is of the image's own clean patches, with {measured['sparsity']} atoms a patch in "
        "(d) and (e). Both dictionaries have 256 atoms, or one for each pixel if that is more."
    )
    figure, (d, e, f) = _describe(
        "Chen et al., Figure 4: the refined dictionary", caption, measured
    )
    curves(
        d,
        measured["removed"],
        {"": measured["removed_nre"]},
        "(d) Error against reduction",
        "atoms removed",
        "NRE",
    )
    curves(
        e,
        measured["sizes"],
        _lines(measured, "size"),
        "(e) Error against patch size",
        "patch side",
        "NRE",
    )
    _against_sparsity(f, measured)
    return figure


def tolerant(measured: Arrays) -> Figure:
    caption = (
        "B is learnt from the clean image in three rounds. (e) uses the denoiser's 8x8 patches "
        f"and 256 atoms, with {measured['sparsity']} atoms a patch. NRE is of a separate draw of "
        "the image's patches."
    )
    figure, (d, e, f) = _describe(
        "Chen et al., Figure 5: with the tolerance dictionary", caption, measured
    )
    edges = np.linspace(0, 1, len(measured["coherence_after"]) + 1)
    d.stairs(measured["coherence_after"], edges, fill=True, color=BLUE, label=_NAMES["tolerant"])
    d.stairs(measured["coherence_before"], edges, color=RED, linewidth=1.5, label=_NAMES["imf"])
    d.set(
        title="(d) Mutual coherence", xlabel="|cosine| between two atoms", ylabel="share of pairs"
    )
    d.legend()
    curves(
        e,
        measured["counts"],
        _lines(measured, "count"),
        "(e) Error against training size",
        "training patches",
        "NRE",
    )
    plain_log_axis(e)
    _against_sparsity(f, measured)
    return figure


def convergence(measured: Arrays) -> Figure:
    caption = (
        "The objectives differ, so each runs from 1 at its first value to 0 at its last. Chen et "
        "al.: Eq. 13 under the proximal scheme, with repaired steps. OCTOBOS: its learning "
        "objective, at six coefficients a patch. K-SVD: atoms used."
    )
    figure = new_figure("Chen et al., Figure 9: convergence of learning", caption, (10, 4.4))
    for number, axes in enumerate(figure.subplots(1, len(measured["names"]), squeeze=False)[0]):
        for name, label in {
            "proximal": "Chen et al.",
            "octobos": "OCTOBOS",
            "ksvd": "K-SVD",
        }.items():
            axes.plot(measured.get(f"{name}_{number}_normalised", []), label=label, markersize=3)
        title = (
            f"({'ab'[number]}) {measured['names'][number]}, sigma {measured['sigmas'][number]:g}"
        )
        axes.set(title=title, xlabel="iteration", ylabel="normalised objective")
        axes.legend()
    return figure
