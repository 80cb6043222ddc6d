"""The audit as one self-contained page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from msdl.denoisers.registry import METHODS
from msdl.report.formats import read_csv
from msdl.report.pages import viewer_images, write_page
from msdl.report.summary import headline
from msdl.report.sweep_results import level_name, metric_title


def _records(cells: pd.DataFrame) -> list[dict[Any, Any]]:
    return (
        cells.astype(object)
        .where(cells.notna(), None)
        .assign(number=cells.index)
        .to_dict("records")
    )


def _place(cell: dict[str, Any]) -> dict[str, str]:
    """In the heat maps, which are laid out as the papers' tables are."""
    method, sigma = METHODS[cell["method"]].title, f"\u03c3 {cell['sigma']:g}"
    unit = "dB" if cell["metric"] == "psnr" else "SSIM"
    place = {"map": f"{cell['paper'].title()}, Table {cell['table']} ({unit})"}
    if cell["paper"] == "chen":
        return place | {"row": f"{cell['image']}, {sigma}", "column": method}
    return place | {"row": cell["image"] if cell["table"] == 1 else method, "column": sigma}


def write_published(
    path: str | Path, cells: pd.DataFrame, design: dict[str, Any], note: str
) -> None:
    def place(cell: dict[str, Any]) -> dict[str, str]:
        level = level_name(cell["noise"] or "sigma", cell["sigma"]).replace("gaussian", "sigma")
        title = f"{cell['images']}: {metric_title(cell['metric'].lower())}"
        return {"map": title, "row": cell["method"], "column": level}

    placed = [cell | place(cell) for cell in _records(cells.round(4))]
    write_page(path, "published.html", **design, note=note, cells=placed)


def write_audit(
    path: str | Path,
    verdicts: Sequence[str],
    exhibits: Sequence[str],
    viewer: list[dict[str, Any]],
    study: str,
    note: str,
) -> None:
    cells, claims, anomalies, variants = map(read_csv, verdicts)
    write_page(
        path,
        "audit.html",
        study=study,
        note=note,
        headline=headline(note, cells, claims, anomalies, variants),
        cells=[cell | _place(cell) for cell in _records(cells)],
        claims=claims.to_dict("records"),
        anomalies=anomalies.to_dict("records"),
        variants=variants.to_dict("records"),
        tables=[
            Path(file).read_text(encoding="utf-8") for file in exhibits if file.endswith(".md")
        ],
        figures=[Path(file) for file in exhibits if file.endswith(".png")],
        viewer=[viewer_images(panels) for panels in viewer],
    )
