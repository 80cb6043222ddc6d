"""A config with its images and variants resolved: what the rules look their wildcards up in."""

import json
import math
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from msdl.denoisers.recipe import Recipe
from msdl.denoisers.registry import METHODS, find_method
from msdl.images.limits import check_size
from msdl.runtime.errors import InputError, about
from msdl.runtime.fingerprint import WHOLE, Code, digest, fingerprint, is_ours, located
from msdl.study.as_typed import read_typed
from msdl.study.benchmark import Benchmark
from msdl.study.catalogue import Entry, Source, find_entry, read_sources
from msdl.study.config import Sweep, as_list, metric_name, parse_config, read_config
from msdl.study.names import path_name, read_value
from msdl.study.own_method import own_code
from msdl.study.printed import read_printed
from msdl.study.sets import ImageSets
from msdl.study.sweep import Point, grid, own_point
from msdl.study.variants import Variants


def _checked_config(defaults: Path, files: list[Path], assignments: Iterable[str]) -> Any:
    return parse_config(read_config(defaults, files, assignments)).model_dump()


class Study:
    """`facts` gathers all that is read from files. Given them, a queued job sees the same study."""

    def __init__(
        self, project: Path, files: list[Path], assignments: Iterable[str], facts: dict[str, Any]
    ) -> None:
        self.facts, defaults = facts, project / "config" / "config.yaml"
        given = self._fact("config", _checked_config, defaults, files, assignments)
        self.config = parse_config(given)
        table = Path(self.config.sources or project / "data" / "sources.tsv")
        listed = self._fact("sources", read_sources, table)
        benchmarks = {name: Source(*row) for name, row in listed.items()}

        def find(entry: Entry) -> list[Source]:
            standard = project / "data" / "sets.tsv"
            rows = self._fact(f"images {entry}", find_entry, entry, benchmarks, standard)
            return [Source(*row) for row in rows]

        groups = {source.file.partition("/")[0] for source in benchmarks.values()}
        self.sets = ImageSets(self.config, cache(find), {*benchmarks, *groups})
        self.audited = self._fact("variants", read_typed, project / "data" / "variants.yaml")
        self.variants = Variants(self.audited)
        if isinstance(self.config, Sweep):
            self.benchmark = Benchmark(self.config, self.sets)
            self._methods, draws = self.config.methods, self.benchmark.size
        else:
            self._methods, draws = self.config.extra_methods, 1
        # The names of users' methods, by their `<method>`.
        self.own = {path_name(n): n for n, given in self._methods.items() if "function" in given}
        self.points = dict(grid(self._methods, self.variants, draws))
        self.dump, self.seen = cache(self._dump), cache(self._seen)

    def _fact(self, key: str, read: Callable[..., Any], *arguments: Any) -> Any:
        if key not in self.facts:
            self.facts[key] = json.loads(json.dumps(read(*arguments), default=str))
        return self.facts[key]

    def _own_point(self, method: str, variant: str) -> Point:
        terms = (term.partition("=") for term in variant.split(",") if variant != "default")
        unlisted = own_point({key: read_value(text) for key, _, text in terms})[1]
        return self.points.get((method, variant), unlisted)

    def _dump(self, method: str, variant: str) -> dict[str, dict[str, Any]]:
        """The settings of each stage."""
        if method in self.own:
            return {"denoise": self._own_point(method, variant).settings}
        recipe = self.variants.recipe(method, variant)
        return {stage: chosen.model_dump(mode="json") for stage, chosen in recipe.settings.items()}

    def function(self, stage: str, method: str) -> str:
        if method in self.own:
            return ", ".join(map(str, as_list(self._methods[self.own[method]]["function"])))
        if stage not in (stages := find_method(method).stages):
            raise InputError(f"{method} has no stage '{stage}'")
        return stages[stage].function

    def code(self, script: Path, function: str, method: str, settings: Any) -> Code:
        """Of a rule's script, and of the function that it is given."""
        places = [located(function)] if is_ours(function) else []
        ours = Code(*self._fact(f"{script.name} {function}", fingerprint, (script, WHOLE), *places))
        if places or not function:
            return ours
        inputs = self._methods[self.own[method]].get("inputs")
        with about(f"methods.{self.own[method]}"):
            theirs = Code(*self._fact(f"{method} {settings}", own_code, function, inputs, settings))
        return Code(digest(ours.digest + theirs.digest)[:16], ours.files | theirs.files)

    def metrics(self) -> list[tuple[str, str, str]]:
        """Of each of a sweep's further metrics: its name, its function, and its code's digest."""
        with about("metrics"):
            return [
                (metric_name(v), v, self._fact(f"metric {v}", own_code, v, None, {})[0])
                for v in getattr(self.config, "metrics", [])
            ]

    def printed(self, path: str) -> Any:
        return self._fact("printed", read_printed, Path(path))

    def uses_shipped(self, recipe: Recipe) -> bool:
        return recipe.matches_shipped_model and recipe.method.name not in self.config.relearn

    def learns_from(self, recipe: Recipe) -> str | None:
        """The set that the `pretrain` stage reads."""
        if recipe.method.generic:
            return "corpus" if recipe.needs_corpus else None
        return recipe.training_set or "training_images"

    def _seen(self, method: str, variant: str) -> set[str]:
        """Checksums of the clean images that a shared model has learnt from."""
        recipe = self.variants.recipe(method, variant)
        if not (recipe.needs_corpus or recipe.training_set):
            return set()
        name = "training" if self.uses_shipped(recipe) else str(self.learns_from(recipe))
        return {image.sha256 for image in self.sets[name]}

    def labels(self, method: str, variant: str, images: str) -> dict[str, Any]:
        """The method's name, and each image's variant. On a training image it is an oracle."""
        if method in self.own:
            labels = [self._own_point(method, variant).variant] * len(self.sets[images])
            return {"method": self.own[method], "variants": labels}
        recipe, corpus = self.variants.recipe(method, variant), self.config.corpus
        terms = [
            term for term in self.variants.label(method, variant).split(",") if term != "default"
        ]
        if recipe.needs_corpus and not self.uses_shipped(recipe) and corpus != ["training"]:
            terms.append(f"corpus={'+'.join(corpus).replace(',', ' ')}")
        labels = []
        for image in self.sets[images]:
            with about(f"{image.file} with {method}"):
                check_size(self.sets.shape(image), recipe.method.max_megapixels, recipe.min_side)
            oracle = ["oracle"] * (image.sha256 in self.seen(method, variant))
            labels.append(",".join(terms + oracle) or "default")
        return {"method": recipe.method.name, "variants": labels}

    def cost(self, stage: str, method: str, images: str, fronted: bool) -> tuple[float, float]:
        """A generous estimate of a job's CPU seconds, and of the megabytes that its arrays take."""
        sources = self.sets[images]
        sizes = [
            math.prod(v.shape if stage == "prepare" else self.sets.shape(v)) / 1e6 for v in sources
        ]
        if stage == "decompose":  # larger images are sampled
            sizes = [min(size, 1.05) for size in sizes]
        rates = {"prepare": (1, 48), "score": (1, 160), "decompose": (150, 1200)}
        known = METHODS.get(method)
        seconds, pixel_bytes = rates.get(
            stage, (known.seconds, known.bytes_a_pixel) if known else (600, 400)
        )
        planes = 3 if getattr(self.config, "colour", False) else 1
        if fronted and stage == "denoise":  # every stage, on each plane at three sizes
            if known and "decompose" in known.stages:
                seconds, pixel_bytes = rates["decompose"]
            seconds *= 2
        seconds, pixel_bytes = planes * seconds, pixel_bytes + (planes - 1) * rates["score"][1]
        # Learning costs about as much on any small image.
        return seconds * sum(max(size, 0.05) for size in sizes), pixel_bytes * max(sizes)
