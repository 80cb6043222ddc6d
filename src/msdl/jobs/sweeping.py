"""A sweep's summary tables, plots and page."""

from msdl.audit.grid import best_settings, paired_differences, summarise
from msdl.jobs.collecting import IDENTITY
from msdl.report.formats import read_csv, write_csv
from msdl.report.pages import write_page
from msdl.report.style import save_figure
from msdl.report.sweep_figures import against_settings, against_time


def report(outputs: list[str], study: str, scores: str, timings: str, templates: str = "") -> None:
    """`templates` is here to rerun the job when they change."""
    page, *tables, by_setting, by_time = outputs
    cells = read_csv(scores)
    swept = list(cells.columns[len(IDENTITY) : cells.columns.get_loc("psnr")])
    cells = cells.merge(read_csv(timings)[[*IDENTITY, "seconds"]])
    summary, best = summarise(cells, swept), best_settings(cells)
    paired = paired_differences(cells, best)
    for path, table in zip(tables, (summary, paired, best), strict=True):
        write_csv(path, table.round(5))
    save_figure(against_settings(summary, best, swept), [by_setting])
    save_figure(against_time(summary), [by_time])
    shown = {
        "summary": summary,
        "paired": paired,
        "best": best,
        "unfinished": cells[cells["psnr"].isna()],
    }
    records = {name: table.to_dict("records") for name, table in shown.items()}
    write_page(
        page, "sweep.html", study=study, count=len(cells), figures=[by_setting, by_time], **records
    )
