"""scores.csv, timings.csv and provenance.csv, from the files of the `score` rule."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from msdl.report.formats import read_csv
from msdl.study.columns import CELL, IDENTITY, MEASURED, SCORES_COLUMNS, STAGES, TRACE

_COLUMNS = [*CELL, *MEASURED, *STAGES, *TRACE, "colour"]


def read_cells(paths: Sequence[str]) -> pd.DataFrame:
    """The first row of each cell: sets may overlap. One parse is far quicker than one a file."""
    texts = [Path(path).read_bytes().partition(b"\n") for path in paths]
    header = texts[0][0] if texts else ",".join(_COLUMNS).encode()
    cells = read_csv(io.BytesIO(header + b"\n" + b"".join(rows for _, _, rows in texts)))
    times = cells[STAGES].astype(float)
    return cells.assign(seconds=times.sum(axis=1)).drop_duplicates(CELL, ignore_index=True)


def long_tables(
    cells: pd.DataFrame,
    swept: dict[str, dict[str, Any]],
    images: Sequence[str],
    metrics: Sequence[str],
) -> list[pd.DataFrame]:
    """A sweep gives the columns of each "<method>/<variant>", and the order of its images."""
    settings, traced = pd.DataFrame(index=cells.index), []
    if swept:
        folders = cells["result"].str.split("/").str[4:6].str.join("/")
        orders = [(folders, swept), (cells["image"], images)]
        ranks = [names.map({name: n for n, name in enumerate(order)}) for names, order in orders]
        cells = cells.loc[pd.concat(ranks, axis=1).sort_values(["result", "image"]).index]
        settings = pd.DataFrame([swept[folder] for folder in folders], cells.index.sort_values())
        taken, traced = {*SCORES_COLUMNS, *metrics}, ["colour"]
        settings = settings.rename(columns=lambda k: f"setting_{k}" if k in taken else k)
    measured = cells[MEASURED].astype(float).round({"psnr": 4, "ssim": 6})
    return [
        cells[IDENTITY].join([settings, measured, cells.reindex(columns=["noise", *metrics])]),
        cells[[*IDENTITY, *STAGES, "seconds", "noise"]].round(
            dict.fromkeys([*STAGES, "seconds"], 4)
        ),
        cells[[*IDENTITY, *TRACE, "noise", *traced]],
    ]
