"""Chen et al.'s Figures 1 to 3."""

import numpy as np
from matplotlib.figure import Figure

from msdl.report.style import BLUE, GREEN, GREY, ORANGE, RED, curves, new_figure, show
from msdl.runtime.arrays import Arrays

_UOA = "UOA-EMD (our reconstruction)"


def decomposition(sifting: Arrays) -> Figure:
    image, imf, row = sifting["image"], sifting["imf"], int(sifting["row"])
    caption = (
        "The mean image is the input minus the first IMF. The paper's text does not say which line "
        f"it plots; (d) is part of row {row}, marked in (a), with the envelopes of the first sift."
    )
    figure = new_figure("Chen et al., Figure 1: the robust EMD's first step", caption, (11, 7.8))
    axes = figure.subplot_mosaic("abc;ddd", height_ratios=[1.2, 1])
    show(axes["a"], image, "(a) Input")
    show(axes["b"], image - imf, "(b) Mean image")
    show(axes["c"], imf, "(c) First IMF", None)
    columns = sifting["columns"]
    axes["a"].plot(columns, 0 * columns + row, color=ORANGE, marker="")
    lines = (
        ("input", image[row], "black", "-"),
        ("upper envelope", sifting["envelopes"][0], RED, "--"),
        ("lower envelope", sifting["envelopes"][1], BLUE, "--"),
        ("mean image", image[row] - imf[row], GREEN, "-"),
        ("first IMF", imf[row], GREY, "-"),
    )
    for label, values, colour, dashes in lines:
        axes["d"].plot(
            columns, values[columns], dashes, color=colour, marker="", linewidth=1.1, label=label
        )
    axes["d"].set(title="(d) Scanline", xlabel="column", ylabel="grey level")
    axes["d"].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def two_emds(clean: Arrays, sigma: float, remd: Arrays, uoa: Arrays) -> Figure:
    caption = (
        "UOA-EMD is our reconstruction. The residue is what two IMFs leave; IMFs have zero at "
        "mid-grey."
    )
    figure = new_figure("Chen et al., Figure 2: decompositions of a noisy image", caption, (12, 7))
    top, bottom = figure.subplots(2, 4)
    show(top[0], remd["modes"].sum(axis=0), f"(a) Noisy, sigma {sigma:g}")
    show(bottom[0], clean["image"], "(e) Original")
    for row, letters, name, modes in (
        (top, "bcd", "Robust EMD", remd["modes"]),
        (bottom, "fgh", "UOA-EMD", uoa["modes"]),
    ):
        for n in (0, 1):
            show(row[n + 1], modes[n], f"({letters[n]}) {name}: IMF {n + 1}", None)
        show(row[3], modes[2:].sum(axis=0), f"({letters[2]}) {name}: residue")
    return figure


def robustness(measured: Arrays) -> Figure:
    sifts, masked, capped = measured["remd_siftings"].reshape(-1, 3).T
    caption = (
        f"The axes are our choice. (a) Clean 8x8 patches coded with {measured['sparsity']} atoms "
        f"over up to {measured['atoms']} random atoms of the noisy image's raw dictionary. (b) At "
        f"sigma {measured['sigma']:g}. The robust EMD's {len(sifts)} IMFs took {sifts.sum()} "
        f"sifts, and {masked.sum()} more with masks; {capped.sum()} hit the cap. Each sift, and "
        "each test of the IMF conditions, is one solve for both envelopes."
    )
    figure = new_figure("Chen et al., Figure 3: error and cost of the two EMDs", caption, (10, 4.4))
    left, right = figure.subplots(1, 2)
    names = {"remd": "Robust EMD", "uoa": _UOA}
    errors = {label: measured[f"{emd}_nre"] for emd, label in names.items()}
    curves(left, measured["sigmas"], errors, "(a) Error against noise", "sigma", "NRE")
    for emd, label in names.items():
        seconds = measured[f"{emd}_seconds"]
        right.plot(np.arange(len(seconds)) + 1, seconds, label=label, markersize=3)
    right.set(title="(b) Time against linear solves", xlabel="linear solves", ylabel="CPU seconds")
    right.legend()
    return figure
