"""A sweep's grid of methods and settings."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msdl.denoisers.ignored import why_ignored
from msdl.denoisers.recipe import takes_list
from msdl.denoisers.registry import METHODS, find_method
from msdl.runtime.errors import InputError, about
from msdl.study.config import as_list
from msdl.study.names import path_name, shortened, spell_value
from msdl.study.variants import Variants, spell_setting

MAX_CELLS = 50_000


class Point(NamedTuple):
    """One variant, as scores.csv names it."""

    variant: str
    settings: dict[str, Any]  # as given
    columns: dict[str, Any]  # as shown


class _Entry(NamedTuple):
    """One key of `methods`."""

    prefix: str
    method: str
    bases: list[
        str
    ]  # named variants, to each of which the settings apply; none for a user's method
    axes: dict[str, list[Any]]


def _axes(method: str | None, given: dict[str, Any], prefix: str) -> dict[str, list[Any]]:
    """Each setting's values. For a setting that is itself a list, a flat list is one value."""
    axes = {}
    for key, value in given.items():
        if not (values := as_list(value)):
            raise InputError(f"{prefix}{key}: an empty list leaves nothing to run")
        listed = method and takes_list(find_method(method), key, prefix)
        axes[key] = [values] if listed and not isinstance(values[0], list) else values
    return axes


def _entry(name: str, given: dict[str, Any], variants: Variants) -> _Entry:
    prefix = f"methods.{name}."
    if "function" in given:
        if name.lower() in METHODS:
            raise InputError(f"methods: '{name}' is a built-in method; give yours another name")
        settings = {k: v for k, v in given.items() if k not in ("function", "inputs")}
        return _Entry(prefix, name, [], _axes(None, settings, prefix))
    settings = {k: v for k, v in given.items() if k not in ("method", "variant")}
    with about("methods"):
        owner = variants.owner(name)
        method = find_method(given.get("method") or owner or name).name
    bases = [str(base) for base in as_list(given.get("variant", "default"))]
    if not bases:
        raise InputError(f"{prefix}variant: an empty list leaves nothing to run")
    axes = _axes(method, settings, prefix)
    if "method" not in given or name == method:
        return _Entry(prefix, method, [name] if owner and "variant" not in given else bases, axes)
    with about(prefix[:-1]):
        if given.keys() != {"method"}:
            _define(
                name, method, bases, {k: v[0] for k, v in axes.items() if len(v) == 1}, variants
            )
        variants.settings(method, name)
    return _Entry(prefix, method, [name], {k: v for k, v in axes.items() if len(v) > 1})


def _define(
    name: str, method: str, bases: list[str], fixed: dict[str, Any], variants: Variants
) -> None:
    if not re.fullmatch(r"\w[\w.+-]{0,39}", name) or name in ("default", "oracle", *METHODS):
        raise InputError(
            "name a variant by up to 40 letters, digits and hyphens, unlike any method"
        )
    if len(bases) > 1:
        raise InputError("a named variant starts from one other, not from a list")
    variants.define(method, name, variants.settings(method, bases[0]) | fixed)


def _built_in(
    entry: _Entry, base: str, given: dict[str, Any], variants: Variants
) -> tuple[str, Point]:
    variant = variants.name(entry.method, given, entry.prefix, base)
    recipe = variants.recipe(entry.method, variant)
    for key, values in entry.axes.items():
        if len(values) > 1 and (reason := why_ignored(recipe, key)):
            raise InputError(
                f"{entry.prefix}{key} has no effect when {reason}, so its values would score alike"
            )
    chosen = {key: recipe.value(key) for key in given}
    columns = {k: v if isinstance(v, int | float) else spell_setting(v) for k, v in chosen.items()}
    return variant, Point(variants.label(entry.method, variant), given, columns)


def own_point(settings: dict[str, Any]) -> tuple[str, Point]:
    terms = [f"{key}={spell_value(value)}" for key, value in sorted(settings.items())]
    columns = {
        k: v if isinstance(v, int | float | str) else spell_value(v) for k, v in settings.items()
    }
    variant = shortened(",".join(map(path_name, terms)) or "default")
    return variant, Point(",".join(terms) or "default", settings, columns)


def grid(
    methods: dict[str, dict[str, Any]], variants: Variants, draws: int
) -> Iterator[tuple[tuple[str, str], Point]]:
    """Each point, under the `<method>` and `<variant>` of its paths. `draws` is of noise."""
    entries = [_entry(name, given, variants) for name, given in methods.items()]
    if len({(entry.method, *entry.bases) for entry in entries}) < len(entries):
        raise InputError("methods: a method is listed twice")
    points = sum(max(len(e.bases), 1) * math.prod(map(len, e.axes.values())) for e in entries)
    if (size := draws * points) > MAX_CELLS:
        raise InputError(f"this grid has {size:,} cells; split it into sweeps of {MAX_CELLS:,}")
    for entry in entries:
        for chosen in itertools.product(*entry.axes.values()):
            given = dict(zip(entry.axes, chosen, strict=True))
            made = [_built_in(entry, base, given, variants) for base in entry.bases]
            for variant, point in made or [own_point(given)]:
                yield (path_name(entry.method), variant), point
