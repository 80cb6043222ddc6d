"""The audit as one page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from msdl.audit.anomalies import closest
from msdl.audit.findings import Findings
from msdl.denoisers.registry import METHODS
from msdl.report.formats import read_csv
from msdl.report.heat_maps import Cell, heat_maps, records
from msdl.report.pages import viewer_images, write_page
from msdl.report.summary import headline
from msdl.report.sweep_results import level_name, metric_title


def _place(cell: Cell) -> Cell:
    """In the heat maps, which are laid out as the papers' tables are."""
    method, sigma = METHODS[cell["method"]].title, f"\u03c3 {cell['sigma']:g}"
    unit = "dB" if cell["metric"] == "psnr" else "SSIM"
    title = f"{cell['paper'].title()}, Table {cell['table']} ({unit})"
    cell = cell | {"map": title, "method_title": method}
    if cell["paper"] == "chen":
        return cell | {"row": f"{cell['image']}, {sigma}", "column": method}
    return cell | {"row": cell["image"] if cell["table"] == 1 else method, "column": sigma}


def write_published(
    path: str | Path, cells: pd.DataFrame, design: dict[str, Any], note: str
) -> None:
    def place(cell: Cell) -> Cell:
        level = level_name(cell["noise"] or "sigma", cell["sigma"]).replace("gaussian", "sigma")
        title = f"{cell['images']}: {metric_title(cell['metric'].lower())}"
        return {
            "map": title,
            "row": cell["method"],
            "method_title": cell["method"],
            "column": level,
        }

    placed = [cell | place(cell) for cell in records(cells.round(4))]
    write_page(path, "published.html", **design, note=note, cells=placed, heat=heat_maps(placed))


def _exhibit(file: Path) -> dict[str, Any]:
    exhibit = {"name": f"{file.parent.name}/{file.stem}", "file": file}
    if file.suffix == ".md":
        return exhibit | {"text": file.read_text(encoding="utf-8")}
    with Image.open(file) as figure:
        return exhibit | {"description": figure.info["Description"]}


def write_audit(
    path: str | Path,
    verdicts: Sequence[str],
    exhibits: Sequence[str],
    viewer: list[dict[str, Any]],
    study: str,
    note: str,
) -> None:
    findings = Findings(**{Path(file).stem: read_csv(file) for file in verdicts})
    write_page(
        path,
        "audit.html",
        study=study,
        note=note,
        headline=headline(findings, note),
        heat=heat_maps([*map(_place, records(findings.cells))]),
        claims=records(findings.claims),
        readings=records(findings.readings),
        anomalies=records(closest(findings.anomalies)),
        variants=records(findings.variants),
        exhibits=[_exhibit(Path(file)) for file in exhibits],
        viewer=[viewer_images(panels) for panels in viewer],
    )
