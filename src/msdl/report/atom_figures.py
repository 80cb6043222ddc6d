"""Chen et al.'s Figures 4, 5 and 9."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from msdl.images.sheets import contact_sheet, squares
from msdl.report.style import BLUE, GREEN, curves, new_figure, plain_log_axis, show
from msdl.runtime.arrays import Array, Arrays

_NAMES = {"imf": "refined IMF atoms", "dct": "DCT", "tolerant": "with the tolerance dictionary"}


def _histograms(axes: Any, series: dict[str, Any], edges: Array) -> None:
    """The first is filled, and a second outlined over it."""
    looks: list[dict[str, Any]] = [
        {"fill": True, "color": BLUE, "alpha": 0.6},
        {"color": GREEN, "linewidth": 1.8},
    ]
    for (label, heights), look in zip(series.items(), looks, strict=False):
        axes.stairs(heights, edges, label=label, **look)
    if len(series) > 1:
        axes.margins(y=0.25)
        axes.legend(loc="upper right")


def _describe(title: str, caption: str, measured: Arrays) -> tuple[Figure, Any]:
    """Draw panels (a) to (c), and return the axes of the other three."""
    tiles = squares(measured["atoms"])
    side = len(tiles[0])
    caption = (
        f"We have not seen the paper's plots, so the axes are our choice. {len(tiles)} atoms of "
        f"{side}x{side}. {caption}"
    )
    figure = new_figure(title, caption, (12, 8))
    top, bottom = figure.subplots(2, 3)
    order = np.lexsort((-measured["amplitudes_imf"], measured["frequencies_imf"]))
    shown = order[:: max(len(order) // 64, 1)][:64]
    show(
        top[0], contact_sheet([tiles[n] for n in shown], gap=2), "(a) 64 of the atoms, by frequency"
    )
    panels = (
        ("frequencies", "(b) Frequencies", "cycles a pixel, from zero crossings"),
        ("amplitudes", "(c) Amplitudes", "grey levels"),
    )
    for axes, (key, name, unit) in zip(top[1:], panels, strict=True):
        series = _lines(measured, key)
        edges = np.histogram_bin_edges(np.concatenate([*series.values()]), 20)
        _histograms(axes, {k: np.histogram(v, edges)[0] for k, v in series.items()}, edges)
        axes.set(title=name, xlabel=unit, ylabel="atoms")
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
        "(a) shows the atoms of Figure 4(a), after B, which is learnt from the clean image in "
        "three rounds. (e) uses the denoiser's 256 atoms of 8x8, ten rounds, and "
        f"{measured['sparsity']} atoms a patch. NRE is of a separate draw of the image's patches."
    )
    figure, (d, e, f) = _describe(
        "Chen et al., Figure 5: with the tolerance dictionary", caption, measured
    )
    _histograms(
        d, _lines(measured, "coherence"), np.linspace(0, 1, len(measured["coherence_imf"]) + 1)
    )
    d.set(
        title="(d) Mutual coherence", xlabel="|cosine| between two atoms", ylabel="share of pairs"
    )
    curves(
        e,
        measured["counts"],
        _lines(measured, "count"),
        "(e) Error against training size",
        "training patches",
        "NRE",
    )
    plain_log_axis(e)
    e.set_ylim(bottom=0)
    e.legend(loc="lower left")
    _against_sparsity(f, measured)
    return figure


def convergence(measured: Arrays) -> Figure:
    caption = (
        "The objectives differ, so each has its own axis. The proximal scheme has repaired "
        "steps, and starts from empty codes. OMP codes, which our tables use, fit down to the "
        "noise and do not aim at Eq. 13. OCTOBOS keeps six coefficients a patch, and starts from "
        "the best multiple of the DCT."
    )
    panels = {
        "proximal": ("Chen et al., proximal scheme", "Eq. 13, in millions", 1e6, 0),
        "omp": ("Chen et al., OMP codes", "Eq. 13, in millions", 1e6, 1),
        "octobos": ("OCTOBOS", "its objective, in millions", 1e6, 0),
        "ksvd": ("K-SVD", "atoms used, in thousands", 1e3, 1),
    }
    figure = new_figure("Chen et al., Figure 9: convergence of learning", caption, (12, 6.4))
    grid = figure.subplots(len(measured["names"]), len(panels), squeeze=False)
    for number, row in enumerate(grid):
        case = f"{measured['names'][number]}, sigma {measured['sigmas'][number]:g}"
        for axes, (name, (title, label, unit, first)) in zip(row, panels.items(), strict=True):
            trace = measured[f"{name}_{number}"] / unit
            axes.plot(first + np.arange(len(trace)), trace, markersize=2.5)
            axes.set(title=f"{title}\n{case}", xlabel="iteration", ylabel=label)
            axes.ticklabel_format(useOffset=False)
    return figure
