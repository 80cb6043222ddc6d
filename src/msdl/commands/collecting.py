"""`msdl collect`. Snakemake says which cells are up to date; their logs say what ails the rest."""

from pathlib import Path
from typing import Any

import pandas as pd
from snakemake.api import SnakemakeApi
from snakemake.settings import types as settings

from msdl.noise.models import parse_noise
from msdl.report.formats import write_csv
from msdl.report.long_tables import long_tables, read_cells
from msdl.report.sweep_page import write_sweep
from msdl.report.sweep_results import SweepResults
from msdl.runtime.project import project
from msdl.study.as_typed import read_yaml
from msdl.study.columns import CELL
from msdl.study.records import job_state

_WORST_FIRST = ("failed", "crashed", "running", "pending")


def _state(dag: Any, job: Any) -> tuple[str, str]:
    """The worst state among the unfinished jobs on the way to this one, and that job's log."""
    chain = dag.bfs(dag.dependencies, job, stop=lambda earlier: not dag.needrun(earlier))
    states = [(job_state(step.log[0]), str(step.log[0])) for step in chain]
    state, log = min(states, key=lambda found: _WORST_FIRST.index(found[0]))
    return state, "" if state == "pending" else log


def _unfinished(study: Any, dag: Any, job: Any) -> list[dict[str, Any]]:
    wildcards, labels, (status, log) = job.wildcards, job.params.labels, _state(dag, job)
    noise, sigma = parse_noise(wildcards.noise)
    cell: dict[str, Any] = {"noise": noise, "sigma": sigma, "seed": int(wildcards.seed)}
    cell |= {"method": labels["method"], "result": job.input.denoised, "status": status, "log": log}
    pairs = zip(study.sets[wildcards.set], labels["variants"], strict=True)
    return [cell | {"image": image.name, "variant": variant} for image, variant in pairs]


def collect(config: Path) -> None:
    """Takes no lock and runs no job, so it is safe beside a running workflow."""
    read_yaml(config)  # for our message, not Snakemake's traceback
    with SnakemakeApi(settings.OutputSettings(quiet={settings.Quietness.ALL})) as api:
        workflow: Any = api.workflow(
            settings.ResourceSettings(cores=1),
            settings.ConfigSettings(configfiles=[config]),
            snakefile=Path("Snakefile") if Path("Snakefile").exists() else project() / "Snakefile",
        )
        workflow.dag(settings.DAGSettings(targets={"sweep"}, rerun_triggers=frozenset()))
        workflow = workflow._workflow
        workflow._prepare_dag(forceall=False, ignore_incomplete=True, lock_warn_only=True)
        workflow._build_dag()
        dag, study = workflow.dag, workflow.globals["STUDY"]
        gathering = next(job for job in dag.jobs if job.rule.name == "collect")
        jobs = {job.output[0]: job for job in dag.dependencies[gathering]}
        due = {file: jobs[file] for file in gathering.input if dag.needrun(jobs[file])}
        done = read_cells([file for file in gathering.input if file not in due])
        rest = pd.DataFrame([cell for job in due.values() for cell in _unfinished(study, dag, job)])
        cells = pd.concat([done.assign(status="done", log=""), rest], ignore_index=True)
        cells = cells.drop_duplicates(CELL)
        layout = (gathering.params[key] for key in ("swept", "images", "metrics"))
        scores, *others = long_tables(cells, *layout)
    folder = Path("results", study.config.study, "partial")
    paths = [folder / f"{name}.csv" for name in ("scores", "timings", "provenance")]
    for path, table in zip(paths, [scores.join(cells[["status", "log"]]), *others], strict=True):
        write_csv(path, table)
    samples = [v for v in workflow.globals["SAMPLES"] if f"{v.removesuffix('npz')}csv" not in due]
    results = SweepResults.read(paths[0], paths[1], paths[2], samples, study.benchmark.groups())
    write_sweep(folder, results, workflow.globals["DESIGN"] | {"partial": True})
    counts = ", ".join(
        f"{count} {status}" for status, count in cells["status"].value_counts().items()
    )
    print(f"{counts}: {folder / 'scores.csv'}, {folder / 'index.html'}")
