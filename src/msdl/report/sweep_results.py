"""A sweep's cells, with the labels that its tables, figures and pages share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from msdl.audit.grid import ranking
from msdl.noise.models import REAL
from msdl.report.formats import label_of, read_csv
from msdl.runtime.archives import read_arrays
from msdl.runtime.arrays import Arrays
from msdl.study.columns import CELL, IDENTITY

_SHOWN = 8  # variants side by side, at most


def level_name(noise: Any, sigma: Any) -> str:
    return "real noise" if noise == REAL else f"{noise} {sigma:g}"


def metric_title(metric: str) -> str:
    return {"psnr": "PSNR (dB)", "ssim": "SSIM"}.get(metric, metric)


def _entry(method: str, variant: str) -> str:
    """A named variant competes under its name."""
    name = variant.partition(",")[0]
    return method if "=" in name or name in ("default", "oracle") else name


def _label(row: Any, swept: list[str]) -> str:
    """With the value of each swept setting, also where that is the default."""
    entry = _entry(row["method"], row["variant"])
    terms = [entry] * (entry != row["method"]) + ["oracle"] * (row["variant"] == "oracle")
    terms += [f"{name}{label_of(row[name])}" for name in swept if pd.notna(row[name])]
    default = " (default)" * bool(terms and row["variant"] == "default")
    return f"{row['method']} {', '.join(terms)}".strip() + default


def _labelled(cells: pd.DataFrame, swept: list[str]) -> pd.DataFrame:
    """A variant stays one, although it is an oracle on the images that it learnt from."""
    learnt = cells["variant"].str.endswith("oracle") & ~cells["result"].str.contains("oracle/")
    unmarked = cells["variant"].str.replace(r",?oracle$", "", regex=True).replace("", "default")
    cells = cells.assign(oracle=learnt, variant=unmarked.where(learnt, cells["variant"]))
    firsts = cells.drop_duplicates(["method", "variant"])
    methods, variants = firsts["method"], firsts["variant"]
    labels = pd.Series([_label(row, swept) for _, row in firsts.iterrows()], firsts.index)
    labels = labels.mask(labels.duplicated(keep=False), methods + " " + variants)  # as 1 and 1.0
    entries = list(map(_entry, methods, variants, strict=True))
    cells = cells.merge(firsts[["method", "variant"]].assign(label=labels, entry=entries))
    oracles = cells.groupby("label")["oracle"].transform("any")
    return cells.assign(label=cells["label"].mask(oracles, cells["label"] + ", oracle"))


@dataclass(frozen=True)
class SweepResults:
    cells: pd.DataFrame  # a row for each set that a cell's image is in
    swept: list[str]  # the settings' columns, each as "NAME=" so that none hides another
    metrics: list[str]  # the user's
    samples: list[Arrays]
    note: str

    @classmethod
    def read(
        cls,
        scores: str | Path,
        timings: str | Path,
        provenance: str | Path,
        samples: Sequence[str],
        groups: list[dict[str, Any]],
    ) -> SweepResults:
        cells = read_csv(scores)
        names = list(cells.columns)
        swept = {name: f"{name}=" for name in names[len(IDENTITY) : names.index("psnr")]}
        metrics = [
            name for name in names[names.index("noise") + 1 :] if name not in ("status", "log")
        ]
        cells = cells.rename(columns=swept).merge(read_csv(timings)[[*CELL, "seconds"]])
        cells = cells.merge(read_csv(provenance))
        cells = _labelled(cells, [*swept.values()])
        members = pd.DataFrame(groups).explode("images").rename(columns={"images": "image"})
        cells = cells.assign(real=cells["noise"] == REAL).merge(members, on=["image", "real"])
        grey = "Colour images were made grey." * bool(cells["colour"].eq("made grey").any())
        return cls(cells, [*swept.values()], metrics, [read_arrays(path) for path in samples], grey)

    @property
    def falling(self) -> set[str]:
        """The metrics that are best when lowest."""
        return {str(name) for sample in self.samples[:1] for name in sample["falling"]}

    @cached_property
    def rankings(self) -> dict[str, pd.DataFrame]:
        """By set and level. Methods compete at their best; a lone method's variants compete."""
        cells = self.cells.assign(variant=self.cells["label"])
        cells["method"] = cells["entry" if cells["entry"].nunique() > 1 else "label"]
        return {
            f"{images}, {level_name(noise, sigma)}": ranking(part, self.metrics)
            for (images, noise, sigma), part in self.conditions(cells)
        }

    def conditions(self, cells: pd.DataFrame) -> list[tuple[Any, pd.DataFrame]]:
        """Sets and noise models in the config's order, and sigma rising."""
        order = [pd.factorize(cells[key])[0] for key in ("set", "noise")]
        parts = (part for _, part in cells.groupby([*order, cells["sigma"].to_numpy()]))
        return [(tuple(part.iloc[0][["set", "noise", "sigma"]]), part) for part in parts]

    @cached_property
    def leading(self) -> list[str]:
        """The labels to set side by side: all of a few, else those that rank best."""
        labels = list(self.cells["label"].unique())
        ranked = [table for table in self.rankings.values() if len(table)]
        if len(labels) <= _SHOWN or not ranked:
            return labels[:_SHOWN]
        best = pd.concat(ranked).sort_index(kind="stable")["variant"].unique()[:_SHOWN]
        return [label for label in labels if label in best]
