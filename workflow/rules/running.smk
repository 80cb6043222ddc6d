# What happens around a run: its targets, downloads and progress.

import logging

from snakemake_interface_executor_plugins.utils import TargetSpec


class Brief(logging.Filter):
    """Keeps problems, and progress in tenths. .snakemake/log/ and --verbose have everything."""

    running, shown = False, 0

    def filter(self, record):
        event = str(getattr(record, "event", ""))
        if event == "progress":
            before, self.shown = self.shown, 10 * record.done // record.total
            return self.shown > before
        if event == "run_info":  # the table of jobs, unless it is long
            return len(getattr(record, "stats", ())) <= 16
        chatter = self.running or event in ("workflow_started", "resources_info")
        stopping = str(record.msg).startswith(("Terminating", "Will exit", "Trying to restart"))
        return record.levelno > logging.INFO or stopping or not chatter


BRIEF, OUTPUT = Brief(), workflow.output_settings
if workflow.is_main_process and not (OUTPUT.dryrun or OUTPUT.verbose or OUTPUT.printshellcmds):
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(BRIEF)


@plain
def start():
    from msdl.study.downloads import obtain

    # All at once, so that a missing image stops the run before it computes anything.
    sets = [job.wildcards.set for job in workflow.dag.needrun_jobs() if job.rule.name == "fetch"]
    obtain([image for name in sets for image in STUDY.sets.files(name) if image.kind != "own"])
    FACTS.parent.mkdir(parents=True, exist_ok=True)
    FACTS.write_text(json.dumps(STUDY.facts))
    logger.info(f"Running {len(workflow.dag)} jobs; their logs go to {LOGS}/")
    BRIEF.running = True
    # The default limit of 100 jobs a second arms a timer at each pass, and these pile up.
    limit = workflow.scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def finish():
    gathering = [job for job in workflow.dag.targetjobs if job.output or not job.log]
    files = sorted(str(file) for job in gathering for file in job.output or job.input)
    if shown := [file for file in files if file.endswith(".html")] or files:
        where = os.path.commonpath(shown) if len(shown) > 3 else ", ".join(shown)
        print(f"Open {where}", file=sys.stderr)


def folder_of(target):
    """A set's folder is what a job makes, so an image's file stands for it."""
    found = re.fullmatch(r"(.*/work/.*/([^/]+)/[^/]+/seed\d+)/([^/]+)\.(tif|npz)", str(target))
    return found[1] if found and found[3] in (v.name for v in STUDY.sets[found[2]]) else target


def target_job(text):
    """Snakemake's own parser cuts a wildcard such as `atoms=128,gain=1.1` at its comma."""
    name, _, wildcards = text.partition(":")
    pairs = re.findall(r'(\w+)=("[^"]*"|[^,]*)', wildcards)
    return TargetSpec(name, {key: value.strip('"') for key, value in pairs})


def execute_with_targets(execute=workflow.execute, **arguments):
    settings = workflow.dag_settings
    settings.targets = {*map(plain(folder_of), settings.targets)}
    if "--target-jobs" in sys.argv:  # a job on a cluster
        words = sys.argv[sys.argv.index("--target-jobs") + 1 :]
        settings.target_jobs = [*map(target_job, words[: len(settings.target_jobs)])]
    return execute(**arguments)


workflow.execute = execute_with_targets
