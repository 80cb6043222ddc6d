"""A sweep's grid of methods and settings."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from msdl.denoisers.recipe import takes_list
from msdl.denoisers.registry import METHODS, find_method
from msdl.runtime.errors import InputError, about
from msdl.study.config import Sweep, as_list
from msdl.study.names import path_name, shortened, spell_value
from msdl.study.variants import Variants, spell_setting

MAX_CELLS = 50_000


class Point(NamedTuple):
    """One variant, as scores.csv names it."""

    variant: str
    settings: dict[str, Any]  # as given
    columns: dict[str, Any]  # as shown


def _axes(name: str, given: dict[str, Any]) -> dict[str, list[Any]]:
    """Each setting's values. For a setting that is itself a list, a flat list is one value."""
    axes, own = {}, "function" in given
    for key, value in given.items():
        if own and key in ("function", "inputs"):
            continue
        if not (values := as_list(value)):
            raise InputError(f"methods.{name}.{key}: an empty list leaves nothing to run")
        listed = not own and takes_list(find_method(name), key, f"methods.{name}.")
        axes[key] = [values] if listed and not isinstance(values[0], list) else values
    return axes


def _built_in(name: str, settings: dict[str, Any], variants: Variants) -> tuple[str, Point]:
    variant = variants.name(name, settings, f"methods.{name}.")
    values = {key: variants.recipe(name, variant).value(key) for key in settings}
    columns = {k: v if isinstance(v, int | float) else spell_setting(v) for k, v in values.items()}
    return variant, Point(variants.label(name, variant), settings, columns)


def own_point(settings: dict[str, Any]) -> tuple[str, Point]:
    terms = [f"{key}={spell_value(value)}" for key, value in sorted(settings.items())]
    columns = {
        k: v if isinstance(v, int | float | str) else spell_value(v) for k, v in settings.items()
    }
    variant = shortened(",".join(map(path_name, terms)) or "default")
    return variant, Point(",".join(terms) or "default", settings, columns)


def grid(config: Sweep, variants: Variants, images: int) -> Iterator[tuple[tuple[str, str], Point]]:
    """Each point, under the `<method>` and `<variant>` of its paths."""
    axes, own = {}, {name for name, given in config.methods.items() if "function" in given}
    for name, given in config.methods.items():
        with about("methods"):
            if name in own and name.lower() in METHODS:
                raise InputError(f"'{name}' is a built-in method; give yours another name")
            if (name := name if name in own else find_method(name).name) in axes:
                raise InputError("a method is listed twice")
        axes[name] = _axes(name, given)
    settings = sum(math.prod(map(len, values.values())) for values in axes.values())
    if (size := images * len(config.sigmas) * len(config.seeds) * settings) > MAX_CELLS:
        raise InputError(f"this grid has {size:,} cells; split it into sweeps of {MAX_CELLS:,}")
    for name, values in axes.items():
        for chosen in itertools.product(*values.values()):
            given = dict(zip(values, chosen, strict=True))
            variant, point = own_point(given) if name in own else _built_in(name, given, variants)
            yield (path_name(name), variant), point
