"""Jobs, keyed by their code, their settings and their inputs' keys."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msdl.study.fingerprint import digest, fingerprint

_SUFFIXES = {"fetch": "zip", "score": "json"}
_BASE_MEMORY_MB = 700  # the interpreter, the libraries and Numba's compiler


@dataclass(frozen=True)
class Ref:
    """An input. A job receives a batch file's entries, one entry, or any other file's path."""

    path: str
    index: int | None = None

    def __getitem__(self, index: int) -> "Ref":
        return Ref(self.path, index)


class Cost(NamedTuple):
    seconds: float = 60
    megabytes: float = 300


class Job(NamedTuple):
    key: str
    inputs: list[str]
    outputs: list[str]
    spec: str  # JSON, for `msdl.jobs.runner`
    code: str
    cost: Cost

    def memory_mb(self, attempt: int) -> int:
        return math.ceil(_BASE_MEMORY_MB + self.cost.megabytes) << (attempt - 1)

    def minutes(self, attempt: int) -> int:
        return math.ceil(2 + self.cost.seconds / 60) << (attempt - 1)


def _named_functions(arguments: dict[str, Any]) -> Iterator[str]:
    return (arguments[name] for name in ("function", "stage") if name in arguments)


class Graph:
    def __init__(self, study: str) -> None:
        self.root = f"results/{study}"
        self.jobs: dict[str, Job] = {}

    def keyed(self, rule: str, label: str, job: str, cost: Cost, **arguments: Any) -> Ref:
        """Add a job whose output is named by its key; equal jobs are one."""
        return Ref(self._add(job, arguments, cost, rule, label).outputs[0])

    def named(self, key: str, outputs: Sequence[str], job: str, **arguments: Any) -> list[str]:
        """Add a job with fixed outputs. Snakemake reruns it when its spec changes."""
        return self._add(
            job, arguments, Cost(), "", key, [f"{self.root}/{o}" for o in outputs]
        ).outputs

    def job_of(self, made: Ref) -> Job:
        return self.jobs[made.path.rpartition("/")[2].rpartition(".")[0]]

    def _add(
        self,
        job: str,
        arguments: dict[str, Any],
        cost: Cost,
        rule: str,
        key: str,
        outputs: list[str] | None = None,
    ) -> Job:
        inputs: dict[str, None] = {}

        def encode(ref: Ref) -> dict[str, Any]:
            inputs[ref.path] = None
            return {"$ref": ref.path, "index": ref.index}

        job = f"msdl.jobs.{job}"
        code = digest("".join(map(fingerprint, (job, *_named_functions(arguments)))))[:16]
        body = json.dumps({"job": job, "code": code, "arguments": arguments}, default=encode)
        if outputs is None:
            key = f"{key}-{digest(body)[:16]}"
            outputs = [f"{self.root}/work/{rule}/{key}.{_SUFFIXES.get(rule, 'npz')}"]
        spec = f'{body[:-1]}, "outputs": {json.dumps(outputs)}}}'
        return self.jobs.setdefault(key, Job(key, list(inputs), outputs, spec, code, cost))
