"""A sweep's statistics, tables, figures and page."""

from pathlib import Path
from typing import Any

import pandas as pd

from msdl.audit.grid import FEWEST_IMAGES, best_settings, paired_differences, summarise
from msdl.report import sweep_figures, sweep_tables
from msdl.report.formats import write_csv
from msdl.report.pages import write_page
from msdl.report.style import save_figure
from msdl.report.sweep_results import SweepResults, level_name
from msdl.study.columns import CELL


def finding(ranked: pd.DataFrame) -> str:
    """Who leads one ranking, and whether that means anything."""
    if len(ranked) < 2:
        return f"Only {ranked['variant'][0]} has results." if len(ranked) else "No result yet."
    first, second = ranked.iloc[0], ranked.iloc[1]
    lead = f"{first['variant']} leads {second['variant']} by {second['behind']:.2f}"
    count = f"{first['images']} image{'s' * int(first['images'] > 1)}"
    interval = f"{lead} ± {second['ci95']:.2f} dB over {count}"
    return {
        "identical": f"{first['variant']} and {second['variant']} are tied: they score the same.",
        "too few": f"{lead} dB. That cannot be judged from {count}; {FEWEST_IMAGES} are needed.",
        "tied": f"{interval}, which chance could explain: they are tied.",
        "real": f"{interval}. The lead is real.",
    }[second["lead"]]


def headline(rankings: dict[str, pd.DataFrame]) -> str:
    contests = [ranked for ranked in rankings.values() if len(ranked) > 1]
    if len(rankings) == 1 or not contests:
        return finding(max(rankings.values(), key=len))
    wins = pd.Series([ranked["method"][0] for ranked in contests]).value_counts()
    leads = pd.Series([r["lead"][1] for r in contests if r["method"][0] == wins.index[0]])
    words = {
        "real": "has a real lead in {}",
        "tied": "is tied with the second in {}",
        "too few": "has a lead that cannot be judged from so few images in {}",
    }
    counts = leads.replace("identical", "tied").value_counts()
    kinds = " and ".join(words[str(lead)].format(count) for lead, count in counts.items())
    others = "".join(f" {name} is first in {count}." for name, count in wins.iloc[1:].items())
    split = "No method wins overall. " * int(2 * wins.iloc[0] <= len(contests))
    first = f"{wins.index[0]} is first in {wins.iloc[0]} of {len(contests)} comparisons"
    return f"{split}{first}; it {kinds}.{others}"


def write_sweep(folder: Path, results: SweepResults, design: dict[str, Any]) -> None:
    cells, metrics, note = results.cells.drop_duplicates(CELL), results.metrics, results.note
    summary, best = summarise(cells, results.swept, metrics), best_settings(cells, metrics)
    plain = {name: name[:-1] for name in results.swept}
    paired = paired_differences(cells, best, metrics)
    for name, table in {"summary": summary, "paired": paired, "best": best}.items():
        write_csv(folder / f"{name}.csv", table.round(5).rename(columns=plain), note)
    for name, tabulate in {"table": sweep_tables.by_set, "by-image": sweep_tables.by_image}.items():
        csv, markdown, latex = (f"{folder / name}.{suffix}" for suffix in ("csv", "md", "tex"))
        tabulate(results).write(csv, markdown, latex, note)
    summary = summary.merge(cells[["method", "variant", "label"]].drop_duplicates())
    figures = {
        "comparison.png comparison.pdf": sweep_figures.comparison(results),
        "settings.png": sweep_figures.against_settings(results, summary, best),
        "time.png": sweep_figures.against_time(results, summary),
    }
    for names, figure in figures.items():
        save_figure(figure, [str(folder / name) for name in names.split()], note)
    summary = summary.sort_values(["noise", "sigma", "psnr"], ascending=[True, True, False])
    write_page(
        folder / "index.html",
        "sweep.html",
        **{"partial": False} | design,
        folder=folder,
        note=note,
        metrics=metrics,
        falling=results.falling,
        headline=headline(results.rankings),
        rankings=[(k, finding(v), v.to_dict("records")) for k, v in results.rankings.items()],
        sets=results.cells.groupby("set", sort=False)["image"].unique().to_dict(),
        count=len(cells),
        summary=summary.to_dict("records"),
        unfinished=cells[cells["psnr"].isna()].to_dict("records"),
        level_name=level_name,
    )
