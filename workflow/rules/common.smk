# The validated config's plan, and how rules look their jobs up in it.

import json
import shlex
import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

PROJECT = Path(workflow.basedir)
if (PROJECT / "src" / "msdl").is_dir():
    sys.path.insert(0, str(PROJECT / "src"))

from msdl.jobs.fetching import check_reachable
from msdl.runtime.errors import InputError
from msdl.study.audit import AUDIT_FILES
from msdl.study.config import read_yaml
from msdl.study.fingerprint import PACKAGE
from msdl.study.plan import Plan
from msdl.study.sweep import SWEEP_FILES


def plainly(function, *arguments):
    """Report a user's mistake as one message, with no traceback."""
    try:
        return function(*arguments)
    except InputError as error:
        message = str(error)
    raise WorkflowError(message)


CONFIG_FILES = [Path(file) for file in workflow.configfiles]
for file in CONFIG_FILES:
    if file.suffix != ".json":
        plainly(read_yaml, file)  # stricter than Snakemake's own reading
NAME = CONFIG_FILES[-1].stem if CONFIG_FILES else "sweep"
PLAN = plainly(Plan.of, dict(config), PROJECT, NAME)
JOBS = PLAN.planner.graph.jobs
ROOT = PLAN.root
WORK = f"{ROOT}/work"
LOGS = f"{ROOT}/logs"
ENVIRONMENT = str(PROJECT / "envs" / "environment.yaml")

IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
LAUNCHER = [PROJECT / "workflow" / "scripts" / "job.py", PACKAGE.parent]
RUN = (
    "NUMBA_NUM_THREADS={threads} {params.python} <<< {params.spec:q} > {log:q} 2>&1"
    " || {{ tail -n 12 {log:q} >&2; exit 1; }}"
)


def python(wildcards, input):
    """Snakemake does not track a param that takes `input`, so a moved folder reruns nothing."""
    return shlex.join(["python" if IN_CONDA else sys.executable, *map(str, LAUNCHER)])


def inputs(key=None):
    return lambda wildcards: JOBS[key or wildcards.key].inputs


def spec(key=None):
    return lambda wildcards: JOBS[key or wildcards.key].spec


def memory(key=None):
    return lambda wildcards, attempt: JOBS[key or wildcards.key].memory_mb(attempt)


def minutes(key=None):
    return lambda wildcards, attempt: JOBS[key or wildcards.key].minutes(attempt)


def kernels(wildcards):
    """Orders a job after its method's compilation, which never makes it out of date."""
    method = PLAN.planner.methods_of.get(wildcards.key)
    return [ancient(f"{WORK}/compiled/{method}")] if method else []


def target(name):
    return lambda _: plainly(PLAN.files, name)


def direct_spec(job, outputs, **arguments):
    spec = {"job": f"msdl.jobs.{job}", "outputs": outputs, "arguments": arguments}
    return json.dumps(spec)


def compile_spec(wildcards, output):
    return direct_spec("compiling:compile_kernels", list(output), **wildcards)


def snapshot_spec(name):
    return lambda _, input: direct_spec(f"snapshot:{name}", [], root=ROOT, files=list(input))


def unless_kept(path):
    return path if PLAN.config.keep_images else temp(path)


def captioned(path, caption):
    return report(
        path,
        caption=str(PROJECT / "workflow" / "report" / f"{caption}.rst"),
        category=lambda wildcards: wildcards.get("key", caption).split("/")[0],
        labels=lambda wildcards: {"name": wildcards.get("key", caption)},
    )


def check_raw_images():
    pending = workflow.dag.needrun_jobs()
    keys = [job.wildcards.key for job in pending if job.rule.name == "fetch"]
    plainly(check_reachable, PLAN.sources(keys))
