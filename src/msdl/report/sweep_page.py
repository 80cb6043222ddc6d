"""A sweep's summary tables, plots and page."""

from pathlib import Path

from msdl.audit.grid import best_settings, paired_differences, summarise
from msdl.report.formats import read_csv, write_csv
from msdl.report.long_tables import IDENTITY
from msdl.report.pages import write_page
from msdl.report.style import save_figure
from msdl.report.sweep_figures import against_settings, against_time


def write_sweep(folder: Path, study: str, scores: str | Path, timings: str | Path) -> None:
    cells = read_csv(scores)
    swept = list(cells.columns[len(IDENTITY) : cells.columns.get_loc("psnr")])
    cells = cells.merge(read_csv(timings)[[*IDENTITY, "seconds"]])
    summary, best = summarise(cells, swept), best_settings(cells)
    tables = {"summary": summary, "paired": paired_differences(cells, best), "best": best}
    for name, table in tables.items():
        write_csv(folder / f"{name}.csv", table.round(5))
    figures = [str(folder / "settings.png"), str(folder / "time.png")]
    save_figure(against_settings(summary, best, swept), figures[:1])
    save_figure(against_time(summary), figures[1:])
    tables["unfinished"] = cells[cells["psnr"].isna()]
    records = {name: table.to_dict("records") for name, table in tables.items()}
    write_page(
        folder / "index.html",
        "sweep.html",
        study=study,
        count=len(cells),
        figures=figures,
        **records,
    )
