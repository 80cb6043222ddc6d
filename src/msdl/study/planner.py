"""From cells (image, sigma, seed, method, settings) to the jobs that compute them.

A job serves a batch of images and seeds. A replication batches its fixed image sets, because
starting Python would otherwise outweigh the quick methods. A sweep's batches hold one cell, so
that cells fail, resume and are added one by one.
"""

import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from msdl.denoisers.recipe import Recipe
from msdl.images.limits import check_size
from msdl.runtime.errors import about
from msdl.study.catalogue import Catalogue, Source
from msdl.study.config import Study
from msdl.study.fingerprint import PACKAGE, digest
from msdl.study.graph import Cost, Graph, Ref

Images = tuple[Source, ...]
_PRETRAINING = Cost(seconds=3600, megabytes=2500)
_EMD_COST = Cost(seconds=150, megabytes=1200)  # for each image; larger ones are sampled


class Batch(NamedTuple):
    """Every image under every seed, image by image."""

    images: Images
    sigma: float
    seeds: tuple[int, ...]

    def draws(self) -> list[tuple[Source, int]]:
        return [(image, seed) for image in self.images for seed in self.seeds]


class Run(NamedTuple):
    clean: Ref
    noisy: Ref
    model: Ref | None
    denoised: Ref
    cells: list[dict[str, Any]]


@cache
def _file_digest(path: Path) -> str:
    return digest(path.read_bytes())[:16]


