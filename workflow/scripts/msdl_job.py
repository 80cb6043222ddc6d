"""What each script does first: load the msdl that planned the run, and open its log.

The package is loaded by its path, so a conda environment needs no copy of it.
"""

import fcntl
import gc
import importlib.machinery
import importlib.util
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

gc.set_threshold(100_000)  # importing makes many objects and no garbage
_spec = importlib.machinery.PathFinder.find_spec("msdl", [os.environ["MSDL_SOURCE"]])
sys.modules["msdl"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules["msdl"])

from msdl.runtime.atomic import write_text  # noqa: E402
from msdl.runtime.errors import InputError  # noqa: E402
from msdl.runtime.fingerprint import file_digest  # noqa: E402
from msdl.study.loading import load_function  # noqa: E402
from msdl.study.records import due_record, record_file  # noqa: E402

VERSION = sys.modules["msdl"].__version__  # imported by a script, it would rerun every job


def _check_unedited(files: dict[str, str], started: int) -> None:
    for file, checksum in files.items():
        if Path(file).stat().st_ctime_ns > started or file_digest(file) != checksum:
            raise InputError(f"{file} was edited after the run was planned; start it again")


@contextmanager
def job(snakemake: Any) -> Iterator[dict[str, Any]]:
    """Yield the rule's params, its `function` loaded. On success, leave the outputs' records."""
    params, console = dict(snakemake.params.items()), os.fdopen(os.dup(2), "w")
    # Snakemake wrote this copy of the script just now, so its time is the file system's.
    planned, started = params.pop("planned"), Path(sys.argv[0]).stat().st_ctime_ns
    records = [record_file(planned["root"], output) for output in snakemake.output]
    os.environ["NUMBA_NUM_THREADS"] = str(snakemake.threads)
    log = Path(snakemake.log[0]).open("w")  # noqa: SIM115
    with suppress(OSError):  # some file systems have no locks
        fcntl.flock(log, fcntl.LOCK_EX)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log.fileno(), stream.fileno())
        stream.reconfigure(line_buffering=True, errors="backslashreplace")
    print(f"rule {snakemake.rule}, code {planned['code']}")
    for name, value in (*snakemake.wildcards.items(), *params.items(), ("input", snakemake.input)):
        print(f"{name}: {value}")
    try:
        for record in records:
            write_text(record, "unfinished")
        if params.get("function"):
            params["function"] = load_function(params["function"])
        yield params
        _check_unedited(planned["files"], started)
    except (Exception, SystemExit) as error:
        if not isinstance(error, InputError):
            traceback.print_exc()
        cause = str(error) if isinstance(error, InputError) else repr(error)
        print(f"\nfailed: {' '.join(cause.splitlines())}")
        print(f"msdl: {cause}", file=console, flush=True)
        sys.exit(1)
    for record in records:
        write_text(record, due_record(planned["root"], planned["key"], planned["inputs"]))
    print(f"done in {time.process_time():.2f} CPU seconds")
    gc.freeze()
