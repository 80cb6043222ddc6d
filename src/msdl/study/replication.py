"""What the plans of the two papers and of the audit share."""

from collections import defaultdict
from typing import Any

from msdl.denoisers.recipe import Recipe
from msdl.runtime.errors import InputError
from msdl.study.config import Replication
from msdl.study.graph import Cost, Ref
from msdl.study.planner import Batch, Images, Planner, Run

_NOT_THE_PAPERS = "Not the papers' data: these results come from other or smaller images."
_TABLE_FIELDS = ("image", "sigma", "method", "variant", "score")


class Outputs:
    """Plans a replication's runs, tables and figures, and keeps the files of each target."""

    def __init__(self, planner: Planner, config: Replication) -> None:
        self.planner, self.config = planner, config
        self.targets: dict[str, list[str]] = defaultdict(list)
        self.experiments: dict[str, Ref] = {}
        self.viewer: list[dict[str, Any]] = []
        tested = self.images("shen.images") + self.images("chen.images")
        comparable = all(image.kind == "benchmark" for image in tested) and not config.shrink_to
        self.note = "" if comparable else _NOT_THE_PAPERS

    def images(self, key: str) -> Images:
        """Resolve the images at a key such as "shen.images"."""
        section, field = key.split(".")
        value = getattr(getattr(self.config, section), field)
        entries = (
            value if isinstance(value, list) else [value[0] if isinstance(value, tuple) else value]
        )
        found = self.planner.catalogue.find(entries, key)
        if not isinstance(value, list) and len(found) > 1:
            raise InputError(f"{key}: expected one image")
        return found

    def recipe(self, method: str, changes: dict[str, Any] | None = None) -> Recipe:
        return Recipe.of(
            method, self.config.settings.get(method, {}) | (changes or {}), f"settings.{method}."
        )

    def batch(self, images: Images, sigma: float) -> Batch:
        """The first seed's draws, which figures show."""
        return Batch(images, sigma, (self.config.seeds[0],))

    def run(
        self,
        method: str,
        images: Images,
        sigma: float,
        variant: str = "default",
        changes: dict[str, Any] | None = None,
    ) -> Run:
        """Run every seed; return the first seed's files, with the cells of all."""
        recipe = self.recipe(method, changes)
        runs = [
            self.planner.run(recipe, Batch(images, sigma, (seed,)), variant)
            for seed in self.config.seeds
        ]
        return runs[0]._replace(cells=[cell for run in runs for cell in run.cells])

    def panels(self, runs: dict[str, Run], index: int) -> dict[str, Any]:
        """One image of a batch: clean, noisy, and under each method."""
        first = next(iter(runs.values()))
        return {
            "name": first.cells[index]["image"],
            "sigma": first.cells[index]["sigma"],
            "clean": first.clean[index],
            "noisy": first.noisy[index],
            "results": {method: run.denoised[index] for method, run in runs.items()},
        }

    def experiment(self, name: str, function: str, **inputs: Any) -> Ref:
        self.experiments[name] = self.planner.graph.keyed(
            "experiment",
            name,
            "drawing:measure",
            Cost(300, 1500),
            function=f"msdl.experiments.{function}",
            inputs=inputs,
        )[0]
        return self.experiments[name]

    def table(self, key: str, function: str, cells: list[dict[str, Any]], **options: Any) -> None:
        inputs = {
            "cells": [{field: cell[field] for field in _TABLE_FIELDS} for cell in cells],
            **options,
        }
        self._output(key, ("csv", "md", "tex"), "drawing:table", f"tables:{function}", inputs)

    def figure(self, key: str, function: str, **inputs: Any) -> None:
        self._output(key, ("png", "pdf"), "drawing:figure", function, inputs)

    def _output(
        self, key: str, suffixes: tuple[str, ...], job: str, function: str, inputs: dict[str, Any]
    ) -> None:
        files = [f"{key}.{suffix}" for suffix in suffixes]
        self.targets[key.partition("/")[0]] += self.planner.graph.named(
            key, files, job, function=f"msdl.report.{function}", inputs=inputs, note=self.note
        )
