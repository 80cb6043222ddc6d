"""scores.csv, timings.csv and provenance.csv, from the files of the `score` rule."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from msdl.report.formats import read_csv

IDENTITY = ["image", "sigma", "seed", "method", "variant"]
_MEASURED = ["psnr", "ssim", "pixels"]
_STAGES = ["decompose", "adapt", "denoise"]
_TRACE = ["sha256", "code", "job", "versions", "settings", "auto", "noisy", "dictionary", "result"]
_OWN_COLUMNS = {*IDENTITY, *_MEASURED, "status", "log", "seconds", "note"}
_COLUMNS = [*IDENTITY, *_MEASURED, *_STAGES, *_TRACE]


def read_cells(paths: Sequence[str]) -> pd.DataFrame:
    """The first row of each cell: sets may overlap. One parse is far quicker than one a file."""
    texts = [Path(path).read_bytes().partition(b"\n") for path in paths]
    header = texts[0][0] if texts else ",".join(_COLUMNS).encode()
    cells = read_csv(io.BytesIO(header + b"\n" + b"".join(rows for _, _, rows in texts)))
    times = cells[_STAGES].astype(float)
    return cells.assign(seconds=times.sum(axis=1)).drop_duplicates(IDENTITY, ignore_index=True)


def long_tables(
    cells: pd.DataFrame, swept: dict[str, dict[str, Any]] | None = None, images: Sequence[str] = ()
) -> list[pd.DataFrame]:
    """A sweep gives the columns of each "<method>/<variant>", and the order of its images."""
    settings = pd.DataFrame(index=cells.index)
    if swept:
        folders = cells["result"].str.split("/").str[4:6].str.join("/")
        orders = [(folders, swept), (cells["image"], images)]
        ranks = [names.map({name: n for n, name in enumerate(order)}) for names, order in orders]
        cells = cells.loc[pd.concat(ranks, axis=1).sort_values(["result", "image"]).index]
        settings = pd.DataFrame([swept[folder] for folder in folders], cells.index.sort_values())
        settings = settings.rename(columns=lambda k: f"setting_{k}" if k in _OWN_COLUMNS else k)
    measured = cells[_MEASURED].astype(float).round({"psnr": 4, "ssim": 6})
    return [
        cells[IDENTITY].join([settings, measured]),
        cells[[*IDENTITY, *_STAGES, "seconds"]].round(dict.fromkeys([*_STAGES, "seconds"], 4)),
        cells[IDENTITY + _TRACE],
    ]
