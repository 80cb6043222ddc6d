"""A config's whole plan: what the Snakefile asks for."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msdl.runtime.errors import InputError, unknown_name
from msdl.study.audit import plan_audit
from msdl.study.catalogue import Source
from msdl.study.chen import plan_chen
from msdl.study.config import Replication, Sweep, parse_config
from msdl.study.planner import Planner
from msdl.study.replication import Outputs
from msdl.study.shen import plan_shen
from msdl.study.sweep import plan_sweep

# The figures that show no benchmark photograph, and so may be committed.
_PLOTS = (
    "shen/figure2",
    "chen/figure3",
    "chen/figure4",
    "chen/figure5",
    "chen/figure9",
    "hybrid/figure1",
)


@dataclass(frozen=True)
class Plan:
    config: Replication | Sweep
    planner: Planner
    targets: dict[str, list[str]]
    comparable: bool

    @classmethod
    def of(cls, given: Any, project: Path, name: str = "sweep") -> "Plan":
        """`project` holds the Snakefile; `name` is a sweep's if its config gives none."""
        config = parse_config(given, project / "config" / "config.yaml", name)
        planner = Planner(config, project)
        if isinstance(config, Sweep):
            return cls(config, planner, plan_sweep(planner, config), comparable=False)
        outputs = Outputs(planner, config)
        for plan in (plan_shen, plan_chen, plan_audit):
            plan(outputs)
        everything = [file for files in outputs.targets.values() for file in files]
        return cls(config, planner, {**outputs.targets, "all": everything}, not outputs.note)

    @property
    def root(self) -> str:
        return self.planner.graph.root

    def files(self, target: str) -> list[str]:
        if target in ("verify", "freeze"):
            return self._snapshot(target)
        if target not in self.targets:
            wanted = (
                "a sweep's --configfile"
                if target == "sweep"
                else "a replication's config, not a sweep's"
            )
            raise InputError(f"the target '{target}' needs {wanted}")
        return self.targets[target]

    def _snapshot(self, target: str) -> list[str]:
        if not (
            isinstance(self.config, Replication)
            and self.config.study == "paper"
            and self.comparable
        ):
            raise InputError(f"'{target}' applies to the paper study alone")
        files = [file for file in self.targets["all"] if file.endswith((".csv", ".md", ".tex"))]
        if target == "freeze":
            return files + [f"{self.root}/{plot}.png" for plot in _PLOTS]
        names = {
            f.removeprefix(f"{self.root}/").removesuffix(".csv"): f
            for f in files
            if f.endswith(".csv")
        }
        del names["timings"], names["provenance"]
        if self.config.only is None:
            return list(names.values())
        if self.config.only not in names:
            raise unknown_name("table", self.config.only, names)
        return [names[self.config.only]]

    def sources(self, keys: Iterable[str]) -> list[Source]:
        """The raw images that these jobs fetch."""
        return list(dict.fromkeys(source for key in keys for source in self.planner.fetches[key]))
