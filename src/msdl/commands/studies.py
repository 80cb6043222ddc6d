"""`msdl init` and `msdl collect`."""

import shutil
from pathlib import Path
from typing import Any

from msdl.jobs.collecting import long_tables
from msdl.jobs.runner import resolve
from msdl.jobs.sweeping import report
from msdl.report.formats import write_csv
from msdl.runtime.errors import InputError
from msdl.study.config import Sweep, read_yaml
from msdl.study.fingerprint import PACKAGE
from msdl.study.graph import Graph
from msdl.study.plan import Plan
from msdl.study.sweep import SWEEP_FILES

# The wheel carries these under msdl/project; see pyproject.toml.
_PROJECT_FILES = (
    "Snakefile",
    "workflow",
    "profiles",
    "config",
    "envs",
    "data/README.md",
    "data/sources.tsv",
    "data/variants.yaml",
    "data/published",
    "results/reference",
)


def _project() -> Path:
    return PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]


def init(folder: Path) -> None:
    if taken := [name for name in _PROJECT_FILES if (folder / name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}; nothing was written")
    for name in _PROJECT_FILES:
        source, target = _project() / name, folder / name
        for file in source.rglob("*") if source.is_dir() else [source]:
            if file.is_file() and "__pycache__" not in file.parts:
                copy = target / file.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
    print(f"Wrote {folder}. There, run: snakemake --cores 2 --configfile config/demo.yaml")


def _status(graph: Graph, output: str) -> tuple[str, str]:
    """The state and log of the last job that started on the way to a missing output."""
    rule, key = Path(output).parent.name, Path(output).stem
    log = Path(graph.root, "logs", rule, f"{key}.log")
    if log.exists() and not Path(output).exists():
        failed = any(
            line.startswith(("Traceback", "msdl: "))
            for line in log.read_text(errors="replace").splitlines()
        )
        return "failed" if failed else "running or interrupted", str(log)
    earlier = (_status(graph, path) for path in graph.jobs[key].inputs if not Path(path).exists())
    return min(
        earlier, key=lambda found: (found[0] != "failed", not found[1]), default=("pending", "")
    )


def collect(config: Path) -> None:
    """Reads finished cells only, and takes no lock, so it is safe beside a running workflow."""
    plan = Plan.of(
        read_yaml(config), Path() if Path("Snakefile").exists() else _project(), config.stem
    )
    if not isinstance(plan.config, Sweep):
        raise InputError(f"{config} is not a sweep's config")
    table, states = plan.planner.cell_table(), []
    for cell in table["cells"]:
        path, index = cell["score"].path, cell["score"].index
        done = Path(path).exists()
        record: dict[str, Any] = resolve({"$ref": path, "index": index}) if done else {}
        cell["score"] = record
        states.append(("done", "") if done else _status(plan.planner.graph, path))
    scores, timings, _ = long_tables(**table)
    scores[["status", "log"]] = states
    folder = Path(plan.root, "partial")
    write_csv(folder / "scores.csv", scores)
    write_csv(folder / "timings.csv", timings)
    outputs = [str(folder / Path(name).name) for name in SWEEP_FILES]
    report(outputs, plan.config.study, str(folder / "scores.csv"), str(folder / "timings.csv"))
    counts = ", ".join(
        f"{count} {status}" for status, count in scores["status"].value_counts().items()
    )
    print(f"{counts}: {folder / 'scores.csv'}, {outputs[0]}")
