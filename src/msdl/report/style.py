"""The one look of all figures."""

import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import ArrayLike

from msdl.runtime.arrays import Array
from msdl.runtime.atomic import atomic

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#777777",
)
_COLOURS = [BLUE, RED, GREEN, ORANGE, PURPLE, SKY, "black"]
_MARKERS = ["o", "s", "^", "D", "v", "P", "X"]

mpl.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=_COLOURS, marker=_MARKERS),
        "lines.markersize": 4,
        "legend.frameon": False,
        "image.cmap": "gray",
        "text.parse_math": False,  # names come from users
        "figure.constrained_layout.use": True,
        "savefig.dpi": 130,
        "pdf.fonttype": 42,
    }
)


def new_figure(title: str, caption: str, size: tuple[float, float]) -> Figure:
    figure = Figure(size)
    figure.suptitle(title, fontweight="bold")
    figure.supxlabel(textwrap.fill(caption, int(size[0] * 15)), fontsize=8.5, color="#333333")
    return figure


def show(
    axes: Any, image: Array, title: str, limits: tuple[float, float] | None = (0, 255)
) -> None:
    """Draw an image; with no limits it is signed, and zero is mid-grey."""
    if limits is None:
        reach = 3 * float(image.std()) or 1
        limits = (-reach, reach)
    axes.imshow(image, vmin=limits[0], vmax=limits[1])
    axes.set_title(title)
    axes.set_axis_off()


def curves(axes: Any, x: Any, lines: dict[str, Any], title: str, xlabel: str, ylabel: str) -> None:
    for label, y in lines.items():
        axes.plot(x, y, label=label)
    axes.set(title=title, xlabel=xlabel, ylabel=ylabel)
    if len(lines) > 1:
        axes.legend()


def plain_log_axis(axes: Any) -> None:
    """A logarithmic x axis with plain numbers, since mathematical text is off."""
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def _described(figure: Figure) -> str:
    """For readers who cannot see it: its title, each panel's title and axes, and its caption."""
    panels = [
        axes.get_title()
        + f" ({axes.get_ylabel()} against {axes.get_xlabel()})" * bool(axes.get_ylabel())
        for axes in figure.axes
        if axes.get_title() or axes.get_ylabel()
    ]
    text = f"{figure.get_suptitle()}. Panels: {'; '.join(panels)}. {figure.get_supxlabel()}"
    return " ".join(text.split())


def save_figure(figure: Figure, paths: Sequence[str], note: str = "") -> None:
    if note:
        lines = textwrap.wrap(note, int(figure.get_figwidth() * 10))
        figure.suptitle("\n".join([figure.get_suptitle(), *lines]), fontweight="bold")
    for path in paths:
        metadata = (
            {"CreationDate": None} if path.endswith(".pdf") else {"Description": _described(figure)}
        )
        with atomic(path) as partial:
            figure.savefig(partial, metadata=metadata)
        figure.set_layout_engine("none")  # later formats keep this layout, which is slow to find


def label_point(
    axes: Any, text: str, point: tuple[float, float], points: ArrayLike, **style: Any
) -> None:
    """On the side away from the nearest other of `points`, which are rows of (seconds, score)."""
    seconds, scores = np.asarray(points).T
    offsets = np.log(seconds / point[0]) + 3j * (scores - point[1]) / (np.ptp(scores) or 1)
    below = min(filter(None, offsets.tolist()), key=abs, default=0).imag > 0
    side = {"va": "top", "xytext": (0, -5)} if below else {"va": "bottom", "xytext": (0, 4)}
    axes.annotate(text, point, textcoords="offset points", ha="center", **side, **style)
