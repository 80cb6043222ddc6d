"""What each output was made from, kept with the results so that it is copied with them.

A record is one digest: of the job's code and params, and of its inputs' records in turn.
"""

import fcntl
from collections.abc import Iterable
from pathlib import Path

from msdl.runtime.fingerprint import digest, file_digest


def record_file(root: str, output: str) -> Path:
    return Path(f"{root}/records{output.removeprefix(root)}.txt")


def read_record(root: str, path: str) -> str | None:
    """A file from outside the results stands for itself."""
    if not path.startswith(f"{root}/"):
        return file_digest(path)
    try:
        return record_file(root, path).read_text()
    except FileNotFoundError:
        return None


def due_record(root: str, key: str, inputs: Iterable[str]) -> str:
    return digest(" ".join([key, *(str(read_record(root, path)) for path in inputs)]))


def job_state(log: str) -> str:
    """Of a job that has not finished. It locks its log, and even a killed process lets go."""
    try:
        with Path(log).open(errors="replace") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            last = file.read().rstrip().rpartition("\n")[2]
    except BlockingIOError:
        return "running"
    except FileNotFoundError:
        return "pending"
    if last.startswith("failed: "):
        return "failed"
    return "crashed" if last and not last.startswith("done in ") else "pending"
