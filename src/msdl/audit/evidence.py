"""Our side of the comparison: the study's scores, and their spread over noise draws."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

_CELL = ["method", "variant", "sigma", "image"]


def by_role(rows: pd.DataFrame) -> pd.DataFrame:
    """Name each variant without the config's changes or a mark of oracle; `label` keeps them."""
    unmarked = rows["variant"].str.removesuffix(",oracle")
    roles = unmarked.str.replace(r"[^,]*=[^,]*,?", "", regex=True).str.strip(",")
    return rows.assign(label=rows["variant"], variant=roles.replace("", "default"))


def variant_in(paper: str, method: str) -> str:
    return "chen-table" if paper == "chen" and method != "bm3d" else "default"


@dataclass(frozen=True)
class Evidence:
    rows: pd.DataFrame  # scores, timings and provenance, side by side
    design: dict[str, Any]

    @cached_property
    def own_seeds(self) -> pd.DataFrame:
        """Without the draws that only measure the spread."""
        return self.rows[self.rows["seed"].isin(self.design["seeds"])]

    @cached_property
    def _main(self) -> dict[Any, pd.DataFrame]:
        return dict(iter(self.own_seeds.groupby(_CELL)))

    def cells(
        self, method: str, variant: str, sigma: float, images: list[str]
    ) -> pd.DataFrame | None:
        """The rows of the study's own seeds, or None unless every image has them."""
        keys = [(method, variant, sigma, image) for image in images]
        return (
            pd.concat([self._main[key] for key in keys])
            if all(key in self._main for key in keys)
            else None
        )

    def mean(
        self, method: str, variant: str, sigma: float, images: list[str], column: str = "psnr"
    ) -> float:
        cells = self.cells(method, variant, sigma, images)
        return np.nan if cells is None else float(cells[column].mean())

    def spread(self, cells: pd.DataFrame, metric: str) -> float:
        """The standard deviation, over noise draws, of these images' mean score.

        A score's variance falls as one over the pixel count. It is pooled over the images that
        have several seeds, and interpolated between the noise levels that do.
        """
        method, variant, sigma = cells.iloc[0][_CELL[:3]]
        own = self.rows[(self.rows["method"] == method) & (self.rows["variant"] == variant)]
        by_cell = own.groupby(["sigma", "image"])
        known = (by_cell[metric].var() * by_cell["pixels"].first()).dropna().groupby("sigma").mean()
        variance = np.interp(np.log(sigma), np.log(known.index), known)
        pixels = cells.groupby("image")["pixels"].first()
        return float(np.sqrt((variance / pixels).sum()) / len(pixels))
