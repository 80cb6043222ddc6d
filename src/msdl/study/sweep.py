"""A sweep's grid, and its jobs."""

import ast
import itertools
import json
import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_origin

from msdl.denoisers.recipe import Recipe, setting_classes, stages_for
from msdl.denoisers.registry import METHODS, find_method
from msdl.runtime.errors import InputError, about
from msdl.study.config import Sweep, as_list
from msdl.study.fingerprint import file_fingerprint, templates_digest
from msdl.study.graph import Ref
from msdl.study.planner import Batch, Planner

MAX_CELLS = 50_000
SWEEP_FILES = (
    "sweep/index.html",
    "sweep/summary.csv",
    "sweep/paired.csv",
    "sweep/best.csv",
    "sweep/settings.png",
    "sweep/time.png",
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


class Variant(NamedTuple):
    name: str
    swept: dict[str, Any]
    plan: Callable[..., Any]


def _plain(value: Any) -> Any:
    """One spelling for each number: 10, 10.0 and 1e1 (text, to YAML) are all 10."""
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = float(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _text(value: Any) -> str:
    return "x".join(map(_text, value)) if isinstance(value, tuple | list) else str(_plain(value))


def _variant_name(changed: dict[str, Any]) -> str:
    return ",".join(f"{key}={_text(value)}" for key, value in sorted(changed.items())) or "default"


def _axes(name: str, given: dict[str, Any]) -> dict[str, list[Any]]:
    """Each setting's values. For a setting that is itself a list, a flat list is one value."""
    axes = {}
    for key, value in given.items():
        values = as_list(value)
        if not values:
            raise InputError(f"methods.{name}.{key}: an empty list leaves nothing to run")
        if "function" not in given:
            method = find_method(name)
            field, stages = stages_for(method, key, f"methods.{name}.")
            listed = (
                get_origin(setting_classes(method)[stages[0]].model_fields[field].annotation)
                is tuple
            )
            values = [values] if listed and not isinstance(values[0], list) else values
        axes[key] = values
    return axes


def _points(axes: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _built_in(planner: Planner, name: str, axes: dict[str, list[Any]]) -> Iterator[Variant]:
    default = Recipe.of(name)
    for point in _points(axes):
        recipe = Recipe.of(name, point, f"methods.{name}.")
        values = {key: recipe.value(key) for key in point}
        changed = {key: value for key, value in values.items() if value != default.value(key)}
        swept = {
            key: _text(v) if isinstance(v, tuple) else "auto" if v is None else v
            for key, v in values.items()
        }
        label = "oracle" if changed == {"training": "oracle"} else _variant_name(changed)
        yield Variant(label, swept, partial(planner.run, recipe))


def _own(planner: Planner, name: str, axes: dict[str, list[Any]]) -> Iterator[Variant]:
    with about(f"methods.{name}.function"):
        if name.lower() in METHODS:
            raise InputError(f"'{name}' is a built-in method; give yours another name")
        named = axes.pop("function")
        file, colon, function = str(named[0]).rpartition(":")
        if len(named) > 1 or not (colon and Path(file).is_file()):
            raise InputError(f"expected FILE.py:FUNCTION, of a file that exists; got '{named[0]}'")
        try:
            code = file_fingerprint(Path(file))
        except SyntaxError as error:
            raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}") from error
        nodes = ast.walk(ast.parse(Path(file).read_bytes()))
        if not any(
            function in (getattr(n, a, None) for a in ("name", "id", "asname")) for n in nodes
        ):
            raise InputError(f"{file} does not define '{function}'")
    for point in _points(axes):
        settings = json.loads(
            json.dumps({k: _plain(v) for k, v in sorted(point.items())}, default=str)
        )
        call = {"file": file, "name": function, "digest": code, "settings": settings}
        swept = {key: _text(v) if isinstance(v, list | dict) else v for key, v in settings.items()}
        yield Variant(_variant_name(settings), swept, partial(planner.run_own, name, call))


def plan_sweep(planner: Planner, config: Sweep) -> dict[str, list[str]]:
    """Add the sweep's jobs, and return the files of each target."""
    with about("methods"):
        names = [
            name if "function" in given else find_method(name).name
            for name, given in config.methods.items()
        ]
        if len(set(names)) < len(names):
            raise InputError("a method is listed twice")
    grids = {
        name: _axes(name, given) for name, given in zip(names, config.methods.values(), strict=True)
    }
    images = planner.catalogue.find(config.images, "images")
    settings = sum(math.prod(map(len, axes.values())) for axes in grids.values())
    size = len(images) * len(config.sigmas) * len(config.seeds) * settings
    if size > MAX_CELLS:
        raise InputError(
            f"this grid has {size:,} cells; the limit is {MAX_CELLS:,}. Split it into several "
            "sweeps"
        )
    for name, axes in grids.items():
        variants = (_own if "function" in axes else _built_in)(planner, name, axes)
        for variant in {variant.name: variant for variant in variants}.values():
            for image, sigma, seed in itertools.product(images, config.sigmas, config.seeds):
                variant.plan(Batch((image,), sigma, (seed,)), variant.name, swept=variant.swept)
    scores = planner.collect()
    page = planner.graph.named(
        "sweep",
        SWEEP_FILES,
        "sweeping:report",
        study=config.study,
        scores=Ref(scores[0]),
        timings=Ref(scores[1]),
        templates=templates_digest(),
    )
    kept = sorted(
        {job for cell in planner.cells.values() for job in planner.graph.jobs[cell["job"]].outputs}
    )
    files = scores + page + (kept if config.keep_images else [])
    return {"all": files, "sweep": files}
