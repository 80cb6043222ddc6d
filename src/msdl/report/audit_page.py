"""The audit as one self-contained page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msdl.report.formats import read_csv
from msdl.report.pages import viewer_images, write_page
from msdl.report.summary import headline


def write_audit(
    path: str | Path,
    verdicts: Sequence[str],
    exhibits: Sequence[str],
    viewer: list[dict[str, Any]],
    study: str,
    note: str,
) -> None:
    cells, claims, anomalies, variants = map(read_csv, verdicts)
    shown = cells.astype(object).where(cells.notna(), None).assign(number=cells.index)
    write_page(
        path,
        "audit.html",
        study=study,
        note=note,
        headline=headline(note, cells, claims, anomalies, variants),
        cells=shown.to_dict("records"),
        claims=claims.to_dict("records"),
        anomalies=anomalies.to_dict("records"),
        variants=variants.to_dict("records"),
        tables=[
            Path(file).read_text(encoding="utf-8") for file in exhibits if file.endswith(".md")
        ],
        figures=[Path(file) for file in exhibits if file.endswith(".png")],
        viewer=[viewer_images(panels) for panels in viewer],
    )