class Planner:
    def __init__(self, config: Study, project: Path) -> None:
        self.config, self.project, self.graph = config, project, Graph(config.study)
        self.catalogue = Catalogue(Path(config.sources or project / "data" / "sources.tsv"))
        self.cells: dict[tuple[Any, ...], dict[str, Any]] = {}
        self.fetches: dict[str, Images] = {}
        self.methods_of: dict[str, str] = {}  # for each job that runs kernels
        self.clean, self.noisy = cache(self._clean), cache(self._noisy)
        self._dump = cache(lambda settings: settings.model_dump(mode="json"))

    def _shape(self, image: Source) -> tuple[int, ...]:
        return tuple(min(side, self.config.shrink_to or side) for side in image.shape)

    def _cost(
        self, images: Images, repeats: int = 1, seconds: float = 2, pixel_bytes: int = 48
    ) -> Cost:
        """`seconds` is for a megapixel."""
        sizes = [math.prod(self._shape(image)) / 1e6 for image in images]
        return Cost(
            seconds * repeats * sum(sizes), pixel_bytes * max(sizes) + 16 * repeats * sum(sizes)
        )

    def _clean(self, images: Images) -> Ref:
        cost = Cost(60 + len(images), 48 * max(math.prod(image.shape) for image in images) / 1e6)
        remote = tuple(image for image in images if image.kind != "own")
        archive = None
        if remote:
            listed = [image._asdict() for image in remote]
            archive = self.graph.keyed("fetch", "images", "fetching:fetch", cost, sources=listed)
            self.fetches[self.graph.job_of(archive).key] = remote
        return self.graph.keyed(
            "prepare",
            "images",
            "images:prepare",
            cost,
            archive=archive,
            files=[(image.kind == "own", image.file, image.sha256) for image in images],
            data_range=self.config.data_range,
            shrink_to=self.config.shrink_to,
        )

    def _noisy(self, batch: Batch) -> Ref:
        return self.graph.keyed(
            "noise",
            f"sigma{batch.sigma:g}",
            "images:add_noises",
            self._cost(batch.images, len(batch.seeds)),
            clean=self.clean(batch.images),
            checksums=[image.sha256 for image in batch.images],
            sigma=batch.sigma,
            seeds=batch.seeds,
        )

    def _stage(self, recipe: Recipe, name: str, cost: Cost, **inputs: Any) -> Ref:
        stage, method = recipe.method.stages[name], recipe.method.name
        kind = f"{stage.settings.__module__}:{stage.settings.__name__}"
        settings = (kind, self._dump(recipe.settings[name]))
        made = self.graph.keyed(
            name, method, f"stages:{name}", cost, stage=stage.function, settings=settings, **inputs
        )
        self.methods_of[self.graph.job_of(made).key] = method
        return made

    def modes(self, recipe: Recipe, images: Ref, sigma: float, count: int = 1) -> Ref | None:
        if "decompose" not in recipe.method.stages:
            return None
        cost = Cost(count * _EMD_COST.seconds, _EMD_COST.megabytes)
        return self._stage(recipe, "decompose", cost, images=images, sigma=sigma)

    def pretrained(self, recipe: Recipe) -> Ref | dict[str, str] | None:
        """The model that all of a recipe's images share: learnt by a job, shipped, or none."""
        method, config = recipe.method, self.config
        if recipe.matches_shipped_model and method.name not in config.relearn:
            shipped = method.shipped_model
            return {
                "shipped": shipped.relative_to(PACKAGE).as_posix(),
                "digest": _file_digest(shipped),
            }
        if not (method.generic or recipe.training == "clean"):
            return None
        images = modes = None
        if recipe.needs_corpus or not method.generic:
            key = "corpus" if method.generic else "training_images"
            sources = self.catalogue.find(getattr(config, key), key)
            images = self.clean(sources)
            modes = self.modes(recipe, images, 0, len(sources))
        return self._stage(recipe, "pretrain", _PRETRAINING, images=images, modes=modes)[0]

    def run(self, recipe: Recipe, batch: Batch, variant: str = "default", **labels: Any) -> Run:
        method, repeats = recipe.method, len(batch.seeds)
        for image in batch.images:
            with about(f"{image.file} with {method.name}"):
                check_size(self._shape(image), method.max_megapixels, recipe.min_side)
        cost = self._cost(batch.images, repeats, method.seconds, method.bytes_a_pixel)
        noisy, shared, own = self.noisy(batch), self.pretrained(recipe), None
        if "adapt" in method.stages and recipe.training != "clean":
            oracle = recipe.training == "oracle"
            images, sigma = (self.clean(batch.images), 0) if oracle else (noisy, batch.sigma)
            modes = self.modes(recipe, images, sigma, len(batch.draws()))
            own = self._stage(
                recipe, "adapt", cost, images=images, sigma=sigma, modes=modes, start=shared
            )
        models = {"models": own} if own else {"shared": shared}
        denoised = self._stage(recipe, "denoise", cost, noisy=noisy, sigma=batch.sigma, **models)
        seen = self._trained_on(recipe)
        settings = {stage: self._dump(chosen) for stage, chosen in recipe.settings.items()}
        cells = self._score(
            batch, denoised, method.name, variant, labels | {"settings": settings}, seen
        )
        model = own or (shared if isinstance(shared, Ref) else None)
        return Run(self.clean(batch.images), noisy, model, denoised, cells)

    def run_own(
        self, name: str, call: dict[str, Any], batch: Batch, variant: str, **labels: Any
    ) -> None:
        """Plan a user's function; `call` holds its file, name, code digest and settings."""
        cost = self._cost(batch.images, 1, seconds=600, pixel_bytes=400)
        inputs = {"noisy": self.noisy(batch), "sigma": batch.sigma}
        denoised = self.graph.keyed("denoise", "own", "stages:denoise_own", cost, **inputs, **call)
        self._score(batch, denoised, name, variant, labels | {"settings": call["settings"]}, set())

    def _trained_on(self, recipe: Recipe) -> set[str]:
        """Checksums of the clean images that a shared model has seen."""
        if recipe.training != "clean" and not recipe.needs_corpus:
            return set()
        relearnt = recipe.method.name in self.config.relearn or not recipe.matches_shipped_model
        key = "corpus" if recipe.needs_corpus else "training_images"
        return self.catalogue.checksums(
            tuple(getattr(self.config, key)) if relearnt else ("training",)
        )

    def _score(
        self,
        batch: Batch,
        denoised: Ref,
        method: str,
        variant: str,
        labels: dict[str, Any],
        seen: set[str],
    ) -> list[dict[str, Any]]:
        made = self.graph.job_of(denoised)
        cost = self._cost(batch.images, len(batch.seeds), pixel_bytes=160)
        label = made.key.rpartition("-")[0]
        scored = self.graph.keyed(
            "score", label, "scoring:score", cost, clean=self.clean(batch.images), denoised=denoised
        )
        cells = []
        for index, (image, seed) in enumerate(batch.draws()):
            name = variant
            if image.sha256 in seen and "oracle" not in variant:
                name = "oracle" if variant == "default" else f"{variant},oracle"
            identity = {
                "image": image.name,
                "sigma": batch.sigma,
                "seed": seed,
                "method": method,
                "variant": name,
            }
            trace = {
                "sha256": image.sha256,
                "code": made.code,
                "job": made.key,
                "score": scored[index],
            }
            cells.append(identity | labels | trace)
            self.cells.setdefault(tuple(identity.values()), cells[-1])
        return cells

    def collect(self, note: str = "") -> list[str]:
        """Add the job that gathers every cell; return its scores, timings and provenance."""
        files = ["scores.csv", "timings.csv", "provenance.csv"]
        return self.graph.named(
            "scores", files, "collecting:collect", **self.cell_table(), note=note
        )

    def cell_table(self) -> dict[str, Any]:
        """The cells, with each variant's settings given once."""
        cells = list(self.cells.values())
        settings = {f"{cell['method']} {cell['variant']}": cell["settings"] for cell in cells}
        return {
            "cells": [{k: v for k, v in cell.items() if k != "settings"} for cell in cells],
            "settings": settings,
        }
