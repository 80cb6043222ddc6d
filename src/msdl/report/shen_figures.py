"""Shen et al.'s Figures 1 and 2, from a real quadtree, real atoms and a real code."""

from typing import Any

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from msdl.images.sheets import contact_sheet, squares, stretched
from msdl.report.style import BLUE, GREY, ORANGE, RED, SKY, new_figure, show
from msdl.runtime.arrays import Array, Arrays

_SHOWN = 36


def _sheet(axes: Any, tiles: list[Array], title: str) -> None:
    chosen = tiles[:: max(len(tiles) // _SHOWN, 1)][:_SHOWN]
    show(axes, contact_sheet(chosen or [np.zeros((1, 1))]), title)


def framework(clean: Arrays, tree: Arrays) -> Figure:
    caption = (
        "The quadtree splits detailed patches (orange). All patches train the large atoms, and "
        "split ones the small atoms, which are zero outside one quadrant. Joint tree-structured "
        "coding alternates with an update of each scale."
    )
    figure = new_figure("Shen et al., Figure 1: the framework", caption, (12, 6.4))
    axes = figure.subplot_mosaic("q.a.c;q.b.d", width_ratios=[2.1, 0.25, 1, 0.55, 1])
    show(axes["q"], clean["image"], "1. Quadtree decomposition")
    patches = squares(tree["patches"])
    size = len(patches[0])
    for small, colour in ((False, SKY), (True, ORANGE)):
        cells = [
            Rectangle((x - 0.5, y - 0.5), s, s) for y, x, s in tree["leaves"] if (s < size) == small
        ]
        axes["q"].add_collection(
            PatchCollection(cells, facecolor="none", edgecolor=colour, linewidth=0.5)
        )
    quadrants = [
        patch[: size // 2, : size // 2]
        for patch, split in zip(patches, tree["split"], strict=True)
        if split
    ]
    _sheet(axes["a"], patches, f"2. Root patches, {size}x{size}")
    _sheet(axes["b"], quadrants, f"Split patches, {size // 2}x{size // 2}")
    _sheet(axes["c"], squares(tree["atoms"][tree["levels"] == 0]), "3. Large atoms (parents)")
    _sheet(axes["d"], squares(tree["atoms"][tree["levels"] > 0]), "Small atoms (leaves)")
    for key, start, label in (
        ("a", -0.3, ""),
        ("b", -0.3, ""),
        ("c", -0.6, "code,\nupdate"),
        ("d", -0.6, "code,\nupdate"),
    ):
        arrow = {"arrowstyle": "<|-|>" if label else "-|>", "color": "black"}
        place: dict[str, Any] = {"xycoords": "axes fraction", "in_layout": False}
        axes[key].annotate("", (-0.05, 0.5), (start, 0.5), arrowprops=arrow, **place)
        axes[key].annotate(label, (start / 2 - 0.02, 0.55), ha="center", **place)
    return figure


def _draw_subtree(axes: Any, tree: Arrays, column: int, centre: float) -> None:
    """Draw one child of the root with its descendants, in a strip one unit wide."""
    levels, code, width = tree["slot_levels"], tree["code"], tree["code"].shape[1]
    groups = sorted(map(tuple, tree["groups"]))
    tips = [first for first, end in groups if levels[first:end].max() == levels[first]]
    tiles, undersides = squares(tree["atoms"]), {-1: (0.0, 0.0)}
    for first, end in groups:
        level = int(levels[first])
        own = [slot for slot in range(first, end) if levels[slot] == level]
        under = [n + 0.5 for n, tip in enumerate(tips) if first <= tip < end]
        x, top = centre + 0.96 * (float(np.mean(under)) / len(tips) - 0.5), -0.75 - 0.8 * level
        side = min(0.42, 0.86 * len(under) / len(tips) / len(own))
        undersides[level] = (x, top - side)
        look: dict[str, Any] = (
            {"color": RED, "linewidth": 2.2}
            if code[first, column]
            else {"color": GREY, "linewidth": 0.6}
        )
        start = undersides[level - 1]  # edges bend above the atoms, so as to cross none
        axes.plot([start[0], x, x], [start[1], top + 0.15, top], marker="", zorder=0, **look)
        for n, slot in enumerate(own):
            left = x + (n - len(own) / 2) * side
            extent = (left, left + side, top - side, top)
            axes.imshow(stretched(tiles[slot * width + column]), extent=extent, vmin=0, vmax=255)
            axes.add_patch(Rectangle((left, top - side), side, side, fill=False, **look))


def active_subtree(tree: Arrays) -> Figure:
    code = tree["code"]
    active = np.count_nonzero(code, axis=0) > 0
    caption = (
        f"The code of one patch by Eq. 4, at lambda {tree['weight']:g}, uses "
        f"{np.count_nonzero(code)} of {code.size} atoms. Its nodes (thick, orange) form a rooted, "
        "connected subtree: no leaf is active without its parent."
    )
    figure = new_figure(
        "Shen et al., Figure 2: the tree, and a real code's active subtree", caption, (12, 6.6)
    )
    axes = figure.subplot_mosaic("ttt;pfc", height_ratios=[2.2, 1], width_ratios=[1, 1, 5])
    by_use = np.argsort(-np.count_nonzero(code, axis=0), kind="stable")
    picked = np.unique([*by_use[:3], *by_use[active[by_use]][-2:], *by_use[-3:]])
    for n, column in enumerate(picked):
        _draw_subtree(axes["t"], tree, column, n - (len(picked) - 1) / 2)
    axes["t"].plot(0, 0, "o", color=RED, markersize=11)
    axes["t"].annotate("root (no atom)", (0, 0), (10, 5), textcoords="offset points")
    depth, half = tree["slot_levels"].max() + 1, len(picked) / 2
    title = f"{len(picked)} of the root's {code.shape[1]} subtrees"
    axes["t"].set(xlim=(-half, half), ylim=(-0.8 * depth - 0.45, 0.2), title=title)
    axes["t"].set_axis_off()
    patch, fit = squares(np.array([tree["patch"], code.ravel() @ tree["atoms"]]))
    show(axes["p"], patch, "The patch", (patch.min(), patch.max()))
    show(axes["f"], fit, "Its approximation", (patch.min(), patch.max()))
    norms = [
        np.linalg.norm(code[(tree["slot_levels"] > 0) == leaves], axis=0)
        for leaves in (False, True)
    ]
    axes["c"].bar(range(len(active)), norms[0], color=BLUE, label="parents")
    axes["c"].bar(range(len(active)), norms[1], bottom=norms[0], color=SKY, label="leaves")
    axes["c"].set(title="The whole code", xlabel="subtree", ylabel="coefficients' norm")
    axes["c"].legend()
    return figure
